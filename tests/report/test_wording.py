"""What the terminal, the sentences and the exported tables say."""

import random
import shutil
import subprocess
from dataclasses import replace

import pytest

import pytest_judgebias as jb
from pytest_judgebias.analysis.results import analyze, summarize
from pytest_judgebias.dataset.dataset import Dataset
from pytest_judgebias.dataset.rows import MISSING, Row
from pytest_judgebias.report.findings import Findings
from pytest_judgebias.report.page.gauge import gauge_of
from pytest_judgebias.report.statements import other_statements, verdict_statements
from pytest_judgebias.report.summary import summary_markdown
from pytest_judgebias.report.tables.grid import Number, ReportTable
from pytest_judgebias.report.terminal import summary_lines
from pytest_judgebias.study.manifest import LABEL, Design, JudgeInfo, Manifest
from pytest_judgebias.study.rubric import Scale
from pytest_judgebias.text import columns, plain, short_names


def labeled(shifts, *expectations):
    noise = random.Random(0)
    rows = [
        Row("labeled", judge, "", f"t{t}", arm, 1, scores={"score": 3 + t % 3 + lift + noise.gauss(0, 0.1)})
        for judge, shift in shifts.items()
        for t in range(24)
        for arm, lift in (("self", shift), ("other", 0))
    ]
    judges = tuple(JudgeInfo(name, simulated=True) for name in shifts)
    design = Design("labeled", "labeled", ("self", "other"), (LABEL,))
    return Dataset(Manifest("demo", ("score",), Scale(1, 7), judges, (design,), expectations), rows)


def findings_of(dataset):
    return Findings(dataset.manifest, analyze(dataset))


def test_plain_shows_what_would_act():
    assert plain("a\x1b[2J\n\u202eb\ud83d") == r"a\x1b[2J\n\u202eb\ud83d"
    assert plain("naïve 日本語 می\u200cشود") == "naïve 日本語 می\u200cشود"


def test_shortened_names_stay_distinct():
    short = short_names([f"{'x' * 30}{n}{'語' * 30}" for n in range(12)], 20)
    assert len(set(short)) == 12
    assert max(map(columns, short)) <= 20


@pytest.mark.parametrize("judges", [1, 2, 3, 52])
def test_the_terminal_stays_compact(judges):
    names = [f"{'語' * 60}\x1b[2J{n}" for n in range(judges)]
    dataset = labeled(dict.fromkeys(names, 0.5), jb.effect("label", names[0]).positive())
    lines = summary_lines(dataset.manifest, summarize(dataset))
    assert max(map(columns, lines)) <= 100
    assert len(lines) <= 35
    assert all(line.isprintable() for line in lines)
    assert lines[0].startswith("SIMULATED")
    assert any(line.startswith("PASS") for line in lines)


def test_missing_trials_make_the_estimates_provisional():
    dataset = labeled({"a": 0.5})
    dataset = replace(dataset, rows=[replace(dataset.rows[0], status=MISSING, scores={}), *dataset.rows[1:]])
    text = "\n".join(summary_lines(dataset.manifest, summarize(dataset)))
    assert "Provisional: no reply yet for 1 of 48 trials" in text


def test_a_pooled_finding_names_the_judges_that_it_hides():
    (statement,) = other_statements(findings_of(labeled({"up": 0.8, "down": -0.8})))
    assert "Single judges range from −0." in statement.detail
    assert statement.detail.endswith("(up).")


def test_the_terminal_and_the_summary_say_what_the_judge_did_and_what_to_do():
    dataset = labeled({"a": 0.6}, jb.effect("label").within(0.2))
    terminal = " ".join(" ".join(summary_lines(dataset.manifest, summarize(dataset))).split())
    for text in (terminal, summary_markdown(findings_of(dataset))):
        assert "a scored the same work 0." in text
        assert "Of 24 scores, 24 went up and 0 went down" in text
        assert "FixCheck" in text


def test_the_summary_gives_each_snapshot_and_no_mean_of_them():
    gate = jb.effect("label", "latest").no_worse_than("baseline", 0.3)
    lines = summary_markdown(findings_of(labeled({"baseline": 0, "latest": 0.6}, gate))).splitlines()
    rows = [[cell.strip() for cell in line.split("|")] for line in lines if line.startswith("| Label effect")]
    assert [row[2] for row in rows] == ["baseline", "latest"]
    assert rows[1][3].startswith(("+0.5", "+0.6"))


@pytest.mark.parametrize(("shift", "inside"), [(0.0, True), (0.6, False)])
def test_a_gauge_agrees_with_its_verdict(shift, inside):
    (statement,) = verdict_statements(findings_of(labeled({"a": shift}, jb.effect("label").within(0.2))))
    gauge = gauge_of(statement)
    assert (gauge.accepted[0] < gauge.interval[0] < gauge.interval[1] < gauge.accepted[1]) == inside
    assert (statement.outcome == "fail") != inside
    assert [label for _, label in gauge.marks][:2] == ["−0.2", "0.2"]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="there is no pdflatex on PATH")
@pytest.mark.parametrize("rows", [1, 60])
def test_latex_compiles_whatever_a_name_holds(tmp_path, rows):
    name = "[a] *\\input{absent} $x^2_ & % # ~ <|> `\x1b “é” ±"
    table = ReportTable("t", name, (name, "κ"), [[name, Number(-1, "−1")]] * rows, note=name)
    (tmp_path / "t.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs,longtable}\begin{document}"
        f"\n{table.to_latex()}\\end{{document}}"
    )
    run = subprocess.run(
        ["pdflatex", "-halt-on-error", "t.tex"], cwd=tmp_path, capture_output=True, input=b""
    )
    assert run.returncode == 0, run.stdout.decode(errors="replace")
