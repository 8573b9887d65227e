"""What lies behind a judge's agreement with humans: which scores differ, and how far people agree."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import combinations

import numpy as np

from ...dataset.dataset import Dataset
from ...dataset.rows import Row
from ...study.manifest import NO_LABEL
from ...study.rubric import AVERAGE, Scale
from ..effects.human_agreement import compared, kappa_on
from ..stats.arrays import TINY, Floats, finite, json_number, recode, sums
from ..stats.intervals import Interval, NotEstimable
from ..stats.kappa import RatingPairs, confusion
from .common_scale import CommonScale
from .judged_targets import JudgedTargets, PeopleScores
from .result_rows import AgreementDetail, Bounded, Disagreement, ErrorRate, RaterCeiling

_MOST_CATEGORIES = 11
_MOST_DISAGREEMENTS = 5
_MOST_RATERS = 20  # of one target, whose pairs grow as the square


def bounded(compute: Callable[[], Interval], alpha: float) -> Bounded:
    try:
        estimate = compute()
    except NotEstimable:
        return Bounded(estimate=None, ci_low=None, ci_high=None)
    low, high = estimate.bounds(alpha)
    return Bounded(
        estimate=json_number(round(estimate.value, 12)), ci_low=json_number(low), ci_high=json_number(high)
    )


def agreement_details(dataset: Dataset, people: PeopleScores, alpha: float) -> Iterator[AgreementDetail]:
    experiment = people.experiment
    replies: dict[tuple[str, str], list[Row]] = {}
    for row in dataset.rows:
        if row.reference_score is not None and (row.experiment, row.label) == (
            experiment.design.name,
            NO_LABEL,
        ):
            replies.setdefault((row.judge, row.target), []).append(row)
    for judge in experiment.present:
        with suppress(NotEstimable):
            yield _Comparison(people, judge, alpha).detail(replies)


class _Comparison:
    def __init__(self, people: PeopleScores, judge: int, alpha: float) -> None:
        self._people, self._experiment, self._alpha = people, people.experiment, alpha
        self._judge, self._targets = people.experiment.judges[judge], people.of(judge, AVERAGE)
        self._common, self._pairs = compared(self._targets, self._experiment)

    def detail(self, replies: Mapping[tuple[str, str], Sequence[Row]]) -> AgreementDetail:
        steps, names = _categories(self._common.scale)
        counts = confusion(self._pairs.rounded(steps), len(steps)).T
        bad_passes, good_fails = _error_rates(self._targets, self._common, self._alpha)
        return AgreementDetail(
            judge=self._judge,
            labels=round(float(self._pairs.weight.sum())),
            weights="none" if self._common.is_categorical else "quadratic",
            kappa=bounded(lambda: kappa_on(self._common, [self._pairs], steps), self._alpha),
            weighted_kappa=bounded(lambda: kappa_on(self._common, [self._pairs], ()), self._alpha),
            categories=names,
            confusion=[[finite(round(count, 6)) for count in row] for row in counts],
            bad_passes=bad_passes,
            good_fails=good_fails,
            raters=self._ceiling(),
            disagreements=list(self._worst(replies)),
        )

    def _ceiling(self) -> RaterCeiling | None:
        targets, common, raters = self._targets, self._common, self._people.raters(AVERAGE)
        panels = {
            place: raters[target][:_MOST_RATERS]
            for place, target in enumerate(targets.target.tolist())
            if len(raters.get(target, ())) > 1
        }
        among = [(place, *two) for place, scores in panels.items() for two in combinations(scores, 2)]
        replies = zip(targets.reply_of.tolist(), common.compared(targets)[0].tolist(), strict=True)
        beside = [(place, reply, score) for place, reply in replies for score in panels.get(place, ())]
        if not beside:
            return None

        def kappa(found: Sequence[tuple[int, float, float]], first_is_human: bool) -> Bounded:
            place, first, second = np.array(found).T
            first = common.from_humans(first) if first_is_human else first
            pairs = targets.paired(place.astype(np.intp), first, common.from_humans(second))
            return bounded(lambda: kappa_on(common, [pairs], common.categories), self._alpha)

        return RaterCeiling(
            targets=len(panels), between_raters=kappa(among, True), judge_and_rater=kappa(beside, False)
        )

    def _worst(self, replies: Mapping[tuple[str, str], Sequence[Row]]) -> Iterator[Disagreement]:
        targets, common, ratings = self._targets, self._common, self._experiment.ratings
        on_judges = common.stretched_to_judges(targets.human)
        scores, labels = common.compared(targets)
        # Within half a step, two scores are the same grade.
        differs = (
            np.abs(scores - labels[targets.reply_of]) > np.diff(_categories(common.scale)[0]).min() / 2 + TINY
        )
        gaps = np.where(differs, np.abs(targets.replies - on_judges[targets.reply_of]), 0)
        order = np.argsort(-gaps, kind="stable")[: int(differs.sum())]
        firsts = np.sort(np.unique(targets.reply_of[order], return_index=True)[1])
        for reply in order[firsts[:_MOST_DISAGREEMENTS]]:
            place, score = targets.reply_of[reply], float(targets.replies[reply])
            target = ratings.target.levels[targets.target[place]]
            private = self._experiment.manifest.private
            yield Disagreement(
                target=target,
                author=ratings.author.levels[targets.author[place]],
                score=finite(score),
                human=finite(targets.human[place]),
                reason="" if private else _reason(replies.get((self._judge, target), ()), score),
            )


def _reason(replies: Sequence[Row], score: float) -> str:
    """That of the reply which gave the score."""

    def distance(row: Row) -> tuple[float, int]:
        given = [each for each in row.scores.values() if each is not None]
        return abs(sum(given) / len(given) - score) if given else np.inf, row.repetition

    texts = min(replies, key=distance).explanations if replies else {}
    if len(set(texts.values())) == 1:
        return next(iter(texts.values()))
    return "\n".join(f"{name}: {text}" for name, text in sorted(texts.items()) if text)


def _categories(scale: Scale) -> tuple[list[float], list[str]]:
    if scale.grades:
        names = {score: name for name, score in scale.grades.items()}
        return list(names), list(names.values())
    steps = scale.steps
    if len(steps) > _MOST_CATEGORIES:
        steps = np.linspace(scale.low, scale.high, _MOST_CATEGORIES).tolist()
    return steps, [f"{step:.3g}" for step in steps]


def _error_rates(
    targets: JudgedTargets, common: CommonScale, alpha: float
) -> tuple[ErrorRate | None, ErrorRate | None]:
    passes, good = common.judge_passes(targets.replies), common.humans_pass(targets.human)
    if passes is None or good is None:
        return None, None
    pairs = targets.pairs(passes, good)
    return _rate(pairs.first, 1 - pairs.second, pairs, alpha), _rate(
        1 - pairs.first, pairs.second, pairs, alpha
    )


def _rate(hits: Floats, among: Floats, pairs: RatingPairs, alpha: float) -> ErrorRate:
    """Korn and Graubard's interval: Clopper and Pearson's, on the effective number of targets."""
    from statsmodels.stats.proportion import proportion_confint

    weight, (unit, count) = pairs.weight * among, recode(pairs.units.codes)
    if (total := float(weight.sum())) < TINY:
        return ErrorRate(estimate=None, ci_low=None, ci_high=None, targets=0)
    share, sizes = float(hits @ weight) / total, sums(weight, unit, count)
    errors = sums((hits - share) * weight, unit, count) / total
    fewest = min(total**2 / float(sizes @ sizes), total)  # were each unit's targets to go the same way
    variance = float(errors @ errors) * fewest / max(fewest - 1, 1)
    worth = float(np.clip(share * (1 - share) / variance, fewest, total)) if variance > TINY else fewest
    low, high = proportion_confint(share * worth, worth, 2 * alpha, "beta")
    return ErrorRate(
        estimate=finite(share), ci_low=json_number(low), ci_high=json_number(high), targets=finite(total)
    )
