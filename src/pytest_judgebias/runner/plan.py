"""The text of --judgebias-plan."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ..analysis.power import describe, forecast
from ..experiments.trials import Trial
from ..ratings.gather import gather
from ..ratings.replay import Replay
from ..recording.money import dollars
from ..recording.plan import Quote, first_prompts, quotes
from ..report.terminal import plain

_LONGEST_MESSAGE = 40  # lines


def plan_lines(replay: Replay, trials: Sequence[Trial]) -> list[str]:
    lines = [*_requests(replay, trials), *_costs(quotes(replay, trials))]
    if replay.study.stop_early:
        lines.append("With stop_early, this is the most that it can take.")
    lines += ["", *describe(forecast(gather(replay, replay.schedule.trials)))]
    return [plain(line) for line in lines]


def _requests(replay: Replay, trials: Sequence[Trial]) -> Iterator[str]:
    if replay.study.private:
        yield "The study is private, so no request is shown."
        return
    for trial, prompt in first_prompts(replay, trials):
        yield f"--- {trial.stage}{f', arm {trial.arm}' * bool(trial.arm)}: a request to {trial.judge.name}"
        for message in prompt.messages:
            lines = message["content"].splitlines()
            if (left_out := len(lines) - _LONGEST_MESSAGE) > 1:
                lines[_LONGEST_MESSAGE // 2 : -_LONGEST_MESSAGE // 2] = [f"[{left_out} more lines]"]
            yield f"[{message['role']}]"
            yield from (f"  {line}".rstrip() for line in lines)
        yield ""


def _costs(each: list[Quote]) -> Iterator[str]:
    priced = all(quote.low is not None for quote in each)
    total = Quote(
        "total",
        sum(quote.calls for quote in each),
        sum(quote.input_tokens for quote in each),
        sum(quote.output_tokens for quote in each),
        sum(quote.low or 0 for quote in each) if priced else None,
        sum(quote.high or 0 for quote in each) if priced else None,
        guessed=any(quote.guessed for quote in each),
    )
    width = max(len(plain(quote.judge)) for quote in (*each, total))
    yield "Still to pay:"
    yield f"{'judge':<{width}}  {'calls':>8}  {'tokens in':>12}  {'tokens out':>12}  cost"
    for quote in (*each, total):
        tokens = f"{quote.input_tokens:>12,.0f}  {quote.output_tokens:>12,.0f}"
        yield f"{plain(quote.judge):<{width}}  {quote.calls:>8,}  {tokens}  {_cost(quote)}"
    if total.guessed:
        yield "Reply lengths are assumed, and reasoning can double the bill or more. To measure them, run"
        yield "--judgebias-record --judgebias-pilot 50 and plan again. Those calls count toward the study."


def _cost(quote: Quote) -> str:
    if quote.low is None or quote.high is None:
        return "unknown: no price="
    amount = " to ".join(dict.fromkeys([dollars(quote.low), dollars(quote.high)]))
    if quote.guessed:
        return f"about {amount}"
    return amount + (f" (measured on {quote.measured_on:,} trials)" if quote.measured_on else "")
