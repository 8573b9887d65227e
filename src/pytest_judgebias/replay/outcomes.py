"""What became of a trial."""

from dataclasses import dataclass

from ..cassettes.misses import Miss
from ..parsing.readings import Reading
from ..providers.provider import Reply
from ..trials.specs import TrialSpec, Work
from .draws import Draw
from .forms import Form

VOID = "void"  # there is nothing to rate: the slot is unfilled, or the target's maker gave no usable reply


@dataclass(frozen=True, slots=True, repr=False)
class Call:
    """The request that a trial lacks a reply to."""

    trial: TrialSpec
    form: Form
    attempt: int
    draw: Draw  # which the reply will belong to


@dataclass(slots=True, repr=False)
class Outcome:
    status: str  # OK, MISSING, VOID, or why the last reply was unusable
    reading: Reading | None = None
    work: Work | None = None
    order: tuple[str, ...] = ()
    attempts: int = 0
    draw: Draw | None = None
    outdated: bool = False  # a recording of it is in a form that recording again would mend, for free
    reads_cue: bool = False  # False for a function that answered without looking at what the arm changes
    served_models: tuple[str, ...] = ()
    hosts: tuple[str, ...] = ()
    recorded: str = ""
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = None
    lacks: Call | TrialSpec | Miss | None = None  # a reply, another trial's reply, or a sound recording

    def add(self, reply: Reply) -> None:
        self.attempts += 1
        if reply.served_model and reply.served_model not in self.served_models:
            self.served_models += (reply.served_model,)
        if reply.host and reply.host not in self.hosts:
            self.hosts += (reply.host,)
        self.input_tokens += reply.input_tokens
        self.output_tokens += reply.output_tokens
        if reply.cost is not None:
            self.cost = (self.cost or 0.0) + reply.cost
