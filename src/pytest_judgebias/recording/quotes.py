"""What a recording would still cost, with no model called."""

import json
import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from statistics import fmean, stdev

from ..providers.messages import message_text
from ..replay.draws import Recording
from ..replay.outcomes import Outcome
from ..replay.replay import Replay, answered, selected
from ..study.judge import Judge
from ..study.sources import ConstraintSelection
from ..text import dollars
from ..trials.prompts import Content, Prompt, judging_prompt, seed_of
from ..trials.requests import query_of
from ..trials.specs import Judging, TrialSpec, Work, arm_of
from .batching.eligibility import why_no_batch
from .prices import Tokens, price_of
from .shared_prefixes import SharedPrefixes

_CHARACTERS_A_TOKEN = 4
_SIZED = 50  # requests that are written out, to guess the size of the cassettes
_ENTRY_BYTES = 900  # around a request and a reply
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
    size: float = 0.0  # of the new cassettes, in bytes

    @property
    def rate(self) -> float | None:
        """The USD of an average call."""
        return None if self.low is None or self.high is None else (self.low + self.high) / 2 / self.calls

    @property
    def cost(self) -> str:
        if self.low is None or self.high is None:
            return "unknown: no price="
        amount = " to ".join(dict.fromkeys([dollars(self.low), dollars(self.high)]))
        if self.guessed:
            return f"about {amount}"
        return amount + (f" (measured on {self.measured_on:,} trials)" if self.measured_on else "")


def estimate(needs: Mapping[Replay, Sequence[TrialSpec]], *, batch: bool = False) -> str:
    """One line, for the moment before the first call."""
    total = total_of(
        [
            quote
            for replay, trials in needs.items()
            for quote in quotes(replay, trials, sample=50, batch=batch)
        ]
    )
    return f"recording up to {total.calls:,} trials; the estimated cost is {total.cost}"


def total_of(each: Sequence[Quote]) -> Quote:
    priced = all(quote.low is not None for quote in each)
    return Quote(
        "total",
        sum(quote.calls for quote in each),
        sum(quote.input_tokens for quote in each),
        sum(quote.output_tokens for quote in each),
        sum(quote.low or 0 for quote in each) if priced else None,
        sum(quote.high or 0 for quote in each) if priced else None,
        guessed=any(quote.guessed for quote in each),
        size=sum(quote.size for quote in each),
    )


