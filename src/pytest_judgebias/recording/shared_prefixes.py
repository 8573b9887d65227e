"""Which calls begin alike, so that the provider's prompt cache can serve all but the first."""

import asyncio
import json
from collections import Counter
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager
from typing import NamedTuple

from ..hashing import digest
from ..providers.messages import message_text
from ..replay.replay import Replay
from ..trials.prompts import Prompt
from ..trials.specs import TrialSpec

_SHORTEST = 4096  # characters: about the 1,024 tokens below which little is cached
_SAMPLE = 20  # prompts that are measured before all are
_BLOCK = 128  # calls: more than are in flight at once, and few enough to end before a cache expires
_SHARERS_IN_A_BATCH = 8  # its rows run in any order, so most of a smaller group would pay to write


class Prefix(NamedTuple):
    name: str
    messages: int
    characters: int


class SharedPrefixes:
    """Of one judge's trials."""

    def __init__(self, replay: Replay, trials: Sequence[TrialSpec], *, batch: bool = False) -> None:
        self._shared: dict[TrialSpec, list[Prefix]] = {}
        self._first_calls: dict[str, asyncio.Event] = {}
        sample = trials[:: 1 + len(trials) // _SAMPLE]
        if not any(it.judge.api.cached_from and any(_prefixes(replay, it)) for it in sample):
            return
        prefixes = {trial: list(_prefixes(replay, trial)) for trial in trials}
        uses = Counter(prefix for each in prefixes.values() for prefix in each)
        for trial, each in prefixes.items():
            if shared := [it for it in each if uses[it] >= (_SHARERS_IN_A_BATCH if batch else 2)]:
                widest = max(reversed(shared), key=uses.__getitem__)
                self._shared[trial] = list(dict.fromkeys([widest, shared[-1]]))

    def ends(self, trial: TrialSpec) -> list[int]:
        """The positions of the messages up to which the trial's prompt is worth caching."""
        return [prefix.messages - 1 for prefix in self._shared.get(trial, ())]

    def characters(self, least: int) -> tuple[int, int]:
        """How many would be read from the cache and written to it, if it takes no prefix under `least`."""
        seen: set[Prefix] = set()
        read = written = 0
        for shared in self._shared.values():
            if not (prefixes := [it for it in shared if it.characters >= least]):
                continue
            known = max((it.characters for it in prefixes if it in seen), default=0)
            read, written = read + known, written + prefixes[-1].characters - known
            seen.update(prefixes)
        return read, written

    def in_order(self, trials: list[TrialSpec]) -> list[TrialSpec]:
        """Where repetitions share a prefix, each block of targets gets all of its own before the next.

        Targets keep their hashed order and arms stay side by side, so any start of it is still balanced.
        """
        repetitions = {(it[-1], trial.repetition) for trial, it in self._shared.items()}
        repeated = Counter(prefix for prefix, _ in repetitions)
        units = {(it[-1], trial.unit) for trial, it in self._shared.items()}
        spread = Counter(prefix for prefix, _ in units)  # a prefix of many targets stays warm in any order
        if not any(repeated[prefix] > 1 and spread[prefix] == 1 for prefix in repeated):
            return trials
        places = {unit: place for place, unit in enumerate(sorted({trial.unit for trial in trials}))}
        calls_a_unit = len(trials) / len({(trial.unit, trial.repetition) for trial in trials})
        return sorted(trials, key=lambda trial: int(places[trial.unit] * calls_a_unit) // _BLOCK)

    @asynccontextmanager
    async def warmed(self, trial: TrialSpec) -> AsyncIterator[None]:
        """Holds a call back until the first with its prefix has ended, and so has filled the cache."""
        mine = asyncio.Event()
        try:
            for prefix in self._shared.get(trial, ()):
                if (first := self._first_calls.setdefault(prefix.name, mine)) is not mine:
                    await first.wait()
            yield
        finally:
            mine.set()


def _prefixes(replay: Replay, trial: TrialSpec) -> Iterator[Prefix]:
    """Those that are long enough to cache. Providers put the schema before the messages."""
    prompt = replay.prompt(trial)
    if not isinstance(prompt, Prompt):
        return
    name, characters = json.dumps(prompt.schema if trial.judge.schema else None), 0
    for count, message in enumerate(prompt.messages, 1):
        text = message_text(message)
        name, characters = digest(f"{name}{message['role']}{text}"), characters + len(text)
        if characters >= _SHORTEST:
            yield Prefix(name, count, characters)
