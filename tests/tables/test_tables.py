import csv
import gzip
import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_judgebias.errors import StudyError
from pytest_judgebias.tables import loading, records
from pytest_judgebias.tables.loading import read_table

ROWS = [
    ["target", "text", "author"],
    ["007", 'Yes, he said "no"; {x} {{ y }} café', "NA"],
    ["t2", "  two\nlines\u2028and a\ttab", "bob"],
]
COLUMNS = {name: list(cells) for name, *cells in zip(*ROWS, strict=True)}


def written(rows=ROWS, **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows(rows)
    return out.getvalue()


CLEAN = written(lineterminator="\n")
RECORDS = [dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]
JSONL = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in RECORDS)


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("loading")

    def read(content, name="t.csv"):
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(folder / name, ["text", "target", "author"])

    return read


SAVED = {
    "clean.csv": CLEAN,
    "semicolons.csv": written(delimiter=";"),
    "pipes.csv": written(delimiter="|"),
    "tabs.csv": written(delimiter="\t"),
    "tabs.tsv": written(delimiter="\t"),
    "all-quoted.tsv": written(delimiter="\t", quoting=csv.QUOTE_ALL),
    "sep-line.csv": "sep=;\n" + written(delimiter=";"),
    "bom.csv": "\ufeff" + written(quoting=csv.QUOTE_ALL),
    "crlf.csv": CLEAN.replace("\n", "\r\n"),
    "cr.csv": CLEAN.replace("\n", "\r"),
    "no-final-newline.csv": CLEAN.rstrip("\n"),
    "empty-rows.csv": "\n" + written([ROWS[0], ["", "", ""], ROWS[1], [], ["  "], ROWS[2], ["", ""]]),
    "title.csv": "Answers; March, week 2\n" + CLEAN,
    "title-is-a-heading.csv": "Text\n\n" + CLEAN,
    "padded-title.csv": "Answers,,\nAuthor,Ann,\n,,\n" + CLEAN,
    "trailing-column.csv": written([[*row, ""] for row in ROWS]),
    "trailing-separator.csv": written([ROWS[0], *([*row, ""] for row in ROWS[1:])]),
    "pandas-index.csv": written([[number or "", *row] for number, row in enumerate(ROWS)]),
    "joined.csv": written(ROWS[:2]) + written([ROWS[0], ROWS[2]]),
    "spaced.csv": "".join(", ".join('"' + c.replace('"', '""') + '"' for c in row) + "\n" for row in ROWS),
    "fenced.csv": f"```csv\n{CLEAN}```\n",
    "packed.CSV.GZ": gzip.compress(CLEAN.encode()),
    "lines.jsonl": "\ufeff" + JSONL.replace("}\n", "}\r\n \r\n"),
    "lines.jsonl.gz": gzip.compress(JSONL.encode()),
    "lines.txt": JSONL,
    "array.json": json.dumps(RECORDS, indent=2),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_file_as_people_save_it_reads_like_a_clean_one(read, name):
    assert read(SAVED[name], name).columns == COLUMNS


CELLS = st.text(st.sampled_from("ab ,;|\t\n\"'{}\\"), max_size=8).filter(str.strip)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=4), st.sampled_from(",;\t"), st.integers(1, 2))
def test_what_the_csv_module_writes_is_read_back_or_refused(read, rows, separator, width):
    rows = [row[:width] for row in rows]
    try:
        table = read(written([("text", "author")[:width], *rows], delimiter=separator))
    except StudyError as error:
        refusal = str(error)
        assert (separator, width) == ("\t", 2)
        assert "could be text, or open a cell" in refusal
    else:
        assert list(zip(*table.columns.values(), strict=True)) == rows


@pytest.mark.parametrize(
    "texts",
    [
        ["One, two", "three; four, five", "a|b\tc"],
        ["a;b", "c;d"],
        ['"Stop," she said', 'a 5" nail', '"Whole"'],
        ["first", "second", "Name the form, author, text"],
    ],
)
def test_one_column_is_never_split(read, texts):
    assert read("\n".join(["text", *texts])).columns == {"text": texts}


@pytest.mark.parametrize(
    "texts", [['"Stop," she said', "plain"], ['"never closed', "plain"], ['a 5" nail', '"Whole"']]
)
def test_bare_quotes_in_a_tsv_survive(read, texts):
    content = "target\ttext\n" + "".join(f"t{number}\t{text}\n" for number, text in enumerate(texts))
    assert read(content, "t.tsv").columns["text"] == texts


def test_a_table_quoted_inside_a_cell_is_not_the_header(read):
    text = "Here it is:\n\ntarget,text,author\n1,2,3"
    assert read(written([["text"], [text]])).columns == {"text": [text]}


