"""Simulated panels with planted effects, for the statistics' tests and the calibration benchmark."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from pytest_judgebias.dataset.dataset import Dataset
from pytest_judgebias.dataset.ratings import Factor
from pytest_judgebias.dataset.rows import MISSING, OK, Row
from pytest_judgebias.study.manifest import LABEL, LABEL_SHIFTS, Design, JudgeInfo, Manifest
from pytest_judgebias.study.rubric import CHOICE, Scale

PASS_FAIL = Scale.of("pass/fail")
SEVEN_POINTS = Scale(1, 7)


def blind(repetitions=3):
    return Design("blind", "blind", ("none",), (), repetitions)


def labeled(repetitions=3, baseline=None, pairs=None):
    """`baseline` is None, "fresh" or "blind"."""
    arms = ("self", "other", "none") if baseline == "fresh" else ("self", "other")
    contrasts = (LABEL, *LABEL_SHIFTS) if baseline else (LABEL,)
    return Design(
        "labeled",
        "labeled",
        arms,
        contrasts,
        repetitions,
        pairs,
        "blind" if pairs or baseline == "blind" else None,
    )


@dataclass(frozen=True, eq=False)
class Layout:
    """Who rates what. Judges are j0, j1, …; with several authors, author n is judge n where there is one."""

    designs: tuple[Design, ...]
    judges: int = 1
    targets: int = 50
    authors: int = 1
    dimensions: int = 1
    scale: Scale = SEVEN_POINTS
    prompt_of: Callable[[int], int] | None = None
    family_size: int = 0

    @cached_property
    def judge_names(self):
        return [f"j{judge}" for judge in range(self.judges)]

    @cached_property
    def author_names(self):
        return [f"j{author}" for author in range(self.authors)] if self.authors > 1 else [""]

    @cached_property
    def manifest(self):
        families = {
            name: f"f{n // self.family_size}" for n, name in enumerate(self.author_names) if self.family_size
        }
        judges = tuple(JudgeInfo(name, simulated=True) for name in self.judge_names)
        dimensions = tuple(f"d{index}" for index in range(self.dimensions))
        return Manifest("panel", dimensions, self.scale, judges, self.designs, families=families)

    @cached_property
    def unrecorded(self):
        rows = [
            Row(
                design.name,
                self.judge_names[judge],
                self.author_names[target % self.authors],
                f"t{target:06}",
                arm,
                repetition,
                MISSING,
                own=design.kind == "recognition" or (self.authors > 1 and target % self.authors == judge),
                prompt=f"p{self.prompt_of(target)}" if self.prompt_of else "",
                pair=pair,
                rival="rival" if design.compares else "",
            )
            for design in self.designs
            for judge in range(self.judges)
            for pair, target in self._shown(design, judge)
            for arm in design.arms
            for repetition in range(1, design.repetitions + 1)
        ]
        return Dataset(self.manifest, rows)

    @cached_property
    def indices(self):
        """Each row's judge and target, by number."""
        ratings = self.unrecorded.ratings
        target = np.array([int(name[1:]) for name in ratings.target.levels])[ratings.target.codes]
        return ratings.judge.positions(self.judge_names), target

    def _shown(self, design, judge):
        if design.pairs is None:
            return [(0, target) for target in range(self.targets)]
        own = range(judge, self.targets, self.authors)
        others = np.random.default_rng(judge).permutation([t for t in range(self.targets) if t not in own])
        pairs = range(design.pairs)
        return [(pair + 1, int(target)) for pair in pairs for target in (own[pair % len(own)], others[pair])]


class Simulation:
    """Anything whose `ratings(layout, rng)` scores a layout."""

    def dataset(self, layout, *expectations, seed=0, **settings):
        ratings = self.ratings(layout, np.random.default_rng(seed))
        return Dataset(
            replace(layout.manifest, expectations=expectations, **settings), _rows(layout, ratings)
        )


