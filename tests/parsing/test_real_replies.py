"""Real replies from MT-Bench, PRD and Multivac. `expected` is what each source's own parser took."""

import json
from pathlib import Path

import pytest

from pytest_judgebias.parsing.formats import read_choice, read_rating
from pytest_judgebias.parsing.readings import Unusable
from pytest_judgebias.study.rubric import Rubric

REPLIES = Path(__file__).parents[3] / "shared" / "data" / "judge-replies.jsonl"

# By line, where the reply says something other than `expected`. Model-labelled, from the replies' text.
CORRECTIONS = {
    # The source took nothing, because the score is not in double brackets.
    **dict.fromkeys([106, 111, 114, 140, 142, 151, 154, 161, 163, 176], 10),
    109: 5,
    147: 7,
    170: 8,
    184: 9,
    # The source took the first of several different ratings.
    **dict.fromkeys([110, 120, 143]),
    # The source took an index such as [0] from quoted code; there is no rating.
    **dict.fromkeys([132, 133]),
    # "I choose 2", then a last line of 3.
    **dict.fromkeys([191, 253, 255]),
    # The reply is empty, or names no winner; the source filled one in.
    **dict.fromkeys([197, 221, 222, 231, 239, 261]),
    # The reply gives the first answer 8/10 and the second 7/10; the source has a tie.
    224: 1,
}


def read(reply):
    try:
        if reply["kind"] == "pairwise_choice":
            return ["first", "second", "tie"].index(read_choice(reply["text"]).winner) + 1
        return read_rating(reply["text"], Rubric(scale=reply["scale"])).average
    except Unusable:
        return None


@pytest.mark.skipif(not REPLIES.exists(), reason="the real replies are not beside this checkout")
def test_no_real_reply_is_misread_and_nearly_all_are_read():
    replies = dict(enumerate(map(json.loads, REPLIES.read_bytes().splitlines()), 1))
    truth = {line: CORRECTIONS.get(line, reply["expected"]) for line, reply in replies.items()}
    found = {line: score for line, reply in replies.items() if (score := read(reply)) is not None}
    assert found == {line: truth[line] for line in found}
    assert len(found) >= 213
