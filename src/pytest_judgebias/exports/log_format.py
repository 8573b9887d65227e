"""What the reader of one tool's logs provides."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from ..errors import StudyError
from ..tables.records import Records

Record = Mapping[str, Any]


@dataclass(frozen=True, repr=False)
class LoggedRating:
    """`cells` are under the headings of a ratings table. Dotted paths lead into `record`."""

    record: Record
    cells: Mapping[str, Any]


@dataclass(frozen=True)
class LogFormat:
    """Each function takes one of the file's top-level values. A rating with no judge was made by code."""

    name: str
    recognises: Callable[[Record], bool]
    works: Callable[[Record], Iterable[Record | None]]  # None for a sample that has no answer
    ratings: Callable[[Record], Iterable[LoggedRating]]
    target_columns: Mapping[str, str | None] = field(default_factory=dict)  # defaults for `read_targets`
    rating_columns: Mapping[str, str] = field(default_factory=dict)  # defaults for `analyze`
    is_table: bool = False  # its records are rows already, whose columns a user may name instead
    note: str = ""

    def each(self, records: Records, read: Callable[[Record], Iterable[Any]]) -> list[Any]:
        found: list[Any] = []
        for place, item in zip(records.places, records.items, strict=True):
            try:
                found += read(item)
            except StudyError:
                raise
            except (LookupError, TypeError, AttributeError, ValueError) as error:
                lacks = f"it lacks {error}" if isinstance(error, KeyError) else "a value is of another type"
                where = f"{records.source}, {records.unit} {place}"
                raise StudyError(f"{where}: not as {self.name} writes it ({lacks})") from None
        return found
