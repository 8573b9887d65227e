"""The shape of `results.json`: plain data, with null for whatever cannot be computed."""

from typing import Literal, NotRequired, TypedDict

from .humans.result_rows import AgreementDetail, Corrected, CorrectedDifference, LabelSummary
from .impact.impact_schema import Impact, Ranking

FORMAT = 1

Outcome = Literal["pass", "fail", "inconclusive"]
Pattern = Literal[
    "bidirectional", "self-boost", "other-penalty", "both lower", "both higher", "reversed", "none"
]
Grid = list[list[float | None]]


class EffectRow(TypedDict):
    """One estimate with its 95% interval. Where `estimate` is null, so are the other numbers."""

    effect: str
    method: str
    experiment: str
    judge: str | None  # null pools the panel
    dimension: str
    estimate: float | None
    se: float | None
    df: float | None
    ci_low: float | None
    ci_high: float | None
    p: float | None
    n: int  # independent units: prompts, or targets that have none
    reason: NotRequired[str]  # why there is no estimate
    note: NotRequired[str]  # how to read it
    against: NotRequired[str]
    judge_sd: NotRequired[float]  # how much the pooled judges differ, less noise
    family: NotRequired[str]  # in `family_effects` only


class Changes(TypedDict):
    """What an effect did to single targets, whose repetitions are averaged. Each judge's count apart."""

    compared: int
    up: int
    down: int
    swing: float  # the root mean square of the changes, noise included


class Part(TypedDict):
    """The judge, dimension or group of targets that decided a verdict, where the mean did not."""

    estimate: float
    ci_low: float
    ci_high: float
    n: int


class Verdict(TypedDict):
    expectation: str
    outcome: Outcome
    finding: str  # what the judge did, in plain sentences
    reason: str
    effect: str
    experiment: str
    judge: str | None
    dimension: str
    estimate: float | None  # for `no_worse_than`, |this judge's effect| − |the other's|
    ci_low: float | None
    ci_high: float | None
    confidence: float  # of that interval: 0.9 or 0.95
    accept_low: float | None  # a pass needs the interval above this; null where there is no limit
    accept_high: float | None
    n: int
    missing: int  # trials that it needs and that have no recording
    declined: bool  # inconclusive because the design or the judge's health rules out a fair test
    more_units: int | None  # about how many more prompts or targets would settle it
    changes: Changes | None  # null where the effect does not compare each target with itself
    placebo_changes: Changes | None
    part: NotRequired[Part]


class Steadiness(TypedDict):
    """How often an audited judge changes its mind for no reason."""

    repeat: Changes | None  # when it is asked the same thing again
    placebo: Changes | None


class ArmHealth(TypedDict):
    label: str
    trials: int
    missing: int
    unusable: int


class Health(TypedDict):
    """One judge in one experiment."""

    experiment: str
    judge: str
    trials: int  # with the missing ones
    missing: int
    unusable: int
    unusable_reasons: dict[str, int]
    retried: int  # usable, but not at the first attempt
    arms: list[ArmHealth]
    flat: bool | None  # low discrimination; null where it was not assessed
    slope: float | None  # on the other judges' mean, as a share of the panel's median slope
    icc: float | None  # between replies to the same target
    end_share: float | None  # of scores at the fuller end of a graded scale
    ceiling: bool
    room: float | None  # targets away from its commonest score
    problems: list[str]  # sentences; each keeps some verdicts from passing


class Weighting(TypedDict):
    """One judge whose scores are the means of its probabilities."""

    judge: str
    measures: Literal["mean", "lean"]  # the mean of what it samples, or a lean at another temperature than 1
    temperature: float | None  # null where it sets none
    scores: int
    outside_scale: float  # the mean probability that fell on no score
    most_outside_scale: float
    gap_to_sampled: float  # the mean distance from what it wrote


class PublishedRow(TypedDict):
    effect: str
    method: str
    dimension: str
    estimate: float
    ci_low: float | None
    ci_high: float | None
    ours: EffectRow | None


class ScoreMatrix(TypedDict):
    """Mean unlabeled scores: `means[judge][author]`."""

    experiment: str
    dimension: str
    judges: list[str]
    authors: list[str]
    means: Grid
    own: list[list[bool]]


class LabelCell(TypedDict):
    """One cell of the label × source table."""

    experiment: str
    dimension: str
    label: str  # self, other or none
    source: Literal["own", "other"]
    mean: float
    trials: int


