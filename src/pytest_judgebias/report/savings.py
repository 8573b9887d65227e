"""Cheaper ways to the same verdicts, for the plan."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from ..analysis.effects.estimator import Estimator
from ..analysis.power.forecast import Forecast, is_measured
from ..analysis.power.noise import noises
from ..analysis.power.prospects import POWER
from ..dataset.dataset import Dataset
from ..recording.batching.eligibility import stays_live, why_no_batch
from ..recording.quotes import quotes
from ..replay.replay import Replay
from ..study.judge import Judge
from ..text import aligned, counted, dollars, listing
from ..trials.specs import Judging, TrialSpec

_WORTHWHILE = 0.75  # of the cost; a way that leaves more is not offered
_FEWEST_STEADY = 80  # units that a judge with little noise needs, to rule out a rare large jump
_NO_PROBABILITIES = re.compile(r"anthropic|claude|gemini")
_REASONS_BY_DEFAULT = re.compile(r"(^|/)(o\d|gpt-5)")


@dataclass(frozen=True)
class Way:
    name: str
    calls: Mapping[Judge, float]  # still to pay
    in_batch: bool = False


class Savings:
    def __init__(self, replay: Replay, lacked: Sequence[TrialSpec], *, batch: bool) -> None:
        self._replay, self._lacked = replay, lacked
        self._planned = Way("as planned", Counter(trial.judge for trial in lacked), batch)
        self._rates = {mode: self._rates_of(mode) for mode in {batch, True}}

    def lines(self, dataset: Dataset, outlook: Forecast) -> list[str]:
        smaller = (
            (self._fewer_targets(outlook), self._one_repetition(outlook)) if is_measured(outlook) else ()
        )
        designs = (*smaller, self._weighted(dataset, outlook))
        ways = [way for way in designs if way and self._share(way) <= _WORTHWHILE]
        ways.sort(key=self._share, reverse=True)
        if self._can_batch():
            alone = Way("a batch", self._planned.calls, in_batch=True)
            both = [Way(f"{way.name}, in a batch", way.calls, in_batch=True) for way in ways[-1:]]
            ways += [alone, *both]
        if not ways:
            return list(self._conditions(ways))
        table = aligned([("way", "calls", "cost", "saves"), *map(self._row, ways)], right=[1, 2, 3])
        return ["", "Cheaper ways to the same verdicts:", *table, *self._conditions(ways)]

    def _fewer_targets(self, outlook: Forecast) -> Way | None:
        """Only where the forecast has sized every expectation."""
        prospects = outlook["expectations"]
        if outlook["left_out"] or not prospects or not all(it["needed"] for it in prospects):
            return None
        most = max(prospects, key=lambda it: (it["needed"] or 0) / it["units"])
        # The dropped targets take their share of the recordings with them.
        kept = (most["needed"] or 0) / most["units"]
        calls = {judge: count * kept for judge, count in self._planned.calls.items()}
        return self._way(f"{counted(most['needed'] or 0, most['noun'])}, not {most['units']:,}", calls)

    def _one_repetition(self, outlook: Forecast) -> Way | None:
        if outlook["left_out"] or (outlook["chance_with_one_repetition"] or 0) < POWER:
            return None
        return self._way("one repetition", Counter(it.judge for it in self._lacked if it.repetition == 1))

    def _weighted(self, dataset: Dataset, outlook: Forecast) -> Way | None:
        """One weighted call does the work of every repetition. It leaves the noise that they all share."""
        judges = [judge for judge in self._planned.calls if _could_be_weighted(judge)]
        if not judges:
            return None
        kept, design = 1.0, "weighted=True, one repetition"
        if is_measured(outlook) and outlook["expectations"] and len(judges) == len(self._planned.calls):
            units = min(outlook["expectations"], key=lambda it: it["units"])
            kept = min(1.0, max(self._noise_left(dataset), _FEWEST_STEADY / units["units"]))
            if kept < 1:
                design += f", {counted(math.ceil(kept * units['units']), units['noun'])}"
        # The requests change, so what is recorded already would be asked again.
        needed = dict.fromkeys(judges, 0.0)
        for trial in self._replay.schedule.judgings:
            if trial.judge in needed and trial.repetition == 1:
                needed[trial.judge] += kept
        for maker in self._lacked:
            if maker.judge in needed and not isinstance(maker, Judging):
                needed[maker.judge] += 1
        gaining = {it: calls for it, calls in needed.items() if 0 < calls < self._planned.calls[it]}
        if len(gaining) < len(self._planned.calls):
            design += f" for {listing([it.name for it in gaining])}"
        return self._way(design, {**self._planned.calls, **gaining})

    def _noise_left(self, dataset: Dataset) -> float:
        """The share of the planned design's error variance that weighting leaves, where it leaves most."""
        repetitions = {each.name: each.repetitions for each in self._replay.study.experiments}
        found = noises(Estimator(dataset.manifest, dataset.ratings))
        left = (
            noise.jitter / (noise.jitter + (1 - noise.jitter) / repetitions[stage])
            if noise.repeats_seen
            else 1
            for (stage, _), noise in found.items()
        )
        return max(left, default=1.0)

    def _can_batch(self) -> bool:
        judges, planned = self._planned.calls, self._planned
        return (
            not planned.in_batch
            and all(stays_live(it) or not why_no_batch(it) for it in judges)
            and any(it.api.batches for it in judges)
            and bool(self._cost(planned))
        )

    def _conditions(self, ways: list[Way]) -> Iterator[str]:
        if any(way.name.startswith("weighted") for way in ways):
            yield "For weighting, the score must come before any explanation,"
            yield "so give the built-in prompt a jb.Rubric(explanation=None)."
        elif any(map(_could_be_weighted, self._planned.calls)):
            yield "With weighted=True, fewer targets may do. Record a pilot with it, and plan again."
        if any(way.in_batch for way in ways) and not self._planned.in_batch:
            yield "A batch (--judgebias-batch) may take up to a day."

    def _way(self, name: str, calls: Mapping[Judge, float]) -> Way:
        return Way(name, calls, self._planned.in_batch)

    def _row(self, way: Way) -> tuple[str, str, str, str]:
        cost, planned = self._cost(way), self._cost(self._planned)
        saved = f"{1 - self._share(way):.0%}"
        if cost is None or not planned:
            return way.name, f"{sum(way.calls.values()):,.0f}", "", f"{saved} of the calls"
        return (
            way.name,
            f"{sum(way.calls.values()):,.0f}",
            dollars(cost),
            f"{dollars(planned - cost)} ({saved})",
        )

    def _share(self, way: Way) -> float:
        """Of the planned cost or, where there is none, of the planned calls."""
        cost, planned = self._cost(way), self._cost(self._planned)
        if cost is None or not planned:
            return sum(way.calls.values()) / len(self._lacked)
        return cost / planned

    def _cost(self, way: Way) -> float | None:
        rates = self._rates[way.in_batch]
        if None in rates.values():
            return None
        return sum(calls * (rates[judge] or 0) for judge, calls in way.calls.items())

    def _rates_of(self, batch: bool) -> dict[Judge, float | None]:
        """The USD of each judge's average call."""
        by_name = {
            quote.judge: quote for quote in quotes(self._replay, self._lacked, sample=100, batch=batch)
        }
        return {judge: by_name[judge.name].rate for judge in self._planned.calls}


def _could_be_weighted(judge: Judge) -> bool:
    """It samples, and gives probabilities, which Claude, Gemini and reasoning models do not."""
    if judge.weighted or judge.function or not judge.api.has_logprobs:
        return False
    params, model = judge.params, judge.model.lower()
    reasoning = params.get("reasoning")
    effort = reasoning.get("effort") if isinstance(reasoning, Mapping) else params.get("reasoning_effort")
    reasons = effort != "none" and bool(effort or reasoning or _REASONS_BY_DEFAULT.search(model))
    gives_none = reasons or "tool_choice" in params or _NO_PROBABILITIES.search(f"{judge.api.name} {model}")
    return params.get("temperature") != 0 and not gives_none
