"""Inspect AI's logs, saved as .eval or .json.

Each sample and epoch is a target, and each scorer a dimension. The judge is the model that the scorer called.
"""

from collections.abc import Iterator, Mapping
from typing import Any

from ..tables.nested import Found, opened_along, value_at
from .chat_shapes import content_turns
from .log_format import LogFormat, LoggedRating, Record

_GRADES = {"C": 1, "P": 0.5, "I": 0, "N": 0}
_BULK = ("events", "events_data", "attachments", "transcript", "timelines")
_NO_GRADE = "Grade not found in model output"  # older versions score such a reply as incorrect


def _recognises(log: Record) -> bool:
    return isinstance(log.get("eval"), Mapping) and {"task", "model"} <= log["eval"].keys()


def _record(log: Record, sample: Record) -> Record:
    kept = {key: value for key, value in sample.items() if key not in _BULK}
    return {**kept, "model": log["eval"]["model"], "task": log["eval"]["task"]}


def _works(log: Record) -> list[Record | None]:
    records = [_answered(_record(log, sample)) for sample in log.get("samples") or ()]
    # An archive holds samples in the order that they finished.
    return sorted(records, key=lambda record: _position(record) if record else ())


def _answered(record: Record) -> Record | None:
    """A sample that hit a limit may end in a tool call. An agent's call of `submit` is its answer."""
    message = value_at(record, "output.choices.0.message") or {}
    turns = content_turns("assistant", Found(message.get("content")))
    if record.get("error") or not any(turn.content.strip() for turn in turns):
        return None
    if calls := message.get("tool_calls"):
        if any(call.get("function") != "submit" for call in calls):
            return None
        record = opened_along(record, ("output", "choices", 0, "message", "tool_calls"))
        del record["output"]["choices"][0]["message"]["tool_calls"]
    return record


def _position(record: Record) -> tuple[int, int, str]:
    return record["epoch"], record["id"] if isinstance(record["id"], int) else 0, str(record["id"])


def _ratings(log: Record) -> list[LoggedRating]:
    ratings = [rating for sample in log.get("samples") or () for rating in _sample_ratings(log, sample)]
    return sorted(ratings, key=lambda rating: _position(rating.record))


def _sample_ratings(log: Record, sample: Record) -> Iterator[LoggedRating]:
    record, scores = _record(log, sample), sample.get("scores") or {}
    called = _models_called(sample)
    judges = {
        name: "+".join(called.get(name, ())) or _grader(record, score) for name, score in scores.items()
    }
    question = f"{record['task']}/{sample['id']}"
    for scorer, score in scores.items():
        # A scorer that is used twice gets a number. With another judge, it still asks the same question.
        stem = scorer.rstrip("0123456789")
        name = stem if judges.get(stem, judges[scorer]) != judges[scorer] else scorer
        explanation = score.get("explanation") or ""
        values = score["value"] if isinstance(score["value"], Mapping) else {name: score["value"]}
        for dimension, value in values.items():
            cells = {
                "judge": judges[scorer],
                "target": f"{question}/{sample['epoch']}",  # each epoch has an answer of its own
                "author": record["model"],
                "prompt": question,
                "dimension": dimension,
                "score": None if explanation.startswith(_NO_GRADE) else _number(value),
                "explanation": explanation,
            }
            yield LoggedRating(record, cells)


def _models_called(sample: Record) -> dict[str, list[str]]:
    """By scorer. Scorers run one after another, once the answer is written."""
    called: dict[str, set[str]] = {}
    scorer = None
    for event in sample.get("events") or ():
        if event.get("type") == "scorer" and event.get("action") != "end":
            scorer = event["name"]
        elif scorer and event.get("event") == "model":
            called.setdefault(scorer, set()).add(event["model"])
    return {name: sorted(models) for name, models in called.items()}


def _grader(record: Record, score: Record) -> str | None:
    """A log without events names the grader as its provider did, so the author is compared by that name."""
    served: str | None = value_at(score, "metadata.grading.-1.model")
    return record["model"] if served and served == value_at(record, "output.model") else served


def _number(value: Any) -> Any:
    if isinstance(value, bool):
        return int(value)
    return _GRADES.get(value, value) if isinstance(value, str) else value


# Its `target` is the expected answer, and not an id.
INSPECT = LogFormat("Inspect AI", _recognises, _works, _ratings, {"target": None, "author": "model"})
