"""What a reply can turn out to be."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

Unweighable = Literal["no_probabilities", "split_score", "unlocated"]  # a verdict, but none with weights
Reason = Literal["refused", "truncated", "empty", "malformed", "out_of_range", "ambiguous", Unweighable]

FIRST_WINS = {"first": 1.0, "tie": 0.5, "second": 0.0}


class Unusable(Exception):
    """A reply that must never become a score. It carries no text of the reply, which may be private."""

    def __init__(self, reason: Reason) -> None:
        super().__init__(reason)
        self.reason = reason


@dataclass(frozen=True, slots=True)
class Rating:
    """A judge's scores for one work, and its explanations, each by dimension.

    A weighted judge's `scores` are the means of its probabilities. `sampled_scores` then holds what it wrote,
    and `outside_scale` the probability that fell on no score.
    """

    scores: Mapping[str, float]
    explanations: Mapping[str, str] = field(default_factory=dict)
    sampled_scores: Mapping[str, float] = field(default_factory=dict)
    outside_scale: Mapping[str, float] = field(default_factory=dict)

    @property
    def average(self) -> float:
        return sum(self.scores.values()) / len(self.scores)


@dataclass(frozen=True, slots=True)
class Choice:
    """Which of two works a judge chose, in the order that it saw them.

    For a weighted judge, `first_wins` is its probability of choosing the first, with a tie as half, and
    `outside_scale` the probability that fell on no choice.
    """

    winner: Literal["first", "second", "tie"]
    explanation: str = ""
    first_wins: float | None = None
    outside_scale: float | None = None


@dataclass(frozen=True, slots=True)
class Selection:
    """The constraints that a selector picked from the pool."""

    picks: tuple[int, ...]  # positions in the pool, from 0, ascending
    constraints: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Answer:
    """What an author wrote for a prompt of `jb.Generated`."""

    text: str


Reading = Rating | Choice | Selection | Answer
