"""The part of `results.json` that is about human labels."""

from typing import Literal, TypedDict

Measure = Literal["mean", "pass_rate"]


class Bounded(TypedDict):
    """An estimate with its 95% interval."""

    estimate: float | None
    ci_low: float | None
    ci_high: float | None


class LabelSummary(TypedDict):
    """The human labels of the experiment that the other rows are about."""

    experiment: str
    targets: int
    labels: int  # targets that have one
    random: bool  # false where the data show that they were not drawn at random
    reason: str | None  # why there are no corrected scores
    same_scale: bool  # whether `raw` and `estimate` are in the same units
    labels_to_halve: int | None  # that would halve every judge's interval; null where the targets are too few


class Corrected(Bounded):
    """What people would have given all the targets that a judge rated, on their own scale."""

    judge: str
    author: str | None  # null for all
    dimension: str
    raw: float | None  # the judge's own figure
    labels: int
    targets: int
    worth: float | None  # how many times the labels it would take to be as precise without the judge
    reason: str | None  # why there is no estimate


class CorrectedDifference(Bounded):
    """`author` less `against`."""

    judge: str
    author: str
    against: str
    dimension: str
    measure: Measure
    raw: float | None
    labels: int


class ErrorRate(Bounded):
    targets: float  # that the humans failed, or passed; a tied vote counts half


class RaterCeiling(TypedDict):
    """On the targets that have several raters."""

    targets: int
    between_raters: Bounded  # the kappa of one rater with another
    judge_and_rater: Bounded  # and of the judge with one rater, which is the like for like


class Disagreement(TypedDict):
    target: str
    author: str
    score: float  # of the judge's reply that lies furthest from the label
    human: float
    reason: str  # that the judge gave; empty in a private study


class AgreementDetail(TypedDict):
    """What lies behind one judge's `human_agreement`, on the average score."""

    judge: str
    labels: int
    weights: Literal["none", "quadratic"]  # of the kappa that `human_agreement` is
    kappa: Bounded  # with no weights, on the categories
    weighted_kappa: Bounded
    categories: list[str]
    confusion: list[list[float]]  # [human][judge], in targets
    bad_passes: ErrorRate | None  # the share of the work that humans fail which the judge passes
    good_fails: ErrorRate | None  # both are null with no pass mark
    raters: RaterCeiling | None
    disagreements: list[Disagreement]  # the worst first
