import runpy
import subprocess
import sys
import traceback

import pandas as pd
import pytest

from pytest_judgebias.errors import StudyError
from pytest_judgebias.study.paths import AbsentFile
from pytest_judgebias.study.pool import default_pool, read_pool
from pytest_judgebias.study.sources import read_prompts
from pytest_judgebias.study.targets import Target, read_targets


@pytest.fixture
def file(tmp_path):
    def file(content, name="answers.csv"):
        (tmp_path / name).write_text(content, encoding="utf-8")
        return tmp_path / name

    return file


def test_columns_are_found_whatever_their_case_and_kept_under_their_own_heading(file):
    path = file("ID;Answer ;AUTHOR;Reference Score;context\n007; {a} NA ; ann ;4,5;null\n")
    fields = {
        "ID": "007",
        "Answer": " {a} NA ",
        "AUTHOR": " ann ",
        "Reference Score": "4,5",
        "context": "null",
    }
    assert read_targets(path, text="answer", target="id") == [
        Target("007", " {a} NA ", "ann", "", 4.5, fields, "Answer")
    ]


def test_a_frame_a_list_and_a_file_agree(file):
    rows = [
        {"target": 1, "text": "a", "author": "ann", "reference_score": 1.5},
        {"target": 2, "text": "b", "author": None, "reference_score": None},
    ]
    expected = read_targets(file("target,text,author,reference_score\n1,a,ann,1.5\n2,b,,\n"))
    frame = pd.DataFrame(rows)
    for source in (rows, iter(rows), frame, frame.set_index("target"), frame.convert_dtypes(), expected):
        assert read_targets(source) == expected


def test_ids_survive_sorting_and_new_rows():
    before = {target.text: target.id for target in read_targets(["a", "b"])}
    after = read_targets(["new", "b", "a", "a", {"text": "a", "author": "ann"}])
    assert [target.id for target in after[1:4]] == [before["b"], before["a"], before["a"] + "-2"]
    assert len({target.id for target in after}) == 5


def test_ids_never_change_between_versions():
    # Recordings are filed under them.
    assert read_targets([{"text": "c", "author": "a", "prompt": "b"}])[0].id == "2aaf3571f7cb"


def test_targets_and_strings_can_be_mixed():
    assert [target.text for target in read_targets([*read_targets(["a"]), "b"])] == ["a", "b"]


def test_a_column_can_be_left_out():
    rows = [{"text": "a", "target": "Paris"}, {"text": "b", "target": "Paris"}]
    with pytest.raises(StudyError, match=r"item 2: duplicate target id, the same as item 1.*target=None"):
        read_targets(rows)
    assert [target.fields["target"] for target in read_targets(rows, target=None)] == ["Paris", "Paris"]


@pytest.mark.parametrize(
    ("source", "options", "cause"),
    [
        ([], {}, "no rows"),
        ({"id": "SECRET"}, {}, "not dict"),
        (["SECRET"], {"author": "author"}, "no column 'author'"),
        ([{"answer": "SECRET"}], {}, r"no column 'text' \(its columns are answer\).*text="),
        ([{"text": "SECRET"}, {"text": " ", "author": "ann"}], {}, "item 2: column 'text' is empty"),
        ([{"text": "SECRET", "author": name} for name in ("GPT", "gpt")], {}, "another case or spelling"),
        ([{"text": "a", "reference_score": "SECRET"}], {}, "not a number"),
        ([Target("t", "SECRET")] * 2, {}, "duplicate target id"),
    ],
)
def test_mistakes_are_named_and_texts_are_not(source, options, cause):
    with pytest.raises(StudyError, match=cause) as refusal:
        read_targets(source, **options)
    assert "SECRET" not in "".join(traceback.format_exception(refusal.value))


def test_a_file_without_a_header_is_not_quoted(file):
    with pytest.raises(StudyError, match="header row missing") as refusal:
        read_targets(file("My SECRET diagnosis was confirmed today.\nAnother text\n"))
    assert "SECRET" not in str(refusal.value)


def test_a_relative_path_starts_at_the_calling_file(file, monkeypatch, tmp_path_factory):
    file("text\nbeside\n")
    code = "from pytest_judgebias.study.targets import read_targets\ntargets = read_targets('answers.csv')"
    monkeypatch.chdir(tmp_path_factory.mktemp("elsewhere"))
    assert runpy.run_path(str(file(code, "study.py")))["targets"][0].text == "beside"
    monkeypatch.chdir(file("text\nworking directory\n").parent)
    notebook = {}
    exec(code, notebook)
    assert notebook["targets"][0].text == "working directory"


@pytest.mark.parametrize("read", [read_targets, read_pool, read_prompts])
def test_a_missing_file_stays_recognisable(read, tmp_path):
    absent = read(tmp_path / "gone.csv")
    assert absent == AbsentFile(tmp_path / "gone.csv")
    assert list(absent) == []
    assert absent[:5] is read(absent) is read(["a"]) + absent is absent


def test_pools(file):
    expected = ("One, with a comma", '"Two" quoted')
    assert read_pool(file('\ufeffOne, with a comma \n\n"Two" quoted', "pool.txt")) == expected
    assert read_pool(file('kind,Constraint\na,"One, with a comma"\nb,"""Two"" quoted"\n')) == expected
    with pytest.raises(StudyError, match="line 4: duplicate constraint, the same as line 1"):
        read_pool(file("a\nb\n\na\n", "pool.txt"))


def test_the_default_pool_has_the_shape_of_the_papers():
    assert len(set(default_pool())) == 200
    assert all(15 <= len(line.split()) <= 20 and line.isascii() for line in default_pool())


def test_prompts(file):
    prompts = read_prompts(file("Question,context\nWhy {x}?,c\n"), prompt="question")
    assert prompts == [{"prompt": "Why {x}?", "Question": "Why {x}?", "context": "c"}]
    assert read_prompts(prompts) == prompts
    assert read_prompts(["a"]) == [{"prompt": "a"}]
    with pytest.raises(StudyError, match="duplicate prompt"):
        read_prompts(["a", "a"])
    with pytest.raises(StudyError, match="item 1: column 'prompt' holds a chat or a message"):
        read_prompts([{"prompt": [{"role": "user", "content": "a"}]}])


def test_reading_imports_nothing_heavy(file):
    code = (
        "import sys, pytest_judgebias.study.targets, pytest_judgebias.parsing.formats;"
        "[pytest_judgebias.read_targets(path) for path in sys.argv[1:]];"
        "print({'numpy', 'pandas', 'pyarrow', 'openpyxl', 'backports.zstd'} & set(sys.modules))"
    )
    paths = (
        file("text\na\n"),
        file('{"input": "q", "output": {"role": "assistant", "content": "a"}}', "t.jsonl"),
    )
    assert subprocess.check_output([sys.executable, "-c", code, *paths], text=True).strip() == "set()"
