"""A cassette and its journal, with no study."""

import pytest

import pytest_judgebias as jb
from pytest_judgebias.cassettes import cassette_set
from pytest_judgebias.cassettes.cassette import Cassette
from pytest_judgebias.cassettes.cassette_set import CassetteSet, cassette_sets
from pytest_judgebias.cassettes.entries import Response, new_entry, sealed


def entry(trial, text="{}", body="{}"):
    return sealed(new_entry(trial, None, 1, body, Response("http://host/", 200, text), None), 1)


def trials_in(cassette):
    return [place.entry()["trial"] for place in cassette.scan()]


def test_a_torn_journal_loses_only_its_last_line(tmp_path):
    cassette = Cassette(tmp_path / "x-r1.json")
    cassette.append(entry("b"))
    with cassette.journal.open("ab") as journal:
        journal.write(b'\n{"trial":"torn","ke')
    cassette.append(entry("a"))
    assert trials_in(cassette) == ["b", "a"]
    cassette.fold()
    assert (trials_in(cassette), cassette.journal.exists()) == (["a", "b"], False)


def test_a_reader_follows_a_line_that_another_run_has_folded(tmp_path):
    place = Cassette(tmp_path / "x-r1.json").append(written := entry("a"))
    Cassette(tmp_path / "x-r1.json").fold()
    assert place.entry() == written


def test_folding_drops_copies_but_keeps_two_replies_to_one_call(tmp_path):
    cassette, first = Cassette(tmp_path / "x-r1.json"), entry("a", '{"n": 1}')
    for each in (first, first, entry("a", '{"n": 2}')):
        cassette.append(each)
    cassette.fold()
    assert trials_in(cassette) == ["a", "a"]


def test_a_full_file_gives_way_to_another(tmp_path, monkeypatch):
    monkeypatch.setattr(cassette_set, "MOST_FILE_BYTES", 10_000)
    cassettes = CassetteSet(tmp_path / "study/judge", "x-r1")
    for number in range(20):
        cassettes.append(entry(f"t{number}", body="я" * 300))
    assert max(path.stat().st_size for path in cassettes.folder.iterdir()) <= 10_010
    (found,) = cassette_sets(tmp_path)
    assert len(found.by_trial) == 20


def test_an_lfs_pointer_is_named(tmp_path):
    (tmp_path / "x-r1.json").write_text("version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n")
    with pytest.raises(jb.StudyError, match="git lfs pull"):
        Cassette(tmp_path / "x-r1.json").scan()
