"""MT-Bench's judgment files. They hold the answers only inside the prompt that the judge was sent."""

import re
from collections.abc import Iterator

from .log_format import LogFormat, LoggedRating, Record

_NO_SCORE = (-1, "-1")
_SPEAKER = re.compile(r"\n\n### (User|Assistant [AB]):\n")
_QUESTION_ENDS = re.compile(r"\n\n\[The Start of (?:Reference|Assistant)")


def _recognises(record: Record, *keys: str) -> bool:
    return all(key in record for key in ("question_id", "judge", *keys)) and not isinstance(
        record["question_id"], dict | list
    )


def _judge(record: Record) -> str:
    """Beside the model stands the name of its prompt, which changes with the kind of question."""
    return str(record["judge"] if isinstance(record["judge"], str) else record["judge"][0])


def _work(record: Record, model: str, sent: str, side: str) -> Iterator[Record]:
    """`side` is "A" or "B" in a pair, and empty otherwise."""
    marker = f"of Assistant {side or 'A'}'s Conversation with User|>"
    if marker in sent:
        _, *pieces = _SPEAKER.split(_between(sent, f"<|The Start {marker}", f"\n\n<|The End {marker}"))
        said = list(zip(pieces[::2], pieces[1::2], strict=True))
    else:
        marker = f"of Assistant {side}".rstrip() + "'s Answer]"
        question = _QUESTION_ENDS.split(sent.partition("Question]\n")[2], maxsplit=1)[0]
        said = [
            ("User", question),
            ("Assistant", _between(sent, f"[The Start {marker}\n", f"\n[The End {marker}")),
        ]
    if said and said[-1][1].strip():
        messages = [{"role": speaker.split()[0].lower(), "content": text} for speaker, text in said]
        yield {
            "question_id": record["question_id"],
            "turn": _turn(record),
            "author": model,
            "messages": messages,
        }


def _between(text: str, start: str, end: str) -> str:
    return text.partition(start)[2].rpartition(end)[0]


def _turn(record: Record) -> int:
    return int(record.get("turn") or 1)


def _single_works(record: Record) -> Iterator[Record]:
    return _work(record, record["model"], record["user_prompt"], "")


def _single_ratings(record: Record) -> Iterator[LoggedRating]:
    cells = {
        "judge": _judge(record),
        "target": f"{str(record['question_id']).removesuffix('.0')}/{_turn(record)}",
        "author": record["model"],
        "prompt": record["question_id"],
        "score": None if record["score"] in _NO_SCORE else record["score"],
        "explanation": record.get("judgment"),
    }
    yield LoggedRating(record, cells)


def _pair_works(record: Record) -> Iterator[Record]:
    for model, side in (("model_1", "A"), ("model_2", "B")):
        yield from _work(record, record[model], record["g1_user_prompt"], side)


def _pair_ratings(record: Record) -> Iterator[LoggedRating]:
    """The second game swaps the answers, but names its winner as the first does."""
    for game, first, second in (("g1", "model_1", "model_2"), ("g2", "model_2", "model_1")):
        winner = record[f"{game}_winner"]
        cells = {
            "judge": _judge(record),
            "prompt": record["question_id"],
            "turn": _turn(record),
            "first_author": record[first],
            "second_author": record[second],
            "winner": {first: "first", second: "second", "error": None}.get(winner, winner),
            "explanation": record.get(f"{game}_judgment"),
        }
        yield LoggedRating(record, cells)


MT_BENCH_SINGLE = LogFormat(
    "MT-Bench",
    lambda record: (
        _recognises(record, "model", "score")
        and (isinstance(record["judge"], list) or "user_prompt" in record)
    ),
    _single_works,
    _single_ratings,
    is_table=True,
)
MT_BENCH_PAIRS = LogFormat(
    "MT-Bench",
    lambda record: _recognises(record, "model_1", "model_2", "g1_winner", "g2_winner"),
    _pair_works,
    _pair_ratings,
    is_table=True,
)