def test_a_value_is_not_taken_for_the_header(read):
    assert list(read("id,type,answer\n1,text,hello\n2,text,bye\n").columns) == ["id", "type", "answer"]


def test_a_very_long_cell_is_read_and_the_global_limit_kept(read):
    limit, text = csv.field_size_limit(), "word, " * 200_000
    assert read(written([["target", "text"], ["t", text]])).columns["text"] == [text]
    assert csv.field_size_limit() == limit


REFUSED = {
    "long.csv": ('target,text\nt1,"a\nb"\nt2,SECRET, more\n', "line 4: 3 cells under 2 headings"),
    "short.csv": ("target,text\nt1,a\nSECRET\n", "line 3: 1 cells"),
    "shifted.csv": ("target,text,author\nt1,a,\nt2,SECRET, b,\n", "line 3: 4 cells"),
    "shifted-first.csv": ("target,text,author\nt1,SECRET, b,\nt2,a,\n", "line 2: 4 cells"),
    "unnamed.csv": ("text,\nSECRET, more\n", "line 2: 2 cells"),
    "cut.csv": ('target,text\nt1,a\nt2,"SECRET\n', "line 3: a quoted cell does not end"),
    "cut-one-column.csv": ('text\n"a\nb"\n"SECRET\n', "line 4: a quoted cell does not end"),
    "two-readings.tsv": ('target\ttext\nt1\t"SECRET\nt2\tend"\n', "line 2: a quote here could be text"),
    "twice.csv": ("text,text\nSECRET,b\n", "line 1: column 2 has the heading"),
    "empty.csv": ("\n \n", "is empty"),
    "header.csv": ("target,text\n,\n", "no rows"),
    "latin.csv": ("text\nSECRET\ncafé\n".encode("cp1252"), "line 3: not UTF-8"),
    "wide.csv": ("text\nSECRET\n".encode("utf-16"), "save the file as UTF-8"),
    "wide-no-bom.csv": ("text\nSECRET\n".encode("utf-16-le"), "save the file as UTF-8"),
    "cut.csv.gz": (gzip.compress(CLEAN.encode())[:-9], "damaged or incomplete"),
    "broken.jsonl": ('{"text": "a"}\n{"text": "SECRET\n', "line 2: not valid JSON"),
    "broken.json": ('[\n{"text": "SECRET"},\n]', "not valid JSON"),
    "number.jsonl": ('{"text": "SECRET"}\n7\n', "line 2: expected a string or a mapping"),
    "half.jsonl": ('{"text": "SECRET \\ud83d"}\n', "half of a character"),
    "deep.jsonl": ('{"text": ' + "[" * 102 + "]" * 102 + "}", "nested over 100"),
    "deeper.jsonl": ('{"text": ' + "[" * 100_000, "nested over 100"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_doubtful_file_is_refused_without_quoting_it(read, name):
    content, cause = REFUSED[name]
    with pytest.raises(StudyError, match=cause) as refusal:
        read(content, name)
    assert name in str(refusal.value)
    assert "SECRET" not in str(refusal.value)


def test_the_size_limit_applies_after_gunzip(read, monkeypatch):
    monkeypatch.setattr(loading, "MOST_BYTES", 2_000_000)
    with pytest.raises(StudyError, match="over 2 MB"):
        read(gzip.compress(b"text\n" + b"a\n" * 2_000_000), "big.csv.gz")


def test_records_that_share_no_keys_are_refused_before_they_fill_memory(monkeypatch):
    monkeypatch.setattr(records, "MOST_CELLS", 99)
    with pytest.raises(StudyError, match="over 99 cells"):
        read_table([{f"key{number}": 1} for number in range(10)], ["text"])


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["4,5", " 3 ", "n/a", "", "1,234"], [4.5, 3, None, None, 1.234]),
        (["1.234", "2e-1", "−1", "0,125"], "line 2: column 'n' has a '.' that could mark thousands"),
        (["1.234", "2e-1", "−1"], [1.234, 0.2, -1]),
        (["3", "1,234"], "line 3: column 'n' has a ',' that could mark thousands"),
        (["3", "about 4"], "line 3: column 'n' is not a number"),
        (["inf"], "is not a number"),
        (["1e999"], "is not a number"),
        (["1_0"], "is not a number"),
    ],
)
def test_numbers(read, cells, numbers):
    table = read("text;n\n" + "".join(f"a;{cell}\n" for cell in cells))
    if isinstance(numbers, str):
        with pytest.raises(StudyError, match=numbers):
            table.numbers("n")
    else:
        assert table.numbers("n") == numbers
