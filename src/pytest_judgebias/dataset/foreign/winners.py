"""The ways in which a table says who won a comparison."""

from ...parsing.choice_prose import winner_of
from ...tables.table import clean_name, column_key, is_blank
from .sheet import Sheet

_FIRST_WINS = {"first": 1.0, "tie": 0.5, "second": 0.0}


def read_winners(sheet: Sheet) -> list[tuple[str, float | None]]:
    """Each cell as a name, and as the first answer's share of the win."""
    heading = sheet.require("winner")
    # In any other table, 0 could as well be the first answer.
    from_alpaca_eval = column_key(heading) == "preference" and "generator_1" in sheet.table.record(0)
    read = _preference if from_alpaca_eval else _position

    def winner(cell: str) -> tuple[str, float | None]:
        name = clean_name(cell)
        return sheet.aliases.get(name.casefold(), name), read(cell)

    return sheet.scores(heading).converted(heading, winner)


def _preference(cell: str) -> float | None:
    """AlpacaEval's runs from 1, for the first answer, to 2. Its older files have 0 for a tie."""
    try:
        number = float(cell)
    except ValueError:
        return _position(cell)
    if number == 0:
        return 0.5
    return 2 - number if 1 <= number <= 2 else _position(cell)


def _position(cell: str) -> float | None:
    winner = winner_of(cell.partition(" (")[0] if cell.startswith("tie") else cell.strip().removesuffix(".0"))
    return _FIRST_WINS[winner] if winner else None


def first_wins(
    sheet: Sheet, row: int, cell: str, position: float | None, first: str, second: str
) -> float | None:
    named = {first.casefold(): 1.0, second.casefold(): 0.0}.get(cell.casefold())
    readings = {position, named} - {None}
    if len(readings) > 1:
        raise sheet.table.error(
            row, "the winner could be a position or an author; write first, second or tie"
        )
    if not readings and not is_blank(cell):
        cause = "the winner must be first, second, tie or one of the two authors"
        raise sheet.table.error(row, f"{cause}; if it means no verdict, say so with --no-score")
    return readings.pop() if readings else None
