"""Records what the selected trials lack: every study and judge at once, on one event loop.

Whole repetitions go first, with targets in hashed order and their arms side by side, so a run that stops
short holds a balanced sample. Under pytest this comes before any fixture.
"""

import asyncio
import gc
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence

from ..cassettes.locks import locked
from ..cassettes.shelf import Shelf
from ..errors import StudyError
from ..functions.opened_files import FileWatcher
from ..replay.outcomes import Call, Outcome
from ..replay.replay import Replay
from ..study.judge import Judge
from ..text import counted
from ..trials.specs import Making, TrialSpec, is_matched
from .allowance import Allowance
from .batching.backlog import Backlog
from .batching.batch_lane import BatchLane
from .conversion import convert, split_large_files
from .early_stop import has_stopped, rounds
from .event_loop import run_to_the_end
from .functions import FunctionTransport
from .gate import Gate, Queue, Window
from .http import HttpTransport, quiet_logs
from .lane import Lane, cannot_write
from .money import Budget, Meter
from .needs import lacking
from .pilot import pilot_first
from .preflight import check_before_paying
from .progress import Progress, duration
from .quotes import estimate
from .shared_prefixes import SharedPrefixes

_GRACE_SECONDS = 15  # for replies already paid for, after Ctrl-C


class Recorder:
    def __init__(self, allowance: Allowance, say: Callable[[str], None]) -> None:
        self._allowance, self._say = allowance, say
        self._gate = Gate(allowance.concurrency, Budget(allowance.budget))
        self._lanes: dict[tuple[str, str], Lane] = {}
        self._batch_lanes: dict[Lane, BatchLane] = {}
        self._windows: dict[Hashable, Window] = {}

    def record(self, selected: Mapping[Replay, Sequence[TrialSpec]]) -> None:
        try:
            self._record(selected)
        except OSError as error:
            raise StudyError(f"{error.filename}: {cannot_write(error)}") from None

    def _record(self, selected: Mapping[Replay, Sequence[TrialSpec]]) -> None:
        paid = {replay: trials for replay, trials in selected.items() if _calls_models(replay)}
        with locked([replay.root for replay in paid], self._say), quiet_logs():
            self._backlog = Backlog((replay.root for replay in paid), self._gate.budget)
            needs = {replay: self._prepare(replay, trials) for replay, trials in paid.items()}
            self._progress = Progress(self._gate.budget, self._backlog, self._say)
            self._progress.total = sum(map(len, needs.values()))
            self._progress.may_stop_early = any(replay.study.stop_early for replay in needs)
            try:
                if self._progress.total:
                    unpaid = {replay: trials for replay, trials in needs.items() if trials}
                    self._say(estimate(unpaid, batch=self._allowance.batch))
                    gc.freeze()  # or walking pytest's items stalls every call in flight
                    run_to_the_end(self._run(needs, paid))
            finally:
                gc.unfreeze()
                self._finish(needs)

    def _prepare(self, replay: Replay, trials: Sequence[TrialSpec]) -> list[TrialSpec]:
        """Brings the study's folder up to date, and returns the trials that are still to be paid for."""
        replay.reload()
        replay.baselines.keep_inherited_moves()
        if self._allowance.rebaseline:
            replay.baselines.move(for_good=True)
            replay.reload()
        if converted := convert(replay):
            self._say(f"rewrote {counted(converted, 'reply', 'replies')} of {replay.study.name}, at no cost")
            replay.reload()
        self._backlog.tidy(replay)
        needed = [] if has_stopped(replay) else lacking(replay, trials)
        judges = dict.fromkeys(trial.judge for trial in needed)
        for judge in judges:
            check_before_paying(judge, self._allowance, self._say)
        self._backlog.claims(replay, judges)  # so that no other study spends what they will cost
        return needed

    def _open_lanes(self, replay: Replay, trials: list[TrialSpec]) -> None:
        for judge in dict.fromkeys(trial.judge for trial in trials):
            transport: HttpTransport | FunctionTransport
            if footprint := replay.forms.footprints.get(judge):
                transport = FunctionTransport(judge, footprint, FileWatcher(footprint.folders, replay.root))
            else:
                transport = HttpTransport(judge)
            size = judge.concurrency or self._allowance.concurrency
            window = self._windows.setdefault((transport.account, judge.model), Window(size))
            lane = Lane(replay, judge, transport, self._gate, Queue(window, Meter(judge)))
            self._gate.add(lane.queue, transport.account)
            self._lanes[replay.study.name, judge.name] = lane
            if judge.api.batches:  # a live run too may find its calls in a queue
                self._batch_lanes[lane] = BatchLane(lane, self._gate, self._backlog, self._say)
        lacked = set(trials)
        for trial in replay.schedule.trials:
            if trial not in lacked and (opened := self._lanes.get((replay.study.name, trial.judge.name))):
                opened.watch.before(trial)

    async def _run(
        self, needs: Mapping[Replay, list[TrialSpec]], selected: Mapping[Replay, Sequence[TrialSpec]]
    ) -> None:
        reporting = asyncio.create_task(self._progress.keep_reporting())
        turns: dict[Replay, asyncio.Task[None]] = {}
        for replay in (each for each in needs if needs[each]):
            earlier = [turn for other, turn in turns.items() if _may_ask_the_same(replay, other)]
            turns[replay] = asyncio.create_task(self._study(replay, needs[replay], selected[replay], earlier))
        work = asyncio.gather(*turns.values())
        try:
            await asyncio.shield(work)
        except BaseException:  # Ctrl-C cancels this task
            self._gate.stop("the run was interrupted")
            # Its calls may be cancelled next, which asyncio would log as an error that nobody saw.
            work.add_done_callback(lambda done: done.cancelled() or done.exception())
            if self._backlog.awaited:
                self._say("the batches go on at the provider. Record again to pick them up")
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

    async def _study(
        self,
        replay: Replay,
        needed: list[TrialSpec],
        selected: Sequence[TrialSpec],
        earlier: list[asyncio.Task[None]],
    ) -> None:
        if earlier:  # they may pay for some of the same requests
            await asyncio.gather(*earlier)
            replay.reload()
            self._progress.total -= len(needed)
            needed[:] = lacking(replay, selected)
            self._progress.total += len(needed)
        self._open_lanes(replay, needed)
        await self._find_queued(replay)
        if not replay.study.stop_early:
            await self._stages(replay, needed)
            return
        untried = set(selected)
        for trials in rounds(replay, set(selected)):
            await self._stages(replay, lacking(replay, untried.intersection(trials)))
            untried.difference_update(trials)

    async def _find_queued(self, replay: Replay) -> None:
        lanes = {lane.judge: batches for lane, batches in self._batch_lanes.items() if lane.replay is replay}
        claims = self._backlog.claims(replay, lanes)
        for judge, batches in lanes.items():
            batches.claims = claims.get(judge, {})
            await batches.release_ended()
        if self._allowance.budget is not None:  # their true cost will leave more for the other calls
            await asyncio.gather(*(batches.pick_up() for batches in lanes.values()))

    async def _stages(self, replay: Replay, needed: list[TrialSpec]) -> None:
        """Targets are made, then rated, then matched. A judge waits only for what its own trials need."""
        makers, unmatched, matched = (defaultdict[Judge, list[TrialSpec]](list) for _ in range(3))
        for trial in pilot_first(replay, needed) if self._allowance.pilot else needed:
            stage = makers if isinstance(trial, Making) else matched if is_matched(trial) else unmatched
            stage[trial.judge].append(trial)
            self._lanes[replay.study.name, trial.judge.name].queue.remaining += 1
        if pilot := self._allowance.pilot:  # it has to measure both kinds of call
            for judge in makers.keys() & unmatched.keys():
                del makers[judge][max(1, pilot // 2) :]
        making = {judge: asyncio.create_task(self._drain(replay, trials)) for judge, trials in makers.items()}

        async def rate(judge: Judge) -> None:
            if self._allowance.batch:  # one batch for all the targets, since each may take a day
                await asyncio.gather(*making.values())
            elif judge in making:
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
        if batches := self._batch_lanes.get(lane):
            await batches.pick_up()
        lane.prefixes = SharedPrefixes(replay, trials, batch=self._allowance.batch)
        if batches and self._allowance.batch:
            await batches.record(trials, self._allowance.pilot)
            return [trial for trial in trials if self._tally(lane, replay.outcome(trial))]
        waiting: list[TrialSpec] = []

        async def work(queue: Iterator[TrialSpec]) -> None:
            for trial in queue:
                if lane.queue.stop_cause:
                    return
                outcome = replay.outcome(trial)
                async with lane.prefixes.warmed(trial):
                    while (
                        isinstance(outcome.lacks, Call)
                        and lane.started != self._allowance.pilot
                        and await lane.record(outcome.lacks)
                    ):
                        outcome = replay.outcome(trial)
                if self._tally(lane, outcome):
                    waiting.append(trial)

        # Twice the places, so that calls which are backing off leave none idle.
        shared = iter(lane.prefixes.in_order(trials))
        workers = 2 * (lane.judge.concurrency or self._allowance.concurrency)
        await asyncio.gather(*(work(shared) for _ in range(min(len(trials), workers))))
        return waiting

    def _tally(self, lane: Lane, outcome: Outcome) -> bool:
        """Counts a trial that has had its turn, and returns whether it still waits for its target."""
        waits = isinstance(outcome.lacks, TrialSpec)
        lane.queue.remaining -= not waits
        self._progress.done += not isinstance(outcome.lacks, Call | TrialSpec)
        return waits

    def _finish(self, needs: Mapping[Replay, list[TrialSpec]]) -> None:
        lanes = self._lanes.values()
        for lane in lanes:
            if lane.started == self._allowance.pilot:
                lane.queue.stop("the pilot is done. --judgebias-plan now quotes measured costs for the rest")
        for replay, trials in needs.items():
            for trial in trials:
                opened = self._lanes.get((replay.study.name, trial.judge.name))
                if opened and (miss := opened.why_unrecorded(trial.id)):
                    replay.failed_calls[trial.id] = miss
        try:
            for replay in needs:
                _note_what_is_shared(replay)
            for replay in needs:
                shelf = Shelf(replay.root, replay.study.name)  # afresh, since other studies have written too
                split_large_files(shelf)
                shelf.fold()
        except OSError as error:
            self._say(f"{cannot_write(error)}, in the journals")
        for replay in needs:
            replay.reload(keep_outcomes=True)
        if lanes:
            replies, retries = sum(lane.replies for lane in lanes), sum(lane.retries for lane in lanes)
            took = duration(self._progress.elapsed)
            self._say(
                f"recorded {replies:,} replies in {took}, with {retries:,} retries; {self._gate.budget}"
            )


def _calls_models(replay: Replay) -> bool:
    return any(not judge.simulated for judge in (*replay.study.judges, *replay.study.authors))


def _may_ask_the_same(one: Replay, other: Replay) -> bool:
    first, second = (
        {judge.model for judge in it.baselines.snapshots if not judge.simulated} for it in (one, other)
    )
    return one.root == other.root and not first.isdisjoint(second)


def _note_what_is_shared(replay: Replay) -> None:
    """So that CI finds another study's replies through any gateway, and `prune` knows they are in use."""
    sets = {draw.cassettes for draw in replay.draws.adopted.values()}
    replay.shelf.note_lenders({each.folder for each in sets if not replay.shelf.owns(each)})
