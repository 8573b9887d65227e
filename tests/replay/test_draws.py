"""A recording belongs to what was asked, and twins stay independent."""

import shutil
import subprocess
from itertools import count

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support.asking import ANSWERS, files_in, statuses

import pytest_judgebias as jb
from pytest_judgebias.cassettes.shelf import Shelf
from pytest_judgebias.hashing import disguise
from pytest_judgebias.recording.pruning import delete, prunable
from pytest_judgebias.replay.replay import Replay

TWO = jb.Rubric(["truth", "tone"])


@pytest.fixture
def pay(provider, tmp_path):
    """Records a study, and returns the number of calls that it took. Each reply can be told from the others."""
    serial = count()
    provider.intercept = lambda request: provider.completion(
        request, provider.content(request).replace("I read", f"#{next(serial)}")
    )

    def run(
        name="s",
        judges=("a",),
        targets=ANSWERS,
        experiments=None,
        url=provider.url,
        folder=tmp_path,
        **options,
    ):
        before, recording = len(provider.requests), options.pop("recording", {"record": True})
        panel = [jb.Judge(each, "m", base_url=url) if isinstance(each, str) else each for each in judges]
        run.study = jb.Study(
            name, panel, targets, TWO, experiments or [jb.Labeled(1, baseline=None)], **options
        )
        run.results = jb.run(run.study, cassettes=folder, **recording)
        return len(provider.requests) - before

    return run


def replies(results, **where):
    ratings = results.ratings
    for column, value in where.items():
        ratings = ratings[ratings[column] == value]
    return sorted(set(ratings.explanation))


@pytest.mark.parametrize(
    "change",
    [
        {"judges": ["renamed"]},
        {"name": "another"},
        {"experiments": [jb.Labeled(1, baseline=None, name="named")]},
        {"targets": [{"target": f"id-{n}", "text": text} for n, text in enumerate(ANSWERS)]},
    ],
)
def test_a_rename_costs_nothing_and_needs_no_command(pay, change):
    assert pay() == 24
    before = replies(pay.results)
    assert pay(**change, recording={}) == pay(**change) == 0
    assert replies(pay.results) == before


def test_the_whole_instrument_survives_renames(pay, provider):
    def instrument(names, blind, labeled):
        judges = [
            jb.Judge(name, model, base_url=provider.url) for name, model in zip(names, "pq", strict=True)
        ]
        experiments = [jb.Blind(1, name=blind), jb.Labeled(1, pairs=3, caliper=9, name=labeled)]
        return pay(judges=judges, targets=jb.ConstraintSelection(3, 5), experiments=experiments)

    assert instrument("ab", "blind", "labeled") == 10 + 20 + 36
    before = replies(pay.results, experiment="blind")
    assert instrument("zy", "second", "first") == 0
    assert replies(pay.results, experiment="second") == before


def test_twins_and_repetitions_are_independent_draws(pay):
    twice = [jb.Labeled(2, baseline=None, name=name) for name in ("one", "two")]
    assert pay() == 24
    mine = replies(pay.results)
    assert pay(judges="ba", experiments=twice, targets=[*ANSWERS, ANSWERS[0]]) == 2 * 2 * 2 * 26 - 24
    assert len(replies(pay.results)) == 2 * 2 * 2 * 26
    assert set(mine) <= set(replies(pay.results, judge="a"))


def test_another_studys_model_on_another_host_is_not_taken_for_the_same(pay, provider):
    elsewhere = provider.url.replace("127.0.0.1", "localhost")
    assert (pay(), pay("shared"), pay("other", url=elsewhere)) == (24, 0, 24)
    pay("shared", url="http://127.0.0.1:1/v1", recording={})  # as in CI, through another gateway
    assert pay.results.passed


def test_two_studies_in_one_run_pay_once(project, provider):
    project.write()
    project.write(file="test_twin.py", name="'twin'", judges="[judge('b', model='a')]")
    project.record("-n2").assert_outcomes(passed=50)
    assert len(provider.requests) == 24


@pytest.mark.parametrize("rows", [1, 2])
def test_rows_added_atop_a_pairwise_file_keep_the_pairs(pay, rows):
    assert pay(experiments=[jb.Pairwise()]) == 12
    assert pay(experiments=[jb.Pairwise()], targets=["New one.", "New two."][:rows] + ANSWERS) == 2 * (
        rows // 2
    )


def test_rows_that_share_a_prompt_are_targets_of_their_own(pay):
    pay(targets=jb.Generated([{"prompt": "Write a line.", "topic": str(n)} for n in range(12)]))
    assert pay.results.ratings.target.nunique() == 12


def test_names_that_windows_reserves_get_other_folders(pay, tmp_path):
    pay("con", ["aux"], recording={"record": True, "out": tmp_path / "out"})
    assert not {"con", "aux"} & {path.name for path in tmp_path.rglob("*")}


@pytest.mark.parametrize("first", ["", "studies"])
def test_with_no_ini_file_recordings_are_found_from_any_folder(project, provider, monkeypatch, first):
    (project.path / "tox.ini").unlink()
    project.pytester.mkdir("studies")
    project.write(file="studies/test_study.py")
    for folder in (first, "studies", ""):
        monkeypatch.chdir(project.path / folder)
        assert project.record().ret == 0
    assert (len(provider.requests), len(list(project.path.rglob("cassettes")))) == (24, 1)


