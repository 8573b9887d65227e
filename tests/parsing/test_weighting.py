"""From one reply's probabilities to its weighted verdict."""

import re

import pytest
from support.asking import study_of
from support.logprobs import text_of, tokens

import pytest_judgebias as jb
from pytest_judgebias.parsing.interpretation import interpret
from pytest_judgebias.parsing.readings import Unusable
from pytest_judgebias.trials.prompts import Prompt

FIVE = {"5": 0.5, "6": 0.25, "2": 0.25}  # a mean of 4.5
ASIDE = {"5": 0.1, "1": 0.9}  # a number that is not the score


def read(*parts, scale=(1, 7), dimensions=None, asks="rating", reply=None, **options):
    judge = jb.Judge("a", "m", weighted=True, **{"template": "{text}", **options})
    study = study_of(judge, rubric=jb.Rubric(dimensions, scale=scale))
    listed = tokens(*parts)
    return interpret(study, judge, Prompt(asks, []), reply or jb.Reply(text_of(listed), logprobs=listed))


def fault(*parts, **options):
    with pytest.raises(Unusable) as caught:
        read(*parts, **options)
    return caught.value.reason


@pytest.mark.parametrize(
    "parts",
    [
        [FIVE],
        ["Rating: [[", FIVE, "]]"],
        ["It makes ", ASIDE, " good points.\nScore: ", FIVE, "/", "7"],
        ["Score: ", FIVE, "\nIt makes ", ASIDE, " good points."],
        ['{"score": ', FIVE, ', "explanation": "it is worth ', ASIDE, '"}'],
        ["<think>Score: ", ASIDE, "</think>Score: ", FIVE],
        ['{"score": ', FIVE, "}\nScore: ", "5"],
        ["Score", {": 5": 0.5, ":6": 0.25, ": 2.": 0.25}],
        ["Très bien ✓ Score:", {" 5": 0.25, "5": 0.25, " 6": 0.25, " 2": 0.25}],
    ],
)
def test_the_score_is_weighed_and_no_other_number(parts):
    rating = read(*parts)
    assert (rating.scores, rating.sampled_scores) == ({"score": 4.5}, {"score": 5})


def test_the_top_of_the_scale_is_not_taken_for_a_top_score():
    assert read("Score: ", {"7": 0.5, "6": 0.5}, "/", {"7": 0.9, "1": 0.1}).average == 6.5


def test_what_is_no_score_is_left_out_and_reported():
    rating = read({"4": 0.3, "The": 0.2, "9": 0.1, "6": 0.1, "7": 0})
    assert (rating.average, rating.outside_scale) == (4.5, {"score": 0.6})


def test_each_dimension_has_its_own_token():
    parts = (
        '{"wit": {"explanation": "',
        ASIDE,
        '", "score": ',
        FIVE,
        '}, "depth": {"explanation": "", "score": ',
    )
    rating = read(*parts, {"5": 0.5, "7": 0.5}, "}}", dimensions=["depth", "wit"], template=None)
    assert rating.scores == {"depth": 6, "wit": 4.5}


def test_tokens_beyond_the_text_and_garbled_characters_do_not_move_the_score():
    listed = tokens("I think ", ASIDE, ". ", "Score: ", FIVE, "<|im_end|>")
    assert read(reply=jb.Reply("Score: 5", logprobs=listed)).average == 4.5
    listed = tokens("\ufffd", "\ufffd", " Score: ", FIVE)
    assert read(reply=jb.Reply("é Score: 5", logprobs=listed)).average == 4.5


@pytest.mark.parametrize(
    ("parts", "scale", "mean"),
    [
        ([{"PASS": 0.6, "FAIL": 0.2, " pass": 0.2}], "pass/fail", 0.8),
        ([{"FA": 0.3, "PASS": 0.7}, "IL"], "pass/fail", 0.7),
        ([{"Correct": 0.6, "Inc": 0.2, "I": 0.2}], "pass/fail", 0.75),
        (['{"pass":', {" true": 0.9, " false": 0.1}, "}"], "pass/fail", 0.9),
        (['{"score": ', {"0": 0.7, "1": 0.3}, "}"], "pass/fail", 0.3),
        (["Grade: ", {"B": 0.5, "A": 0.5}], ["A", "B", "C"], 1.5),
        ([{"8": 0.5, "10": 0.25, "1": 0.25}], (1, 10), 6.75),
        ([{"2": 0.5, "1": 0.5}], (1, 10), 1.5),
    ],
)
def test_scales(parts, scale, mean):
    assert read(*parts, scale=scale).average == pytest.approx(mean)


@pytest.mark.parametrize(
    ("parts", "scale"),
    [
        ([{"1": 0.9, "9": 0.1}, "0"], (1, 10)),
        ([{"9": 0.6, "1": 0.4}], (1, 10)),
        ([{"8": 0.6, "7": 0.4}, "5"], (0, 100)),
        ([{"0": 0.9, "1": 0.1}, ".", "8"], (0, 1)),
        ([{"good": 0.6, "very": 0.4}], ["very bad", "bad", "good", "very good"]),
        (["Grade: ", {"B": 0.6, "A": 0.4}], ["A+", "A", "B"]),
    ],
)
def test_a_token_that_opens_two_scores_is_refused(parts, scale):
    assert fault(*parts, scale=scale) == "split_score"


@pytest.mark.parametrize(
    ("parts", "parse", "mean"),
    [
        ([ASIDE, " stars? no: <", FIVE, "> of ", ASIDE], r"<(\d)>", 4.5),
        (["Flaws: ", FIVE], lambda text: 8 - int(re.search(r"\d", text)[0]), 3.5),
        (
            ["It is ", {"safe": 0.75, "risky": 0.25}],
            lambda text: {"safe": 7, "risky": 3}[text.split()[-1]],
            6,
        ),
    ],
)
def test_the_users_parser_decides_what_a_token_means(parts, parse, mean):
    assert read(*parts, parse=parse).average == mean


def test_a_parser_that_looks_for_a_word_anywhere_is_weighed_at_the_verdict():
    parts = {"no": 0.6, "yes": 0.4}, ", it gives ", {"no": 0.9, "little": 0.1}, " evidence"
    assert read(*parts, scale="pass/fail", parse=lambda text: "yes" in text).average == 0.4


@pytest.mark.parametrize(
    "parts",
    [
        ["Assistant ", {"A": 0.1, "B": 0.9}, " rambles less. [[", {"A": 0.5, "B": 0.3, "C": 0.2}, "]]"],
        ["I choose Assistant ", {"1": 0.5, "2": 0.3, "3": 0.2}, ".\n\n", "1"],
        ['{"winner": "', {"first": 0.5, "second": 0.3, "ti": 0.2}, '"}'],
    ],
)
def test_a_choice_is_the_probability_that_the_first_wins(parts):
    choice = read(*parts, asks="choice")
    assert (choice.winner, choice.first_wins, choice.outside_scale) == ("first", 0.6, 0)


def test_a_sampled_score_never_stands_in():
    assert fault(reply=jb.Reply("5")) == "no_probabilities"
    assert fault(reply=jb.Reply("5", logprobs=[{"token": "5", "logprob": -1}])) == "no_probabilities"
    assert fault({"5": 0.4}) == "no_probabilities"
    assert fault("[[", {"A": 0.6, "B": 0.4}, ">", "B", "]]", asks="choice") == "unlocated"
