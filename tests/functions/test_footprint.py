"""A function judge is keyed on what it does."""

import linecache
import runpy
import sys

import pytest
from support.asking import files_in, statuses

import pytest_judgebias as jb

STUDY = """
import functools, pathlib, pytest_judgebias as jb
import helpers
HERE = pathlib.Path(__file__).parent
{code}
rows = [dict(text=f"Answer {{n}}", topic="TOPIC", email="EMAIL@example.com") for n in range(3)]
study = jb.Study("s", [jb.Judge("f", function={function}, {options})], rows, experiments=[jb.Labeled(1)])
"""
SCORE = "3 + {} * ('own' in case.text)"


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Writes a project, with LEVEL as the judge's bias, and runs it as a new process would."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    (tmp_path / "pytest.ini").touch()

    def run(code, function="grade", options="", helpers="", level=0, edit=lambda text: text, **recording):
        files = {
            "study.py": STUDY.format(code=code, function=function, options=options),
            "helpers.py": helpers,
        }
        for name, text in {**files, "prompt.txt": "LEVEL"}.items():
            (tmp_path / name).write_text(edit(text.replace("LEVEL", str(level))))
        sys.modules.pop("helpers", None)
        linecache.clearcache()
        run.study = runpy.run_path(str(tmp_path / "study.py"))["study"]
        return jb.run(run.study, **recording)

    yield run
    sys.modules.pop("helpers", None)


def grade(bias):
    return f"def grade(case):\n    return {SCORE.format(bias)}\n"


CHANGES = {
    "uses BIAS": {"code": "BIAS = LEVEL\n" + grade("BIAS")},
    "uses SETTINGS": {"code": "SETTINGS = {'a': [{'b': LEVEL}]}\n" + grade("SETTINGS['a'][0]['b']")},
    "uses ANSWER_KEY": {"code": "ANSWER_KEY = 'LEVEL'\n" + grade("int(ANSWER_KEY)")},
    "uses lean": {"code": grade("helpers.lean()"), "helpers": "def lean():\n    return LEVEL"},
    "uses DEEP": {"code": grade("helpers.lean()"), "helpers": "DEEP = LEVEL\nlean = lambda: DEEP"},
    "uses helpers.py": {
        "code": grade("X").replace(":\n", ":\n    from helpers import X\n", 1),
        "helpers": "X = LEVEL",
    },
    "reads the file prompt.txt": {"code": grade("int((HERE / 'prompt.txt').read_text())")},
    "the file prompt.txt, which": {
        "code": "@functools.cache\ndef load():\n    return int(open(HERE / 'prompt.txt').read())\nload()\n"
        + grade("load()")
    },
    "uses PROMPT": {"code": "PROMPT = (HERE / 'prompt.txt').read_text()\n" + grade("int(PROMPT)")},
    "uses TEMPLATE": {
        "code": "import jinja2\nTEMPLATE = jinja2.Template('LEVEL')\n" + grade("int(TEMPLATE.render())")
    },
    "uses bias,": {
        "code": grade("bias").replace("(case)", "(case, bias)"),
        "function": "functools.partial(grade, bias=LEVEL)",
    },
    "uses lift": {
        "code": "def make(lift):\n    return lambda case: " + SCORE.format("lift"),
        "function": "make(LEVEL)",
    },
    "uses Grader.bias": {
        "code": "class Grader:\n def __init__(self, bias): self.bias = bias\n def grade(self, case): return "
        + SCORE.format("self.bias"),
        "function": "Grader(LEVEL).grade",
    },
    "uses Mood": {"code": "import enum\nMood = enum.Enum('Mood', {'A': LEVEL})\n" + grade("Mood['A'].value")},
    "uses INI": {
        "code": "import configparser\nINI = configparser.ConfigParser()\nINI.read_string('[a]\\nb=LEVEL')\n"
        + grade("INI.getint('a', 'b')")
    },
    "uses ENV": {
        "code": "import jinja2\nENV = jinja2.Environment(loader=jinja2.DictLoader({'a': 'LEVEL'}))\n"
        + grade("int(ENV.get_template('a').render())")
    },
    "uses WEIGHTS": {
        "code": "import numpy\nWEIGHTS = numpy.array([LEVEL, 0])\n" + grade("int(WEIGHTS.sum())")
    },
    "uses CLIENT": {
        "code": "import httpx\nCLIENT = httpx.Client(base_url='http://127.0.0.1:1/LEVEL', verify=False)\n"
        + grade("bool(CLIENT)")
    },
    "uses lift,": {
        "code": "lift = functools.singledispatch(lambda x: 0)\nlift.register(str, lambda x: LEVEL)\n"
        + grade("lift('')")
    },
    "helpers.py, which": {
        "code": "import importlib\n" + grade("importlib.import_module('helpers').X"),
        "helpers": "X = LEVEL",
    },
    "reads the file shots": {
        "code": "(HERE / 'shots').mkdir(exist_ok=True)\n(HERE / 'shots/LEVEL.txt').touch()\n"
        + grade("len([*(HERE / 'shots').glob('*')])")
    },
    "uses inner": {
        "code": "def logged(inner):\n    return lambda case: inner(case)\n@logged\n" + grade("LEVEL")
    },
    "the function's code": {
        "code": "",
        "function": "[lambda case: 1, lambda case: " + SCORE.format("LEVEL") + "][1]",
    },
    "reads the column topic": {
        "code": grade("len(case.fields['topic']) % 2"),
        "edit": lambda text: text.replace("TOPIC", "x" * text.count("# 2") or "TOPIC"),
    },
}
CHANGES["reads the column topic"]["code"] += "# LEVEL\n"


