"""Which columns of a user's table hold scores, and on what scale.

Beside a `score` column, other numbers are left out: it is usually their mean, so they would count twice.
Without one, ids, costs, counts, times, totals, computed metrics, and numbers that are the same whoever judges
a target are left out. A stray -1 or 99 is refused, since it usually stands for no score.
"""

import math
import re
from collections import Counter
from collections.abc import Sequence

from ...errors import StudyError
from ...parsing.readings import Unusable
from ...parsing.score_values import score_of
from ...study.rubric import Scale
from ...tables.table import column_key, is_blank, is_number
from .sheet import Sheet

ScoreColumn = list[float | None]

PASS_FAIL = Scale.of("pass/fail")

_USUAL_SCALES = ((0, 1), (1, 5), (0, 5), (1, 7), (1, 10), (0, 10), (0, 100))
_LARGEST_SCORE = 100
_ENOUGH_SECOND_OPINIONS = 20
_NAME_THEM = "name the score columns with --dimensions"
_NOT_A_DIMENSION = re.compile(
    r"(?:.*_)?(?:ids?|idx|index|no|number|count|tokens?|cost|usd|price|latency|duration|elapsed|seconds|secs?|ms"
    r"|time|timestamp|date|year|seed|temperature|length|len|words|chars|attempts?|retries|rank|position|order"
    r"|turn|round|run|rep|repeat|trial|sample|epoch|step|batch|fold|version|weight|confidence|row|error|cached)"
    r"|(?:n|num|is|has|max|min|top|tokens?|cost|latency|unnamed:)_.*"
    r"|(?:.*_)?(?:human|gold|reference|expected|average|avg|mean|total|sum)(?:_.*)?"
)
_COMPUTED = re.compile(
    r"(?:.*[_.])?(?:rouge\w*|(?:sacre)?bleu\w*|meteor|chrf|bert_?score|f1|exact_match|perplexity|cosine"
    r"|levenshtein|edit_distance)(?:[_.+].*)?"
)
_USUAL_CODES = (99, 999, 9999)
_SAY_NO_SCORE = "if it means no score, say so with --no-score"


def score_columns(
    sheet: Sheet, targets: Sequence[str], dimensions: Sequence[str] | None, scale: Scale | None
) -> list[str]:
    """The headings of the scores."""
    if "dimension" in sheet:
        return [sheet.require("score")]
    if dimensions:
        return list(dict.fromkeys(sheet.column(name, "score", _NAME_THEM) for name in dimensions))
    numeric = [heading for heading in sheet.spare() if _holds_scores(sheet, heading, scale)]
    likely = [heading for heading in numeric if _may_be_dimension(sheet, heading, targets)]
    # Beside numbers, a column of true and false is a flag.
    likely = [heading for heading in likely if any(map(is_number, sheet.table.columns[heading]))] or likely
    if "score" in sheet:
        # Usually the others' weighted mean: averaging it with them would count each twice.
        if likely:
            sheet.notes.append(f"To analyse the other scores instead: --dimensions {','.join(likely)}")
        return [sheet.require("score")]
    if not likely:
        raise sheet.table.lacks("score", f"say which to use with --column score=NAME, or {_NAME_THEM}")
    if left_out := [heading for heading in numeric if heading not in likely]:
        sheet.notes.append(f"Not taken for scores: {', '.join(left_out)}. To choose, use --dimensions.")
    return likely


def _holds_scores(sheet: Sheet, heading: str, scale: Scale | None) -> bool:
    """Most cells do, so that one mistyped score is an error and not a reason to drop its column."""
    counts = {
        cell: count
        for cell, count in Counter(sheet.scores(heading).columns[heading]).items()
        if not is_blank(cell)
    }
    fitting = sum(count for cell, count in counts.items() if is_number(cell) or _is_grade(cell, scale))
    return 2 * fitting > sum(counts.values())


def _is_grade(cell: str, scale: Scale | None) -> bool:
    try:
        return len(cell) < 40 and _grade(cell, scale or PASS_FAIL) is not None
    except ValueError:
        return False


