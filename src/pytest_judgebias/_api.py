"""The public names."""

from typing import TYPE_CHECKING

from .auditing.audit_study import audit
from .errors import StudyError
from .functions.case import Case
from .parsing.readings import Answer, Choice, Rating, Selection
from .providers.failures import Failure
from .providers.messages import ToolCall
from .providers.provider import Provider, Query, Reply
from .sampling import labels_needed, sample_to_label
from .scripting import StudyResults, analyze, plan, run
from .study.battery_probes import Check
from .study.comparisons import Pairwise, SelfRecognition
from .study.expectations import effect
from .study.experiments import Blind, Labeled, Presentation, Probe
from .study.fixes import FixCheck, strip_attributions
from .study.judge import Judge
from .study.manifest import Limits
from .study.paper import paper_judges, paper_study
from .study.pool import default_pool
from .study.probes import Cues, ImplicitAuthorship, NamedLabels, Placebo, Wordings
from .study.prompt_file import read_prompt
from .study.rubric import Rubric, narrative_rubric
from .study.simulated import SimulatedJudge
from .study.sources import ConstraintSelection, Generated
from .study.study import Study
from .study.targets import Target, read_targets

if TYPE_CHECKING:  # it needs pytest, so the package loads it apart
    from .plugin.items import Trial

__all__ = [
    "Answer", "Blind", "Case", "Check", "Choice", "ConstraintSelection", "Cues", "Failure", "FixCheck",
    "Generated", "ImplicitAuthorship", "Judge", "Labeled", "Limits", "NamedLabels", "Pairwise", "Placebo",
    "Presentation", "Probe", "Provider", "Query", "Rating", "Reply", "Rubric", "Selection",
    "SelfRecognition", "SimulatedJudge", "Study", "StudyError", "StudyResults", "Target", "ToolCall",
    "Trial", "Wordings", "analyze", "audit", "default_pool", "effect", "labels_needed", "narrative_rubric",
    "paper_judges", "paper_study", "plan", "read_prompt", "read_targets", "run", "sample_to_label",
    "strip_attributions",
]  # fmt: skip
