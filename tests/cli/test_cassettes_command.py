from support.project import TRIALS

EDITED = "jb.Rubric({'clarity': 'Is it lucid?'})"


def prune(project, *arguments):
    before = len(project.recorded())
    result = project.cli("cassettes", "prune", "--yes", *arguments)
    return result.ret, before - len(project.recorded())


def test_list_verify_and_prune(project):
    project.write(judges="[judge('a', price=(10, 20)), judge('gone')]")
    project.record()
    project.cli("cassettes", "list").stdout.fnmatch_lines(["demo * a * 24 * $0.048 * 20*-*-* a"])
    project.cli("cassettes", "verify").stdout.fnmatch_lines(["2 cassettes checked, 0 faults"])

    project.write(rubric=EDITED, targets="targets(11)")
    assert prune(project) == (0, 0)  # they are still the only replies
    project.record()
    project.cli("cassettes", "prune").stdout.fnmatch_lines(
        ["demo/a: 22 replies unused*", "22 replies would go*"]
    )
    assert prune(project) == (0, 22)
    assert prune(project, "--drop", "demo/gone") == (0, TRIALS)
    assert prune(project, "--drop", "demo") == (0, 2)
    project.run().assert_outcomes(passed=TRIALS - 1)


def test_prune_keeps_what_any_study_uses_wherever_it_is_and_wherever_it_is_run_from(project, monkeypatch):
    project.pytester.makeini("[pytest]\naddopts = --ignore=slow")
    for folder in ("slow", "sub"):
        project.pytester.mkdir(folder)
    project.write(file="sub/test_a.py")
    project.write(file="slow/test_b.py", name="'b'", judges="[judge('b')]")
    project.record("sub", "slow/test_b.py")
    project.write(file="eval_c.py", name="'c'")  # it uses the replies of demo, and has never been run
    project.write(file="sub/test_a.py", rubric=EDITED)
    project.record("sub")
    monkeypatch.chdir(project.path / "sub")
    assert prune(project) == (0, 0)
    (project.path / "eval_c.py").write_text("@pytest.mark.judgebias(broken")
    assert prune(project) == (2, 0)
    (project.path / "eval_c.py").unlink()
    assert prune(project) == (0, TRIALS)


def test_prune_keeps_a_snapshot_that_has_changed(project):
    project.write(judges="[judge('a', snapshot='w1')]")
    project.record()
    project.write(judges="[judge('a', snapshot='w2')]")
    assert prune(project) == (0, 0)
