"""The three steps of a run: plan, record and conclude. pytest, `jb.run` and the command all go through them.

Each step imports what it needs when it is taken, because xdist workers load this module and take none.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from .analysis.schema import Results
from .dataset.dataset import Dataset
from .recording.allowance import Allowance
from .recording.early_stop import trials_to_analyze
from .replay.gather import gather, with_material
from .replay.replay import Replay
from .text import plain
from .trials.specs import TrialSpec

Say = Callable[[str], None]


@dataclass
class Conclusion:
    dataset: Dataset
    results: Results
    lines: list[str]  # for a terminal

    def write(self, folder: Path, *, html: bool, source: Path | None = None) -> None:
        """`source` is the file that the ratings were read from, which must survive."""
        from .report.folder import write_folder

        write_folder(self.dataset, self.results, folder, html=html, source=source)
        self.lines.append(plain(f"Wrote {folder / ('report.html' if html else 'results.json')}"))


def plan(replay: Replay, trials: Sequence[TrialSpec]) -> list[str]:
    from .report.plan_text import plan_lines

    return plan_lines(replay, trials)


def record(selected: Mapping[Replay, Sequence[TrialSpec]], allowance: Allowance, say: Say) -> None:
    from .recording.recorder import Recorder

    Recorder(allowance, say).record(selected)


def conclude(source: Replay | Dataset, *, in_full: bool = True) -> Conclusion:
    """Without `in_full`, only the verdicts and what a terminal shows are computed."""
    from .analysis.results import analyze, summarize
    from .report.terminal import summary_lines

    notes = []
    if isinstance(source, Replay):
        source.read_all()
        trials = trials_to_analyze(source)
        if len(trials) < len(source.schedule.judgings):
            notes.append(f"Stopped early: {len(trials):,} trials settled every verdict.")
        dataset = with_material(source, gather(source, trials)) if in_full else gather(source, trials)
    else:
        dataset = source
    results = analyze(dataset) if in_full else summarize(dataset)
    return Conclusion(dataset, results, [*summary_lines(dataset.manifest, results), *notes])
