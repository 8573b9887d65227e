import csv
import json
import shutil


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_folder_alone_reproduces_every_number_and_figure(project):
    project.write(
        judges="[judge('a'), judge('b')]",
        targets="jb.ConstraintSelection(pick=3, runs=8)",
        rubric="jb.Rubric(['plot', 'style'])",
        experiments="[jb.Blind(2), jb.Labeled(1, pairs=6, caliper=9), jb.SelfRecognition()]",
    )
    project.record("--judgebias-out=out", "--judgebias-html")
    written = contents(project.path / "out/demo")
    names = {path.as_posix() for path in written}
    assert names >= {
        "selections.csv",
        "pool.csv",
        "pairs.csv",
        "prompts.json",
        "versions.json",
        "data-dictionary.md",
    }
    assert {path.suffix for path in written if len(path.parts) > 1} == {".svg", ".pdf", ".csv", ".tex"}

    shutil.rmtree(project.cassettes)
    copy = shutil.copytree(project.path / "out/demo", project.path / "published/demo")
    for made in ("figures", "tables"):
        shutil.rmtree(copy / made)
    for made in ("report.html", "results.json", "summary.md"):
        (copy / made).unlink()
    assert project.cli("report", "published").ret == 0
    assert contents(copy) == written


def test_ratings_csv_has_one_row_a_score(project):
    project.write(rubric="jb.Rubric(['plot', 'style'])")
    project.record("--judgebias-out=out")
    with (project.path / "out/demo/ratings.csv").open(newline="") as file:
        header, *rows = csv.reader(file)
    assert " ".join(header[:8]) == "experiment judge author target label repetition dimension score"
    assert len(rows) == 24 * 2
    assert rows[0][:7] == ["labeled", "a", "someone", "t00", "other", "1", "plot"]


def test_a_green_page_does_not_outlive_its_run_and_a_users_file_is_never_replaced(project):
    project.write()
    project.record("--judgebias-out=out", "--judgebias-html")
    folder = project.path / "out/demo"
    (folder / "notes.txt").write_text("mine")
    project.write(expect="[jb.effect('label').negative()]")
    project.run("--judgebias-out=out")
    assert not (folder / "report.html").exists()
    assert "FAIL" in (folder / "summary.md").read_text()
    assert (folder / "notes.txt").read_text() == "mine"

    before = contents(folder)
    assert project.cli("analyze", "out/demo/ratings.csv", "--out", "out/demo").ret == 2
    assert contents(folder) == before


def test_a_folder_from_a_newer_release_is_refused(project):
    project.write()
    project.record("--judgebias-out=out")
    index = project.path / "out/demo/judgebias.json"
    index.write_text(json.dumps({**json.loads(index.read_text()), "format": 2}))
    result = project.cli("report", "out")
    assert result.ret == 2
    result.stderr.fnmatch_lines(["*format 2*upgrade*"])
