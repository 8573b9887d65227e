"""Records what the selected trials lack: every study and judge at once, on one event loop."""

import asyncio
import gc
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence

from ..cassettes.locks import locked
from ..cassettes.shelf import write_note
from ..errors import StudyError
from ..replay.outcomes import Call
from ..replay.replay import Replay
from ..study.judge import Judge
from ..trials.specs import Making, TrialSpec, is_matched
from .allowance import Allowance
from .early_stop import is_settled, prefixes
from .event_loop import run_to_the_end
from .functions import FunctionTransport
from .gate import Gate, Queue, Window
from .http import HttpTransport, quiet_logs
from .lane import Lane, cannot_write
from .money import Budget, Meter
from .needs import lacking
from .progress import Progress, duration

_GRACE_SECONDS = 15  # for replies already paid for, after Ctrl-C


class Recorder:
    def __init__(self, allowance: Allowance, say: Callable[[str], None]) -> None:
        self._allowance, self._say = allowance, say
        self._gate = Gate(allowance.concurrency, Budget(allowance.budget))
        self._lanes: dict[tuple[str, str], Lane] = {}
        self._windows: dict[Hashable, Window] = {}

    def record(self, selected: Mapping[Replay, Sequence[TrialSpec]]) -> None:
        try:
            self._record(selected)
        except OSError as error:
            raise StudyError(f"{error.filename}: {cannot_write(error)}") from None

    def _record(self, selected: Mapping[Replay, Sequence[TrialSpec]]) -> None:
        paid = {replay: trials for replay, trials in selected.items() if _calls_models(replay)}
        with locked([replay.shelf.folder for replay in paid], self._say), quiet_logs():
            for replay in paid:
                replay.reload()
            needs = {replay: lacking(replay, trials) for replay, trials in paid.items()}
            self._progress = Progress(self._gate.budget, self._say)
            self._progress.total = sum(map(len, needs.values()))
            for replay, trials in needs.items():
                self._open_lanes(replay, trials)
            try:
                if self._lanes:
                    self._say(f"recording up to {self._progress.total:,} trials")
                    gc.freeze()  # or walking pytest's items stalls every call in flight
                    run_to_the_end(self._run(needs, paid))
            finally:
                gc.unfreeze()
                self._finish(needs)

    def _open_lanes(self, replay: Replay, trials: list[TrialSpec]) -> None:
        for judge in dict.fromkeys(trial.judge for trial in trials):
            if self._allowance.budget is not None and judge.price is None:
                self._lanes.clear()
                raise StudyError(
                    f"--judgebias-budget cannot hold, since judge {judge.name!r} has no price. "
                    "Give it price=(input, output), in USD a million tokens"
                )
            transport = FunctionTransport(judge) if judge.function else HttpTransport(judge)
            size = judge.concurrency or self._allowance.concurrency
            window = self._windows.setdefault((transport.account, judge.model), Window(size))
            lane = Lane(replay, judge, transport, self._gate, Queue(window, Meter(judge)))
            for other in self._lanes.values():
                if other.transport.account == transport.account:
                    lane.same_account = other.same_account
                    lane.same_account.append(lane)
                    break
            self._gate.queues.append(lane.queue)
            self._lanes[replay.study.name, judge.name] = lane
        for trial in replay.schedule.trials:
            opened = self._lanes.get((replay.study.name, trial.judge.name))
            if opened and replay.shelf.cassette(trial).exists():
                opened.stop_if_model_changed(replay.outcome(trial))

    async def _run(
        self, needs: Mapping[Replay, list[TrialSpec]], selected: Mapping[Replay, Sequence[TrialSpec]]
    ) -> None:
        reporting = asyncio.create_task(self._progress.keep_reporting())
        work = asyncio.gather(*(self._study(replay, needs[replay], selected[replay]) for replay in needs))
        try:
            await asyncio.shield(work)
        except BaseException:  # Ctrl-C cancels this task
            self._gate.stop("the run was interrupted")
            # Its calls may be cancelled next, which asyncio would log as an error that nobody saw.
            work.add_done_callback(lambda done: done.cancelled() or done.exception())
            if self._gate.in_flight:
                self._say(f"waiting for {self._gate.in_flight} calls already sent; Ctrl-C again drops them")
            for _ in range(_GRACE_SECONDS * 20):
                if self._gate.in_flight:
                    await asyncio.sleep(0.05)
            raise
        finally:
            reporting.cancel()
            for lane in self._lanes.values():
                await lane.transport.close()

    async def _study(self, replay: Replay, needed: list[TrialSpec], selected: Sequence[TrialSpec]) -> None:
        if not replay.study.stop_early:
            await self._stages(replay, needed)
            return
        chosen = set(selected)
        for last, trials in prefixes(replay):
            await self._stages(replay, lacking(replay, chosen.intersection(trials)))
            if lacking(replay, chosen.intersection(trials)):
                return  # no later look can settle anything while these are missing
            if is_settled(replay, trials):
                write_note(replay.shelf.stop_path, {"last_unit": last})
                return
        replay.shelf.stop_path.unlink(missing_ok=True)

    async def _stages(self, replay: Replay, needed: list[TrialSpec]) -> None:
        """Targets are made, then rated, then matched. A judge waits only for what its own trials need."""
        makers, unmatched, matched = (defaultdict[Judge, list[TrialSpec]](list) for _ in range(3))
        for trial in needed:
            stage = makers if isinstance(trial, Making) else matched if is_matched(trial) else unmatched
            stage[trial.judge].append(trial)
            self._lanes[replay.study.name, trial.judge.name].queue.remaining += 1
        if pilot := self._allowance.pilot:  # it has to measure both kinds of call
            for judge in makers.keys() & unmatched.keys():
                del makers[judge][max(1, pilot // 2) :]
        making = {judge: asyncio.create_task(self._drain(replay, trials)) for judge, trials in makers.items()}

        async def rate(judge: Judge) -> None:
            if judge in making:
                await making[judge]
            waiting = await self._drain(replay, unmatched[judge])
            for task in asyncio.as_completed(making.values()) if waiting else ():
                await task
                waiting = await self._drain(replay, waiting)
            try:
                for trial in {trial.stage: trial for trial in matched[judge] if is_matched(trial)}.values():
                    replay.pairs.save(trial)
            except OSError as error:
                self._gate.stop(cannot_write(error))
            await self._drain(replay, matched[judge])

        await asyncio.gather(*making.values(), *map(rate, {**unmatched, **matched}))

    async def _drain(self, replay: Replay, trials: list[TrialSpec]) -> list[TrialSpec]:
        """Records one judge's trials in order, and returns those whose targets are not made yet."""
        if not trials:
            return []
        lane = self._lanes[replay.study.name, trials[0].judge.name]
        waiting: list[TrialSpec] = []

        async def work(queue: Iterator[TrialSpec]) -> None:
            for trial in queue:
                if lane.queue.stop_cause:
                    return
                outcome = replay.outcome(trial)
                while (
                    isinstance(outcome.lacks, Call)
                    and lane.started != self._allowance.pilot
                    and await lane.record(outcome.lacks)
                ):
                    outcome = replay.outcome(trial)
                    lane.review(outcome)
                if isinstance(outcome.lacks, TrialSpec):
                    waiting.append(trial)
                else:
                    lane.queue.remaining -= 1
                self._progress.done += not isinstance(outcome.lacks, Call | TrialSpec)

        # Twice the places, so that calls which are backing off leave none idle.
        shared, workers = iter(trials), 2 * (lane.judge.concurrency or self._allowance.concurrency)
        await asyncio.gather(*(work(shared) for _ in range(min(len(trials), workers))))
        return waiting

    def _finish(self, needs: Mapping[Replay, list[TrialSpec]]) -> None:
        for replay in needs:
            try:
                replay.shelf.fold()
            except OSError as error:
                self._say(f"{cannot_write(error)}, in the journals")
        lanes = self._lanes.values()
        for lane in lanes:
            if lane.started == self._allowance.pilot:
                lane.queue.stop("the pilot is done. --judgebias-plan now quotes measured costs for the rest")
        for replay, trials in needs.items():
            for trial in trials:
                if miss := self._lanes[replay.study.name, trial.judge.name].why_unrecorded(trial.id):
                    replay.failed_calls[trial.id] = miss
        if lanes:
            replies, retries = sum(lane.replies for lane in lanes), sum(lane.retries for lane in lanes)
            took = duration(self._progress.elapsed)
            self._say(
                f"recorded {replies:,} replies in {took}, with {retries:,} retries; {self._gate.budget}"
            )


def _calls_models(replay: Replay) -> bool:
    return any(not judge.simulated for judge in (*replay.study.judges, *replay.study.authors))
