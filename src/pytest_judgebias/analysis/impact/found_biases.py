"""Which judges were found to have which biases."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from ...study.expectations import Effect
from ...study.rubric import AVERAGE, CHOICE
from ..effects.estimator import Estimator
from ..schema import EffectRow, Verdict
from ..verdicts.claims import LEAST_UNITS, Claim

_ALPHA = 0.05

ByJudge = Mapping[str | None, EffectRow]


def estimates_by_effect(rows: Sequence[EffectRow]) -> dict[Effect, ByJudge]:
    """The calibrated rows that have an estimate."""
    found: dict[Effect, dict[str | None, EffectRow]] = defaultdict(dict)
    for row in rows:
        if row["method"] == "calibrated" and row["estimate"] is not None and "against" not in row:
            found[Effect(row["effect"], None, row["dimension"], experiment=row["experiment"])][
                row["judge"]
            ] = row
    return dict(found)


def found_biases(
    estimator: Estimator, rows: Sequence[EffectRow], verdicts: Sequence[Verdict]
) -> list[Effect]:
    """One for each judge. Those that fail an expectation come first, and then those that are clearly real."""
    estimates = estimates_by_effect(rows)
    return list(dict.fromkeys([*_failed(estimator, estimates, verdicts), *_clear(estimator, estimates)]))


def _failed(
    estimator: Estimator, estimates: Mapping[Effect, ByJudge], verdicts: Sequence[Verdict]
) -> Iterator[Effect]:
    for expectation, verdict in zip(estimator.manifest.expectations, verdicts, strict=True):
        effect, meaning = expectation.effect, estimator.meaning(expectation.effect)
        if verdict["outcome"] != "fail" or verdict["missing"] or effect.against:
            continue
        dimension = AVERAGE if effect.dimension == CHOICE else effect.dimension
        effect = Effect(effect.name, effect.judge, dimension, experiment=verdict["experiment"])
        if Claim.of(expectation, meaning).denies_bias or (estimator.contrast(effect) and not meaning.is_bias):
            rows = estimates.get(replace(effect, judge=None), {})
            judges = (
                [effect.judge]
                if effect.judge
                else _standing_out(rows, _ALPHA) or _all(estimator, effect, rows)
            )
            yield from (replace(effect, judge=judge) for judge in judges)


def _clear(estimator: Estimator, estimates: Mapping[Effect, ByJudge]) -> Iterator[Effect]:
    for effect, rows in estimates.items():
        meaning = estimator.meaning(effect)
        stood_in_for = (
            meaning.name == "own_author_gap" and replace(effect, name="self_preference") in estimates
        )
        if effect.dimension != AVERAGE or not meaning.is_bias or meaning.supporting or stood_in_for:
            continue
        if None in rows and _is_clear(rows[None], _ALPHA):
            judges = _standing_out(rows, _ALPHA) or _all(estimator, effect, rows)
        else:  # one of many judges would stand out by chance
            judges = _standing_out(rows, _ALPHA / max(len(rows.keys() - {None}), 1))
        yield from (replace(effect, judge=judge) for judge in judges)


def _is_clear(row: EffectRow, alpha: float) -> bool:
    return row["p"] is not None and row["p"] < alpha and row["n"] >= LEAST_UNITS


def _standing_out(rows: ByJudge, alpha: float) -> list[str]:
    """Largest first."""
    judges = [judge for judge, row in rows.items() if judge and _is_clear(row, alpha)]
    return sorted(judges, key=lambda judge: -abs(rows[judge]["estimate"] or 0))


def _all(estimator: Estimator, effect: Effect, rows: ByJudge) -> list[str]:
    experiment = estimator.experiment(effect)
    return [judge for judge in rows if judge] or [experiment.judges[judge] for judge in experiment.present]
