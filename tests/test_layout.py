"""The rules that keep the package easy to find one's way in."""

import re
from collections import Counter
from pathlib import Path

import pytest_judgebias as jb

PACKAGE = Path(jb.__file__).parent
SOURCES = [path for path in PACKAGE.rglob("*.py") if path.name != "__init__.py"]


def repeated(names):
    return [name for name, count in Counter(names).items() if count > 1]


def test_no_two_files_or_classes_share_a_name():
    assert repeated(path.name for path in SOURCES) == []
    assert (
        repeated(name for path in SOURCES for name in re.findall(r"^class (\w+)", path.read_text(), re.M))
        == []
    )


def test_private_pytest_and_xdist_names_are_in_one_file():
    private = re.compile(
        r"\b_pytest\b|import xdist|workerinput|dsession|(pluginmanager|config|item)\._|_must_rewrite"
    )
    assert [path.name for path in PACKAGE.rglob("*.py") if private.search(path.read_text())] == ["_compat.py"]
