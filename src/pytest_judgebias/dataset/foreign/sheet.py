"""A user's ratings table, and which of its columns plays which role."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from ...errors import StudyError, unknown
from ...exports.known_logs import format_of
from ...study.human_cells import HumanColumns, with_human_columns
from ...tables.loading import load, tabulate
from ...tables.picking import Column, with_column
from ...tables.records import Records
from ...tables.table import Table, clean_id, clean_name, column_key, is_number
from ...tables.writing import unguarded
from ..ratings_csv import is_ours
from .logged_ratings import logged_ratings

T = TypeVar("T")

ROLES = (
    *("judge", "target", "score", "experiment", "author", "label", "repetition", "dimension", "prompt"),
    *("reference_score", "judge_family", "author_family", "status", "own", "pair", "rival", "explanation"),
    *("first_author", "second_author", "winner", "length", "text", "human_rater"),
)
_ASIDE = ("length", "text")  # common headings, which may as well be a dimension or a condition
_HUMANS = "reference_score"


class Sheet:
    """`columns` maps our name for a role to the user's column, or to nothing to leave the role empty.

    `no_score` are the cells that stand for no score, and `aliases` maps other names of a model to its own.
    """

    def __init__(
        self,
        source: Any,
        columns: Mapping[str, HumanColumns | None],
        no_score: Collection[str] = (),
        aliases: Mapping[str, str] | None = None,
    ) -> None:
        named: dict[str, Any] = {column_key(role): name for role, name in columns.items()}
        for role in named.keys() - ROLES:
            raise StudyError(f"{unknown('column', role, ROLES)}. Our name comes first, as in target=item")
        self.notes: list[str] = []  # what was inferred, for the user to check
        self.aliases = {name.casefold(): model for name, model in (aliases or {}).items()}
        known = [name if isinstance(name := named.get(role) or role, str) else role for role in ROLES]
        loaded = load(source, known)
        if (log := format_of(loaded)) and isinstance(loaded, Records):
            table, self.notes = logged_ratings(log, loaded, ROLES)
            named = {**log.rating_columns, **named}
        else:
            table = tabulate(loaded, known)
        self.as_written = table if is_ours(table) and not (named or no_score or aliases) else None
        table = unguarded(table) if is_ours(table) else table
        self.table, self._no_score = table, {_code(cell) for cell in no_score}
        self._human_headings: list[str] = []
        self.headings = {role: self._named(role, name) for role, name in named.items() if name}
        self.stated = set(self.headings)  # the roles whose columns the user named
        self.ignored = {table.find(role) for role, name in named.items() if not name}
        taken = {*self.headings.values(), *self._human_headings}
        for role in ROLES:
            if role not in named and (heading := table.find(role)) and heading not in taken:
                self.headings[role] = heading

    def __contains__(self, role: str) -> bool:
        return role in self.headings

    @property
    def human_headings(self) -> list[str]:
        """The role of `reference_score` alone may have several columns."""
        return self._human_headings or ([self.headings[_HUMANS]] if _HUMANS in self else [])

    def _named(self, role: str, name: Any) -> str:
        if role != _HUMANS:
            return self.column(name, role, _fix(role))
        self.table, self._human_headings = with_human_columns(self.table, name, _fix(role))
        return self._human_headings[0]

    def require(self, role: str) -> str:
        if role not in self:
            raise self.table.lacks(role, _fix(role))
        return self.headings[role]

    def column(self, name: Column, role: str, fix: str) -> str:
        """The heading of a column that the user names, which a dotted path adds to the table."""
        self.table, heading = with_column(self.table, name, role, fix)
        return heading

    def scores(self, heading: str) -> Table:
        """A table of one column, in which the user's codes for no score are empty cells."""
        cells = self.table.columns[heading]
        if self._no_score:
            cells = self.table.converted(heading, lambda cell: "" if _code(cell) in self._no_score else cell)
        return replace(self.table, columns={heading: cells})

    def spare(self) -> list[str]:
        """The headings that have no role."""
        used = {heading for role, heading in self.headings.items() if role not in _ASIDE}
        used |= {*self._human_headings, *filter(None, self.ignored)}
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

    def models(self, role: str) -> list[str]:
        names = self.names(role)
        return [self.aliases.get(name.casefold(), name) for name in names] if self.aliases else names

    def ids(self, role: str) -> list[str]:
        return self.values(role, clean_id)

    def required(self, role: str) -> Sequence[str]:
        return self.table.filled(self.require(role))


def _code(cell: str) -> str | float:
    """-1 and -1.0 are one code."""
    return float(cell.replace(",", ".").replace("−", "-")) if is_number(cell) else cell.strip().casefold()


def _fix(role: str) -> str:
    return f"say which to use with --column {role}=NAME"
