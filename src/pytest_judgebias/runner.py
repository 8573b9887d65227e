"""The three steps of a run: plan, record and conclude. pytest, `jb.run` and the command all go through them.

Each step imports what it needs when it is taken, because xdist workers load this module and take none.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from .analysis.schema import Results
from .cassettes.misses import Miss
from .dataset.dataset import Dataset
from .dataset.rows import MISSING, OK
from .recording.allowance import Allowance
from .recording.early_stop import trials_to_analyze
from .replay.gather import gather, with_material
from .replay.replay import Replay
from .replay.soundness import NOTHING_USABLE
from .report.exposure import exposure_notices
from .report.shortfall import shortfall_lines
from .text import plain
from .trials.specs import Making, TrialSpec

Say = Callable[[str], None]


@dataclass
class Conclusion:
    dataset: Dataset
    results: Results
    lines: list[str]  # for a terminal
    misses: Sequence[tuple[TrialSpec, Miss]] = ()

    def write(self, folder: Path, *, html: bool, source: Path | None = None) -> None:
        """`source` is the file that the ratings were read from, which must survive."""
        from .report.folder import write_folder

        write_folder(self.dataset, self.results, folder, html=html, source=source)
        self.lines.append(plain(f"Wrote {folder / ('report.html' if html else 'results.json')}"))


def plan(
    replay: Replay, trials: Sequence[TrialSpec], *, rebaseline: bool = False, batch: bool = False
) -> list[str]:
    from .report.plan_text import plan_lines

    if rebaseline:
        replay.baselines.move(for_good=False)
    return plan_lines(replay, trials, batch=batch)


def record(selected: Mapping[Replay, Sequence[TrialSpec]], allowance: Allowance, say: Say) -> None:
    from .recording.recorder import Recorder

    Recorder(allowance, say).record(selected)


def conclude(source: Replay | Dataset, *, in_full: bool = True) -> Conclusion:
    """Without `in_full`, only the verdicts and what a terminal shows are computed."""
    from .analysis.results import analyze, summarize
    from .report.terminal import summary_lines

    dataset, misses = observe(source, in_full) if isinstance(source, Replay) else (source, [])
    results = analyze(dataset) if in_full else summarize(dataset)
    manifest = dataset.manifest  # its notices are not wrapped, since they quote prompts and commands
    lines = [*map(plain, manifest.notices), *summary_lines(replace(manifest, notices=()), results)]
    return Conclusion(dataset, results, lines, misses)


def observe(replay: Replay, in_full: bool) -> tuple[Dataset, list[tuple[TrialSpec, Miss]]]:
    replay.read_all()
    trials, study = trials_to_analyze(replay), replay.study
    dataset = with_material(replay, gather(replay, trials)) if in_full else gather(replay, trials)
    statuses = {row.trial: row.status for row in dataset.rows if row.status != OK}
    makers = [it for it in replay.schedule.trials if isinstance(it, Making) and replay.settle(it).attempts]
    misses: list[tuple[TrialSpec, Miss]] = [
        (it, replay.why_missing(it)) for it in trials if statuses.get(it.id) == MISSING
    ]
    unusable = [*makers, *(it for it in trials if statuses.get(it.id, MISSING) != MISSING)]
    misses += [(it, NOTHING_USABLE) for it in unusable if replay.soundness.reads_nothing(it)]
    notices = [*shortfall_lines((it.judge.name, miss) for it, miss in misses), *replay.baselines.notices()]
    if len(trials) < len(replay.schedule.judgings) and not (misses or study.manifest.scorecard):
        notices.append(f"Stopped early: {len(trials):,} trials settled every verdict.")
    notices += exposure_notices(replay)
    judges = zip(study.manifest.judges, study.judges, strict=True)
    snapshots = tuple(replace(info, snapshot=replay.baselines.snapshots[judge]) for info, judge in judges)
    return replace(
        dataset, manifest=replace(study.manifest, judges=snapshots, notices=tuple(notices))
    ), misses
