"""The manual stays short, its links lead somewhere, and it names all that a user can call."""

import re
from pathlib import Path

import pytest

import pytest_judgebias as jb
from pytest_judgebias.cli.main import main

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
MANUAL = "".join(page.read_text("utf-8") for page in PAGES)
LINKING = [*PAGES, ROOT / "CHANGELOG.md", ROOT / "benchmarks/calibration/measured.md"]


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.MULTILINE | re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def unmentioned(names):
    assert names
    return [name for name in names if not re.search(rf"{re.escape(name)}(?![\w-])", MANUAL)]


def test_it_is_at_most_15000_words():
    assert len(MANUAL.split()) <= 15_000


@pytest.mark.parametrize("page", LINKING, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        path = page.parent / target if target else page
        assert path.exists()
        assert not anchor or anchor in anchors(path)


def test_the_readme_links_to_every_page():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name}" not in prose(PAGES[0])] == []


def test_the_pages_that_the_code_mentions_exist():
    sources = [path for folder in ("src", "studies", "benchmarks") for path in (ROOT / folder).rglob("*.py")]
    mentioned = {
        name for path in sources for name in re.findall(r"\bdocs/[\w-]+\.md", path.read_text("utf-8"))
    }
    assert [name for name in mentioned if not (ROOT / name).exists()] == []


def test_it_has_every_public_name():
    assert unmentioned([f"jb.{name}" for name in jb.__all__]) == []


def test_it_has_every_pytest_option(pytester):
    usage = pytester.runpytest("--help").stdout.str()
    assert unmentioned(re.findall(r"^ +(--judgebias-[\w-]*\w)", usage, re.MULTILINE)) == []


@pytest.mark.parametrize("command", ["judgebias", "judgebias cassettes"])
def test_it_has_every_subcommand(command, capsys):
    with pytest.raises(SystemExit):
        main([*command.split()[1:], "--help"])
    names = re.findall(r"^    (\w+)", capsys.readouterr().out, re.MULTILINE)
    assert unmentioned([f"{command} {name}" for name in names]) == []
