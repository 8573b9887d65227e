"""The text of --judgebias-plan."""

from collections.abc import Iterator, Sequence

from ..analysis.power.forecast import describe, forecast
from ..recording.quotes import Quote, first_prompts, quotes
from ..replay.gather import gather
from ..replay.replay import Replay
from ..text import aligned, dollars, plain
from ..trials.specs import Judging, TrialSpec

_LONGEST_MESSAGE = 40  # lines


def plan_lines(replay: Replay, trials: Sequence[TrialSpec]) -> list[str]:
    lines = [*_requests(replay, trials), *_costs(quotes(replay, trials))]
    if replay.study.stop_early:
        lines.append("With stop_early, this is the most that it can take.")
    lines += ["", *describe(forecast(gather(replay, replay.schedule.judgings)))]
    return [plain(line) for line in lines]


def _requests(replay: Replay, trials: Sequence[TrialSpec]) -> Iterator[str]:
    if replay.study.private:
        yield "The study is private, so no request is shown."
        return
    for trial, prompt in first_prompts(replay, trials):
        shown = f"{trial.stage}, arm {trial.arm}" if isinstance(trial, Judging) else trial.stage
        yield f"--- {shown}: a request to {trial.judge.name}"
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
    rows = [
        (it.judge, f"{it.calls:,}", f"{it.input_tokens:,.0f}", f"{it.output_tokens:,.0f}", _cost(it))
        for it in (*each, total)
    ]
    yield "Still to pay:"
    yield from aligned([("judge", "calls", "tokens in", "tokens out", "cost"), *rows], right=[1, 2, 3])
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
