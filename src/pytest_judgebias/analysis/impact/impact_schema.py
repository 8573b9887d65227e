"""The shape of `impact` and `rankings` in `results.json`."""

from typing import Literal, TypedDict

from ...study.manifest import Exposure


class Flips(TypedDict):
    """A decision is one reply: a pass or a fail, or the winner of a pair."""

    decisions: int
    up: int  # fail to pass; in a pair, toward the answer that has the cue
    down: int
    estimated: bool  # from the size of the bias, since no work was seen both with it and without


class Standing(TypedDict):
    """An author's mean score or win rate, as it is and as it would be. Equal scores share a rank."""

    author: str
    score: float
    rank: int
    new_score: float
    new_rank: int


class Impact(TypedDict):
    """One bias of one judge."""

    effect: str
    experiment: str
    judge: str
    dimension: str
    pass_mark: float | None
    flips: Flips | None  # null where scores have no pass mark
    placebo_flips: Flips | None
    # What `new_score` supposes: each author alone gets the cue, the judge's own work gets it, or no bias.
    scenario: Literal["each alone", "own work", "removed"]
    ranking: list[Standing]  # best first; empty with fewer than two known authors
    ranking_changes: bool | None
    production: Exposure | None


class Ranking(TypedDict):
    """The authors as the ratings rank them, and without the biases that could be estimated."""

    experiment: str
    judge: str | None  # null for the whole panel
    removed: list[str]
    authors: list[Standing]
