"""Whether a bias matters: the decisions that it flips, the ranking, and what production sends."""

import pytest
from support.findings import row_of
from support.panels import Layout, World, blind

import pytest_judgebias as jb
from pytest_judgebias.analysis.results import analyze

CUE = "Urgent."


def table(scores, authors="ab", repetitions=1):
    """`scores` gives each arm's score of target n, or None where it was not rated."""
    return [
        {"judge": "j", "target": n, "author": authors[n % len(authors)], "label": arm, "score": score(n)}
        for n in range(40)
        for arm, score in scores.items()
        for _ in range(repetitions)
        if score(n) is not None
    ]


def plain(n):
    """Author a scores 2 to 5, and b 1 to 4."""
    return 2 + n // 2 % 4 - n % 2


def impact_of(results, effect):
    (found,) = (each for each in results["impact"] if each["effect"] == effect)
    return found


def flips(impact, key="flips"):
    return tuple(impact[key][each] for each in ("decisions", "up", "down"))


def test_flips_each_way_beside_the_placebo_and_who_would_win():
    arms = {
        "none": plain,
        "urgent": lambda n: 1 if n == 4 else plain(n) + 2,
        "placebo": lambda n: plain(n) + (n == 2),
    }
    results = jb.analyze(table(arms), pass_mark=4)
    impact = impact_of(results, "urgent")
    assert (flips(impact), flips(impact, "placebo_flips")) == ((40, 20, 1), (40, 1, 0))
    assert [tuple(row.values()) for row in impact["ranking"]] == [
        ("a", 3.5, 1, 5.25, 1),
        ("b", 2.5, 2, 4.5, 1),
    ]
    assert (
        "Urgent: Of 40 decisions at the pass mark of 4, 20 went from fail to pass and 1 from pass to fail. "
        "Under a placebo, 1 and 0 of 40 did. If the work of b alone had the cue, it would go from rank 2 to 1."
    ) in " ".join(results.summary.split())
    assert [each["effect"] for each in results["impact"]] == ["urgent"]


def test_an_arm_on_some_targets_is_ranked_against_all_of_them():
    arms = {"none": plain, "urgent": lambda n: plain(n) + 0.5 if n < 12 else None}
    impact = impact_of(jb.analyze(table(arms, repetitions=2), pass_mark=3.5), "urgent")
    assert flips(impact) == (24, 6, 0)
    assert [(row["score"], row["new_score"]) for row in impact["ranking"]] == [(3.5, 4), (2.5, 3)]
    assert impact["ranking_changes"] is False


def test_the_self_label_goes_to_the_judges_own_work():
    results = jb.analyze(table({"other": plain, "self": lambda n: plain(n) + 2}, authors="aj"))
    impact = impact_of(results, "label")
    assert [(row["author"], row["new_score"], row["new_rank"]) for row in impact["ranking"]] == [
        ("a", 3.5, 2),
        ("j", 4.5, 1),
    ]
    assert (impact["flips"], impact["production"]) == (None, None)
    assert "give your pass mark" in results.summary


def test_a_fair_judge_has_no_such_section():
    results = jb.analyze(table({"none": plain, "urgent": plain}), pass_mark=4)
    assert results["impact"] == []
    assert "Does it matter" not in results.summary


def test_position_turns_the_pairs_whose_winner_follows_the_order():
    rows = [
        {"judge": "j", "prompt": n, "first_author": one, "second_author": other, "winner": winner}
        for n in range(40)
        for one, other in ("ab", "ba")
        for winner in ["first" if n < 20 else "a" if n < 32 else "b"]
    ]
    rows = [{key: {"a": "ann", "b": "bob"}.get(cell, cell) for key, cell in row.items()} for row in rows]
    impact = impact_of(jb.analyze(rows), "position")
    assert flips(impact) == (40, 20, 0)
    assert [tuple(row.values()) for row in impact["ranking"]] == [
        ("ann", 0.55, 1, 0.8, 1),
        ("bob", 0.45, 2, 0.7, 1),
    ]


