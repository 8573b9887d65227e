"""From a marked test to one item for each trial and each expectation."""

import re
from pathlib import Path
from typing import NoReturn

import pytest

from ..cassettes.cassette_set import cassette_sets
from ..cassettes.location import default_cassettes
from ..errors import StudyError
from ..hashing import slug
from ..recording.endpoint import missing_key
from ..replay.replay import Replay
from ..study.study import Study
from ..text import plain
from ._compat import load_conftests
from .items import Trial, Unavailable, VerdictItem
from .options import Settings


class Collector:
    def __init__(self, config: pytest.Config, settings: Settings) -> None:
        self._config, self._settings = config, settings
        self.replays: dict[str, Replay] = {}
        self.studies: dict[str, Study] = {}  # by folder, including those that cannot run
        self.files: dict[str, Path] = {}  # by study
        self._only_looking = False

    def parametrize(self, metafunc: pytest.Metafunc, marker: pytest.Mark) -> None:
        study = marker.args[0] if marker.args else marker.kwargs.get("study")
        if not isinstance(study, Study) or marker.kwargs.keys() - {"study", "skip_unrecorded"}:
            _refuse("the marker is @pytest.mark.judgebias(study), with an optional skip_unrecorded=True")
        if "trial" not in metafunc.fixturenames:
            _refuse(f"{metafunc.definition.name} is marked judgebias, so it needs an argument named `trial`")
        if self.studies.setdefault(slug(study.name).casefold(), study) is not study:
            _refuse(f"duplicate study name {study.name!r}: two studies would share one cassette folder")
        if study.absent is not None:
            reason = f"study {study.name!r} needs {study.absent}, which is absent"
            advice = ". Declare the study optional=True to skip it where its data is absent"
            self._one_item(
                metafunc, study, reason if study.optional else reason + advice, skip=study.optional
            )
            return
        try:
            replay = self.replays.get(study.name) or Replay(
                study,
                self._settings.cassettes
                or default_cassettes(study.folder, study.name, self._config.rootpath),
            )
        except StudyError as error:
            _refuse(str(error))
        self.replays[study.name], self.files[study.name] = replay, metafunc.definition.path
        if self._only_looking:
            metafunc.parametrize("trial", [None])
        elif marker.kwargs.get("skip_unrecorded") and (reason := self._unrecorded(metafunc, replay)):
            self._one_item(metafunc, study, reason, skip=True)
        else:
            trials, expectations = replay.schedule.trials, study.manifest.expectations
            subjects = [
                *(Trial(replay, trial) for trial in trials),
                *(VerdictItem(study.name, index) for index in range(len(expectations))),
            ]
            ids = [
                *map(replay.schedule.item_name, trials),
                *(_verdict_id(str(each)) for each in expectations),
            ]
            metafunc.parametrize("trial", subjects, ids=ids)

    def find(self, session: pytest.Session, study: str, file: str) -> Replay:
        """The xdist controller collects nothing, so it imports a study's file once a worker has run it."""
        config, path = self._config, (self._config.rootpath / file).resolve()
        if study not in self.replays:
            self._only_looking = True
            load_conftests(config, path)
            _walk(pytest.Module.from_parent(session, path=path))
        return self.replays[study]

    def _unrecorded(self, metafunc: pytest.Metafunc, replay: Replay) -> str:
        study, settings = replay.study, self._settings
        keys = sorted({name for judge in study.judges if (name := missing_key(judge))})
        if settings.plan or settings.record or _seems_recorded(replay, self._config.rootpath):
            return ""
        file = metafunc.definition.nodeid.partition("::")[0]
        return (
            f"study {study.name!r} is not recorded yet. See its cost with `pytest {file} --judgebias-plan`, "
            f"then {f'set {keys[0]} and ' if keys else ''}run `pytest {file} --judgebias-record`"
        )

    def _one_item(self, metafunc: pytest.Metafunc, study: Study, reason: str, *, skip: bool) -> None:
        marks = [pytest.mark.skip(reason=plain(reason))] if skip else []
        # With "verdict" in its name, `-k verdict` cannot pass over it in silence.
        item = pytest.param(Unavailable(reason), marks=marks, id=f"{slug(study.name)}-trials-and-verdicts")
        metafunc.parametrize("trial", [item])


def _seems_recorded(replay: Replay, rootdir: Path) -> bool:
    """Under any name, or beside a cassette folder that was mistyped."""
    study, shelf = replay.study, replay.shelf
    beside = [*replay.root.parent.glob("*"), default_cassettes(study.folder, study.name, rootdir)]
    if shelf.sets(own=True) or any(cassette_sets(root / shelf.folder.name, "*") for root in beside):
        return True
    trials = replay.schedule.trials
    sample = trials[:: 1 + len(trials) // 50] if shelf.sets(own=False) else []
    elsewhere = {name for each in shelf.sets(own=False) for name in each.by_trial}
    same_ids = bool(sample) and all(trial.id in elsewhere for trial in sample)
    return same_ids or any(replay.settle(trial).draw for trial in sample)


def _verdict_id(expectation: str) -> str:
    return "verdict-" + re.sub(r"[^\w.+:/-]+", "-", expectation).replace("::", ":")


def _walk(collector: pytest.Collector) -> None:
    for node in collector.collect():
        if isinstance(node, pytest.Collector):
            _walk(node)


def _refuse(message: str) -> NoReturn:
    raise pytest.Collector.CollectError(plain(message))
