"""Which recordings can go. One goes only if a later reply has taken its place, or if its folder was named.

A reply that a pytest study of the project uses is always kept. A folder belongs to the study of its name, so
a script's study needs a name of its own.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import islice
from pathlib import Path

from ..cassettes.cassette import Place
from ..cassettes.cassette_set import cassette_sets
from ..cassettes.entries import Entry, identity
from ..cassettes.shelf import lenders_of
from ..dataset.rows import MISSING
from ..replay.draws import Recording
from ..replay.replay import Replay
from ..trials.prompts import Prompt


def prunable(
    root: Path, users: Sequence[Replay], studies: Sequence[Replay], named: Collection[str] = ()
) -> dict[Place, Entry]:
    """From the folders of `studies`, and the `named` ones. None is needed by any of the `users`."""
    used: set[tuple[str, str, str]] = set()
    replaced_on: dict[tuple[Path, str], str] = {}  # by folder and trial id
    guarded = _lent_to_unknown_studies(root, users)
    for replay in users:
        replay.reload()
        for trial in (it for it in replay.schedule.trials if not it.judge.simulated):
            outcome, prompt = replay.outcome(trial), replay.prompt(trial)
            if not isinstance(prompt, Prompt):
                continue
            found = [
                it
                for it in islice(replay.recordings(trial, prompt), outcome.attempts)
                if isinstance(it, Recording)
            ]
            used.update(identity(each.entry) for each in found)
            if found and outcome.status != MISSING and replay in studies:
                replaced_on[replay.draws.own(trial).cassettes.folder, trial.id] = found[0].entry["recorded"]
    unused = {}
    for cassettes in cassette_sets(root):
        folder, name = cassettes.folder, cassettes.folder.relative_to(root).as_posix()
        is_named = not {name, name.partition("@")[0], folder.parent.name}.isdisjoint(named)
        for place in cassettes.places():
            superseded_on = "" if folder in guarded else replaced_on.get((folder, place.trial), "")
            if is_named or superseded_on:
                entry = place.entry()
                if identity(entry) not in used and (is_named or entry["recorded"] < superseded_on):
                    unused[place] = entry
    return unused


def delete(places: Iterable[Place]) -> None:
    by_cassette = defaultdict(list)
    for place in places:
        by_cassette[place.cassette].append(place)
    for cassette, its_places in by_cassette.items():
        cassette.fold(dict.fromkeys(its_places))
        left = list(cassette.path.parent.iterdir())
        if all(path.name.endswith(".pairs.json") for path in left):
            for path in left:
                path.unlink()
            cassette.path.parent.rmdir()


def _lent_to_unknown_studies(root: Path, users: Sequence[Replay]) -> set[Path]:
    """A script's study is never collected, so what it borrows cannot be shown to be unused."""
    known = {replay.shelf.folder for replay in users}
    return {lender for folder in root.iterdir() if folder not in known for lender in lenders_of(folder)}
