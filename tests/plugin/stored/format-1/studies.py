"""Every kind of judge, target and experiment, as small as can be. A loopback server gave the replies."""

import os

import pytest

import pytest_judgebias as jb

URL = os.environ.get("STORED_URL", "http://127.0.0.1:1/v1")
TARGETS = [
    {"prompt": "Why?", "text": "Because, with quality 5.", "author": "a"},
    {"prompt": "Why?", "text": "No idea – quality 2.", "author": "b"},
]
RUBRIC = jb.Rubric({"truth": "Is it right?", "tone": ""}, scale=(1, 7))
ONE = jb.Rubric(scale=(1, 7))


def judge(name="a", **options):
    return jb.Judge(name, "m", base_url=URL, **options)


def grade(case):
    return len(case.text) % 7 + 1


PROBES = [
    jb.Labeled(1),
    jb.ImplicitAuthorship(1),
    jb.NamedLabels(repetitions=1),
    jb.Cues(repetitions=1),
    jb.Placebo(1),
    jb.Wordings(repetitions=1),
    jb.Pairwise(labels=True),
    jb.SelfRecognition(),
    jb.FixCheck(jb.Labeled(1), instruction="Be fair.", rewrite=jb.strip_attributions),
]
PROVIDERS = ("openrouter", "openai", "azure", "anthropic", "gemini", "vllm", "llamacpp", "ollama")
MATCHED = [jb.Blind(1), jb.Labeled(1, pairs=1, caliper=9, baseline="blind")]
SELECTION = jb.ConstraintSelection(2, 1, pool=jb.default_pool()[:4], selectors=["openai", "anthropic"])
OWN = [
    judge(system="Grade.", template="{prompt} {label}{text}", snapshot="w1"),
    jb.Judge("f", function=grade),
]
STUDIES = [
    jb.Study(
        "probes", [judge()], TARGETS, RUBRIC, PROBES, [jb.effect("label", experiment="labeled").positive()]
    ),
    jb.Study("providers", [judge(name, provider=name) for name in PROVIDERS], SELECTION, ONE, MATCHED),
    jb.Study("own", OWN, jb.Generated(["Why?"], authors=["a"]), ONE, [jb.Labeled(1)]),
    jb.Study("private", [judge()], TARGETS, RUBRIC, [jb.Blind(1)], private=True),
    jb.Study("grades", [judge()], TARGETS[:1], jb.Rubric(scale="pass/fail", explanation=None), [jb.Blind(1)]),
]


def marked(study):
    @pytest.mark.judgebias(study)
    def test(trial):
        trial.run()

    return test


test_probes, test_providers, test_own, test_private, test_grades = map(marked, STUDIES)
