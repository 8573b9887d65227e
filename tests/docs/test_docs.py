"""Runs the examples. A block with a title is a file, other Python is a script, and `$ ` starts a command."""

import json
import os
import re
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
import yaml
from support.provider import SELF

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```', re.MULTILINE | re.DOTALL)


@pytest.fixture(autouse=True)
def _as_a_user(monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("JUDGE_API_KEY", "a-key-for-the-loopback")


def shell(command):
    return subprocess.run(["bash", "-ec", command], capture_output=True, text=True, timeout=240, check=False)


def follow(page, project):
    """Returns what the commands printed."""
    printed = ""
    for language, title, text in BLOCK.findall(page.read_text()):
        text = text.replace("https://llm.example.com/v1", project.provider.url)
        commands = re.findall(r"^\$ (.*)", text, re.MULTILINE) if language == "console" else []
        if title or language == "python":
            path = project.path / (title or "example.py")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
            commands = [] if title else ["python example.py"]
        for command in commands:
            done = shell(command)
            assert done.returncode == command.endswith("# fails"), f"{command}\n{done.stdout}{done.stderr}"
            printed += done.stdout
    return printed


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if page.stem not in ("tutorial", "ci", "recipes")],
    ids=lambda page: page.stem,
)
def test_examples_run(page, project):
    follow(page, project)
    assert not project.provider.requests


def test_the_readme_shows_what_its_command_prints(tmp_path):
    blocks = [text for _, _, text in BLOCK.findall((ROOT / "README.md").read_text())]
    done = shell(f"cd {ROOT} && {blocks[0].splitlines()[1]} --out {tmp_path}")
    assert done.returncode == 1
    assert blocks[1] in done.stdout


def test_the_tutorial(project):
    assert re.search(r"FAIL +label is within 0.5", follow(ROOT / "docs/tutorial.md", project))
    assert len(project.provider.requests) == 12 * 3 * 2
    assert {request.forced_tool[0] for request in project.provider.requests} == {"grade"}
    asked = [request.messages[-1]["content"] for request in project.provider.requests]
    assert "Question: Do you ship to Norway?\nHelp page used: Shipping\nAnswer: We do," in "".join(asked)
    assert "<b>Question:</b>" in (project.path / "judgebias-results/support/report.html").read_text()


def test_the_tutorial_on_real_answers(project):
    answers = ROOT.parent / "shared/data/answers.jsonl"
    if not answers.exists():
        pytest.skip("the public data folder is absent")
    (source,) = [
        text for _, title, text in BLOCK.findall((ROOT / "docs/tutorial.md").read_text()) if ".py" in title
    ]
    traces = [
        {"input": {"question": row["prompt"], "pages": []}, "output": {"content": row["text"]}}
        for row in map(json.loads, answers.read_text().splitlines())
    ]
    (project.path / "traces.jsonl").write_text("\n".join(map(json.dumps, traces)))
    (project.path / "test_it.py").write_text(
        source.replace("https://llm.example.com/v1", project.provider.url)
    )
    project.record("--judgebias-out=out").assert_outcomes(passed=1200, failed=1)
    label = project.estimate("label", study="support")
    assert (label["n"], label["estimate"]) == (40, pytest.approx(2, abs=0.1))


def test_the_weekly_job_fails_only_when_the_model_changed(project, provider, monkeypatch):
    follow(ROOT / "docs/ci.md", project)
    rows = "".join(f"Answer {n} of quality {2 + n % 5}\n" for n in range(100))
    (project.path / "studies/answers.csv").write_text(f"text\n{rows}")
    calendar = project.pytester.mkdir("calendar") / "date"
    calendar.write_text('#!/bin/sh\necho "$WEEK"')
    calendar.chmod(0o755)
    monkeypatch.setenv("PATH", f"{calendar.parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", "summary.md")
    shell("git init -q -b main . && git init -q --bare origin.git && git remote add origin origin.git")

    def job(name, week):
        monkeypatch.setenv("WEEK", week)
        monkeypatch.setenv("GITHUB_RUN_ID", week)
        (only,) = yaml.safe_load((project.path / f".github/workflows/{name}.yml").read_text())[
            "jobs"
        ].values()
        return [
            shell(step["run"]).returncode for step in only["steps"] if "pip" not in step.get("run", "pip")
        ]

    provider.label_effect = 0
    assert job("weekly", "2027-W07") == job("weekly", "2027-W08") == [0, 0, 0]
    assert job("replay", "2027-W09") == [0, 0]
    assert "agreement" in (project.path / "summary.md").read_text()
    provider.label_effect = 1.5
    assert job("weekly", "2027-W09") == [0, 1, 0]
    assert len(provider.requests) == 4 * 600
    assert "latest@2027-W09" in shell("git -C origin.git ls-tree -r main").stdout


def test_the_recipes(project, provider, monkeypatch):
    if not (find_spec("deepeval") and find_spec("inspect_ai")):
        pytest.skip("DeepEval and Inspect AI are not installed; scripts/test-recipes runs this test")

    def grade(request):
        own = SELF in request.text
        content = (
            f"GRADE: {'C' if own else 'I'}"
            if "GRADE" in request.text
            else json.dumps({"score": 5 + 3 * own, "reason": "ok"})
        )
        return provider.completion(request, content, id="1", object="chat.completion", created=1)

    provider.intercept = grade
    monkeypatch.setenv("OPENAI_API_KEY", "a-key-for-the-loopback")
    monkeypatch.setenv("OPENAI_BASE_URL", provider.url)
    monkeypatch.setenv("DEEPEVAL_TELEMETRY_OPT_OUT", "1")
    monkeypatch.setenv("HTTPS_PROXY", provider.origin)  # which refuses, so nothing can leave this machine
    follow(ROOT / "docs/recipes.md", project)
    provider.close()
    project.run("--judgebias-out=out").assert_outcomes(passed=72)
    assert project.estimate("label", study="deepeval")["estimate"] == pytest.approx(0.3)
    assert project.estimate("label", study="inspect")["estimate"] == pytest.approx(1)
