"""What `promptfoo eval --output` writes, as .json or .jsonl.

Each output is a target, with its `vars` as fields and its provider as the author. Each model-graded assertion
is a dimension, named by its `metric`, and the judge is the grading provider.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ..hashing import disguise
from ..tables.nested import value_at
from ..tables.records import as_text
from .log_format import LogFormat, LoggedRating, Record

_MODEL_GRADED = re.compile(
    r"(not-)?(\w+-rubric|model-graded-.*|g-eval|factuality|answer-relevance|context-.*"
    r"|conversation-relevance|trajectory:goal-success|promptfoo:redteam:.*)"
)
# A grader that failed is given a score of 0. Older versions say so only in the reason.
_GRADER_FAILED = re.compile(r"Could not extract JSON|API (call )?error|No output|\S+ produced malformed")
_API_KIND = re.compile(r":(chat|messages|responses|completion):")


def _rows(value: Record) -> Sequence[Record]:
    """The whole file, the summary that the Node API returns, or one line."""
    for holder in (value.get("results"), value):
        if isinstance(holder, Mapping) and isinstance(holder.get("results"), list):
            return list(holder["results"])
    return [value]


def _recognises(value: Record) -> bool:
    first = next(iter(_rows(value)), None)
    return isinstance(first, Mapping) and {"provider", "prompt", "vars", "success"} <= first.keys()


def _works(value: Record) -> Iterator[Record | None]:
    for row in _rows(value):
        # promptfoo parses a structured answer, and its graders see it as JSON again.
        if (text := as_text(value_at(row, "response.output"))).strip():
            response = {**row["response"], "output": text}
            fields = {name: cell for name, cell in row["vars"].items() if name != "text"}
            yield {**fields, **row, "response": response, "author": _author(row)}
        else:
            yield None


def _author(row: Record) -> str:
    return str(row["provider"].get("label") or row["provider"]["id"])


def _ratings(value: Record) -> Iterator[LoggedRating]:
    for row in _rows(value):
        question = disguise(as_text(row["vars"]))
        place = f"{row['testIdx']}/{row['promptIdx']}" if "testIdx" in row else disguise(as_text(row))
        seen: Counter[tuple[str | None, str]] = Counter()
        for result in value_at(row, "gradingResult.componentResults") or ():
            assertion = result.get("assertion")
            if not assertion or result.get("componentResults"):
                continue  # a set of assertions, whose members are listed too
            judge, name = _judge(row, assertion), assertion.get("metric") or assertion["type"]
            seen[judge, name] += 1
            failed = value_at(result, "metadata.graderError") or _GRADER_FAILED.match(
                result.get("reason") or ""
            )
            cells = {
                "judge": judge,
                "target": place,
                "author": _author(row),
                "own": _API_KIND.sub(":", judge or "") == _API_KIND.sub(":", row["provider"]["id"]),
                "prompt": question,
                "dimension": name if seen[judge, name] == 1 else f"{name} {seen[judge, name]}",
                "score": None if failed else result["score"],
                "explanation": result.get("reason"),
            }
            yield LoggedRating(row, cells)


def _judge(row: Record, assertion: Record) -> str | None:
    if not _MODEL_GRADED.fullmatch(assertion["type"]):
        return None
    provider = assertion.get("provider") or value_at(row, "testCase.options.provider")
    return _provider_name(provider) or "default grader"


def _provider_name(provider: Any) -> str | None:
    if isinstance(provider, Mapping):
        return _provider_name(provider.get("id") or provider.get("text") or provider.get("modelName"))
    return provider if isinstance(provider, str) else None


PROMPTFOO = LogFormat(
    "promptfoo",
    _recognises,
    _works,
    _ratings,
    {"text": "response.output", "prompt": "prompt.raw", "target": None},
)
