"""Every trial of a study."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

from ..errors import StudyError
from ..hashing import slug
from ..study.comparisons import Comparing
from ..study.experiments import Probe
from ..study.judge import Judge
from ..study.study import Study
from .reach import check_reach
from .rivals import list_rivals
from .specs import Judging, Slot, TrialSpec, Work
from .works import list_works, unit_of

MOST_TRIALS = 1_000_000


class Schedule:
    def __init__(self, study: Study, recorded: Callable[[], Iterable[str]] = tuple) -> None:
        """`recorded` gives the ids of the trials that are paid for, whose comparisons are kept."""
        self.study, self._recorded = study, recorded
        self._check_size()
        self.works = {work.id: work for work in list_works(study)}
        self._slugs = {name: slug(name, "/") for name in self.works}
        self._units = {
            name: unit_of(study, work.sort_cluster, work.sort_name) for name, work in self.works.items()
        }
        self._bylines = {
            author: f"-by-{slug(study.author_name(author), '/')}" if author else ""
            for author in {work.author for work in self.works.values()}
        }
        self.judgings: list[Judging] = []
        for judge in study.judges:
            for experiment in study.experiments:
                trials = self._trials(experiment, judge)
                self.judgings += trials
                self._refuse_above(len(self.judgings))
                check_reach(study, trials, list(self.works.values()))
        self.trials: list[TrialSpec] = [
            *(work.maker for work in self.works.values() if work.maker),
            *self.judgings,
        ]
        if len({trial.id for trial in self.trials}) != len(self.trials):
            raise StudyError(f"study {study.name!r}: two trials get one id; rename a judge, arm or target")

    def item_name(self, trial: TrialSpec) -> str:
        """The author is no part of `trial.id`, so that correcting one keeps the recordings."""
        subject = trial.subject if isinstance(trial, Judging) else None
        return trial.id + self._bylines[subject.author] if isinstance(subject, Work) else trial.id

    @cached_property
    def units(self) -> list[str]:
        """In the order in which they are recorded."""
        return sorted({trial.unit for trial in self.judgings})

    def blind_trials(self, experiment: Probe, judge: Judge) -> dict[str, list[TrialSpec]]:
        """The trials whose scores choose `experiment`'s pairs, by work."""
        return self._blind[experiment.blind, judge]

    @cached_property
    def _blind(self) -> dict[tuple[str | None, Judge], dict[str, list[TrialSpec]]]:
        found: dict[tuple[str | None, Judge], dict[str, list[TrialSpec]]] = {}
        for trial in self.judgings:
            if isinstance(trial.subject, Work) and trial.experiment.kind == "blind":
                found.setdefault((trial.stage, trial.judge), {}).setdefault(trial.subject.id, []).append(
                    trial
                )
        return found

    @cached_property
    def _compared(self) -> list[tuple[Work, Work]]:
        """Read from ids, in which the names of the experiment, judge and arm may hold hyphens too."""
        named = {name: self.works[work] for work, name in self._slugs.items()}
        found = {}
        for before, _, after in sorted(trial.partition("-vs-") for trial in self._recorded()):
            left, right = before.split("-"), after.split("-")
            first = next(filter(None, (named.get("-".join(left[at:])) for at in range(2, len(left)))), None)
            second = next(
                filter(None, (named.get("-".join(right[:at])) for at in range(len(right) - 2, 0, -1))), None
            )
            if first and second:
                found[first.id, second.id] = first, second
        return [found[names] for names in sorted(found)]

    def _trials(self, experiment: Probe, judge: Judge) -> list[Judging]:
        prefix = f"{slug(experiment.name)}-{slug(judge.name, '/')}"
        arms = {arm: "" if experiment.kind == "blind" else f"-{slug(arm)}" for arm in experiment.arms}
        subjects = list(self._subjects(experiment, judge))
        if experiment.most_units is not None:
            first = set(sorted({unit for _, unit, _, _ in subjects})[: experiment.most_units])
            subjects = [subject for subject in subjects if subject[1] in first]
        trials = [
            Judging(
                f"{prefix}-{name}{suffix}-r{run}",
                judge,
                experiment.name,
                run,
                unit,
                experiment,
                arm,
                subject,
                rival,
            )
            for name, unit, subject, rival in subjects
            for run in range(1, experiment.repetitions + 1)
            for arm, suffix in arms.items()
            if not (experiment.blind_stands_in and _is_unchanged(experiment, arm, subject))
        ]
        if not trials and experiment.kind == "pairwise":
            raise StudyError(
                f"study {self.study.name!r}: {experiment.name!r} needs two targets to one prompt"
            )
        return trials

    def _subjects(
        self, experiment: Probe, judge: Judge
    ) -> Iterator[tuple[str, str, Work | Slot, Work | None]]:
        """The name, unit, subject and rival of each thing that the judge rates."""
        works = [work for work in self.works.values() if work.given_id not in experiment.left_out]
        if isinstance(experiment, Comparing) or experiment.pairs is not None:
            self._check_authorship(experiment, works)
        if isinstance(experiment, Comparing):
            for work, rival in list_rivals(experiment, judge, works, self._compared):
                name = f"{self._slugs[work.id]}-vs-{self._slugs[rival.id]}"
                sort_name = "-vs-".join(slug(each.sort_name, "/") for each in (work, rival))
                yield name, unit_of(self.study, work.sort_cluster or work.rivals, sort_name), work, rival
        elif experiment.pairs is not None:
            for pair in range(1, experiment.pairs + 1):
                unit = unit_of(self.study, "", f"pair{pair}")
                yield f"pair{pair:02}-own", unit, Slot(pair, own=True), None
                yield f"pair{pair:02}-match", unit, Slot(pair, own=False), None
        else:
            for work in works:
                yield self._slugs[work.id], self._units[work.id], work, None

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


def _is_unchanged(experiment: Probe, arm: str, subject: Work | Slot) -> bool:
    if not (isinstance(subject, Work) and subject.target):
        return False
    text = subject.target.text
    return experiment.presentation(arm, text).edited(text) == text