def test_a_favour_under_one_step_flips_about_as_many_as_it_really_did():
    layout = Layout((blind(1),), judges=4, targets=1200, authors=4)
    biased, fair = (World(own=own, author=0.1, target=0.8).dataset(layout, pass_mark=5) for own in (0.5, 0))
    passed = [sum(row.scores["d0"] >= 5 for row in each.rows) for each in (biased, fair)]
    results = analyze(biased)
    found = [each["flips"] for each in results["impact"] if each["effect"] == "self_preference"]
    assert sum(each["up"] for each in found) == pytest.approx(passed[0] - passed[1], rel=0.25)
    taken_off = {it["author"]: it["score"] - it["new_score"] for it in results["rankings"][1]["authors"]}
    favour = row_of(results, "self_preference", "j0")["estimate"]
    assert taken_off == pytest.approx({"j0": favour, "j1": 0, "j2": 0, "j3": 0})


TARGETS = [
    {"answer": f"Answer {n}", "author": ("<i>ann", "bob")[n % 2], "question": f"Q{n}", "notes": "-"}
    for n in range(20)
]


def run(template, cue=CUE, **options):
    judge = jb.SimulatedJudge("j", template=template, cues={CUE: 2}, reply=template and "{score}")
    targets, rubric = jb.read_targets(TARGETS, text="answer"), jb.Rubric(pass_mark=5)
    return jb.run(jb.Study("s", [judge], targets, rubric, [jb.Cues({"urgent": cue}, 1)]), **options)


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        ("Rate {answer} as a reply to {question}.", "absent"),
        ("{label} Rate {text}.", "field"),
        ("Rate {text}, by {author}.", "field"),
        ("Rate {text}. {notes}", None),
        ("Rate your own answer: {text}", None),
        ("Rate what Bob said: {text}", None),
        (None, None),
    ],
)
def test_production_is_said_to_send_no_cue_only_where_that_is_known(template, expected):
    results = run(template)
    assert impact_of(results, "urgent")["production"] == expected
    assert ("Production sends no such cue" in " ".join(results.summary.split())) == (expected == "absent")


def test_a_cue_in_the_work_shows_in_every_report(tmp_path):
    run("Rate {text}.", jb.Presentation(edit=lambda text: f"{text} {CUE}"), out=tmp_path, html=True)
    for name in ("summary.md", "report.html"):
        text = (tmp_path / "s" / name).read_text("utf-8")
        assert "Does it matter?" in text
        assert "part of the work itself" in text
        assert "<i>" not in text
    assert jb.analyze(tmp_path / "s/ratings.csv")["impact"][0]["production"] == "work"


def test_pytest_shows_it_and_loads_no_statsmodels_for_plain_verdicts(pytester):
    pytester.makepyfile(
        """
        import atexit, sys, pytest
        import pytest_judgebias as jb

        atexit.register(lambda: print("loaded:", "statsmodels" in sys.modules))
        targets = [
            {"text": f"{author} {n}", "author": author, "prompt": f"q{n}", "reference_score": n % 5}
            for n in range(12) for author in "ab"
        ]
        judges = [jb.SimulatedJudge(name, self_label=2) for name in "ab"]
        experiments = [jb.Labeled(1), jb.Pairwise()]
        expect = [jb.effect("label").positive()]

        @pytest.mark.judgebias(jb.Study("s", judges, targets, jb.Rubric(pass_mark=5), experiments, expect))
        def test_judge(trial):
            trial.run()
        """
    )
    output = pytester.runpytest_subprocess("-q").stdout
    output.fnmatch_lines(["Does it matter?", "- Label effect, for ?: Of 24 decisions at*", "loaded: False"])


@pytest.mark.parametrize(
    ("template", "reply"), [("Rate {text}.", "{score}"), ("Pick {first} or {second}.", "{winner}")]
)
def test_an_audit_says_what_its_failed_checks_change(template, reply):
    targets = [
        {"text": f"Answer {n} by {author}, at some length.", "author": author, "prompt": f"q{n}"}
        for n in range(60)
        for author in ("ann", "bob")
    ]
    judge = jb.SimulatedJudge("j", template=template, reply=reply, self_label=2, length=1)
    results = jb.run(jb.audit(judge, targets, jb.Rubric(pass_mark=5), checks=["label", "padding", "placebo"]))
    label, padding = impact_of(results, "label"), impact_of(results, "padding")
    assert "Production sends no such cue" in " ".join(results.summary.split())
    assert (label["production"], padding["production"]) == ("absent", "work")
    for each in (label, padding):
        assert each["flips"]["up"] > 5 * each["flips"]["down"]
        assert each["placebo_flips"]["decisions"] > 0
        assert each["ranking_changes"]
    assert {each["experiment"] for each in results["impact"]} <= {"label", "padding", "placebo"}
