"""What a recording would still cost, with no model called."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean, stdev

from ..replay.outcomes import Outcome
from ..replay.replay import Replay, answered, selected
from ..study.judge import Judge
from ..study.sources import ConstraintSelection
from ..trials.prompts import Content, Prompt, judging_prompt
from ..trials.specs import Judging, TrialSpec, Work, arm_of
from .money import price_of
from .needs import lacking

_CHARACTERS_A_TOKEN = 4
_SAMPLE = 1000  # prompts that are measured, for each judge and kind of call
_EXPLANATION_TOKENS, _SCORE_TOKENS, _ANSWER_TOKENS = 70, 10, 400


@dataclass
class Quote:
    """For one judge. Costs are None where it has no price."""

    judge: str
    calls: int = 0
    input_tokens: float = 0.0
    output_tokens: float = 0.0
    low: float | None = 0.0
    high: float | None = 0.0
    measured_on: int = 0  # recorded trials
    guessed: bool = False  # some reply lengths are assumed


def quotes(replay: Replay, trials: Sequence[TrialSpec]) -> list[Quote]:
    unpaid, paid = defaultdict(list), defaultdict(list)
    for trial in lacking(replay, trials):
        unpaid[_kind(trial)].append(trial)
    for trial in replay.schedule.trials:
        if _kind(trial) in unpaid and replay.shelf.cassette(trial).exists():
            outcome = replay.outcome(trial)
            if outcome.input_tokens or outcome.cost:
                paid[_kind(trial)].append(outcome)
    found = {judge: Quote(judge.name) for judge in (*replay.study.judges, *replay.study.authors)}
    for kind, group in unpaid.items():
        quote = found[kind[0]]
        quote.calls += len(group)
        costs = (_measure if len(paid[kind]) > 1 else _guess)(replay, quote, group, paid[kind])
        if costs is None or quote.low is None or quote.high is None:
            quote.low = quote.high = None
        else:
            quote.low, quote.high = quote.low + costs[0], quote.high + costs[1]
    return list(found.values())


def first_prompts(replay: Replay, trials: Sequence[TrialSpec]) -> Iterator[tuple[TrialSpec, Prompt]]:
    """One for each arm, and for each judge with a prompt of its own."""
    seen = set()
    for trial in trials:
        arm = trial.stage, arm_of(trial), trial.judge.system, trial.judge.template
        if arm not in seen:
            seen.add(arm)
            yield trial, _likely_prompt(replay, trial)


def _kind(trial: TrialSpec) -> tuple[Judge, type, bool]:
    """Calls of one kind cost about the same."""
    return trial.judge, type(trial), isinstance(trial, Judging) and trial.rival is None


def _measure(
    replay: Replay, quote: Quote, trials: list[TrialSpec], paid: list[Outcome]
) -> tuple[float, float] | None:
    """A 95% prediction interval for the sum, from the recorded trials with their re-asks."""
    from scipy.special import stdtrit

    count = len(trials)
    quote.measured_on += len(paid)
    quote.input_tokens += count * fmean(each.input_tokens for each in paid)
    quote.output_tokens += count * fmean(each.output_tokens for each in paid)
    judge = trials[0].judge
    known = [
        price_of(judge, it.input_tokens, it.output_tokens) if it.cost is None else it.cost for it in paid
    ]
    costs = [cost for cost in known if cost is not None]
    if len(costs) < 2:
        return None
    error = float(stdtrit(len(costs) - 1, 0.975)) * stdev(costs) * math.sqrt(1 / len(costs) + 1 / count)
    return count * max(0.0, fmean(costs) - error), count * (fmean(costs) + error)


def _guess(
    replay: Replay, quote: Quote, trials: list[TrialSpec], paid: list[Outcome]
) -> tuple[float, float] | None:
    sample = trials[:: 1 + len(trials) // _SAMPLE]  # they are in hashed order
    prompts = (_likely_prompt(replay, trial) for trial in sample)
    characters = sum(len(message["content"]) for prompt in prompts for message in prompt.messages)
    tokens_in = characters / _CHARACTERS_A_TOKEN / len(sample)
    tokens_out = _reply_tokens(replay, trials[0])
    quote.input_tokens += len(trials) * tokens_in
    quote.output_tokens += len(trials) * tokens_out
    quote.guessed |= trials[0].judge.function is None
    cost = price_of(trials[0].judge, tokens_in, tokens_out)
    return None if cost is None else (len(trials) * cost, len(trials) * cost)


def _reply_tokens(replay: Replay, trial: TrialSpec) -> int:
    source, rubric = replay.study.source, replay.study.rubric
    if not isinstance(trial, Judging):
        return 3 * source.pick + _SCORE_TOKENS if isinstance(source, ConstraintSelection) else _ANSWER_TOKENS
    each = _SCORE_TOKENS + (_EXPLANATION_TOKENS if rubric.explanation else 0)
    return each if trial.rival else each * len(rubric.dimensions)


def _likely_prompt(replay: Replay, trial: TrialSpec) -> Prompt:
    """The real prompt or, where its target is yet to be made or matched, one with a stand-in."""
    prompt = replay.prompt(trial)
    if isinstance(prompt, Prompt):
        return prompt
    assert isinstance(trial, Judging)
    works = trial.known_works or [next(iter(replay.schedule.works.values()))]
    return judging_prompt(replay.study, trial, [_stand_in(replay, work) for work in works])


def _stand_in(replay: Replay, work: Work) -> Content:
    content, source = replay.content(work), replay.study.source
    if isinstance(content, Content):
        return content
    if isinstance(source, ConstraintSelection):
        return selected(work, tuple(source.pool[: source.pick]))
    return answered(work, "(an answer) " * (_ANSWER_TOKENS // 3))