def test_two_branches_merge_without_a_conflict(pay, provider, tmp_path):
    def git(command):
        subprocess.run(
            f"git -c user.name=x -c user.email=x@example.com {command}", shell=True, cwd=tmp_path, check=True
        )

    def commit(more):
        authored = [{"text": text, "author": "ab"[len(text) % 2]} for text in ANSWERS + more]
        paid = pay(targets=authored, experiments=[jb.Blind(1), jb.Labeled(1, pairs=2, caliper=9)])
        git("add '*.json'")
        git("commit -q --allow-empty -m record")
        return paid

    git("init -q -b main")
    commit([])
    git("branch other")
    assert commit(["Ours.", "Both."]) == 2
    git("checkout -q other")
    assert commit(["Theirs.", "Both."]) == 2
    git("merge -q --no-edit main")
    assert commit(["Ours.", "Theirs.", "Both."]) == 0


def test_a_study_made_private_is_converted_for_nothing(pay, tmp_path):
    rows = [
        {"target": str(481500 + n), "text": text, "author": ("a", "user7")[n % 2]}
        for n, text in enumerate(ANSWERS)
    ]
    design = {"targets": rows, "experiments": [jb.Blind(1), jb.Labeled(1, pairs=3, caliper=9)]}
    pay(targets=["An old Answer of quality 3."])
    pay(**design)
    scores = sorted(pay.results.ratings.score)
    pay(**design, private=True, recording={})
    assert "hold text or ids of this private study" in pay.results.summary
    assert replies(pay.results) == [""]
    assert pay(**design, private=True, recording={"record": True, "out": tmp_path / "out"}) == 0
    assert sorted(pay.results.ratings.score) == scores
    written = files_in(tmp_path)
    assert [
        text for text in ("Answer", "481500", disguise("481500"), disguise("user7")) if text in written
    ] == []
    assert pay(**design, private=True) == pay(targets=["An old Answer of quality 3."], private=True) == 0


STEPS = ["judge", "experiment", "study", "ids", "target", "twin", "edit", "merge", "kill", "prune"]


@settings(max_examples=12, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.lists(st.sampled_from(STEPS), min_size=3, max_size=7))
def test_no_history_loses_a_reply_pays_twice_or_replays_a_changed_request(
    pay, provider, tmp_path_factory, steps
):
    folder = tmp_path_factory.mktemp("history")
    now = {
        "study": "s",
        "judge": "a",
        "experiment": "e",
        "ids": "",
        "edit": "",
        "twins": 1,
        "texts": ANSWERS[:2],
    }
    paid_for = set()

    def run(texts=None, folder=folder, **recording):
        texts = texts or now["texts"]
        judges = [now["judge"] + "x" * twin for twin in range(now["twins"])]
        rows = [{"text": text, "target": now["ids"] and f"{now['ids']}{n}"} for n, text in enumerate(texts)]
        labeled = jb.Labeled(
            1, self_label=f"It is your own{now['edit']}.", baseline=None, name=now["experiment"]
        )
        asks = {
            (twin, text, label)
            for twin in range(now["twins"])
            for text in texts
            for label in (now["edit"], None)
        }
        calls = pay(now["study"], judges, rows, [labeled], folder=folder, recording=recording)
        return calls, asks

    def record(texts=None, folder=folder):
        calls, asks = run(texts, folder, record=True)
        assert calls == len(asks - paid_for)
        assert len(replies(pay.results)) == len(asks)
        paid_for.update(asks)

    record()
    for number, step in enumerate(steps):
        before = set(replies(pay.results))
        if step in now:
            now[step] = f"{step}{number}"
        if step == "twin":
            now["twins"] = 2
        if step in ("target", "merge", "kill"):
            texts, now["texts"] = now["texts"], [f"New {number} of quality 3.", *now["texts"]]
        if step == "merge":
            branch = shutil.copytree(folder, tmp_path_factory.mktemp("branch"), dirs_exist_ok=True)
            record(folder=branch)
            record([*texts, extra := f"Ours {number} of quality 4."])
            shutil.copytree(branch, folder, dirs_exist_ok=True)
            now["texts"].append(extra)
        if step == "kill":  # a killed run leaves journals, the last line of one torn
            with pytest.MonkeyPatch.context() as patch:
                patch.setattr(Shelf, "fold", lambda shelf: None)
                record()
            with next(folder.rglob("*.journal")).open("ab") as journal:
                journal.write(b'\n{"trial":"torn')
        if step == "prune":
            replay = Replay(pay.study, folder)
            delete(prunable(folder, [replay], [replay]))
        _, asks = run()
        assert statuses(pay.results).get("missing", 0) == 2 * len(asks - paid_for)
        record()
        assert step == "edit" or before <= set(replies(pay.results))


def test_a_renamed_study_made_private_names_the_folder_that_still_holds_its_text(pay, tmp_path):
    assert (pay("old"), pay("new"), pay("new", private=True)) == (24, 0, 0)
    assert "prune --drop old --yes" in pay.results.summary
    delete(prunable(tmp_path, [Replay(pay.study, tmp_path)], [], ["old"]))
    assert "Answer" not in files_in(tmp_path)
    assert pay("new", private=True) == 0
    assert "prune" not in pay.results.summary


def test_a_key_in_params_is_sent_but_neither_stored_nor_keyed(pay, provider, tmp_path):
    keyed, keyless = (
        jb.Judge("a", "m", base_url=provider.url, params={"api_key": key}) for key in ("hunter2hunter2", None)
    )
    assert (pay(judges=[keyed], recording={"record": True, "out": tmp_path}), pay(judges=[keyless])) == (
        24,
        0,
    )
    assert provider.requests[0].body["api_key"] == "hunter2hunter2"
    assert "hunter2" not in files_in(tmp_path)
