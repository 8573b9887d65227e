"""Cassettes that give away more, or pin down less, than the study that uses them."""

from ..cassettes.private import is_private
from ..replay.replay import Replay
from ..text import counted


def exposure_notices(replay: Replay) -> list[str]:
    private, shelf, notices = replay.study.private, replay.shelf, []
    if outdated := sum(
        replay.settle(trial).outdated for trial in replay.schedule.trials if not trial.judge.simulated
    ):
        risk = (
            "hold text or ids of this private study"
            if private
            else "may hold a key, or outlast a change to a helper"
        )
        notices.append(
            f"The cassettes of {counted(outdated, 'trial')} {risk}. Recording rewrites them, for free."
        )
    lent = [each for each in shelf.sets(own=False) if each.folder in shelf.lenders] if private else []
    for name in sorted(
        {it.folder.parent.name for it in lent if not all(is_private(place.entry()) for place in it.places())}
    ):
        notices.append(
            f"The folder {name} holds this private study's texts in plain. If no study goes by that name any "
            f"more, delete them with `judgebias cassettes prune --drop {name} --yes`."
        )
    return notices
