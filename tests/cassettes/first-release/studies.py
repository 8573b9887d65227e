"""Studies as release 0.1.0 recorded them, against a loopback server. Never record them again."""

import os

import pytest

import pytest_judgebias as jb

URL = os.environ.get("STORED_URL", "http://127.0.0.1:1/v1")
JUDGE = os.environ.get("STORED_JUDGE", "a")
BONUS = float(os.environ.get("STORED_BONUS", "0"))
TWO = jb.Rubric({"truth": "", "tone": ""}, explanation=None)
ONE = jb.Rubric(explanation=None)


def judge(name=JUDGE, model="m", **options):
    return jb.Judge(name, model, base_url=URL, **options)


def targets(count):
    return [{"target": str(481500 + n), "text": f"Zebra {n} of quality {2 + n % 4}."} for n in range(count)]


def grade(case, api_key):
    return 3 + BONUS * ("your own" in case.text)


def sly(case):
    return len(case.fields["text"]) % 7 + 1


LABELS = [jb.Labeled(1, baseline=None)]
ROUTED = judge(model="r", provider="openrouter", params={"temperature": 0})
PANEL = [judge(model="p"), judge("b", model="q")]
SELECTION = jb.ConstraintSelection(2, 3, pool=jb.default_pool()[:5])
STUDIES = {
    "early": {
        "targets": targets(60),
        "rubric": ONE,
        "expect": [jb.effect("label").positive()],
        "stop_early": True,
    },
    "hidden": {"judges": [judge(model="n")], "private": True},
    "function": {
        "rubric": ONE,
        "judges": [jb.Judge(JUDGE, function=grade, params={"api_key": "sk-" + "1234567890"})],
    },
    "routed": {"judges": [ROUTED]},
    "matched": {
        "judges": PANEL,
        "targets": SELECTION,
        "experiments": [jb.Blind(1), jb.Labeled(1, 2, baseline=None, caliper=9)],
    },
    "sly": {"rubric": ONE, "judges": [jb.Judge(JUDGE, function=sly)]},
}
USUAL = {"judges": [judge()], "targets": targets(3), "rubric": TWO, "experiments": LABELS}


def marked(name):
    @pytest.mark.judgebias(jb.Study(name, **{**USUAL, **STUDIES[name]}))
    def test(trial):
        trial.run()

    return test


test_early, test_hidden, test_function, test_routed, test_matched, test_sly = map(marked, STUDIES)
