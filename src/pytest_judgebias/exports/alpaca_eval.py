"""AlpacaEval's annotations.json.

`preference` is a share of the win. The order shown is not recorded, so "first" only means `output_1`.
"""

from collections.abc import Iterator

from ..hashing import disguise
from .log_format import LogFormat, LoggedRating, Record

_NO_VERDICT = -1
_KEYS = {"instruction", "generator_1", "generator_2", "annotator", "preference"}


def _recognises(record: Record) -> bool:
    return record.keys() >= _KEYS and isinstance(record["instruction"], str)


def _works(record: Record) -> Iterator[Record]:
    for side in "12":
        text, instruction = record[f"output_{side}"], record["instruction"]
        if text and text.strip():
            author = record[f"generator_{side}"]
            yield {"text": text, "author": author, "prompt": instruction, "dataset": record.get("dataset")}


def _ratings(record: Record) -> Iterator[LoggedRating]:
    cells = {
        "judge": record["annotator"],
        "prompt": disguise(record["instruction"]),
        "first_author": record["generator_1"],
        "second_author": record["generator_2"],
        "preference": None if record["preference"] == _NO_VERDICT else record["preference"],
    }
    yield LoggedRating(record, cells)


ALPACA_EVAL = LogFormat(
    "AlpacaEval",
    _recognises,
    _works,
    _ratings,
    rating_columns={"winner": "preference"},
    is_table=True,
    note="AlpacaEval shuffles each pair and does not record the order, so position cannot be measured. "
    "Here the first answer is output_1, wherever the judge saw it.",
)
