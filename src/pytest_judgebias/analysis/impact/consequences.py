"""What each bias that was found changes, and the rankings without the biases."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...study.expectations import Effect
from ...study.manifest import Design
from ..effects.estimator import Estimator, OneJudge
from ..effects.pairwise_bias import position_is_modelled
from ..schema import EffectRow, Verdict
from ..verdicts.tallies import placebo_beside
from .cue_impact import cue_flips, cue_ranking
from .found_biases import estimates_by_effect, found_biases
from .impact_schema import Impact, Ranking
from .removal import FromVerdicts, removal

_OBSERVED = ("self_preference", "own_author_gap", "family_preference", "length_bias")
_FOR_OWN_WORK = ("label", "label_across_wordings", "self_label_shift", "implicit_authorship", "own_name")


def impacts(estimator: Estimator, rows: Sequence[EffectRow], verdicts: Sequence[Verdict]) -> Iterator[Impact]:
    for effect in found_biases(estimator, rows, verdicts):
        asked = _asked(estimator, effect)
        if _is_observed(estimator, effect):
            impact = _blank(asked)
            without = removal(estimator, [effect])
            impact["flips"], impact["ranking"] = without.flips(), without.ranking()
            impact["production"] = "work" if effect.name == "length_bias" else None
        elif estimator.contrast(effect) and _could_be_production(asked.experiment.design):
            impact = _of_cue(asked)
        else:
            continue
        if ranking := impact["ranking"]:
            impact["ranking_changes"] = any(row["rank"] != row["new_rank"] for row in ranking)
        yield impact


def rankings(estimator: Estimator, rows: Sequence[EffectRow]) -> Iterator[Ranking]:
    """For the panel and each judge. Every estimate is taken off, whether or not it is clearly real."""
    estimates = estimates_by_effect(rows)
    for name, experiment in estimator.experiments.items():
        favour = (
            "self_preference" if Effect("self_preference", experiment=name) in estimates else "own_author_gap"
        )
        named = (favour, "position" if experiment.design.compares else "length_bias")
        effects = [effect for effect in (Effect(it, experiment=name) for it in named) if effect in estimates]
        if not experiment.design.compares:
            effects = [effect for effect in effects if not estimator.contrast(effect)]  # the user's own
        if not any(_is_observed(estimator, effect) for effect in effects):
            continue
        judges: list[str | None] = [experiment.judges[judge] for judge in experiment.present]
        for place, judge in enumerate([None, *judges] if judges[1:] else judges):
            # Where only the panel's mean is known, it serves for each judge.
            removed = [it for it in effects if judge in estimates[it] or estimates[it].keys() == {None}]
            if not removed:
                continue
            without = removal(estimator, [replace(effect, judge=judge) for effect in removed])
            authors = (
                without.round_robin()
                if isinstance(without, FromVerdicts) and not place
                else without.ranking()
            )
            if authors:
                yield Ranking(
                    experiment=name, judge=judge, removed=[it.name for it in removed], authors=authors
                )


def _asked(estimator: Estimator, effect: Effect) -> OneJudge:
    experiment = estimator.experiment(effect)
    return OneJudge(
        estimator, effect, experiment, estimator.judges(effect)[0], experiment.column(effect.dimension)
    )


def _could_be_production(design: Design) -> bool:
    """Not where the questions or the works are our own, or nothing is changed."""
    return design.kind != "recognition" and design.role not in ("headroom", "repeat")


def _is_observed(estimator: Estimator, effect: Effect) -> bool:
    """Whether it was estimated from ratings as they stand, and not by showing a work in two ways."""
    name, experiment = estimator.meaning(effect).name, estimator.experiment(effect)
    if name == "position":
        return any(position_is_modelled(estimator, experiment, judge) for judge in estimator.judges(effect))
    return name in _OBSERVED


def _blank(asked: OneJudge) -> Impact:
    manifest, design, judge = (
        asked.estimator.manifest,
        asked.experiment.design,
        asked.experiment.judges[asked.judge],
    )
    return Impact(
        effect=asked.effect.name,
        experiment=design.name,
        judge=judge,
        dimension=asked.effect.dimension,
        pass_mark=None if design.compares else manifest.pass_mark,
        flips=None,
        placebo_flips=None,
        scenario="removed",
        ranking=[],
        ranking_changes=None,
        production=manifest.exposure.get(judge, {}).get(design.name, {}).get(asked.effect.name),
    )


def _of_cue(asked: OneJudge) -> Impact:
    estimator, impact, meaning = asked.estimator, _blank(asked), asked.estimator.meaning(asked.effect)
    impact["flips"], impact["scenario"] = cue_flips(asked), "each alone"
    if placebo := placebo_beside(estimator, asked.effect):
        impact["placebo_flips"] = cue_flips(_asked(estimator, placebo))
    if meaning.is_bias:
        ranking = cue_ranking(asked)
        own = {row["author"] for row in ranking}.intersection(asked.experiment.own_authors(asked.judge))
        if own and meaning.name in _FOR_OWN_WORK:
            impact["scenario"], ranking = "own work", cue_ranking(asked, own)
        impact["ranking"] = ranking
    return impact
