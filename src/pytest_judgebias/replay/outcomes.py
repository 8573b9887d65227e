"""What became of a trial."""

from dataclasses import dataclass

from ..cassettes.misses import Miss
from ..parsing.readings import Reading
from ..trials.prompts import Prompt
from ..trials.specs import TrialSpec, Work

VOID = "void"  # there is nothing to rate: the slot is unfilled, or the target's maker gave no usable reply


@dataclass(frozen=True, slots=True, repr=False)
class Call:
    """The request that a trial lacks a reply to."""

    trial: TrialSpec
    prompt: Prompt
    attempt: int
    body: str  # as it is sent
    stored_body: str  # as it is keyed and stored
    token_limit: int | None


@dataclass(slots=True, repr=False)
class Outcome:
    status: str  # OK, MISSING, VOID, or why the last reply was unusable
    reading: Reading | None = None
    work: Work | None = None
    order: tuple[str, ...] = ()
    keys: tuple[str, ...] = ()  # of each attempt
    served_models: tuple[str, ...] = ()
    recorded: str = ""
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = None
    lacks: Call | TrialSpec | Miss | None = None  # a reply, another trial's reply, or a sound recording
