"""Which recording answers each trial.

A draw is one asking of a request, with its re-asks. A trial takes the draw that was recorded under its own
names. Failing that it takes any other draw of the same request, as after a rename. No two trials of a study
share one, so twin judges, twin experiments and repeated targets stay independent.

Where two branches recorded the same call, the older reply is used. Another study's reply serves only if the
hosts match, since one model name on two hosts may be two models. Once the loan is noted, it holds through any
gateway.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain, product
from typing import NamedTuple
from urllib.parse import urlsplit

from ..cassettes.cassette_set import CassetteSet
from ..cassettes.entries import Entry, identity
from ..cassettes.first_release import FirstRelease
from ..cassettes.shelf import Shelf
from ..study.judge import Judge
from ..trials.prompts import Prompt, Seed
from ..trials.schedule import Schedule
from ..trials.specs import Making, TrialSpec, is_matched
from .forms import Form, Forms

_MOST_COMPARED = 2500  # pairs of a trial and a draw; a larger group is of one text many times, and pairs off


class Draw(NamedTuple):
    cassettes: CassetteSet
    trial: str  # the id that it was recorded under


class Recording(NamedTuple):
    form: Form
    entry: Entry
    draw: Draw


Reads = tuple[tuple[str, str], ...]


class Draws:
    def __init__(
        self,
        schedule: Schedule,
        shelf: Shelf,
        forms: Forms,
        snapshots: Mapping[Judge, str | None],
        prompt: Callable[[TrialSpec, Seed | None], object],
    ) -> None:
        self._schedule, self._shelf, self._forms = schedule, shelf, forms
        self._snapshots, self._prompt = snapshots, prompt
        self._first_release = FirstRelease(schedule, shelf)
        self.adopted: dict[TrialSpec, Draw] = {}
        self._taken: set[tuple[str, str, str]] = set()
        self._considered: set[TrialSpec] = set()

    def own(self, trial: TrialSpec) -> Draw:
        return Draw(self._shelf.set_for(trial, self._snapshots[trial.judge]), trial.id)

    def first(self, trial: TrialSpec, written: Form) -> Recording | None:
        """The trial's first attempt, wherever it is."""
        if found := self.attempt(trial, written, self.own(trial), 1):
            return found
        if (
            trial not in self._considered
            and self._shelf.pool
            and any(it.asked in self._shelf.pool for it in self.forms(trial, written))
        ):
            self._share_out(_phase(trial))
        return self.attempt(trial, written, self.adopted[trial], 1) if trial in self.adopted else None

    def attempt(self, trial: TrialSpec, written: Form, draw: Draw, number: int) -> Recording | None:
        cassettes = draw.cassettes
        for form in self.forms(trial, written) if draw.trial in cassettes.by_trial else ():
            for entry in cassettes.entries(form.asked, draw.trial):
                reads = entry.get("reads", {})
                if entry["attempt"] == number and reads == self._forms.observed(
                    trial.judge, form.prompt, reads
                ):
                    return Recording(form, entry, draw)
        return None

    def forms(self, trial: TrialSpec, written: Form) -> Iterator[Form]:
        yield written
        prompts: Iterable[Prompt] = [written.prompt]
        if written.prompt.is_shuffled:
            seeds = self._first_release.seeds(trial)
            prompts = chain(
                prompts, (it for seed in seeds if isinstance(it := self._prompt(trial, seed), Prompt))
            )
        yield from self._forms.others(
            trial, prompts, self._snapshots[trial.judge], old=self._first_release.is_present
        )

    def _share_out(self, last_phase: int) -> None:
        """Gives the free draws to all the trials that lack one, so that the order of asking cannot matter."""
        for phase in range(last_phase + 1):
            waiting = [
                it for it in self._schedule.trials if _phase(it) == phase and it not in self._considered
            ]
            prompts = {it: prompt for it in waiting if isinstance(prompt := self._prompt(it, None), Prompt)}
            self._considered.update(prompts)
            wanted: dict[str, list[tuple[TrialSpec, Prompt]]] = defaultdict(list)
            for trial, prompt in prompts.items():
                if trial.judge.simulated:
                    continue
                written = self._forms.written(trial, prompt, self._snapshots[trial.judge])
                if found := self.attempt(trial, written, self.own(trial), 1):
                    self._taken.add(identity(found.entry))
                    continue
                for asked, form in {it.asked: it for it in self.forms(trial, written)}.items():
                    if asked in self._shelf.pool:
                        wanted[asked].append((trial, form.prompt))
            held = {self.own(it) for it in self._schedule.trials if it not in self._considered}
            for asked, askers in wanted.items():
                self._share_one(asked, askers, held)

    def _share_one(self, asked: str, askers: list[tuple[TrialSpec, Prompt]], held: set[Draw]) -> None:
        """`held` are kept for trials whose requests cannot be built yet."""
        free: dict[Reads, dict[Draw, Entry]] = defaultdict(dict)
        for cassettes in self._shelf.pool[asked]:
            for draw in (Draw(cassettes, name) for name in sorted(cassettes.index[asked])):
                for entry in cassettes.entries(asked, draw.trial) if draw not in held else ():
                    if entry["attempt"] == 1:
                        free[tuple(sorted(entry.get("reads", {}).items()))].setdefault(draw, entry)
        fitting: dict[Reads, list[TrialSpec]] = defaultdict(list)
        for names in dict.fromkeys(tuple(name for name, _ in reads) for reads in free):
            for trial, prompt in askers:
                fitting[tuple(self._forms.observed(trial.judge, prompt, names).items())].append(trial)
        for reads, trials in fitting.items():
            draws = {
                draw: entry
                for draw, entry in free.get(reads, {}).items()
                if identity(entry) not in self._taken
            }
            offers = list(zip(trials, draws, strict=False))
            if len(trials) * len(draws) <= _MOST_COMPARED:
                offers = sorted(product(trials, draws), key=self._distance)
            for trial, draw in offers:
                if (
                    trial not in self.adopted
                    and identity(draws[draw]) not in self._taken
                    and self._may_use(trial.judge, draw, draws[draw])
                ):
                    self.adopted[trial] = draw
                    self._taken.add(identity(draws[draw]))

    def _distance(self, offer: tuple[TrialSpec, Draw]) -> tuple[bool, int]:
        """A rename changes few of the names in an id."""
        trial, draw = offer
        return not self._shelf.owns(draw.cassettes), len({*trial.id.split("-")} ^ {*draw.trial.split("-")})

    def _may_use(self, judge: Judge, draw: Draw, entry: Entry) -> bool:
        """Another study's "my-model" on another host may well be another model."""
        if judge.function or self._shelf.owns(draw.cassettes) or draw.cassettes.folder in self._shelf.lenders:
            return True
        ours, theirs = urlsplit(judge.base_url or judge.api.base_url or ""), urlsplit(entry["request"]["uri"])
        return (ours.hostname, ours.port) == (theirs.hostname, theirs.port) and theirs.path.startswith(
            ours.path.rstrip("/")
        )


def _phase(trial: TrialSpec) -> int:
    """The requests of each phase are built from the replies of those before it."""
    return 0 if isinstance(trial, Making) else 2 if is_matched(trial) else 1
