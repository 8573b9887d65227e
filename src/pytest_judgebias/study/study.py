"""A study: judges, targets, a rubric, experiments and expectations, checked against each other."""

import copy
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, TypeVar

from ..credentials import redacted
from ..errors import StudyError, unknown
from ..hashing import digest, disguise
from ..tables.table import column_key
from .checks import check_distinct, check_name
from .consistency import check_early_stop, check_template, check_weighting
from .expectations import Expectation
from .experiments import Blind, Labeled, Probe
from .human_cells import Mark
from .human_scores import as_labels
from .judge import Judge
from .label_file import read_label_file
from .manifest import JudgeInfo, Limits, Manifest, Published
from .paths import AbsentFile, beside_caller, locate
from .production_cues import exposure_of
from .rubric import Rubric, Scale, ScaleLike, narrative_rubric
from .sources import ConstraintSelection, Generated
from .targets import Target, read_targets

_Item = TypeVar("_Item")


class Study:
    """Who rates what, in which experiments, and what you expect. A mistake raises `StudyError` at once.

    `targets` is `jb.read_targets(...)`, a DataFrame, a list, `jb.Generated` or `jb.ConstraintSelection`. The
    default is one score from 1 to 7, in `jb.Labeled()`. `expect` holds claims such as
    `jb.effect("label").within(0.2)`. `seed` changes every shuffle. `private` stores no text, `optional`
    skips the study where its file is absent, and `stop_early` stops paying once every verdict is settled
    or, with "each", for each experiment once its own are. `scorecard` shows the verdicts as an audit does.
    `families` maps authors to their makers, and `limits` sets the thresholds of a judge's health.
    `human_labels` is a table of `target` and `reference_score`, such as a filled-in `jb.sample_to_label`, and
    replaces the targets' own labels. `human_scale` is the labels' scale, where it is not the rubric's.
    """

    def __init__(
        self,
        name: str,
        judges: Iterable[Judge],
        targets: Any,
        rubric: Rubric | None = None,
        experiments: Iterable[Probe] | None = None,
        expect: Iterable[Expectation] = (),
        *,
        seed: int = 0,
        private: bool = False,
        optional: bool = False,
        stop_early: bool | Literal["each"] = False,
        scorecard: bool = False,
        families: Mapping[str, str] | None = None,
        limits: Limits | None = None,
        published: Iterable[Published] = (),
        human_labels: Any = None,
        human_scale: ScaleLike | None = None,
    ) -> None:
        __tracebackhide__ = True
        check_name("study", name)
        self.name, self.seed = name, seed
        self.folder = beside_caller(".")  # of the file that declares it
        self.private, self.optional, self.stop_early = private, optional, stop_early
        try:
            self.judges = _each(judges, Judge, "judges")
            self._take_targets(targets)
            narrative = isinstance(self.source, ConstraintSelection)
            self.rubric = rubric or (narrative_rubric() if narrative else Rubric())
            if not isinstance(self.rubric, Rubric):
                raise StudyError("rubric must be a jb.Rubric")
            self._take_experiments([Labeled()] if experiments is None else experiments)
            self._take_labels(locate(human_labels), None if human_scale is None else Scale.of(human_scale))
            self.manifest = self._describe(families or {}, limits or Limits(), published, scorecard)
            self._check_names()
            self.manifest = self.manifest.expecting(expect)
            self._check_fit()
        except StudyError as error:
            raise StudyError(f"study {name!r}: {error}") from None

    def __repr__(self) -> str:
        return f"Study({self.name!r})"

    def author_name(self, author: str) -> str:
        """An author as results show it: the judge's name for an alias, a disguise for a private one."""
        for judge in self.judges:
            if judge.wrote(author):
                return judge.name
        return self.disguised(author)

    def disguised(self, name: str) -> str:
        """In a private study, a stand-in that cannot be guessed without the targets' texts."""
        return disguise(self._salt + name) if self.private and name else name

    @cached_property
    def _salt(self) -> str:
        return digest("".join(sorted(target.text for target in self.targets)))

    def _take_targets(self, targets: Any) -> None:
        self.source: ConstraintSelection | Generated | None = None
        self.targets: Sequence[Target] = ()
        self.authors: list[Judge] = []
        material: object
        if isinstance(targets, ConstraintSelection | Generated):
            self.source = targets
            self.authors = [self._author(author) for author in targets.authors or self.judges]
            material = targets.pool if isinstance(targets, ConstraintSelection) else targets.prompts
        else:
            material = self.targets = targets if isinstance(targets, AbsentFile) else read_targets(targets)
        self.absent: Path | None = material.path if isinstance(material, AbsentFile) else None

    def _take_labels(self, source: Any, scale: Scale | None) -> None:
        marks: Mapping[str, Sequence[Mark]] = {target.id: target.human_marks for target in self.targets}
        if isinstance(source, AbsentFile):
            self.absent = self.absent or source.path
        elif source is not None and self.absent is None:
            marks = read_label_file(
                source, marks if self.source is None else None, list(self.rubric.dimensions)
            )
        self.human_labels, self._human_scale = as_labels(
            marks, list(self.rubric.dimensions), self.rubric.scale, scale
        )

    def _author(self, author: Judge | str) -> Judge:
        if isinstance(author, Judge):
            return author
        by_name = {judge.name: judge for judge in self.judges}
        if author not in by_name:
            raise unknown("judge", author, by_name)
        return by_name[author]

    def _take_experiments(self, experiments: Iterable[Probe]) -> None:
        # Copies, since one declaration may serve studies whose blind experiments have other names.
        self.experiments = [copy.copy(each) for each in _each(experiments, Probe, "experiments")]
        blind = [each.name for each in self.experiments if isinstance(each, Blind)]
        for experiment in self.experiments:
            experiment.meet(self.targets)
            if not experiment.needs_blind:
                experiment.blind = experiment.blind if experiment.role else None
            elif not blind:
                raise StudyError(f"{experiment.name!r} uses blind scores, so the study needs jb.Blind()")
            elif experiment.blind is None:
                experiment.blind = blind[0]
            elif experiment.blind not in blind:
                raise unknown("blind experiment", experiment.blind, blind)

    def _describe(
        self, families: Mapping[str, str], limits: Limits, published: Iterable[Published], scorecard: bool
    ) -> Manifest:
        known = {target.author: family for target in self.targets if (family := _family(target))}
        public = {judge.name: judge.family for judge in (*self.authors, *self.judges) if judge.family}
        judges = (
            JudgeInfo(
                j.name,
                j.model,
                j.provider if isinstance(j.provider, str) else j.api.name,
                j.snapshot,
                j.simulated,
                redacted(j.params),
                j.weighted,
            )
            for j in self.judges
        )
        return Manifest(
            name=self.name,
            dimensions=tuple(self.rubric.dimensions),
            scale=self.rubric.scale,
            judges=tuple(judges),
            designs=tuple(experiment.design() for experiment in self.experiments),
            families={
                self.author_name(author): (family if family in public.values() else self.disguised(family))
                for author, family in {**known, **public, **families}.items()
            },
            limits=limits,
            published=tuple(published),
            seed=self.seed,
            private=self.private,
            stop_early=bool(self.stop_early),
            scorecard=scorecard,
            pass_mark=self.rubric.pass_mark,
            exposure={
                judge.name: exposure_of(judge, self.experiments, self.targets) for judge in self.judges
            },
            human_scale=self._human_scale,
        )

    def _check_names(self) -> None:
        guests = [author for author in self.authors if author not in self.judges]
        check_distinct("judge", (judge.name for judge in (*self.judges, *guests)))
        check_distinct("author", (author.name for author in self.authors))
        check_distinct("experiment", (each.name for each in self.experiments), "; give one a name=")
        if {"select", "generate"} & {each.name.casefold() for each in self.experiments}:
            raise StudyError("the experiment names 'select' and 'generate' are reserved")

    def _check_fit(self) -> None:
        if self.private and isinstance(self.source, Generated):
            raise StudyError("generated targets must be stored to be rated, so they cannot be private")
        if isinstance(self.stop_early, str) and self.stop_early != "each":
            raise StudyError(f"stop_early is True, False or 'each', not {self.stop_early!r}")
        if self.stop_early:
            check_early_stop(self.manifest)
        if not all(design.compares for design in self.manifest.designs):
            for judge in self.judges:
                check_weighting(judge, self.rubric.scale)
        if self.absent is None:
            for judge in self.judges:
                check_template(judge, self.source or self.targets, self.experiments)


def _each(items: Iterable[_Item], kind: type[_Item], option: str) -> list[_Item]:
    listed = [items] if isinstance(items, kind) else list(items)
    if not listed or not all(isinstance(item, kind) for item in listed):
        raise StudyError(f"{option} must be a list of one or more jb.{kind.__name__} objects")
    return listed


def _family(target: Target) -> str:
    return next(
        (cell.strip() for name, cell in target.fields.items() if column_key(name) == "author_family"), ""
    )
