"""What became of a trial."""

from __future__ import annotations

from dataclasses import dataclass

from ..cassettes.misses import Miss
from ..experiments.prompts import Prompt
from ..experiments.trials import Trial, Work
from ..judges.readings import Reading

VOID = "void"  # there is nothing to rate: the slot is unfilled, or the target's maker gave no usable reply


@dataclass(frozen=True, slots=True, repr=False)
class Call:
    """The request that a trial lacks a reply to."""

    trial: Trial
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
    # A missing trial has one of these three.
    call: Call | None = None
    waits_for: Trial | None = None
    miss: Miss | None = None
