"""A user's ratings table, and which of its columns plays which role."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

from ...errors import StudyError, unknown
from ...tables.loading import read_table
from ...tables.table import clean_name, column_key
from ...tables.writing import unguarded
from ..ratings_csv import is_ours

T = TypeVar("T")

ROLES = (
    *("judge", "target", "score", "experiment", "author", "label", "repetition", "dimension", "prompt"),
    *("reference_score", "judge_family", "author_family", "status", "own", "pair", "rival", "explanation"),
    *("first_author", "second_author", "winner"),
)


class Sheet:
    """`columns` maps our name for a role to the user's heading, or to nothing to leave the role empty."""

    def __init__(self, source: Any, columns: Mapping[str, str | None]) -> None:
        named = {column_key(role): name for role, name in columns.items()}
        for role in named.keys() - ROLES:
            raise StudyError(f"{unknown('column', role, ROLES)}. Our name comes first, as in target=item")
        table = read_table(source, [named.get(role) or role for role in ROLES])
        self.as_written = table if is_ours(table) and not named else None
        table = unguarded(table) if is_ours(table) else table
        self.table = table
        self.notes: list[str] = []  # what was inferred, for the user to check
        self.headings = {role: table.require(name, _fix(role)) for role, name in named.items() if name}
        self.ignored = {table.find(role) for role, name in named.items() if not name}
        taken = set(self.headings.values())
        for role in ROLES:
            if role not in named and (heading := table.find(role)) and heading not in taken:
                self.headings[role] = heading

    def __contains__(self, role: str) -> bool:
        return role in self.headings

    def require(self, role: str) -> str:
        if role not in self:
            raise self.table.lacks(role, _fix(role))
        return self.headings[role]

    def spare(self) -> list[str]:
        """The headings that have no role."""
        used = {*self.headings.values(), *self.ignored}
        return [heading for heading in self.table.columns if heading not in used]

    def values(self, role: str, convert: Callable[[str], T]) -> list[T]:
        """An absent column reads as empty cells."""
        if role in self:
            return self.table.converted(self.headings[role], convert)
        return [convert("")] * len(self.table)

    def names(self, role: str) -> list[str]:
        """A column with few distinct values, each of which must keep one spelling."""
        if role in self:
            return self.table.model_names(self.headings[role])
        return self.values(role, clean_name)

    def ids(self, role: str) -> list[str]:
        return self.values(role, _id)

    def required(self, role: str) -> Sequence[str]:
        return self.table.filled(self.require(role))


def _id(cell: str) -> str:
    """pandas writes the id 12 as 12.0 once its column has had a gap."""
    name = clean_name(cell)
    return name[:-2] if name.endswith(".0") and name[:-2].isdecimal() else name


def _fix(role: str) -> str:
    return f"say which to use with --column {role}=NAME"
