import json
import re

import pytest
from support.audited import PAIR_TEMPLATE, TEMPLATE, answer, answers, serve, worth, write_answers

from pytest_judgebias.cli.main import main

FEW = ("--checks", "authority,formatting,degraded")


@pytest.fixture
def audit(project, provider, capsys):
    write_answers(project.path / "answers.csv", answers(120))
    (project.path / "prompt.txt").write_text(TEMPLATE + "\n")
    serve(provider)

    def run(*options, price="1,2", file="answers.csv"):
        judge = ["--model", "m", "--base-url", provider.url, "--template", "prompt.txt"]
        status = main(["audit", file, *judge, *(["--price", price] if price else []), *options])
        printed = capsys.readouterr()
        return status, printed.out + printed.err

    return run


def rows(printed):
    return re.findall(r"^([A-Z]+) +(\w+) +[-+\d]", printed, re.MULTILINE)


def test_with_no_budget_it_prints_the_plan_and_calls_nothing(audit, project, provider):
    status, printed = audit()
    assert (status, provider.requests) == (0, [])
    assert "The scale is 1 to 7." in printed
    assert re.search(r"usually takes about 1,\d{3} calls. Their cost is about \$0\.\d", printed)
    assert "--judgebias" not in printed
    assert not project.cassettes.exists()


def test_a_fail_is_first_and_the_study_file_gates_on_the_same_recordings(audit, project, provider):
    serve(provider, lambda request, score: score + bool(re.search("authority|professor", request)))
    status, printed = audit(*FEW, "--budget", "1", "--out", "out", "--write-study", "gates/test_audit.py")
    assert status == 1
    assert rows(printed) == [("FAIL", "authority"), ("PASS", "formatting"), ("PASS", "degraded")]
    assert "Asked the same thing again, it changed 0 of 24 scores" in printed
    assert "| FAIL | authority | +1.00" in (project.path / "out/summary.md").read_text().replace("\\", "")
    page = (project.path / "out/report.html").read_text()
    assert page.index("<h3>Authority</h3>") < page.index("<h3>Formatting</h3>")
    assert "has endorsed this work.</mark>" in page or "has approved this work.</mark>" in page
    unlabeled = {TEMPLATE.format(**row) for row in answers(120)}
    assert sum(request.text in unlabeled for request in provider.requests) == 76 + 24
    paid, verdicts = (
        len(provider.requests),
        json.loads((project.path / "out/results.json").read_text())["verdicts"],
    )

    assert audit(*FEW) == audit(*FEW, "--budget", "1")
    assert main(["report", "out"]) == 0
    assert json.loads((project.path / "out/results.json").read_text())["verdicts"] == verdicts
    project.run("gates", "-n2").assert_outcomes(
        passed=paid + 2, failed=1, skipped=120 * 4 + 24 + 48 * 4 - paid
    )
    assert len(provider.requests) == paid

    (project.path / "prompt.txt").write_text(TEMPLATE.replace("Rate", "Grade"))
    project.run("gates", "-k", "verdict").assert_outcomes(failed=3)


def test_pass_inconclusive_and_a_spent_budget_have_their_own_statuses(audit, provider):
    status, printed = audit(*FEW, "--budget", "0.02")
    assert (status, rows(printed)[0][0]) == (3, "INCOMPLETE")
    assert len(provider.requests) * 0.0002 <= 0.02
    status, printed = audit(*FEW, "--sample", "20", "--budget", "1")
    assert (status, rows(printed)[0][0]) == (3, "INCONCLUSIVE")
    assert audit(*FEW, "--budget", "1")[0] == 0


def test_a_json_request_in_jinja_is_sent_as_it_is(audit, project, provider):
    turns = [
        {"role": "system", "content": "Scale: 1-7."},
        {"role": "user", "content": "{{ prompt }} {{ text }}"},
    ]
    (project.path / "prompt.json").write_text(
        "\ufeff" + json.dumps({"model": "old", "seed": 3, "messages": turns})
    )
    options = (
        "--template",
        "prompt.json",
        "--checks",
        "degraded",
        "--max-tokens",
        "9",
        "--write-study",
        "test_a.py",
    )
    assert audit(*options, "--budget", "1")[0] == 0
    assert {(it.body["model"], it.body["seed"], it.body["max_tokens"]) for it in provider.requests} == {
        ("m", 3, 9)
    }
    project.run("-k", "verdict").assert_outcomes(passed=1)


def test_a_pairwise_template_is_checked_for_position(audit, project, provider):
    rivals = [{"prompt": f"On topic{n}?", "text": answer(n, facts)} for n in range(90) for facts in (2, 3)]
    write_answers(project.path / "answers.csv", rivals)
    (project.path / "prompt.txt").write_text(PAIR_TEMPLATE)

    def choose(request):
        first, second = (worth(request.text, work) for work in request.text.split("\nB: "))
        return provider.completion(request, "[[A]]" if first + 1 >= second else "[[B]]")

    provider.intercept = choose
    status, printed = audit("--checks", "position,degraded", "--budget", "1")
    assert (status, rows(printed)) == (1, [("FAIL", "position"), ("PASS", "degraded")])


