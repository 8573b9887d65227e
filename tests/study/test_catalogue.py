"""A user's effect is their own contrast, whatever it is called."""

import re

import pytest

import pytest_judgebias as jb
from pytest_judgebias.study.catalogue import CATALOGUE

ARMS = {"cued": jb.Presentation(label="Urgent."), "none": jb.Presentation()}


def run(name, **options):
    judges = [jb.SimulatedJudge(each, cues={"Urgent.": 0.75}) for each in "ab"]
    targets = [{"text": f"Answer {n}", "author": "abc"[n % 3]} for n in range(30)]
    experiments = [jb.Probe("mine", ARMS, {name: ("cued", "none")}, repetitions=2)]
    expect = [jb.effect(name).within(0.2), jb.effect(name, method="paper").positive()]
    return jb.run(jb.Study("s", judges, targets, experiments=experiments, expect=expect), **options)


@pytest.mark.parametrize("name", sorted({entry.name for entry in CATALOGUE}))
def test_a_built_in_name_changes_nothing(name, tmp_path):
    plain, named = run("urgency"), run(name, out=tmp_path)
    for ours, theirs in zip(plain["verdicts"], named["verdicts"], strict=True):
        assert (theirs["outcome"], theirs["estimate"]) == (ours["outcome"], ours["estimate"])
    assert re.search(rf"^{name} +\+0\.\d\d \[", named.summary, re.M)
    assert "points higher under “cued” than under “none”" in (tmp_path / "s/summary.md").read_text()