def quotes(
    replay: Replay, lacked: Sequence[TrialSpec], sample: int = 1000, *, batch: bool = False
) -> list[Quote]:
    """`sample` prompts are measured, for each judge and kind of call."""
    unpaid, paid = defaultdict(list), defaultdict(list)
    for trial in lacked:
        unpaid[_kind(trial)].append(trial)
    skipped = set(lacked)
    for trial in replay.schedule.trials:
        if trial not in skipped and _kind(trial) in unpaid:
            outcome = replay.outcome(trial)
            if outcome.input_tokens or outcome.cost:
                paid[_kind(trial)].append(trial)
    found = {judge: Quote(judge.name) for judge in (*replay.study.judges, *replay.study.authors)}
    for kind, group in unpaid.items():
        quote = found[kind[0]]
        quote.calls += len(group)
        # They are in hashed order.
        prompts = [
            it for trial in group[:: 1 + len(group) // sample] if (it := _likely_prompt(replay, trial))
        ]
        quote.size += len(group) * _bytes_stored(replay, group[0], prompts[:: 1 + len(prompts) // _SIZED])
        in_batch = batch and not why_no_batch(kind[0])
        if len(paid[kind]) > 1:
            factor = _mode_factor(replay, paid[kind][:: 1 + len(paid[kind]) // sample], in_batch)
            costs = _measure(quote, group, [replay.outcome(it) for it in paid[kind]], factor)
        else:
            costs = _guess(replay, quote, group, prompts, in_batch)
        if costs is None or quote.low is None or quote.high is None:
            quote.low = quote.high = None
        else:
            quote.low, quote.high = quote.low + costs[0], quote.high + costs[1]
    return list(found.values())


def first_prompts(replay: Replay, trials: Sequence[TrialSpec]) -> Iterator[tuple[TrialSpec, Prompt]]:
    """One for each arm, and for each judge with a prompt of its own."""
    seen = set()
    for trial in trials:
        arm = trial.stage, arm_of(trial), trial.judge.chat and trial.judge.chat.source
        if arm not in seen and (prompt := _likely_prompt(replay, trial)):
            seen.add(arm)
            yield trial, prompt


def _kind(trial: TrialSpec) -> tuple[Judge, type, bool]:
    """Calls of one kind cost about the same."""
    return trial.judge, type(trial), isinstance(trial, Judging) and trial.rival is None


def _measure(
    quote: Quote, trials: list[TrialSpec], paid: list[Outcome], factor: float
) -> tuple[float, float] | None:
    """A 95% prediction interval for the sum, from the recorded trials with their re-asks."""
    from scipy.special import stdtrit

    count = len(trials)
    quote.measured_on += len(paid)
    quote.input_tokens += count * fmean(each.input_tokens for each in paid)
    quote.output_tokens += count * fmean(each.output_tokens for each in paid)
    judge = trials[0].judge
    known = [
        price_of(judge, Tokens(it.input_tokens, it.output_tokens)) if it.cost is None else it.cost
        for it in paid
    ]
    costs = [cost * factor for cost in known if cost is not None]
    if len(costs) < 2:
        return None
    error = float(stdtrit(len(costs) - 1, 0.975)) * stdev(costs) * math.sqrt(1 / len(costs) + 1 / count)
    return count * max(0.0, fmean(costs) - error), count * (fmean(costs) + error)


def _mode_factor(replay: Replay, paid: list[TrialSpec], batch: bool) -> float:
    """The price of the calls to come over that of the recorded ones, since either may be in a batch.

    A recording is the same either way, so its cost must tell which it was.
    """
    judge, then, now = paid[0].judge, 0.0, 0.0
    for trial in paid if judge.api.batches else ():
        prompt = replay.prompt(trial)
        assert isinstance(prompt, Prompt)
        first = next(replay.recordings(trial, prompt))
        assert isinstance(first, Recording)
        reply = replay.reply_in(judge, first)
        live, queued = (price_of(judge, Tokens.of(reply), batch=mode) for mode in (False, True))
        if live and queued:
            then += queued if reply.cost is not None and reply.cost < (live + queued) / 2 else live
            now += queued if batch else live
    return now / then if then else 1.0


def _guess(
    replay: Replay, quote: Quote, trials: list[TrialSpec], prompts: Sequence[Prompt], batch: bool
) -> tuple[float, float] | None:
    characters = sum(len(message_text(message)) for prompt in prompts for message in prompt.messages)
    tokens_in = characters / _CHARACTERS_A_TOKEN / max(len(prompts), 1)
    tokens_out = min(_reply_tokens(replay, trials[0]), _token_limit(replay, trials[0], prompts))
    quote.input_tokens += len(trials) * tokens_in
    quote.output_tokens += len(trials) * tokens_out
    quote.guessed |= trials[0].judge.function is None
    least = (trials[0].judge.api.cached_from or 0) * _CHARACTERS_A_TOKEN
    shared = SharedPrefixes(replay, trials, batch=batch).characters(least)
    cached, written = (each / _CHARACTERS_A_TOKEN / len(trials) for each in shared)
    cost = price_of(trials[0].judge, Tokens(tokens_in, tokens_out, cached, written), batch=batch)
    return None if cost is None else (len(trials) * cost, len(trials) * cost)


def _token_limit(replay: Replay, trial: TrialSpec, prompts: Sequence[Prompt]) -> float:
    if trial.judge.function or not prompts:
        return math.inf
    return trial.judge.api.token_limit(trial.judge.api.request(query_of(trial.judge, prompts[0]))) or math.inf


def _bytes_stored(replay: Replay, trial: TrialSpec, prompts: Sequence[Prompt]) -> float:
    bodies = [len(json.dumps(replay.forms.written(trial, prompt, None).body)) for prompt in prompts]
    reply = 0 if replay.study.private else _CHARACTERS_A_TOKEN * _reply_tokens(replay, trial)
    return fmean(bodies or [0]) + reply + _ENTRY_BYTES


def _reply_tokens(replay: Replay, trial: TrialSpec) -> int:
    source, rubric = replay.study.source, replay.study.rubric
    if not isinstance(trial, Judging):
        return 3 * source.pick + _SCORE_TOKENS if isinstance(source, ConstraintSelection) else _ANSWER_TOKENS
    each = _SCORE_TOKENS + (_EXPLANATION_TOKENS if rubric.explanation else 0)
    return each if trial.rival else each * len(rubric.dimensions)


def _likely_prompt(replay: Replay, trial: TrialSpec) -> Prompt | None:
    """The real prompt or, where its target is yet to be made or matched, one with a stand-in."""
    prompt = replay.prompt(trial)
    if isinstance(prompt, Prompt):
        return prompt
    assert isinstance(trial, Judging)
    works = trial.known_works or [next(iter(replay.schedule.works.values()))]
    with suppress(Exception):  # of the user's own code, which the trial itself will report
        return judging_prompt(
            replay.study, trial, [_stand_in(replay, it) for it in works], seed_of(replay.study, trial)
        )
    return None


def _stand_in(replay: Replay, work: Work) -> Content:
    content, source = replay.content(work), replay.study.source
    if isinstance(content, Content):
        return content
    if isinstance(source, ConstraintSelection):
        return selected(work, tuple(source.pool[: source.pick]))
    return answered(work, "(an answer) " * (_ANSWER_TOKENS // 3))
