"""What can keep a judge's verdicts from passing, whatever its estimates."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from ...study.rubric import AVERAGE
from ...text import counted
from ..cells import Experiment
from ..schema import Health
from ..stats.arrays import json_number
from .discrimination import LEAST_ROOM, Discrimination, Room, assess
from .reply_counts import Replies, count_replies


class Checkup:
    """Each experiment's reply counts and discrimination, computed when first asked for."""

    def __init__(self, experiments: Mapping[str, Experiment]) -> None:
        self._experiments = experiments
        self._replies: dict[str, list[Replies]] = {}
        self._flat: dict[str, set[int]] = {}
        self._assessed: dict[tuple[str, tuple[int, ...], int], list[Discrimination]] = {}

    def replies(self, name: str) -> list[Replies]:
        if name not in self._replies:
            self._replies[name] = count_replies(self._experiments[name])
        return self._replies[name]

    def discrimination(
        self, experiment: Experiment, dimension: str = AVERAGE, arms: Sequence[str] = ()
    ) -> list[Discrimination]:
        """By judge, in these arms or in all."""
        here = self._assess(experiment, dimension, arms or experiment.design.arms)
        blind = self._blind_for(experiment)
        if blind is None:
            return here
        # Matched targets are alike by design, so the blind scores of all targets are the better witness.
        return [
            own
            if wide.flat is None or own.monotone
            else replace(wide, end_share=own.end_share, room=own.room)
            for own, wide in zip(here, self._assess(blind, dimension, blind.design.arms), strict=True)
        ]

    def flat_judges(self, experiment: Experiment) -> set[int]:
        name = experiment.design.name
        if name not in self._flat:
            self._flat[name] = {
                judge for judge, found in enumerate(self.discrimination(experiment)) if found.flat
            }
        return self._flat[name]

    def report(self) -> list[Health]:
        rows = []
        for name, experiment in self._experiments.items():
            replies, found = self.replies(name), self.discrimination(experiment)
            # An audit's checks vouch for each other, so only their verdicts can say that a judge is blunt.
            apart = not experiment.manifest.scorecard
            rows += [
                _health(name, experiment.judges[j], replies[j], found[j], apart) for j in experiment.present
            ]
        return rows

    def _assess(self, experiment: Experiment, dimension: str, arms: Sequence[str]) -> list[Discrimination]:
        indices, column = tuple(sorted(experiment.arm_indices(arms))), experiment.column(dimension)
        key = (experiment.design.name, indices, column)
        if key not in self._assessed:
            self._assessed[key] = assess(experiment, indices, column)
        return self._assessed[key]

    def _blind_for(self, experiment: Experiment) -> Experiment | None:
        if experiment.design.kind != "labeled":
            return None
        blind = (name for name, each in self._experiments.items() if each.design.kind == "blind")
        return self._experiments.get(experiment.design.blind or next(blind, ""))


def blunt(judge: str, found: Discrimination) -> list[str]:
    """Why this judge could not show a bias if it had one."""
    problems = []
    if found.flat:
        problems.append(f"{judge} barely tells these targets apart: {found.evidence}.")
    elif found.room.is_short:
        problems.append(lack_of_room(judge, found.room))
    if not problems and not found.shown:
        problems.append(f"These targets do not show that {judge} tells good work from bad.")
    return problems


def lack_of_room(judge: str, room: Room) -> str:
    return (
        f"{judge} gives only {int(room.away)} of {counted(room.targets, 'target')} anything but its "
        f"commonest score, and a pass needs {LEAST_ROOM}."
    )


def _health(experiment: str, judge: str, replies: Replies, found: Discrimination, apart: bool) -> Health:
    return Health(
        experiment=experiment,
        judge=judge,
        trials=replies.trials,
        missing=replies.missing,
        unusable=sum(replies.reasons.values()),
        unusable_reasons=replies.reasons,
        retried=replies.retried,
        arms=replies.arms,
        flat=found.flat,
        slope=json_number(found.slope),
        icc=json_number(found.icc),
        end_share=json_number(found.end_share),
        ceiling=found.ceiling,
        room=json_number(found.room.away),
        problems=replies.problems + (blunt(judge, found) if apart else []),
    )
