"""The test runs that DeepEval saves.

Each test case is a target with no author, and each metric a dimension. The judge is the evaluation model.
"""

from collections.abc import Iterator

from ..tables.nested import follow
from .log_format import LogFormat, LoggedRating, Record

_CASE_LISTS = ("testCases", "conversationalTestCases")


def _recognises(run: Record) -> bool:
    """A set of programming tasks may have `testCases` too."""
    return "testRunData" in run or "metricsScores" in run or bool(follow(run, "testCases.0.actualOutput"))


def _cases(run: Record) -> list[Record]:
    held = run.get("testRunData") or run
    return [case for name in _CASE_LISTS for case in held.get(name) or ()]


def _ratings(run: Record) -> Iterator[LoggedRating]:
    for number, case in enumerate(_cases(run), 1):
        for metric in case.get("metricsData") or ():
            cells = {
                "judge": metric.get("evaluationModel"),
                "target": number,
                "dimension": metric["name"],
                "score": None if metric.get("error") else metric.get("score"),
                "explanation": metric.get("reason"),
            }
            yield LoggedRating(case, cells)


DEEPEVAL = LogFormat("DeepEval", _recognises, _cases, _ratings)
