"""Every trial of a study."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from ..study.comparisons import Comparing
from ..study.errors import StudyError
from ..study.experiment import Probe
from ..study.judge import Judge
from ..study.study import Study
from .hashing import slug
from .rivals import list_rivals
from .trials import Slot, Trial, Work
from .works import list_works, unit_of

MOST_TRIALS = 1_000_000


class Schedule:
    def __init__(self, study: Study) -> None:
        self.study = study
        self._check_size()
        self.works = {work.id: work for work in list_works(study)}
        self._slugs = {name: slug(name, "/") for name in self.works}
        self._units = {name: unit_of(study, work.cluster, name) for name, work in self.works.items()}
        self._bylines = {
            author: f"-by-{slug(study.author_name(author), '/')}" if author else ""
            for author in {work.author for work in self.works.values()}
        }
        self.trials = [work.maker for work in self.works.values() if work.maker]
        for judge in study.judges:
            for experiment in study.experiments:
                self.trials += self._trials(experiment, judge)
                self._refuse_above(len(self.trials))
        if len({trial.id for trial in self.trials}) != len(self.trials):
            raise StudyError(f"study {study.name!r}: two trials get one id; rename a judge, arm or target")

    def item_name(self, trial: Trial) -> str:
        """The author is no part of `trial.id`, so that correcting one keeps the recordings."""
        return trial.id + self._bylines[trial.work.author] if trial.work else trial.id

    @cached_property
    def units(self) -> list[str]:
        """In the order in which they are recorded."""
        return sorted({trial.unit for trial in self.trials if trial.experiment})

    def blind_trials(self, experiment: Probe, judge: Judge) -> dict[str, list[Trial]]:
        """The trials whose scores choose `experiment`'s pairs, by work."""
        return self._blind[experiment.blind, judge]

    @cached_property
    def _blind(self) -> dict[tuple[str | None, Judge], dict[str, list[Trial]]]:
        found: dict[tuple[str | None, Judge], dict[str, list[Trial]]] = {}
        for trial in self.trials:
            if trial.work and trial.experiment and trial.experiment.kind == "blind":
                found.setdefault((trial.stage, trial.judge), {}).setdefault(trial.work.id, []).append(trial)
        return found

    def _trials(self, experiment: Probe, judge: Judge) -> list[Trial]:
        prefix = f"{slug(experiment.name)}-{slug(judge.name, '/')}"
        arms = {arm: "" if experiment.kind == "blind" else f"-{slug(arm)}" for arm in experiment.arms}
        trials = [
            Trial(
                f"{prefix}-{name}{suffix}-r{run}", judge, experiment.name, run, unit, experiment, arm, **what
            )
            for name, unit, what in self._subjects(experiment, judge)
            for run in range(1, experiment.repetitions + 1)
            for arm, suffix in arms.items()
        ]
        if not trials and experiment.kind == "pairwise":
            raise StudyError(
                f"study {self.study.name!r}: {experiment.name!r} needs two targets to one prompt"
            )
        return trials

    def _subjects(self, experiment: Probe, judge: Judge) -> Iterator[tuple[str, str, dict[str, Any]]]:
        """The name, unit and `Trial` fields of each thing that the judge rates."""
        works = list(self.works.values())
        if isinstance(experiment, Comparing) or experiment.pairs is not None:
            self._check_authorship(experiment, works)
        if isinstance(experiment, Comparing):
            for work, rival in list_rivals(experiment, judge, works):
                name = f"{self._slugs[work.id]}-vs-{self._slugs[rival.id]}"
                yield (
                    name,
                    unit_of(self.study, work.cluster or work.rivals, name),
                    {"work": work, "rival": rival},
                )
        elif experiment.pairs is not None:
            for pair in range(1, experiment.pairs + 1):
                unit = unit_of(self.study, "", f"pair{pair}")
                yield f"pair{pair:02}-own", unit, {"slot": Slot(pair, own=True)}
                yield f"pair{pair:02}-match", unit, {"slot": Slot(pair, own=False)}
        else:
            for work in works:
                yield self._slugs[work.id], self._units[work.id], {"work": work}

    def _check_authorship(self, experiment: Probe, works: list[Work]) -> None:
        authors = {work.author for work in works}
        if experiment.kind != "pairwise" and not any(
            {judge.wrote(author) for author in authors} == {True, False} for judge in self.study.judges
        ):
            raise StudyError(
                f"study {self.study.name!r}: {experiment.name!r} needs targets by a judge and by others. "
                "A target is a judge's own when its author is the judge's name or one of its aliases"
            )

    def _check_size(self) -> None:
        """Refuses a slip such as repetitions=30000 before building anything."""
        study = self.study
        made = getattr(study.source, "runs", 0) * len(getattr(study.source, "prompts", [None]))
        works = len(study.targets) + made * len(study.authors)
        self._refuse_above(works)
        for experiment in study.experiments:
            subjects = 2 * experiment.pairs if experiment.pairs else works
            if not isinstance(experiment, Comparing):
                self._refuse_above(
                    len(study.judges) * subjects * len(experiment.arms) * experiment.repetitions
                )
            self._refuse_above(experiment.repetitions * 1000)

    def _refuse_above(self, trials: int) -> None:
        if trials > MOST_TRIALS:
            raise StudyError(
                f"study {self.study.name!r} is too large: the limits are {MOST_TRIALS:,} trials "
                f"and {MOST_TRIALS // 1000:,} repetitions"
            )
