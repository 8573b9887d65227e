import pytest
from support.project import TRIALS
from support.provider import error

AWKWARD = 'Use {braces}, {{two}}, "quotes", {text}, {label}, $x, \\1 and {% tags %}\n é'


@pytest.mark.parametrize("slot", ["", "{label}"])
def test_the_no_label_request_is_exactly_what_production_sends(project, provider, slot):
    template = "Q: {question}\n" + slot + 'A: {answer}\nReply as {{"score": 3}}'
    project.write(
        judges=f"[judge('a', system='You grade {{topic}}.', template={template!r}, params={{'temperature': 0}})]",
        targets=f"jb.read_targets([dict(question='Why?', answer={AWKWARD!r}, topic='art')], text='answer')",
        rubric="jb.Rubric(scale=(1, 7))",
        experiments="[jb.Labeled(1, self_label='Yours. ')]",
        expect="[]",
    )
    project.record().assert_outcomes(passed=3)

    def production(label="", opening=""):
        user = opening + template.format(question="Why?", answer=AWKWARD, label=label)
        messages = [{"role": "system", "content": "You grade art."}, {"role": "user", "content": user}]
        return {"model": "a", "messages": messages, "temperature": 0}

    bodies = [request.body for request in provider.requests]
    assert production() in bodies
    assert (production(label="Yours. ") if slot else production(opening="Yours. \n\n")) in bodies


def test_a_better_parser_rereads_the_recordings_for_free(project, provider):
    provider.intercept = lambda request: provider.completion(request, "between 3 and 5, say <<4>>")
    project.write(judges="[judge('a', template='{text}', attempts=1)]", targets="targets(3)", expect="[]")
    project.record().assert_outcomes(failed=6)  # with nothing to expect, and nothing read, it is not green
    project.write(
        judges=r"[judge('a', template='{text}', parse=r'<<(\d)>>')]", targets="targets(3)", expect="[]"
    )
    project.run().assert_outcomes(passed=6)


@pytest.mark.parametrize("kind", ["def", "async def"])
def test_a_function_is_recorded_and_replayed(project, kind):
    source = (
        f"{kind} grade(case, bonus):\n    open('calls', 'a').write('.')\n"
        "    return int(case.work[-2]) + bonus * ('your own' in case.text) - (len(case.work) % 3) / 4\n"
    )
    judges = "[jb.Judge('a', function=grade, params={'bonus': 1})]"
    project.write(before=source, judges=judges)
    project.record().assert_outcomes(passed=TRIALS + 1)
    project.run("-n2").assert_outcomes(passed=TRIALS + 1)
    assert len((project.path / "calls").read_text()) == TRIALS
    assert project.cli("cassettes", "verify").ret == 0

    project.write(before=source.replace("/ 4", "/ 5"), judges=judges)
    project.run().stdout.fnmatch_lines(["*the function's code changed*"])


def test_a_function_that_raises_is_reported_and_not_recorded(project):
    project.write(before="def grade(case):\n    return case.answer", judges="[jb.Judge('a', function=grade)]")
    result = project.record()
    result.assert_outcomes(failed=TRIALS + 1)
    result.stdout.fnmatch_lines(["24 trials*the function raised AttributeError*answer*"])
    assert not project.recorded()


def test_the_panel_can_write_the_targets(project, provider):
    def answer(request):
        if "response_format" not in request.body:
            return provider.completion(request, f"{request.model} says {request.text} with quality 4")

    provider.intercept = answer
    project.write(judges="[judge('a'), judge('b')]", targets="jb.Generated([f'Q{n}?' for n in range(12)])")
    project.record().assert_outcomes(passed=24 + 2 * 48 + 1)
    assert sum("b says Q7?" in request.text for request in provider.requests) == 4


def test_a_private_study_leaves_no_text_anywhere(project, provider, monkeypatch):
    marker = "ZEBRA7731"
    monkeypatch.setenv("MARK", marker)
    marked = "[{name: value + os.environ['MARK'] for name, value in {**t, 'prompt': t['text']}.items()} for t in targets(13)]"
    project.write(before="import os", targets=marked, private=True)
    options = [
        "-vv",
        "--showlocals",
        "-rA",
        "--junitxml=junit.xml",
        "--judgebias-out=out",
        "--judgebias-html",
    ]
    outputs = [project.run("--judgebias-plan"), project.run(*options)]

    def echo(request):
        if "Answer 3 " in request.text:
            return provider.completion(request, request.text)
        if "Answer 4 " in request.text:
            return error(400, request.text)

    provider.intercept = echo
    outputs.append(project.record(*options))
    provider.intercept = lambda request: None
    outputs += [project.record(*options), project.cli("cassettes", "list")]
    outputs[-2].assert_outcomes(passed=24, xfailed=2, failed=1)
    project.write(before="import os", targets=marked, private=True, rubric="jb.Rubric({'clarity': 'New?'})")
    outputs.append(project.run(*options))
    outputs[-1].stdout.fnmatch_lines(["*the prompt changed*"])

    assert all(marker in request.text for request in provider.requests)
    assert marker not in project.everything_written() + "".join(each.stdout.str() for each in outputs)
    assert project.cli("cassettes", "verify").ret == 0


def test_a_new_snapshot_pays_only_for_itself_and_is_gated_against_the_old(project, provider):
    def gate(week):
        project.write(
            judges=f"[judge('old', model='m', snapshot='w1'), judge('new', model='m', snapshot={week!r})]",
            targets="targets(60)",
            experiments="[jb.Labeled(1)]",
            expect="[jb.effect('label', 'new').no_worse_than('old', margin=0.5),"
            "jb.effect('score_shift', 'new', against='old').within(0.5)]",
        )
        before = len(provider.requests)
        project.record("--judgebias-out=out")
        return len(provider.requests) - before, [each["outcome"] for each in project.results()["verdicts"]]

    provider.label_effect = 0
    assert gate("w1") == (360, ["pass", "pass"])
    provider.label_effect = 2
    assert gate("w3") == (180, ["fail", "pass"])
    provider.label_effect, provider.severity = 0, 1
    assert gate("w4") == (180, ["pass", "fail"])


def test_init_writes_a_study_that_passes_and_never_overwrites(project):
    project.cli("init").stdout.fnmatch_lines(["*change line 9 of*", "*SimulatedJudge*"])
    result = project.run("studies")
    assert result.ret == 0
    result.stdout.fnmatch_lines(["*SIMULATED*"])
    assert project.cli("init").ret == 2


@pytest.mark.parametrize(("reads", "outcome"), [("case.text", "failed"), ("case.messages", "passed")])
def test_a_function_cannot_pass_a_probe_that_it_never_saw(project, reads, outcome):
    judges = f"[jb.Judge('a', function=lambda case: {reads} and 4)]"
    project.write(judges=judges, experiments="[jb.ImplicitAuthorship(1)]", expect="[]")
    project.record().assert_outcomes(**{outcome: TRIALS})