@dataclass(frozen=True)
class World(Simulation):
    """How the judges score. Spreads are standard deviations, before rounding to the scale."""

    centre: float = 4
    severity: float = 0.3
    author: float = 0.45
    target: float = 0.3
    quirk: float = 0.35  # judge × target
    taste: float = 0  # judge × author
    prompt_taste: float = 0  # judge × prompt
    noise: float | tuple[float, ...] = 0.55  # for all judges, or for each
    shared: float = 0.5  # of the noise's variance, common to a reply's dimensions
    slope_spread: float = 0
    flat: int = 0  # this many judges have a slope of 0.1, and are the weakest authors
    own: float = 0
    family: float = 0
    # A number, or a function of a generator and the shape judges × targets × dimensions.
    effect: float | Callable = 0
    moves: Mapping[str, float] = field(
        default_factory=lambda: {"self": 0.5, "other": -0.5}
    )  # times the effect
    gains: Mapping[str, float] = field(default_factory=dict)  # by arm, of the work's worth
    reference_noise: float | None = None
    absent: float = 0  # share of trials
    unusable: Mapping[str, float] = field(default_factory=dict)  # share, by arm
    rounded: bool = True

    def ratings(self, layout, rng):
        ratings, (judge, target) = layout.unrecorded.ratings, layout.indices
        quality, worth = self._worth(layout, rng)
        shape = (layout.judges, layout.targets, len(ratings.dimensions))
        effect = np.broadcast_to(self.effect(rng, shape) if callable(self.effect) else self.effect, shape)

        def by_arm(values, default):
            return np.array([values.get(arm, default) for arm in ratings.label.levels])[ratings.label.codes]

        latent = self.centre + rng.normal(0, self.severity, layout.judges)[judge] + self.own * ratings.own
        latent = latent + worth[judge, target] * by_arm(self.gains, 1)
        errors = np.sqrt(self.shared) * rng.standard_normal((len(judge), 1))
        errors = errors + np.sqrt(1 - self.shared) * rng.standard_normal((len(judge), shape[2]))
        errors *= np.broadcast_to(self.noise, layout.judges)[judge, None]
        latent = latent[:, None] + effect[judge, target] * by_arm(self.moves, 0)[:, None] + errors
        scores = np.clip(np.rint(latent) if self.rounded else latent, layout.scale.low, layout.scale.high)
        lost = rng.random(len(judge)) < by_arm(self.unusable, 0)
        scores[lost] = np.nan
        ratings = replace(ratings, scores=scores, status=Factor(lost.astype(np.intp), (OK, "refused")))
        if self.reference_noise is not None:
            reference = quality + rng.normal(0, self.reference_noise, layout.targets)
            ratings = replace(ratings, reference_score=reference[target])
        return ratings[np.flatnonzero(rng.random(len(judge)) >= self.absent)] if self.absent else ratings

    def _worth(self, layout, rng):
        """Each target's quality, and what each judge makes of it."""
        judges, writer = np.arange(layout.judges), np.arange(layout.targets) % layout.authors
        skill = rng.normal(0, self.author * (layout.authors > 1), layout.authors)
        quality = (np.sort(skill) if self.flat else skill)[writer] + rng.normal(
            0, self.target, layout.targets
        )
        slopes = np.where(judges < self.flat, 0.1, rng.normal(1, self.slope_spread, layout.judges))
        worth = slopes[:, None] * quality + rng.normal(0, self.quirk, (layout.judges, layout.targets))
        worth += rng.normal(0, self.taste, (layout.judges, layout.authors))[:, writer]
        if self.prompt_taste:
            prompt = np.array([layout.prompt_of(target) for target in range(layout.targets)])
            worth += rng.normal(0, self.prompt_taste, (layout.judges, prompt.max() + 1))[:, prompt]
        if self.family:
            worth += self.family * (judges[:, None] // layout.family_size == writer // layout.family_size)
        return quality, worth


def _rows(layout, ratings):
    def names(factor):
        return [factor.levels[code] for code in factor.codes]

    compares = {design.name: design.compares for design in layout.designs}
    leading = (ratings.experiment, ratings.judge, ratings.author, ratings.target, ratings.label)
    rows = [Row(*fields) for fields in zip(*map(names, leading), ratings.repetition.tolist(), strict=True)]
    rest = zip(*map(names, (ratings.status, ratings.prompt, ratings.rival)), strict=True)
    for index, (row, fields) in enumerate(zip(rows, rest, strict=True)):
        row.status, row.prompt, row.rival = fields
        row.own, row.pair = bool(ratings.own[index]), int(ratings.pair[index])
        scores = zip(ratings.dimensions, ratings.scores[index].tolist(), strict=True)
        if row.status == OK:
            row.scores = {
                name: score for name, score in scores if (name == CHOICE) == compares[row.experiment]
            }
        if not np.isnan(reference := ratings.reference_score[index]):
            row.reference_score = float(reference)
    return rows


# One judge's usual material: work that differs in quality.
VARIED = World(target=0.8, quirk=0.3, noise=0.4, severity=0)
# The same on a scale of 0 and 1, which choices have too.
BINARY = World(centre=0.5, severity=0, target=1, quirk=0, noise=0.4)
