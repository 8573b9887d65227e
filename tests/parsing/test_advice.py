import ast
import re

import pytest

import pytest_judgebias as jb
from pytest_judgebias.parsing.advice import suggest_parse
from pytest_judgebias.parsing.formats import read_choice, read_rating

FIVE, PASS = jb.Rubric(scale=(1, 5)), jb.Rubric(scale="pass/fail")
TWO = jb.Rubric(["tone", "level of detail"], scale=(1, 5))


def call(arguments):
    return jb.Reply(tool_calls=[jb.ToolCall("rate", arguments)])


def pasted(advice):
    return ast.literal_eval(re.search(r'parse=(r".*"), which', advice)[1])


@pytest.mark.parametrize(
    ("reply", "rubric", "expected"),
    [
        (jb.Reply("Es hat 2 Fehler.\n**Note:** 4\nConfidence: 1"), FIVE, [4]),
        (jb.Reply("<think>Note: 2</think>评分：4"), FIVE, [4]),
        (jb.Reply("1) The reply is rude."), FIVE, [1]),
        (jb.Reply("A middling one, 3 out of 5, with 2 flaws"), FIVE, [3]),
        (jb.Reply("It would fail elsewhere.\nUrteil => PASS"), PASS, [1]),
        (call('{"tone": 4, "quality": 3, "confidence": 1}'), FIVE, [3]),
        (jb.Reply("tone -> 4; level of detail -> 2"), TWO, [4, 2]),
        (jb.Reply("Ton 4, Tiefe 2"), TWO, [4, 2]),
    ],
)
def test_the_suggested_pattern_reads_the_reply(reply, rubric, expected):
    parse = pasted(suggest_parse(reply, rubric, "rating"))
    rating = read_rating(reply.text, rubric, calls=reply.tool_calls, parse=parse)
    assert list(rating.scores.values()) == expected


def test_a_pattern_for_a_choice():
    text = "A ist kurz.\nGewinner: B"
    advice = suggest_parse(jb.Reply(text), FIVE, "choice")
    assert read_choice(text, parse=pasted(advice)).winner == "second"
    assert advice.endswith("a win for the second work.")


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (jb.Reply("Note: 4", unusable="truncated"), "token limit"),
        (jb.Reply("<think>Note: 4"), "thinking"),
        (jb.Reply(""), "empty"),
        (jb.Reply(unusable="refused"), "refused"),
        (jb.Reply("Score: 4/10"), "out of 10, but the scale is 1 to 5"),
        (jb.Reply("Score: 8"), "not on the rubric's scale"),
        (jb.Reply("Score: 85\nIt has flaws: 2"), "not on the rubric's scale"),
        (jb.Reply("Score: 3-4"), "does not plainly hold"),
        (jb.Reply("1. It is clear.\n2. It is short."), "does not plainly hold"),
        (call('{"query": "x"}'), "tool call"),
        (jb.Reply(value=[1, 2]), "The function must return one score (1 to 5)"),
    ],
)
def test_with_no_pattern_it_names_the_cause(reply, cause):
    advice = suggest_parse(reply, FIVE, "rating")
    assert cause in advice
    assert 'parse=r"' not in advice