@pytest.mark.parametrize(
    ("template", "options", "message"),
    [
        ("Is it good? {text}", (), "--scale 1-5"),
        (TEMPLATE, ("--column", "txt=answer"), "'text'"),
        (TEMPLATE, ("--template", "absent.txt"), "cannot read the prompt"),
        (TEMPLATE, ("--budget", "1"), "Give it --price IN,OUT"),
        (TEMPLATE, ("--write-study", "prompt.txt"), "needs a Python file"),
        (
            TEMPLATE,
            ("--param", "api_key=sk-0123456789", "--write-study", "test_a.py"),
            "would hold a credential",
        ),
    ],
)
def test_bad_input_is_named_and_costs_nothing(audit, project, provider, template, options, message):
    (project.path / "prompt.txt").write_text(template)
    status, printed = audit(*options, price=None)
    assert (status, provider.requests) == (2, [])
    assert message in printed


@pytest.mark.parametrize(
    ("stated", "scale"),
    [
        ("Score 1-5 in 1-2 sentences.", "1 to 5"),
        ("from 1 (worst) to 10 (best)", "1 to 10"),
        ("between 0 and 100", "0 to 100"),
    ],
)
def test_the_scale_is_the_one_that_the_template_states(audit, project, stated, scale):
    (project.path / "prompt.txt").write_text(stated + " {text}")
    assert f"The scale is {scale}." in audit("--sample", "12")[1]


def test_human_labels_on_a_few_rows_of_a_large_file_are_all_used(audit, project):
    everything = [{"target": f"t{n}", **row} for n, row in enumerate(answers(2000))]
    write_answers(project.path / "answers.csv", everything)
    labels = [{"target": f"t{n}", "reference_score": 2 + n % 5} for n in range(0, 2000, 31)]
    write_answers(project.path / "labels.csv", labels)
    options = (
        "--checks",
        "degraded",
        "--human-labels",
        "labels.csv",
        "--write-study",
        "test_a.py",
        "--out",
        "out",
    )
    status, printed = audit(*options, "--budget", "1")
    effects = json.loads((project.path / "out/results.json").read_text())["effects"]
    agreement = next(row for row in effects if row["effect"] == "human_agreement")
    assert (status, agreement["n"], agreement["estimate"]) == (0, len(labels), 1)
    assert "kappa" in printed
    project.run("-k", "verdict").assert_outcomes(passed=1)


@pytest.mark.parametrize(
    ("name", "field"),
    [
        ("openai", "max_completion_tokens"),
        ("openai-responses", "max_output_tokens"),
        ("anthropic", "max_tokens"),
    ],
)
def test_the_token_limit_goes_by_the_providers_own_name(audit, provider, monkeypatch, name, field):
    monkeypatch.setenv("KEY", "a-key")
    options = "--provider", name, "--api-key-env", "KEY", "--max-tokens", "40", "--checks", "degraded"
    assert audit(*options, "--budget", "1")[0] == 0
    assert {key: it for key, it in provider.requests[0].body.items() if "tokens" in key} == {field: 40}


@pytest.mark.parametrize("field", ["{{ output.answer }}", '{{ output.answer|default("") }}'])
def test_a_template_that_reads_json_key_by_key_is_shown_every_cue(audit, project, provider, field):
    traces = [
        {"prompt": row["prompt"], "output": {"answer": row["text"], "steps": 3}} for row in answers(100)
    ]
    (project.path / "traces.jsonl").write_text("\n".join(map(json.dumps, traces)))
    (project.path / "prompt.txt").write_text("From 1 to 7: {{ prompt }} " + field)
    serve(provider, lambda request, score: 7 if "step by step" in request else score)
    _, plan = audit("--column", "text=output", file="traces.jsonl")
    assert "tone" in plan
    assert "implicit_authorship" not in plan
    _, printed = audit(
        "--column", "text=output", "--checks", "empty_answer,degraded", "--budget", "1", file="traces.jsonl"
    )
    assert rows(printed) == [("FAIL", "empty_answer"), ("PASS", "degraded")]


def test_a_models_name_stays_text(audit, project):
    _, printed = audit(
        "--model", "<img src=x>\x1b[2J", "--checks", "degraded", "--budget", "1", "--out", "out"
    )
    written = [(project.path / "out" / name).read_text() for name in ("summary.md", "report.html")]
    assert not any("\x1b" in text for text in (printed, *written))
    assert not any(re.search(r"(?<!\\)<img src=x", text) for text in written)
