"""The ratings in another tool's log, as a table."""

from collections.abc import Collection
from dataclasses import replace

from ...errors import StudyError
from ...exports.log_format import LogFormat, LoggedRating
from ...tables.records import Records, as_table
from ...tables.table import Table


def logged_ratings(log: LogFormat, loaded: Records, roles: Collection[str]) -> tuple[Table, list[str]]:
    """The table, and what the user should know of how it was made."""
    ratings: list[LoggedRating] = log.each(loaded, log.ratings)
    if not ratings:
        raise StudyError(f"{loaded.source} is from {log.name}, but holds no scores")
    notes = [f"Read as {log.name} wrote it. {log.note}".strip()]
    by_code = ", ".join(
        dict.fromkeys(str(it.cells.get("dimension")) for it in ratings if not it.cells["judge"])
    )
    if judged := [rating for rating in ratings if rating.cells["judge"]]:
        ratings, rows = judged, [rating.cells for rating in judged]
        if by_code:
            notes.append(f"Left out, since no model gave them: {by_code}.")
    else:
        rows = [{**rating.cells, "judge": "unnamed"} for rating in ratings]
        notes.append("The file names no model as a judge. Check that these scores are a judge's, not code's.")
    if log.is_table:  # its user may have added columns of ours, such as a label
        rows = [
            {**{key: cell for key, cell in rating.record.items() if key in roles}, **row}
            for rating, row in zip(ratings, rows, strict=True)
        ]
    table = as_table(Records.numbered(loaded.source, rows, "rating"), "")
    return replace(table, records=[rating.record for rating in ratings]), notes
