import json

import httpx
import pytest
import vcr
from support.project import TRIALS


def test_records_once_and_then_replays_with_no_server(project, provider):
    project.write()
    project.record().assert_outcomes(passed=TRIALS + 1)
    project.record().assert_outcomes(passed=TRIALS + 1)
    assert len(provider.requests) == TRIALS

    provider.close()
    before = {path: path.stat().st_mtime_ns for path in project.cassettes.rglob("*")}
    result = project.run()
    result.assert_outcomes(passed=TRIALS + 1)
    result.stdout.fnmatch_lines(["*judgebias: demo*", "*label is positive*"])
    assert {path: path.stat().st_mtime_ns for path in project.cassettes.rglob("*")} == before


def test_without_the_option_nothing_is_called_and_misses_are_brief(project, provider):
    project.write(targets="targets(300)")
    result = project.run()
    result.assert_outcomes(failed=601)
    result.stdout.fnmatch_lines(
        ["600 trials of a have no reply: it was never recorded.", "*--judgebias-record*"]
    )
    assert len(result.outlines) < 80
    assert not provider.requests
    assert not project.cassettes.exists()


def test_the_whole_instrument_gives_the_same_results_however_it_runs(project):
    project.write(
        judges="[judge(name) for name in 'abcd']",
        targets="jb.ConstraintSelection(pick=3, runs=3)",
        rubric="None",
        experiments="[jb.Blind(2), jb.Labeled(1, pairs=4)]",
    )
    assert project.record("-n2", "--judgebias-out=recorded").ret == 0
    for workers in ("0", "2", "16"):
        assert project.run("-n", workers, f"--judgebias-out=n{workers}").ret == 0
    for name in ("results.json", "ratings.csv"):
        files = {(project.path / out / "demo" / name).read_bytes() for out in ("recorded", "n0", "n2", "n16")}
        assert len(files) == 1


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (
            {"rubric": "jb.Rubric({'clarity': 'Is it lucid?'})"},
            ["*the prompt changed*", "*clear?*->*lucid?*"],
        ),
        ({"judges": "[judge('a', model='b')]"}, ["*the model changed*", '*"a" -> "b"*']),
        ({"judges": "[judge('a', params={'temperature': 0})]"}, ["*the setting temperature changed*"]),
        ({"judges": "[judge('a', snapshot='week-2')]"}, ["*the snapshot changed*"]),
    ],
)
def test_a_miss_says_what_changed(project, change, cause):
    project.write()
    project.record()
    project.write(**change)
    result = project.run()
    result.assert_outcomes(failed=TRIALS + 1)
    result.stdout.fnmatch_lines(["*judgebias: demo*", *cause])
    project.run("-k", "verdict").assert_outcomes(failed=1)


def test_another_gateway_or_a_corrected_author_keeps_the_recordings(project):
    project.write()
    project.record()
    project.write(
        judges="[judge('a', base_url='http://127.0.0.1:1/other')]", targets="targets(12, ['a', 'b'])"
    )
    project.run().assert_outcomes(passed=TRIALS + 1)


def test_stock_vcrpy_replays_a_cassette(project, provider):
    project.write()
    project.record()
    provider.close()
    sent = provider.requests[5]
    cassette = project.cassette()
    with vcr.use_cassette(str(cassette), serializer="json", record_mode="none", match_on=["uri", "raw_body"]):
        response = httpx.post(f"{provider.url}/chat/completions", content=sent.raw)
    assert response.json()["choices"][0]["message"]["content"] == provider.content(sent)


def test_a_reformatted_cassette_still_replays_and_grows(project, provider):
    project.write()
    project.record()
    cassette = project.cassette()
    cassette.write_text(
        json.dumps(json.loads(cassette.read_text()), indent=2, sort_keys=True), newline="\r\n"
    )
    project.write(targets="targets(13)")
    project.record().assert_outcomes(passed=TRIALS + 3)
    assert len(provider.requests) == len(project.recorded()) == TRIALS + 2


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[: len(text) // 2], "*is damaged*"),
        (lambda text: text.replace("I read", "I saw", 1), "*edited after it was recorded*"),
        (
            lambda text: text.replace('"judgebias_format":1', '"judgebias_format":2'),
            "*newer pytest-judgebias*",
        ),
    ],
)
def test_a_damaged_cassette_fails_and_is_not_recorded_over(project, provider, damage, message):
    project.write()
    project.record()
    cassette = project.cassette()
    cassette.write_text(damaged := damage(cassette.read_text()))
    result = project.record()
    assert result.ret == 1
    result.stdout.fnmatch_lines([message])
    assert cassette.read_text() == damaged
    assert len(provider.requests) == TRIALS
    assert project.cli("cassettes", "verify").ret == 1


def test_an_unusable_reply_is_asked_again_and_never_becomes_a_score(project, provider):
    def garble(request):
        asked_before = sum(request.raw == earlier.raw for earlier in provider.requests) > 1
        if "Answer 3 " in request.text:
            return provider.completion(request, '{"clarity": {"explanation": "", "score": 9}}')
        if "Answer 4 " in request.text and not asked_before:
            return provider.completion(request, provider.content(request), finish="length")

    provider.intercept = garble
    project.write()
    for result in (project.record("-rx", "--judgebias-out=out"), project.run("-rx")):
        result.assert_outcomes(passed=TRIALS - 2, xfailed=2, failed=1)
        result.stdout.fnmatch_lines(["*unusable reply (out_of_range) after 3 attempts*"])
    assert len(provider.requests) == len(project.recorded()) == TRIALS + 2 * 2 + 2
    assert project.results()["health"][0]["unusable"] == 2
    assert project.estimate("label")["n"] == 11


def test_run_returns_the_reading(project):
    body = "rating = trial.run(); assert (trial.judge, trial.author) == ('a', 'someone'); "
    body += "assert (rating.scores['clarity'] > 1 + int(trial.target[1:]) % 5) >= (trial.label == 'self')"
    project.write(body=body)
    project.record().assert_outcomes(passed=TRIALS + 1)


def test_paths_resolve_the_same_from_any_folder(project, monkeypatch):
    folder = project.pytester.mkdir("studies")
    (folder / "answers.csv").write_text("text\n" + "".join(f"Answer {n} of quality 4\n" for n in range(12)))
    project.write(file="studies/test_study.py", targets="jb.read_targets('answers.csv')")
    assert project.record("studies").ret == 0
    monkeypatch.chdir(folder)
    project.run("-n2").assert_outcomes(passed=TRIALS + 1)