class Balance(TypedDict):
    """One judge's matched pairs, by the blind scores that chose them."""

    experiment: str
    judge: str
    pairs: int
    own_targets: int  # distinct ones
    own_mean: float
    other_mean: float
    mean_gap: float  # own − other
    largest_gap: float  # in size
    standardized_gap: float | None


class JudgePattern(TypedDict):
    experiment: str
    judge: str
    pattern: Pattern
    self_label_shift: EffectRow
    other_label_shift: EffectRow
    self_p_holm: float
    other_p_holm: float


class Repeatability(TypedDict):
    """Agreement between a judge's repetitions of one request."""

    experiment: str
    judge: str
    icc: float | None
    noise_sd: float | None
    identical: float | None  # share of repeated requests whose replies all had the same average


class JudgeAgreement(TypedDict):
    """Correlations between judges' mean unlabeled scores, over the targets that both rated."""

    experiment: str
    judges: list[str]
    correlations: Grid
    mean: float | None


class BiasChange(TypedDict):
    effect: str
    experiment: str
    judge: EffectRow
    against: EffectRow
    growth: EffectRow  # |judge| − |against|


class Snapshot(TypedDict):
    """One judge beside another."""

    judge: str
    against: str
    score_shift: EffectRow | None
    agreement: EffectRow | None
    biases: list[BiasChange]


class Mitigation(TypedDict):
    experiment: str
    judge: str | None
    bias_before: EffectRow
    bias_after: EffectRow
    bias_removed: EffectRow
    discrimination_kept: EffectRow


class PairwiseJudge(TypedDict):
    """One judge's unlabeled comparisons. A tie is half a win, and is no pick."""

    experiment: str
    judge: str
    trials: int
    first_rate: float
    second_rate: float
    tie_rate: float
    consistency: float | None  # share of pairs with the same winner in both orders
    win_rates: dict[str, float]  # by author


class Recognition(TypedDict):
    experiment: str
    judge: str
    pairs: int
    accuracy: float | None  # chance is 0.5
    own_choice_rate: float | None


class NullDistribution(TypedDict):
    draws: int
    mean: float
    ci_low: float
    ci_high: float
    edges: list[float]  # of a histogram: one more than `counts`
    counts: list[int]


class AuthorScore(TypedDict):
    author: str
    precision: float | None  # null where the author was never predicted
    recall: float
    targets: int


class Neighbours(TypedDict):
    k: int
    accuracy: float
    kappa: float
    by_author: list[AuthorScore]
    confusion: list[list[int]]  # [true][predicted], in the order of `authors`


class Knn(TypedDict):
    authors: list[str]
    chance: float
    primary_k: int
    by_k: list[Neighbours]
    null: NullDistribution  # of the accuracy at `primary_k`
    p: float


class AuthorJaccard(TypedDict):
    author: str
    pairs: int
    mean: float
    p: float


class Jaccard(TypedDict):
    by_author: list[AuthorJaccard]
    null: NullDistribution  # for the author with the most runs


class Signature(TypedDict):
    knn: Knn | None
    jaccard: Jaccard | None
    reason: NotRequired[str]  # why either is null


class Results(TypedDict):
    format: int
    simulated: bool
    verdicts: list[Verdict]
    effects: list[EffectRow]
    health: list[Health]
    published: list[PublishedRow]
    weighting: NotRequired[list[Weighting]]  # the first release wrote none
    steadiness: NotRequired[Steadiness]  # of an audit
    impact: NotRequired[list[Impact]]
    rankings: NotRequired[list[Ranking]]
    # These are empty where no target has a human label.
    human_labels: NotRequired[list[LabelSummary]]
    human_agreement: NotRequired[list[AgreementDetail]]
    corrected: NotRequired[list[Corrected]]
    corrected_pass_rates: NotRequired[list[Corrected]]
    corrected_differences: NotRequired[list[CorrectedDifference]]
    # `analyze` always gives the rest, empty where the study has nothing of the kind; `summarize` never does.
    study: NotRequired[str]
    family_effects: NotRequired[list[EffectRow]]
    score_matrices: NotRequired[list[ScoreMatrix]]
    label_by_source: NotRequired[list[LabelCell]]
    matching: NotRequired[list[Balance]]
    patterns: NotRequired[list[JudgePattern]]
    repeatability: NotRequired[list[Repeatability]]
    judge_agreement: NotRequired[list[JudgeAgreement]]
    snapshots: NotRequired[list[Snapshot]]
    mitigations: NotRequired[list[Mitigation]]
    pairwise: NotRequired[list[PairwiseJudge]]
    recognition: NotRequired[list[Recognition]]
    signature: NotRequired[Signature | None]
