"""From all that a text states to its one verdict."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Generic, Literal, TypeVar

from .readings import Reason, Unusable

T = TypeVar("T")

# mark: in the brackets or tags of a verdict.
# firm: labelled, in the first person, or alone on the last line.
# opening: a bare value at the start, which may also be the judge's own answer to the task.
# weak: the verdict only where nothing above is stated.
# aside: never the verdict, but it can put one in doubt.
# afterthought: the same, but only for a verdict that comes before it.
Force = Literal["mark", "firm", "opening", "weak", "aside", "afterthought"]


@dataclass(frozen=True, slots=True)
class Stated(Generic[T]):
    """A place that gives a verdict, or that should. With no value and no fault, it holds other words."""

    position: int
    force: Force
    value: T | None = None
    fault: Reason | None = None


def agreed(values: Iterable[T]) -> T | None:
    """The one value that a reply states, however often. None if it states none."""
    found = None
    for value in values:
        if found is not None and value != found:
            raise Unusable("ambiguous")
        found = value
    return found


def verdict_of(statements: list[Stated[T]]) -> T | None:
    """The strongest statements must agree, and nothing after them may differ or be unreadable."""
    marks = [each.position for each in statements if each.force == "mark" and each.value is not None]
    if marks:
        last_mark = max(marks)
        statements = [each for each in statements if each.position >= last_mark or not _may_be_working(each)]
    filled = [each for each in statements if each.value is not None or each.fault]
    deciding = [each for each in filled if each.force in ("mark", "firm", "opening")]
    if not deciding and any(each.force == "weak" for each in filled):
        deciding = [each for each in filled if each.force != "afterthought"]
    last = max((each.position for each in deciding), default=-1)
    later = [each for each in statements if each.position > last]
    if not deciding:
        later = [each for each in later if each.force not in ("aside", "afterthought")]
    for each in deciding + later:
        if each.value is None:
            raise Unusable(each.fault or "malformed")
    return agreed(each.value for each in deciding + later)


def _may_be_working(statement: Stated[T]) -> bool:
    return statement.force == "opening" or (statement.force != "mark" and statement.fault is not None)
