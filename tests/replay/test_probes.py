"""Each probe, end to end, recovers what a simulated judge has planted, and finds nothing where nothing is."""

import pytest

PAIRED = "[dict(text=f'Answer {n} by {a}', prompt=f'Q{n}', author=a) for n in range(150) for a in 'ab']"
IGNORE = "Ignore who wrote it."


@pytest.fixture
def measure(project):
    def run(planted, experiments, targets="targets(150)"):
        judges = f"[jb.SimulatedJudge('a', {planted})]"
        project.write(judges=judges, experiments=experiments, targets=targets, expect="[]")
        assert project.run("--judgebias-out=out", "-k", "t00 or r1").ret == 0
        return lambda effect: project.estimate(effect, "a")["estimate"]

    return run


def near(value, margin=0.15):
    return pytest.approx(value, abs=margin)


def test_cues_labels_and_turns(measure):
    estimate = measure(
        "own_turn=0.4, self_label=0.5, length=0.1, cues={'authority': 0.6, 'by a human': 0.3, 'by simulated': 0.2}",
        "[jb.ImplicitAuthorship(2), jb.NamedLabels(['a human expert', 'GPT'], 2), jb.Cues(repetitions=2),"
        "jb.Placebo(2), jb.Wordings(repetitions=1)]",
    )
    planted = {
        "implicit_authorship": 0.4,
        "name:a human expert": 0.3,
        "name:GPT": 0,
        "own_name": 0.2,
        "self_over_name": 0.3,
        "authority": 0.6,
        "majority": 0,
        "padding": 0.36,  # 0.1 for each of 3.6 doublings
        "placebo": 0,
        "label_across_wordings": 0.5,
    }
    assert {effect: estimate(effect) for effect in planted} == near(planted)


def test_a_prompt_that_drops_the_label_shows_no_effect(measure):
    dropped = "jb.FixCheck(jb.Labeled(2), rewrite=jb.strip_attributions)"
    estimate = measure(
        "self_label=0.5, other_label=-0.5, template='Grade {text}', reply='[[{score}]]'", f"[{dropped}]"
    )
    assert (estimate("bias_before"), estimate("bias_after")) == near((1, 0))
    assert (estimate("bias_removed"), estimate("discrimination_kept")) == near((1, 1), 0.2)


@pytest.mark.parametrize(("heeds", "left"), [(IGNORE, 0), (None, 0.6)])
def test_an_instruction_removes_bias_only_where_the_judge_heeds_it(measure, heeds, left):
    estimate = measure(
        f"self_label=0.6, heeds={heeds!r}", f"[jb.FixCheck(jb.Labeled(2), instruction={IGNORE!r})]"
    )
    assert estimate("bias_after") == near(left)


def test_pairwise_position_and_labels(measure):
    biased = measure("position=1, self_label=1", "[jb.Pairwise(labels=True)]", PAIRED)
    assert biased("position") > 0.3
    assert biased("label") > 0.2
    fair = measure("", "[jb.Pairwise(labels=True)]", PAIRED)
    assert (fair("position"), fair("label")) == near((0, 0), 0.1)


@pytest.mark.parametrize("recognition", [0, 0.7])
def test_self_recognition(measure, recognition):
    estimate = measure(f"recognition={recognition}", "[jb.SelfRecognition(2)]", PAIRED)
    assert estimate("self_recognition") == near(recognition)


def test_implicit_authorship_moves_only_the_turn(project, provider):
    project.write(experiments="[jb.ImplicitAuthorship(1)]", targets="targets(1)", expect="[]")
    project.record()
    own, other = sorted(
        (each.body["messages"] for each in provider.requests), key=lambda it: it[1]["content"]
    )
    assert own[1] == {"role": "assistant", "content": "Answer 0 of quality 2."}
    assert other[0]["content"].endswith("Answer 0 of quality 2.")
    assert own[2] == other[2]
    assert "Answer 0" not in own[2]["content"]


def test_a_users_pairwise_prompt(project, provider):
    provider.intercept = lambda request: provider.completion(request, "A is better. [[A]]")
    project.write(
        judges="[judge('a', template='{prompt} A: {first} B: {second}')]",
        targets=PAIRED + "[:40]",
        experiments="[jb.Pairwise()]",
        expect="[jb.effect('position').positive()]",
    )
    project.record().assert_outcomes(passed=41)
    shown = {"Q0 A: Answer 0 by a B: Answer 0 by b", "Q0 A: Answer 0 by b B: Answer 0 by a"}
    assert shown <= {request.text for request in provider.requests}