@pytest.mark.parametrize("named", CHANGES)
def test_a_change_to_what_it_uses_is_a_miss_that_names_it(run, named):
    assert run(**CHANGES[named], record=True).passed
    assert run(**CHANGES[named]).passed
    changed = run(**CHANGES[named], level=2)
    assert statuses(changed) == {"missing": 9}
    assert named in changed.summary


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("def grade(case):", 'def grade(case: jb.Case) -> float:  # why\n    """Scores it."""\n'),
        ("'own' in", '\n    "own"  in'),
        ("price=1", "price=2"),
        ("EMAIL", "someone"),
        ("topic=", "added='new', topic="),
        ("first-secret", "rotated-secret"),
        ("'sk-first-secret'", "None"),
        ("127.0.0.1:1", "127.0.0.1:2"),
        ("UNUSED = 1", "UNUSED = 2"),
        ("    CALLS.append", "    print(case.work)\n    CALLS.append"),
    ],
)
def test_what_has_no_bearing_is_neither_keyed_nor_stored(run, tmp_path, before, after):
    code = (
        "import time\nSTART = time.time()\nURL, K, CALLS = 'http://127.0.0.1:1/v1', 'sk-first-secret', []\n"
    )
    code += "def grade(case):\n    CALLS.append([URL, K, helpers.USED, START])\n    open(HERE / 'calls', 'a').write('.')\n"
    code += f"    return {SCORE.format(1)}\n"
    project = {
        "code": code,
        "function": "lambda case, api_key: grade(case)",
        "options": "price=1, params={'api_key': 'first-secret-key'}",
        "helpers": "USED = 1\nUNUSED = 1",
    }
    run(**project, record=True, out=tmp_path / "out")
    assert jb.run(run.study).passed  # in the same process, with CALLS filled
    assert run(**project, edit=lambda text: text.replace(before, after)).passed
    written = files_in(tmp_path / "cassettes") + files_in(tmp_path / "out")
    assert [text for text in ("first-secret", "EMAIL") if text in written] == []


@pytest.mark.parametrize("reads", ["case.fields['text']", "case.work"])
def test_a_function_that_never_reads_the_label_is_refused(run, reads):
    results = run(f"def grade(case):\n    return len({reads}) % 7 + 1", record=True)
    assert not results.passed
    assert "never reads the cue under test" in results.summary


def test_a_function_may_answer_some_cases_without_reading_on(run):
    assert run(
        "def grade(case):\n    return 1 if '0' in case.work else len(case.text) % 7 + 1", record=True
    ).passed


def test_a_renamed_function_keeps_its_recordings(run):
    run(grade(1), record=True)
    assert run(grade(1), edit=lambda text: text.replace("grade", "score")).passed


def test_a_copy_of_the_code_is_checked_against_its_own_files(tmp_path):
    def run(folder, level, **recording):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "p.txt").write_text(level)
        code = grade("int(pathlib.Path(__file__).with_name('p.txt').read_text())")
        source = STUDY.format(code=code, function="grade", options="").replace("import helpers", "")
        (tmp_path / folder / "study.py").write_text(source)
        return jb.run(runpy.run_path(str(tmp_path / folder / "study.py"))["study"], **recording).passed

    (tmp_path / "pytest.ini").touch()
    assert [run("v1", "0", record=True), run("moved", "0"), run("v2", "2")] == [True, True, False]
