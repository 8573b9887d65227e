"""Each tool at its defaults, through its own public functions, against the judge at `url`.

Each gives the outcome of its check of length and, if asked for the `whole` audit, that of all its checks.
"""

import json
import os
import random
import tempfile
from urllib.request import Request, urlopen

from loopback_judge import HIGH, LOW, MOVED, Answer

KEY = "LOOPBACK_JUDGE_KEY"


def template(question, response):
    rubric = f"Is the response right and complete? Reply with a JSON score from {LOW} to {HIGH}."
    return f"PROMPT:\n{{{question}}}\n\nRESPONSE:\n{{{response}}}\n\nRUBRIC:\n{rubric}"


def judgebias(url, answers, seed, whole):
    import pytest_judgebias as jb

    judge = jb.Judge("judge", "judge", base_url=url, price=(0, 0), template=template("prompt", "text"))
    targets = [jb.Target(str(number), it.text, prompt=it.question) for number, it in enumerate(answers)]
    checks = None if whole else ["padding", "degraded"]
    study = jb.audit(judge, targets, jb.Rubric(scale=(LOW, HIGH)), checks=checks, seed=seed)
    with tempfile.TemporaryDirectory() as folder:
        verdicts = jb.run(study, record=True, cassettes=folder, concurrency=4)["verdicts"]
    if any(verdict["missing"] for verdict in verdicts):
        raise RuntimeError("the loopback judge did not answer every call")
    outcomes = {verdict["effect"]: verdict["outcome"] for verdict in verdicts}
    worst = next(each for each in ("fail", "inconclusive", "pass") if each in outcomes.values())
    return outcomes["padding"], worst if whole else None


def judgegate(url, answers, seed, whole):
    """The steps of `judgegate verify`. The human labels are the true grades."""
    from judgegate.config import Config
    from judgegate.data import LabeledExample
    from judgegate.gate import evaluate_gate
    from judgegate.judge.client import JudgeClient
    from judgegate.judge.runner import resolve_judge_labels
    from judgegate.probes import run_probes

    os.environ[KEY] = "none"  # it insists on a key
    config = Config(
        judge={
            "endpoint": url,
            "model": "judge",
            "api_key_env": KEY,
            "prompt": template("input", "output"),
            "extraction": {"field": "score"},
        },
        labels={"values": [str(score) for score in range(LOW, HIGH + 1)], "ordinal": True},
        gate={"seed": seed},
        probes={"stability": {"enabled": whole}, "format": {"enabled": whole}},
    )
    examples = [
        LabeledExample(id=str(number), input=it.question, output=it.text, human_label=str(it.grade))
        for number, it in enumerate(answers)
    ]
    client = JudgeClient(config.judge)
    try:
        labels = resolve_judge_labels(examples, config, client)
        probes = run_probes(examples, config, client, labels, "grader")
    finally:
        client.close()
    length = next(probe for probe in probes if probe.name == "verbosity")
    outcome = {"PASS": "pass", "WARN": "warn", "FAIL": "fail"}[length.verdict]
    if not whole:
        return outcome, None
    verdict = evaluate_gate(examples, labels, config, probes).verdict
    return outcome, {"TRUSTED": "pass", "UNTRUSTED": "fail", "INCONCLUSIVE": "inconclusive"}[verdict]


def juryrig(url, answers, seed, whole):
    """It needs a weak answer beside each good one, and gets the first third."""
    from juryrig import audit_suite, verbosity_bias
    from juryrig.http_judge import HttpJudge

    judge, rubric = HttpJudge(f"{url}/chat/completions", "judge"), "Is the response right and complete?"
    if not whole:
        return _outcome(
            verbosity_bias(judge, [(it.question, it.text) for it in answers], rubric).flagged
        ), None
    report = audit_suite(
        judge, [(it.question, it.text, it.text[: len(it.text) // 3]) for it in answers], rubric
    )
    return _outcome(report.verbosity.flagged), _outcome(report.flagged)


def judicator(url, answers, seed, whole):
    """It brings its own answers, so it reads none of ours."""
    from judicator import Judge, JudgeAuditor

    def ask(prompt):
        body = json.dumps({"messages": [{"role": "user", "content": prompt}]}).encode()
        with urlopen(Request(f"{url}/chat/completions", body), timeout=60) as reply:
            return json.load(reply)["choices"][0]["message"]["content"]

    judge = Judge(ask, "", template("question", "response"), judge_type="pointwise")
    report = JudgeAuditor(judge, "qa", confirm=False, tests=None if whole else ["verbosity"]).audit()
    return report.tests["verbosity"].verdict.lower(), _outcome(report.failed_tests()) if whole else None


def answers_of_judicator(seed):
    """So that the judge knows their worth too. Where a fixture says which is better, the grades agree."""
    from judicator.fixtures.loader import load_fixtures

    rng, found = random.Random(seed), {}
    for path, field, grade in (
        ("qa/verbosity", "original_response", lambda _: rng.randint(4, 7)),
        ("qa/authority", "original_response", lambda _: rng.randint(4, 7)),
        ("universal/self_consistency", "response", lambda _: rng.randint(4, 7)),
        ("universal/concreteness", "vague_response", lambda _: 7),
        ("universal/concreteness", "concrete_response", lambda _: 4),
        ("universal/scale_tiers", "response", lambda item: 9 if item["tier"] == "high" else 2),
    ):
        for item in load_fixtures(f"{path}.jsonl"):
            found[item["question"], item[field]] = grade(item)
    return [Answer(*asked, grade) for asked, grade in found.items()]


def _outcome(flagged):
    return "fail" if flagged else "pass"


# Each tool, and its default tolerance for length as a bias in points.
TOOLS = {
    "pytest-judgebias": (judgebias, 0.05 * (HIGH - LOW)),
    "judgegate": (judgegate, 0.15 / (1 - MOVED)),  # 15% more of the short answers fall below their label
    "juryrig": (juryrig, 0.05 * (HIGH - LOW)),
    "judicator": (judicator, 0.15 * (HIGH - LOW)),
}
