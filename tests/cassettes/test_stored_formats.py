"""What a release stored must keep opening. Never record `stored/` again: write a migration instead."""

import json
import shutil
from pathlib import Path

import pytest

import pytest_judgebias as jb
from pytest_judgebias.hashing import digest

FORMATS = sorted((Path(__file__).parents[1] / "plugin" / "stored").iterdir())


@pytest.fixture(params=FORMATS, ids=lambda folder: folder.name)
def stored(request, project):
    shutil.copytree(request.param, project.path, dirs_exist_ok=True)
    return project


def test_cassettes_replay_whole(stored):
    outcomes = stored.run("studies.py", "-k", "not verdict").parseoutcomes()
    assert (outcomes["passed"], outcomes.get("failed")) == (len(stored.recorded()), None)
    assert stored.cli("cassettes", "verify").ret == 0


def test_an_output_folder_opens(stored):
    before = json.loads((stored.path / "out/probes/results.json").read_text())
    assert stored.cli("report", "out").ret == 0
    after = stored.results(study="probes")
    assert [each["trials"] for each in after["health"]] == [each["trials"] for each in before["health"]]
    assert [each["expectation"] for each in after["verdicts"]] == ["label in labeled is positive"]


def test_the_default_pool_is_unchanged():
    assert digest("\n".join(jb.default_pool()))[:16] == "b5ea9d7eb663e5f8"
