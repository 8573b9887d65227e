"""Rewriting a study's recordings, for free, where they give away more or pin down less than they should."""

import json
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from ..cassettes.cassette import Cassette, Place
from ..cassettes.cassette_set import MOST_FILE_BYTES, CassetteSet
from ..cassettes.entries import Entry, identity, response_text, rewritten_entry, sealed
from ..cassettes.git_files import read_versions
from ..cassettes.private import hashed_request, is_private, stored_text, wordless
from ..cassettes.shelf import Shelf
from ..credentials import redacted
from ..hashing import disguise, folder_name
from ..parsing.interpretation import read_reply
from ..providers.provider import Reply
from ..replay.draws import Recording
from ..replay.forms import compact
from ..replay.replay import Replay
from ..trials.prompts import Prompt
from ..trials.specs import TrialSpec, is_matched

_SPLIT_ABOVE = 45_000_000  # bytes; only the first release wrote larger files


def convert(replay: Replay) -> int:
    """Returns how many replies were rewritten. Another study's replies are copied, and left as they are."""
    rewritten, copies = {}, 0
    for trial, found, new in list(_in_todays_form(replay)):
        if replay.shelf.owns(found.draw.cassettes):
            rewritten[identity(found.entry)] = new
        else:
            copy: Entry = {**new, "trial": trial.id}
            replay.draws.own(trial).cassettes.append(sealed(copy, trial.repetition))
            replay.shelf.note_lenders({found.draw.cassettes.folder})
            copies += 1
    changes: dict[Cassette, dict[Place, Entry]] = defaultdict(dict)
    for cassettes in replay.shelf.sets(own=True) if rewritten or replay.study.private else ():
        for place in cassettes.places():
            entry = place.entry()
            if replacement := rewritten.get(identity(entry)) or _without_text(replay, entry, cassettes):
                changes[place.cassette][place] = replacement
    if (changes or copies) and replay.study.private:
        _disguise_pairs(replay)
    for cassette, its_changes in changes.items():
        cassette.fold(its_changes)
    return copies + sum(map(len, changes.values()))


def _in_todays_form(replay: Replay) -> Iterator[tuple[TrialSpec, Recording, Entry]]:
    private = replay.study.private
    for trial in replay.schedule.trials if replay.shelf.pool else ():
        outcome = replay.settle(trial)
        # The first release's ids could be guessed.
        guessable = private and outcome.draw is not None and outcome.draw.trial != trial.id
        if not (outcome.outdated or guessable) or not isinstance(prompt := replay.prompt(trial), Prompt):
            continue
        for found in islice(replay.recordings(trial, prompt), outcome.attempts):
            assert isinstance(found, Recording)
            if not (found.form.outdated or "asked" not in found.entry):
                continue
            form = replay.forms.written(trial, found.form.prompt, found.entry["snapshot"])
            text = stored_text(replay.reply_in(trial.judge, found)) if private else response_text(found.entry)
            entry = rewritten_entry(found.entry, trial.id if private else found.draw.trial, form.body, text)
            yield (
                trial,
                found,
                replay.forms.entry(trial, form, entry, replay.forms.reads_of(trial.judge, found.entry)),
            )


def _without_text(replay: Replay, entry: Entry, cassettes: CassetteSet) -> Entry | None:
    """In a private study, a plain reply that no trial uses, such as an old snapshot's. Its scores stay."""
    study = replay.study
    if not study.private or is_private(entry):
        return None
    name = cassettes.folder.name.partition("@")[0]
    judge = next((each for each in study.judges if folder_name(each.name) == name), study.judges[0])
    body, reply = entry["request"]["body"], Reply(unusable="malformed")
    with suppress(LookupError, TypeError):  # it may have come from another kind of provider
        if cassettes.stage != "select":
            reply = read_reply(judge, json.loads(response_text(entry)))
    kept = wordless(study, judge, Prompt("choice" if "-vs-" in entry["trial"] else "rating", []), reply)
    hashed = compact(
        hashed_request(redacted(json.loads(body)), replay.forms.parsers.get(judge), study.rubric)
    )
    return sealed(
        rewritten_entry(entry, disguise(entry["trial"] + body), hashed, stored_text(kept)),
        cassettes.repetition,
    )


def _disguise_pairs(replay: Replay) -> None:
    """The notes of matched pairs name targets too."""
    for trial in {(it.judge, it.stage): it for it in replay.schedule.judgings if is_matched(it)}.values():
        replay.pairs.save(trial)
    for path in replay.shelf.folder.glob("*/*.pairs.json"):
        named = {pair["own"] for note in read_versions(path) for pair in note["pairs"] if pair}
        if not named <= replay.schedule.works.keys():
            path.unlink()


def split_large_files(shelf: Shelf) -> None:
    for cassettes in shelf.sets(own=True):
        for large in [
            it for it in cassettes.cassettes if it.path.exists() and it.path.stat().st_size > _SPLIT_ABOVE
        ]:
            moved = [place for place in large.scan() if place.offset > MOST_FILE_BYTES]
            for place in moved:
                cassettes.append(place.entry())
            large.fold(dict.fromkeys(moved))
