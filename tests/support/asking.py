"""Small studies run in this process, and the requests that they would send."""

import pytest_judgebias as jb
from pytest_judgebias.replay.replay import Replay
from pytest_judgebias.trials.requests import query_of

ANSWERS = [f"Answer {n} of quality {2 + n % 5}." for n in range(12)]


def study_of(judge, targets=ANSWERS, experiment=None, **options):
    return jb.Study(
        "s", [judge], targets, experiments=[experiment or jb.Labeled(1, baseline=None)], **options
    )


def bodies(study):
    """The request of each arm, for the last target."""
    replay = Replay(study, study.folder / "no-cassettes")
    return {
        it.arm: it.judge.api.request(query_of(it.judge, replay.prompt(it))) for it in replay.schedule.judgings
    }


def record(study, folder, **options):
    return jb.run(study, record=True, cassettes=folder, **options)


def statuses(results):
    return results.ratings.status.value_counts().to_dict()


def files_in(folder):
    return "\n".join(path.read_text(errors="replace") for path in folder.rglob("*") if path.is_file())
