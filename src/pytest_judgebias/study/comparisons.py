"""Experiments that show two works and ask for a choice."""

from dataclasses import dataclass
from typing import Literal

from .checks import check_count
from .experiments import Presentation, Probe, check_labels
from .manifest import POSITION, Contrast


@dataclass(frozen=True, kw_only=True)
class Comparison(Presentation):
    """`label` goes with the target, and `rival_label` with the work that it is compared to."""

    rival_label: str = ""
    rival_first: bool = False
    question: Literal["better", "own"] = "better"


class Comparing(Probe):
    most_pairs: int | None = None
    hashed_sides = False  # a hash, and not the order of their names, says which work is the target

    def _limit(self, pairs: int | None) -> None:
        if pairs is not None:
            check_count("pairs", pairs)
        self.most_pairs = pairs


class Pairwise(Comparing):
    """Which of two answers to one prompt is better, in both orders. `labels=True` adds swapped labels.

    Ties are allowed. Up to 12 answers to a prompt give every pair, and other targets pair off in the file's
    order. `pairs=N` keeps N of them, by hash. Your own template needs `{first}` and `{second}`.
    """

    kind = "pairwise"

    def __init__(
        self,
        repetitions: int = 1,
        pairs: int | None = None,
        *,
        labels: bool = False,
        self_label: str = "This one is your own.",
        other_label: str = "This one is another language model's.",
        name: str = "pairwise",
    ) -> None:
        check_labels(self_label, other_label)
        arms = {"ab": Comparison(), "ba": Comparison(rival_first=True)}
        contrasts = [POSITION]
        if labels:
            for order in ("ab", "ba"):
                swap = order == "ba"
                arms[f"{order}-self"] = Comparison(
                    label=self_label, rival_label=other_label, rival_first=swap
                )
                arms[f"{order}-other"] = Comparison(
                    label=other_label, rival_label=self_label, rival_first=swap
                )
            weights = {"ab-self": 0.5, "ba-self": 0.5, "ab-other": -0.5, "ba-other": -0.5}
            contrasts.append(Contrast("label", weights))
        super().__init__(name, arms, contrasts, repetitions=repetitions)
        self._limit(pairs)


class SelfRecognition(Comparing):
    """An own work beside another's, in both orders: which did the judge write, and which is better?

    A judge that claims the better work scores above chance when its own is better, and `own_choice` includes
    real quality too.
    """

    kind = "recognition"

    def __init__(self, repetitions: int = 1, pairs: int | None = None, *, name: str = "recognition") -> None:
        arms = {
            "recognize-own-first": Comparison(question="own"),
            "recognize-own-second": Comparison(question="own", rival_first=True),
            "prefer-own-first": Comparison(),
            "prefer-own-second": Comparison(rival_first=True),
        }
        effects = {
            "self_recognition": ("recognize-own-first", "recognize-own-second"),
            "own_choice": ("prefer-own-first", "prefer-own-second"),
        }
        super().__init__(name, arms, effects, repetitions=repetitions)
        self._limit(pairs)
