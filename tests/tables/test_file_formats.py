"""The same rows, as pandas, Excel and APIs save them."""

import json
import sys

import openpyxl
import pandas as pd
import pytest

from pytest_judgebias import read_targets
from pytest_judgebias.errors import StudyError
from pytest_judgebias.study.pool import read_pool
from pytest_judgebias.tables import loading

FRAME = pd.DataFrame(
    {
        "target": ["007", "t2", "t3"],
        "text": ['He said "no",\nand left', "NA", " {x} café"],
        "author": ["ann", "bob", None],
        "reference_score": [1.234, None, 3],
    }
)
RECORDS = json.loads(FRAME.to_json(orient="records"))


def essentials(source, **options):
    return [(t.id, t.text, t.author, t.reference_score) for t in read_targets(source, **options)]


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


DOCUMENTS = {
    **{orient: FRAME.to_json(orient=orient) for orient in ("columns", "index", "split", "table", "records")},
    "indented": FRAME.to_json(indent=2),
    "filtered": FRAME.set_axis([9, 4, 20]).to_json(),
    "labelled-columns": FRAME.set_axis(["x", "y", "z"]).to_json(),
    "labelled-index": FRAME.set_axis(["x", "y", "z"]).to_json(orient="index"),
    "lists": json.dumps(FRAME.to_dict("list")),
    "wrapped": json.dumps({"data": RECORDS, "meta": {"page": 1}}),
    "wrapped-by-any-name": json.dumps({"version": 2, "answers": RECORDS}),
    "indented-lines": "\n".join(json.dumps(record, indent=2) for record in RECORDS),
}


@pytest.mark.parametrize("name", DOCUMENTS)
def test_a_table_in_one_json_document_gives_all_its_rows(name, tmp_path):
    (tmp_path / "t.json").write_text(DOCUMENTS[name])
    assert essentials(tmp_path / "t.json") == essentials(FRAME)


@pytest.mark.parametrize(
    ("record", "text"),
    [
        ({"text": "a", "data": [{"text": "b"}, {"text": "c"}]}, "text"),
        ({"out": {"x": "a", "y": "b"}, "in": {"x": "c", "y": "d"}}, "out.x"),
        ({"out": {"answer": "a", "why": "b"}}, "out.answer"),
    ],
)
def test_a_file_of_one_record_is_not_taken_for_a_table(record, text, tmp_path):
    (tmp_path / "t.jsonl").write_text(json.dumps(record))
    assert [target.text for target in read_targets(tmp_path / "t.jsonl", text=text)] == ["a"]


@pytest.mark.parametrize(
    "document", [FRAME.to_json(orient="values"), '{"text": ["a", "b"], "author": ["c"]}']
)
def test_a_document_that_is_no_table_is_refused(document, tmp_path):
    (tmp_path / "t.json").write_text(document)
    with pytest.raises(StudyError, match=r"expected a string or a mapping|not a text or a chat"):
        read_targets(tmp_path / "t.json")


def test_parquet_and_excel(tmp_path):
    FRAME.set_index("target").to_parquet(tmp_path / "t.parquet")
    FRAME.to_excel(tmp_path / "t.xlsx")
    assert essentials(tmp_path / "t.parquet") == essentials(tmp_path / "t.xlsx") == essentials(FRAME)
    assert read_targets(tmp_path / "t.xlsx")[0].record["reference_score"] == 1.234


def test_chats_in_parquet_and_in_the_arrays_that_pandas_makes_of_them(tmp_path):
    chat = [{"role": "user", "content": "q"}, {"role": "assistant", "content": "a"}]
    pd.DataFrame([{"messages": chat}]).to_parquet(tmp_path / "t.parquet")
    frame = pd.read_parquet(tmp_path / "t.parquet")
    for source in (tmp_path / "t.parquet", frame, frame.to_dict("records")):
        [target] = read_targets(source)
        assert (target.text, target.prompt, target.record) == ("a", "q", {"messages": chat})


def test_a_workbook_with_a_title_and_a_sheet_of_notes(tmp_path):
    rows = [["March answers"], [], ["Target", "Text"], [1, "a\nb"], [], [2, 3.5], [3, None]]
    with pytest.raises(StudyError, match="row 7: column 'Text' is empty"):
        read_targets(workbook(tmp_path / "t.xlsx", notes=[["Read me"]], answers=rows))
    path = workbook(tmp_path / "t.xlsx", notes=[["Read me"]], answers=rows[:-1])
    assert essentials(path) == [("1", "a\nb", "", None), ("2", "3.5", "", None)]
    with pytest.raises(StudyError, match=r"any of the sheets \['march', 'april'\]"):
        read_targets(workbook(tmp_path / "t.xlsx", march=rows, april=rows))


def test_a_sheet_of_one_column_is_never_split(tmp_path):
    texts = ('a, "b"; c', "d\te")
    assert read_pool(workbook(tmp_path / "t.xlsx", pool=[["text"], *zip(texts)])) == texts


@pytest.mark.parametrize("name", ["t.parquet", "t.xlsx", "t.eval"])
def test_a_damaged_file_is_named(name, tmp_path):
    (tmp_path / name).write_text("text\nSECRET\n")
    with pytest.raises(StudyError, match=f"{name} is damaged, or is not"):
        read_targets(tmp_path / name)


@pytest.mark.parametrize("save", ["to_parquet", "to_excel"])
def test_the_size_limit_applies_to_packed_files(save, tmp_path, monkeypatch):
    path = tmp_path / ("t.xlsx" if save == "to_excel" else "t.parquet")
    getattr(FRAME, save)(path)
    monkeypatch.setattr(loading, "MOST_BYTES", 100)
    with pytest.raises(StudyError, match="holds over"):
        read_targets(path)


def test_parquet_without_its_extra_says_what_to_install(tmp_path, monkeypatch):
    (tmp_path / "t.parquet").touch()
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    with pytest.raises(StudyError, match=r"pip install .pytest-judgebias\[parquet\]"):
        read_targets(tmp_path / "t.parquet")
