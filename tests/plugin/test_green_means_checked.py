from support.project import TRIALS


def test_a_changed_prompt_is_the_first_thing_that_ci_shows(project):
    project.write()
    project.record()
    project.write(rubric="jb.Rubric({'clarity': 'Is it lucid?'})")
    result = project.run("-n2", "--judgebias-out=out")
    failures = [line for line in result.outlines if line.startswith("FAILED")]
    assert (len(failures), "verdict" in failures[0]) == (2, True)
    assert "the prompt changed" in (project.path / "out/demo/summary.md").read_text().splitlines()[2]


def test_a_selected_verdict_without_its_data_is_red(project):
    project.write()
    project.record()
    project.write(targets="targets(13)")
    result = project.run("-k", "verdict")
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["2 trials of a have no reply: it was never recorded."])


def test_skip_unrecorded_skips_only_what_plainly_was_never_recorded(project):
    def write(**arguments):
        project.write(**arguments)
        file = project.path / "test_study.py"
        file.write_text(
            file.read_text().replace("judgebias(study)", "judgebias(study, skip_unrecorded=True)")
        )

    write(judges="[judge('a', api_key_env='UNSET_KEY')]")
    project.run().assert_outcomes(skipped=1)
    assert project.record().ret == 1
    write()
    project.record()
    assert project.run("--judgebias-cassettes=casettes").ret == 1
    write(name="'renamed'")
    project.run().assert_outcomes(passed=TRIALS + 1)
    write(name="'renamed'", rubric="jb.Rubric(['depth'])")
    assert project.run().ret == 1


def test_an_edit_that_raises_in_a_private_study_shows_no_text(project):
    probe = "jb.Probe('p', {'x': jb.Presentation(edit=int), 'none': jb.Presentation()}, {'e': ('x', 'none')})"
    project.write(experiments=f"[{probe}]", expect="[]", private=True)
    results = [
        project.run("--judgebias-plan"),
        project.record("-l", "--junitxml=junit.xml", "--judgebias-out=out"),
    ]
    assert [result.ret for result in results] == [0, 1]
    results[1].stdout.fnmatch_lines(["*building its prompt raised ValueError*"])
    assert "of quality" not in project.everything_written() + "".join(each.stdout.str() for each in results)
