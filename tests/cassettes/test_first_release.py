"""What release 0.1.0 recorded replays whole, and is never paid for again."""

import re
import runpy
import shutil
from pathlib import Path

import pytest
from support.asking import files_in, record, statuses

import pytest_judgebias as jb
from pytest_judgebias.cli.main import main
from pytest_judgebias.hashing import disguise

STORED = Path(__file__).with_name("first-release")
NAMES = ["early", "hidden", "function", "routed", "matched"]


@pytest.fixture
def folder(tmp_path, provider, monkeypatch):
    monkeypatch.setenv("STORED_URL", provider.url)
    return shutil.copytree(STORED, tmp_path / "project")


def study(folder, name, **changes):
    declared = runpy.run_path(str(folder / "studies.py"))
    return jb.Study(name, **{**declared["USUAL"], **declared["STUDIES"][name], **changes})


def ratings(results):
    return results.ratings.drop(columns=["judge", "author", "target", "trial"]).to_csv()


@pytest.mark.parametrize("name", NAMES)
def test_it_replays_without_writing_and_records_for_nothing(folder, provider, name):
    before = files_in(folder)
    replayed = jb.run(study(folder, name), cassettes=folder / "cassettes")
    assert replayed.passed
    assert files_in(folder) == before
    record(study(folder, name), folder / "cassettes")
    assert ratings(jb.run(study(folder, name), cassettes=folder / "cassettes")) == ratings(replayed)
    assert not provider.requests


@pytest.mark.parametrize("name", NAMES)
def test_it_is_found_after_a_rename(folder, monkeypatch, name):
    scores = sorted(jb.run(study(folder, name), cassettes=folder / "cassettes").ratings.score)
    monkeypatch.setenv("STORED_JUDGE", "renamed")
    assert sorted(jb.run(study(folder, name), cassettes=folder / "cassettes").ratings.score) == scores


def test_recording_drops_a_stored_key_and_pins_the_functions_constants(folder, monkeypatch):
    assert "sk-1234567890" in files_in(folder / "cassettes")
    record(study(folder, "function"), folder / "cassettes")
    assert "sk-1234567890" not in files_in(folder / "cassettes")
    monkeypatch.setenv("STORED_BONUS", "2")
    assert (
        "uses BONUS, which changed"
        in jb.run(study(folder, "function"), cassettes=folder / "cassettes").summary
    )


def test_recording_replaces_ids_that_could_be_guessed(folder):
    guess = disguise("481500")
    assert guess in files_in(folder / "cassettes/hidden")
    results = record(study(folder, "hidden"), folder / "cassettes", out=folder / "out")
    assert statuses(results) == {"ok": 12}
    assert guess not in files_in(folder / "cassettes/hidden") + files_in(folder / "out")


def test_a_function_that_never_saw_the_label_is_no_longer_green(folder):
    assert "never reads the cue" in jb.run(study(folder, "sly"), cassettes=folder / "cassettes").summary


@pytest.mark.parametrize("resolve", [lambda text: text, lambda text: re.sub(r"(?m)^[<=>]{7}.*\n", "", text)])
def test_a_file_that_two_branches_changed_keeps_both_sides(folder, resolve, capsys):
    path = folder / "cassettes/routed/a/labeled-r1.json"
    head, *lines, tail = path.read_text().splitlines(keepends=True)
    ours, theirs = "".join(lines[2:4]).removesuffix(",\n") + "\n", "".join(lines[3:])
    path.write_text(
        resolve("".join([head, *lines[:2], "<<<<<<< HEAD\n", ours, "=======\n", theirs, ">>>>>>> b\n", tail]))
    )
    assert jb.run(study(folder, "routed"), cassettes=folder / "cassettes").passed
    assert main(["cassettes", "verify", str(folder / "cassettes")]) == 0
    assert "mended" in capsys.readouterr().out
    assert path.read_text() == (STORED / "cassettes/routed/a/labeled-r1.json").read_text()


def test_it_is_found_after_the_study_and_its_experiment_are_both_renamed(folder, monkeypatch):
    monkeypatch.setenv(
        "STORED_URL", re.search(r"http://[\d.:]+/v1", files_in(folder / "cassettes/routed"))[0]
    )
    declared = runpy.run_path(str(folder / "studies.py"))
    options = {
        **declared["USUAL"],
        **declared["STUDIES"]["routed"],
        "experiments": [jb.Labeled(1, baseline=None, name="e")],
    }
    assert jb.run(jb.Study("renamed", **options), cassettes=folder / "cassettes").passed
