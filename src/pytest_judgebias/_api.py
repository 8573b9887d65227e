"""The public names."""

from .analysis_api import analyze
from .judges.function import Case
from .judges.readings import Answer, Choice, Rating, Selection
from .runner.items import Trial
from .study.comparisons import Pairwise, SelfRecognition
from .study.errors import StudyError
from .study.expectations import effect
from .study.experiment import Blind, Labeled, Presentation, Probe
from .study.fixes import FixCheck, strip_attributions
from .study.judge import Judge
from .study.manifest import Limits
from .study.narrative import narrative_rubric
from .study.paper import paper_judges, paper_study
from .study.pool import default_pool
from .study.probes import Cues, ImplicitAuthorship, NamedLabels, Placebo, Wordings
from .study.rubric import Rubric
from .study.simulated import SimulatedJudge
from .study.sources import ConstraintSelection, Generated
from .study.study import Study
from .study.targets import Target, read_targets

__all__ = [
    "Answer",
    "Blind",
    "Case",
    "Choice",
    "ConstraintSelection",
    "Cues",
    "FixCheck",
    "Generated",
    "ImplicitAuthorship",
    "Judge",
    "Labeled",
    "Limits",
    "NamedLabels",
    "Pairwise",
    "Placebo",
    "Presentation",
    "Probe",
    "Rating",
    "Rubric",
    "Selection",
    "SelfRecognition",
    "SimulatedJudge",
    "Study",
    "StudyError",
    "Target",
    "Trial",
    "Wordings",
    "analyze",
    "default_pool",
    "effect",
    "narrative_rubric",
    "paper_judges",
    "paper_study",
    "read_targets",
    "strip_attributions",
]
