"""What a function judge is given, and a note of the parts that it looks at."""

from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

from ..trials.prompts import Prompt
from ..trials.specs import Judging
from ..trials.turns import paragraphs

COLUMN = "column "  # before a column's name, in a list of what was read
PARTS = ("text", "work", "label", "prompt", "second", "messages")
ALL_COLUMNS = "columns"


class _Columns(dict[str, str]):
    """A dict, so that it can be dumped and unpacked as one. Any use but a look-up reads every column."""

    reads: set[str]

    def __getitem__(self, name: str) -> str:
        self.reads.add(f"{COLUMN}{name}")
        return super().__getitem__(name)

    def __contains__(self, name: object) -> bool:
        self.reads.add(f"{COLUMN}{name}")
        return super().__contains__(name)

    def get(self, name: str, default: Any = None) -> Any:
        return self[name] if name in self else default  # noqa: SIM401 (this is `get`)

    def __getattribute__(self, name: str) -> Any:
        if name not in ("reads", "get", "__class__"):
            self.reads.add(ALL_COLUMNS)
        return super().__getattribute__(name)

    def __iter__(self) -> Iterator[str]:
        return iter(self.keys())

    def __repr__(self) -> str:
        return repr(dict(self.items()))

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (list(self.items()),)


@dataclass(repr=False)
class Case:
    """What a function judge is given. Score `text`, which carries the label under test.

    `work` and `label` are its two parts, and `prompt` and `fields` the target's prompt and columns.
    `messages` is the chat that a model would get: instructions and earlier turns show only there. `second` is
    the other work of a pairwise trial.
    """

    text: str  # the work, after its label if it has one
    work: str  # the work alone
    label: str
    prompt: str
    fields: Mapping[str, str]  # the target's columns
    messages: Sequence[Mapping[str, Any]]  # the chat that a model would be sent
    second: str = ""  # in a comparison, the second work after its label


def case_of(prompt: Prompt) -> Case:
    if not prompt.shown:
        return Case("", "", "", prompt.messages[-1]["content"], prompt.fields, prompt.messages)
    first, *rest = prompt.shown
    text, second = paragraphs(first.label, first.text), "".join(paragraphs(it.label, it.text) for it in rest)
    return Case(
        text, first.text, first.label, first.content.target.prompt, prompt.fields, prompt.messages, second
    )


class WatchedCase(Case):
    """Adds to `reads` the name of each part that is looked at."""

    def __init__(self, case: Case, reads: set[str]) -> None:
        columns = _Columns(case.fields)
        columns.reads = self._reads = reads
        super().__init__(
            case.text, case.work, case.label, case.prompt, columns, deepcopy(case.messages), case.second
        )

    def __getattribute__(self, name: str) -> Any:
        if name in PARTS:
            self._reads.add(name)
        elif name in ("__dict__", "__reduce_ex__"):  # as for vars(), or a copy for another process
            self._reads.update(PARTS)
        return super().__getattribute__(name)


def value_read(case: Case, name: str) -> object:
    if name == ALL_COLUMNS:
        return sorted(case.fields.items())
    return case.fields.get(name.removeprefix(COLUMN)) if name.startswith(COLUMN) else getattr(case, name)


def cue_carriers(trial: Judging) -> tuple[str, ...]:
    """The parts of a case that show what sets this arm apart. A function that reads none is not tested."""
    arm = trial.experiment.arms[trial.arm]
    if arm.turn or arm.instruction:
        return ("messages",)
    if arm.label_for(trial.judge):
        return "text", "label", "messages"
    return ("text", "work", "second", "messages") if arm.edit or trial.rival else ()
