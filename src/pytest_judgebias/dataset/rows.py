"""One trial's outcome as plain data, with the text and provenance that the numeric table leaves out."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ..study.human_cells import Mark
from ..study.human_scores import HumanScore
from ..study.rubric import AVERAGE

OK = "ok"
MISSING = "missing"  # no recording. Any other status is the reason why the reply was unusable.


@dataclass(slots=True)
class Row:
    experiment: str
    judge: str
    author: str  # "" where unknown
    target: str
    label: str  # the arm
    repetition: int
    status: str = OK
    scores: Mapping[str, float] = field(default_factory=dict)  # by dimension
    own: bool = False  # the judge wrote the target, under its name or an alias
    prompt: str = ""  # targets with the same one are not independent; "" where there is none
    reference_score: float | None = None
    pair: int = 0  # the quality-matched pair, from 1
    rival: str = ""  # where two works are compared, the second one's author
    trial: str = ""
    explanations: Mapping[str, str] = field(default_factory=dict)  # by dimension
    order: tuple[str, ...] = ()  # the dimensions as the judge saw them
    attempts: int = 0
    served_model: str = ""
    recorded: str = ""  # ISO date
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = None  # USD, over all attempts
    # Of a weighted judge alone, by dimension: the score that it wrote, and the probability of no score.
    sampled_scores: Mapping[str, float] = field(default_factory=dict)
    outside_scale: Mapping[str, float] = field(default_factory=dict)
    wording: int = 0  # from 1, where the experiment gives each target one of several
    length: float | None = None  # of the target, in any one unit
    human_scores: tuple[HumanScore, ...] = ()  # behind `reference_score`, where there are several

    @property
    def human_marks(self) -> list[Mark]:
        marks = [Mark(score, "" if name == AVERAGE else name) for name, score in self.human_scores]
        return marks or ([] if self.reference_score is None else [Mark(self.reference_score)])


@dataclass(frozen=True)
class Selections:
    """What each author picked from a pool of `pool_size` constraints, numbered from 0."""

    pool_size: int
    targets: tuple[str, ...]
    authors: tuple[str, ...]
    picks: tuple[tuple[int, ...], ...]
