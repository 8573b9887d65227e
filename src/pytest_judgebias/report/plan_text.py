"""The text of --judgebias-plan."""

from collections.abc import Iterator, Sequence

from ..analysis.power.forecast import describe, forecast
from ..cassettes.cassette_set import MOST_FILE_BYTES
from ..cassettes.misses import Miss
from ..providers.messages import message_text
from ..recording.batching.receipts import claims_of, read_receipts
from ..recording.early_stop import has_stopped
from ..recording.needs import lacking
from ..recording.pilot import pilot_size
from ..recording.quotes import Quote, first_prompts, quotes, total_of
from ..replay.gather import gather
from ..replay.replay import Replay
from ..text import aligned, plain
from ..trials.specs import Judging, TrialSpec
from .audit_plan import audit_checks, audit_outlook
from .savings import Savings
from .shortfall import shortfall_lines

_LONGEST_MESSAGE = 40  # lines
_COST_PILOT = 50  # calls a judge, where there is no noise to measure


def plan_lines(replay: Replay, trials: Sequence[TrialSpec], *, batch: bool = False) -> list[str]:
    lacked, is_audit = [] if has_stopped(replay) else lacking(replay, trials), replay.study.manifest.scorecard
    pilot = 0 if is_audit else pilot_size(replay, lacked)
    costs = _costs(quotes(replay, lacked, batch=batch), 0 if is_audit else pilot or _COST_PILOT)
    asked = [*_requests(replay, trials[:1]), *audit_checks(replay)] if is_audit else _requests(replay, trials)
    lines = [*asked, *costs, *_queued(replay)]
    barred = [it for it in trials if isinstance(replay.outcome(it).lacks, Miss)]
    lines += shortfall_lines((trial.judge.name, replay.why_missing(trial)) for trial in barred)
    if is_audit:
        return [plain(line) for line in (*lines, *audit_outlook(replay, lacked, batch=batch))]
    if replay.study.stop_early:
        lines.append("With stop_early, this is the most that it can take.")
    dataset = gather(replay, replay.schedule.judgings)
    outlook = forecast(dataset)
    lines += ["", *describe(outlook, pilot)]
    if lacked:
        lines += Savings(replay, lacked, batch=batch).lines(dataset, outlook)
    return [plain(line) for line in lines]


def _queued(replay: Replay) -> Iterator[str]:
    claims = claims_of(replay, read_receipts(replay.root))
    if count := sum(len(calls) for each in claims.values() for calls in each.values()):
        yield f"Of these calls, {count:,} are in a batch already. Recording picks them up."


def _requests(replay: Replay, trials: Sequence[TrialSpec]) -> Iterator[str]:
    if replay.study.private:
        yield "The study is private, so no request is shown."
        return
    for trial, prompt in first_prompts(replay, trials):
        shown = f"{trial.stage}, arm {trial.arm}" if isinstance(trial, Judging) else trial.stage
        yield f"--- {shown}: a request to {trial.judge.name}"
        for message in prompt.messages:
            lines = message_text(message).splitlines()
            if (left_out := len(lines) - _LONGEST_MESSAGE) > 1:
                lines[_LONGEST_MESSAGE // 2 : -_LONGEST_MESSAGE // 2] = [f"[{left_out} more lines]"]
            yield f"[{message['role']}]"
            yield from (f"  {line}".rstrip() for line in lines)
        yield ""


def _costs(each: list[Quote], pilot: int) -> Iterator[str]:
    total = total_of(each)
    rows = [
        (it.judge, f"{it.calls:,}", f"{it.input_tokens:,.0f}", f"{it.output_tokens:,.0f}", it.cost)
        for it in (*each, total)
    ]
    yield "Still to pay:"
    yield from aligned([("judge", "calls", "tokens in", "tokens out", "cost"), *rows], right=[1, 2, 3])
    if total.calls:
        size, most = total.size / 1e6, MOST_FILE_BYTES // 10**6
        yield f"The new cassettes will take about {size:,.1f} MB, in files of up to {most} MB."
    if total.guessed and not pilot:
        yield "Reply lengths are assumed, and reasoning can double the bill or more."
    elif total.guessed:
        yield "Reply lengths are assumed, and reasoning can double the bill or more. To measure them, run"
        yield f"--judgebias-record --judgebias-pilot {pilot} and plan again. Its calls count in the study."
