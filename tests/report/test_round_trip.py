"""What is written to a folder is read back exactly, and nothing of the user's is harmed on the way."""

import json
import subprocess
import sys
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_judgebias.analysis.results import analyze
from pytest_judgebias.dataset.dataset import Dataset, Example
from pytest_judgebias.dataset.ratings_csv import ratings_file, read_rows
from pytest_judgebias.dataset.rows import Row, Selections
from pytest_judgebias.errors import StudyError
from pytest_judgebias.report.folder import read_folder, write_folder
from pytest_judgebias.study.manifest import Design, JudgeInfo, Manifest
from pytest_judgebias.study.rubric import Scale
from pytest_judgebias.tables.writing import read_written

MANIFEST = Manifest(
    "trip", ("plot", "=style"), Scale(-3, 3), (JudgeInfo("@a"),), (Design("blind", "blind", ("none",)),)
)
DATASET = Dataset(
    MANIFEST,
    [
        Row("blind", "@a", "-b", "t1", "none", 1, scores={"plot": -2, "=style": 0.1 + 0.2}, cost=1e-7),
        Row("blind", "@a", "-b", "t2", "none", 1, "refused", attempts=3),
        Row("blind", "@a", "@a", "t3", "none", 1, scores={"plot": 1}, own=True, explanations={"plot": "'x"}),
    ],
    Selections(3, ("t1", "t2"), ("-b", "-b"), ((0, 1), (1, 2))),
    ("+one", "two\r\n", ""),
    {"t1": "long " * 40_000, "t2": '\t"quoted", \x00'},
    (Example("blind", "@a", "none", "", [{"role": "user", "content": "é"}]),),
)

text = st.text(st.sampled_from("=+-@'\t\r\n\",; \x00\x1b\ufeff\u2028aé語"), max_size=5)
numbers = st.floats(allow_nan=False, allow_infinity=False)
dimensions = st.sampled_from(MANIFEST.dimensions)
rows = st.builds(
    Row,
    *(st.just("blind"), text, text, text, text, st.integers(1, 2)),
    scores=st.dictionaries(dimensions, numbers),
    explanations=st.dictionaries(dimensions, text.filter(bool)),
    order=st.lists(text, max_size=2).map(tuple),
    reference_score=st.none() | numbers,
    own=st.booleans(),
    served_model=text,
)


def write(folder, dataset=DATASET):
    write_folder(dataset, analyze(dataset), folder, html=False)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(rows, max_size=4))
def test_any_rows_come_back_exactly_even_twins(tmp_path_factory, some):
    path = tmp_path_factory.getbasetemp() / "trip.csv"
    path.write_bytes(ratings_file(Dataset(MANIFEST, some * 2)).encode())
    assert read_rows(read_written(path)) == some * 2


def test_a_whole_dataset_comes_back_exactly(tmp_path):
    write(tmp_path)
    assert read_folder(tmp_path) == DATASET
    assert "blind,'@a,'-b,t1,none,1,plot,-2," in (tmp_path / "ratings.csv").read_text()


def test_texts_do_not_outlive_a_study_made_private(tmp_path):
    write(tmp_path)
    write(tmp_path, replace(DATASET, texts={}, pool=(), examples=()))
    assert not {"texts.csv", "pool.csv", "prompts.json"} & {path.name for path in tmp_path.iterdir()}


def test_a_users_ratings_csv_is_left_alone(tmp_path):
    (tmp_path / "ratings.csv").write_text("mine")
    write(tmp_path)
    write(tmp_path)
    assert (tmp_path / "ratings.csv").read_text() == "mine"
    assert read_folder(tmp_path) == DATASET


def test_a_users_file_with_one_of_our_names_stops_the_write(tmp_path):
    (tmp_path / "summary.md").write_text("mine")
    with pytest.raises(StudyError, match=r"summary\.md, which judgebias did not write"):
        write(tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_edited_ratings_are_not_overwritten(tmp_path):
    write(tmp_path)
    (tmp_path / "ratings.csv").write_text("edited")
    with pytest.raises(StudyError, match="was edited"):
        write(tmp_path)
    assert (tmp_path / "ratings.csv").read_text() == "edited"


def test_an_index_cannot_have_other_files_deleted(tmp_path):
    write(tmp_path / "out")
    for name in ("outside.csv", "out/notes.txt"):
        (tmp_path / name).write_text("mine")
    path = tmp_path / "out/judgebias.json"
    index = json.loads(path.read_text())
    path.write_text(json.dumps({**index, "files": [*index["files"], "../outside.csv", "notes.txt"]}))
    write(tmp_path / "out")
    assert (tmp_path / "outside.csv").exists()
    assert (tmp_path / "out/notes.txt").exists()


@pytest.mark.parametrize("name", ["manifest.json", "judgebias.json", "ratings.csv"])
def test_a_damaged_file_is_a_clear_error(tmp_path, name):
    write(tmp_path)
    (tmp_path / name).write_text("judge\ncut,short")
    with pytest.raises(StudyError, match="damaged"):
        read_folder(tmp_path)


def test_the_terminal_and_the_folder_load_nothing_heavy():
    code = (
        "import sys, pytest_judgebias.report.terminal, pytest_judgebias.report.folder;"
        "print({'numpy', 'pandas', 'matplotlib', 'jinja2'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