def is_computed(name: str) -> bool:
    """Whether it names a metric that code works out, such as ROUGE-L."""
    return _COMPUTED.fullmatch(column_key(name)) is not None


def _may_be_dimension(sheet: Sheet, heading: str, targets: Sequence[str]) -> bool:
    if _NOT_A_DIMENSION.fullmatch(column_key(heading)) or is_computed(heading):
        return False
    # A number that is fixed for each target, such as its difficulty, is not a judge's opinion.
    cells = sheet.table.columns[heading]
    rated, judged = len(set(targets)), len(set(zip(targets, sheet.required("judge"), strict=True)))
    return judged - rated < _ENOUGH_SECOND_OPINIONS or len(set(zip(targets, cells, strict=True))) > rated


def read_scores(sheet: Sheet, heading: str, scale: Scale | None) -> ScoreColumn:
    table = sheet.scores(heading)
    cells = set(table.columns[heading])
    words = [cell for cell in cells if not (is_number(cell) or is_blank(cell))]
    if (scale and scale.grades) or (not scale and words and all(_is_grade(cell, None) for cell in words)):
        return table.converted(heading, lambda cell: _grade(cell, scale or PASS_FAIL))
    try:
        return table.numbers(heading)
    except StudyError as error:
        raise StudyError(f"{error}. For grades, list them with --scale; {_SAY_NO_SCORE}") from None


def _grade(cell: str, scale: Scale) -> float | None:
    if is_blank(cell) and cell.strip().casefold() not in map(str.casefold, scale.grades):
        return None
    try:
        return score_of(cell, scale)
    except Unusable:
        raise ValueError(f"is not one of {', '.join(scale.grades)}") from None


def checked_scale(sheet: Sheet, scores: dict[str, ScoreColumn], scale: Scale | None) -> Scale:
    """The given scale if every score is on it, or else the smallest usual one that holds them."""
    seen = {
        heading: {score for score in set(column) if score is not None} for heading, column in scores.items()
    }
    values = set[float]().union(*seen.values())
    if not values and not scale:
        raise StudyError(f"{sheet.table.source} has no scores")

    def refuse(score: float, cause: str) -> StudyError:
        heading = next(heading for heading in seen if score in seen[heading])
        return sheet.table.error(scores[heading].index(score), f"{score:g} in column {heading!r} {cause}")

    if scale:
        for score in sorted(values):
            if not scale.low <= score <= scale.high:
                raise refuse(
                    score, f"is not on the scale from {scale.low:g} to {scale.high:g}; {_SAY_NO_SCORE}"
                )
        return scale
    low, high = min(values), max(values)
    inner = sorted(values - {low, high})
    gap = "looks like a code for no score; say so with --no-score, or state the scale with --scale"
    thumbs = values == {-1, 1}
    if low < 0 and float(low).is_integer() and not thumbs and all(score >= 0 for score in inner):
        raise refuse(low, gap)
    if high in _USUAL_CODES and max(values - {high}, default=high) <= 10:
        raise refuse(high, gap)
    for end in (low, high):
        if len(inner) > 1 and abs(end) > 5 * max(abs(inner[0]), abs(inner[-1]), 2):
            raise refuse(end, gap)
    tops = {heading: max(map(abs, column)) for heading, column in seen.items() if column}
    if max(tops.values()) > 3 * max(min(tops.values()), 1) or (len(tops) > 1 and high > _LARGEST_SCORE):
        ranges = ", ".join(f"{heading} up to {top:g}" for heading, top in tops.items())
        fix = f"{_NAME_THEM}, or state their scale with --scale"
        raise StudyError(f"{sheet.table.source}: the columns do not seem to share a scale ({ranges}); {fix}")
    if values <= {0, 1}:
        sheet.notes.append("Scale: pass/fail, inferred. To change it, use --scale.")
        return PASS_FAIL
    fitting = (ends for ends in _USUAL_SCALES if ends[0] <= low and high <= ends[1])
    ends = next(fitting, (math.floor(low), max(math.ceil(high), math.floor(low) + 1)))
    sheet.notes.append(f"Scale: {ends[0]} to {ends[1]}, inferred. To change it, use --scale.")
    return Scale(*ends)
