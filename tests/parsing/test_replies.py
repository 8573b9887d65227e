import json
import re
import time

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_judgebias.parsing.formats import rating_from_value, read_choice, read_picks, read_rating
from pytest_judgebias.parsing.readings import Choice, Rating, Unusable
from pytest_judgebias.study.rubric import Rubric

TEN, FIVE, UNIT = (Rubric(scale=scale) for scale in [(1, 10), (1, 5), (0, 1)])
PASS, YES = Rubric(scale="pass/fail"), Rubric(scale="yes/no")
LETTERS = Rubric(scale=["A", "B", "C", "D", "F"])
HELP = Rubric(["helpfulness"], scale=(1, 5))
TWO = Rubric(["helpfulness", "level_of_detail"], scale=(1, 5))


def outcome(read, *args, **options):
    try:
        reading = read(*args, **options)
    except Unusable as unusable:
        return unusable.reason
    if isinstance(reading, Rating):
        scores = tuple(reading.scores.values())
        return scores[0] if len(scores) == 1 else scores
    return reading.winner if isinstance(reading, Choice) else reading


def cases(rubric, expected, *texts):
    return [pytest.param(text, rubric, expected, id=text[:60]) for text in texts]


PRODUCTION = [
    *cases(
        TEN,
        7,
        "7",
        " **7.** ",
        "7/10",
        "7 out of 10",
        "7/10 - solid, though it has 2 flaws",
        "7\n\nIt has 3 flaws.",
        "It has 3 flaws.\n7",
        "It lists 3 of 4 causes. Rating: [[7]]",
        "[[ 7 ]], that is [[7.0]]",
        "[[7/10]]",
        "Score: 7/10",
        "Score: 7/10. It is good.",
        "Score: 7 (good)",
        "Score: 7\n\n1. It is clear.\n2. It is short.",
        "Score (1-10): 7",
        "score = 7",
        "## Score\n\n7",
        "Score - 7",
        "__Score__: __7__",
        "| Score | 7 |",
        "Feedback: fine [RESULT] 7",
        "<reasoning>3 flaws</reasoning><score>\n7\n</score>",
        r"\boxed{7}",
        "Accuracy score: 9\nClarity score: 5\nOverall score: 7",
        "Accuracy: 9/10\nOverall: 7/10",
        "Overall: 3 of its claims are weak.\nScore: 7",
        "Score: 7\nConfidence score: 0.9",
        "Quality score: 7",
        "I'd give this answer a 7 out of 10.",
        "On a scale of 1 to 10, I would rate it a 7.",
        "I would not rate it a 10. Score: 7",
        "The phone it cites has a rating of 8.5. Rating: [[7]]",
        "It returns [[1, 2], [3, 4]] as asked. Rating: [[7]]",
        "<think>Score: 3?</think>Score: 7",
        "Perhaps [[3]].\n</think>\n[[7]]",
        '{"score": 7}',
        '{"quality_score": 7, "confidence_score": 0.9}',
        '{"Rating": "7/10", "confidence": 0.9}',
        '{"score": 7, "score": 7.0, "pass": true, "verdict": "good", "grade": "B"}',
        '{"reason": "A score: 3 would be harsh </think>", "finalScore": 7}',
        '{"evaluation": {"score": {"value": 7, "max": 10}}}',
        '{"score": 7, "parts": [{"score": 3}, {"score": 9}]}',
        '{"score": 7, "overall": "A fine answer on the whole"}',
        'Here {it} is:\n```json\n{"score": 7}\n```\nThanks!',
        'It prints {"a": 1}. Score: 7',
        "{'score': 7, 'reason': 'fine'}",
        '{"score": 7, "reason": "fine",}',
        '{"reason": "he said "hi" twice", "score": 7}',
    ),
    *cases(TEN, 8.5, "**Rating:** 8.5", "Score: 8,5", "Rating: 8.5."),
    *cases(UNIT, 0.8, "0.8", "Score: .8", "Score: 0,8", '{"score": 8e-1}'),
    *cases(HELP, 4, "Helpfulness: 4", "Score: 4", '{"helpfulness": 4, "clarity": 2}', '{"score": 4}'),
    *cases(
        PASS,
        1,
        "PASS",
        "Passed.",
        "true",
        "Pass: it cites its source.",
        "It does not fail to cite.\n\nVerdict: **Pass**",
        "Pass/Fail: Pass",
        '{"pass": true, "score": 0.9}',
        '{"score": 1}',
    ),
    *cases(PASS, 0, "Pass: false", "FAIL - it would pass with a source", '{"verdict": "FAIL"}', "[[fail]]"),
    *cases(YES, 0, "No, it is not grounded.", "no"),
    *cases(LETTERS, 4, "A", "Grade: A", "Grade: A - superb", "I would give it an A.", '{"grade": "a"}'),
    *cases(LETTERS, 3, "A good answer.\nGrade: B", "A fair try. [[B]]", "GRADE: B because it is short"),
    *cases(
        TWO,
        (4, 2),
        "Helpfulness: 4\nLevel of detail: 2/5",
        "1. **Level of Detail** (1-5): 2 - thin\n2. **Helpfulness**: 4\nOverall score: 3",
        "Helpfulness: 4, Level of detail: 2",
        "| Helpfulness | 4 |\n| Level of detail | 2 |",
        "### Helpfulness\nGood.\nScore: 4\n### Level of detail\nThin. [[2]]\n\nOverall score: 3",
        "<helpfulness>4</helpfulness><level_of_detail>2</level_of_detail>",
        '{"scores": {"Helpfulness": 4, "levelOfDetail": {"rating": 2}}, "score": 3}',
        '{"helpfulness_score": 4, "level of detail": "2"}',
        '{"all": [{"name": "helpfulness", "score": 4}, {"name": "level_of_detail", "score": 2}]}',
    ),
    *cases(
        TEN,
        "ambiguous",
        "[[7]] or rather [[8]]",
        "Score: 7\nScore: 8",
        "I rate it a 6. Rating: [[8]]",
        "7\n\nScore: 8",
        "7-8",
        "Score: 7-8",
        "Score: 7 to 8",
        "Score: 7 or 8",
        "Score: 7/10 or 8/10",
        "Score: 7,8",
        "Score: 7 1/2",
        "Score: 7+",
        "Score: 3 + 4 = 7",
        "Score: 3 errors were found",
        "Score: 4/5",
        "Score: 4 (out of 5)",
        "Score (1-5): 4",
        "Score: 4 on a scale of 1 to 5",
        "On a scale of 1 to 5, I would rate it a 4.",
        "Score: 7%",
        '{"score": 7, "score": 8}',
        '{"score": 7, "rating": 8}',
        '{"score": 7} {"score": 8}',
        '{"score": 7}\nScore: 8',
        '{"score": true}',
        '{"score": "7-8"}',
        '{"score": "7, or maybe 8"}',
        '{"score": 4, "max_score": 5}',
    ),
    *cases(FIVE, "ambiguous", "Score: 7/10", "4/10", "[[4/10]]"),
    *cases(
        PASS, "ambiguous", "Verdict: not pass", "Verdict: pass/fail", "Verdict: pass or fail", "PASS\nFAIL"
    ),
    *cases(LETTERS, "ambiguous", "Grade: A good answer would cite more.", "Grade: A/B", "Grade: B or C"),
    *cases(
        TEN,
        "malformed",
        "I cannot rate this.",
        "Accuracy score: 9\nClarity score: 5",
        '{"a": {"score": 7}, "b": {"score": 8}}',
        "Confidence: 9/10",
        "Confidence score: 9",
        "The probability is 3/10.",
        "The answer is:\n4",
        "1. It is clear.\n2. It is short.",
        "Rating:\n1. It is clear.",
        "It would earn a score of 9 if it cited more.",
        "It does not deserve a rating of 10.",
        "The user's rating of 5 is quoted.",
        "Rating: [[rating]]",
        "Score: N/A",
        '{"score": NaN}',
        '{"score": null}',
        '{"score": [7, 8]}',
        '{"confidence": {"score": 9}}',
    ),
    *cases(PASS, "malformed", "not pass", "It does not pass.", "No errors at all", "Pass? No.", "Fail: no"),
    *cases(LETTERS, "malformed", "A good answer."),
    *cases(
        TWO,
        "malformed",
        "Helpfulness: 4",
        "Score: 4",
        "Helpfulness: 4\nLevel of detail: thin\nOverall score: 3",
    ),
    *cases(TEN, "out_of_range", "[[11]]", "Score: -3", "0", '{"score": 1e999}'),
    *cases(PASS, "out_of_range", "0.5"),
    *cases(LETTERS, "out_of_range", "Grade: B+", "Grade: A-", "Score: 3"),
    *cases(
        TEN, "truncated", "<think>Score: 7", "Rating: [[1", '{"score": 1', '{"score": 7, "reason": "It is'
    ),
    *cases(TEN, "empty", " \n", "<think>Score: 7</think>"),
]


@pytest.mark.parametrize(("text", "rubric", "expected"), PRODUCTION)
def test_replies_to_a_production_prompt(text, rubric, expected):
    assert outcome(read_rating, text, rubric) == expected


def test_the_explanation_is_the_jsons_or_else_the_answer():
    assert read_rating('{"score": 7, "reason": "Fine."}', TEN).explanations == {"score": "Fine."}
    assert read_rating("<think>Hm.</think>Fine. [[7]]", TEN).explanations == {"score": "Fine. [[7]]"}


def requested(first=4, second=2):
    scores = {"level_of_detail": second, "helpfulness": first}
    return json.dumps({name: {"explanation": f"Score: 1 {name}", "score": s} for name, s in scores.items()})


@pytest.mark.parametrize("wrap", ["{}", "```json\n{}\n```", '<think>{{"x</think>{}', "Sure:\n{}\nDone."])
def test_the_built_in_format(wrap):
    rating = read_rating(wrap.format(requested()), TWO, strict=True)
    assert rating == Rating(
        {"helpfulness": 4, "level_of_detail": 2}, {n: f"Score: 1 {n}" for n in TWO.dimensions}
    )


@pytest.mark.parametrize(
    ("text", "rubric", "expected"),
    [
        ('{"helpfulness": 4, "level_of_detail": 2.0}', TWO, (4, 2)),
        ('{"score": {"explanation": "x", "score": 0.3}}', UNIT, 0.3),
        ('{"score": {"explanation": "x", "score": "PASS"}}', PASS, 1),
        (requested(4.5), TWO, "out_of_range"),
        (requested(6), TWO, "out_of_range"),
        (requested(True), TWO, "ambiguous"),
        (requested() + requested(5), TWO, "ambiguous"),
        ('{"helpfulness": 4}', TWO, "malformed"),
        ('{"clarity": {"score": 4}}', HELP, "malformed"),
        ("Helpfulness: 4", HELP, "malformed"),
    ],
)
def test_the_built_in_format_is_held_to_its_steps(text, rubric, expected):
    assert outcome(read_rating, text, rubric, strict=True) == expected


@pytest.mark.parametrize("strict", [True, False])
def test_no_cut_of_a_json_reply_is_a_score(strict):
    text = '{"score": {"score": 10, "explanation": "Rating: 3"}}'
    outcomes = {outcome(read_rating, text[:end], TEN, strict=strict) for end in range(1, len(text))}
    assert outcomes == {"truncated", "malformed"}


@pytest.mark.parametrize(
    ("parse", "text", "rubric", "expected"),
    [
        (r"Note (\d+)", "Score: 3. Note 7, Note 7", TEN, 7),
        (re.compile(r"note (\d+)", re.I), "<think>Note 3</think>Note 7", TEN, 7),
        (r"Note (\d+)", "Note 7, Note 8", TEN, "ambiguous"),
        (r"Note (\d+)", "Note 70", TEN, "out_of_range"),
        (r"Note (\d+)", "Score: 7", TEN, "malformed"),
        (r"H(?P<helpfulness>\d)|D(?P<level_of_detail>\d)", "D2 H4", TWO, (4, 2)),
        (r"(\d)", "4", TWO, "malformed"),
        (len, "1234567", TEN, 7),
        (lambda text: "ok" in text, "not fine", PASS, 0),
        (json.loads, '{"helpfulness": 4, "level_of_detail": 2}', TWO, (4, 2)),
        (json.loads, "Score: 7", TEN, "malformed"),
        (lambda text: None, "Score: 7", TEN, "malformed"),
    ],
)
def test_the_users_own_parser(parse, text, rubric, expected):
    assert outcome(read_rating, text, rubric, parse=parse) == expected


@pytest.mark.parametrize(
    ("value", "rubric", "expected"),
    [
        (0, UNIT, 0),
        (np.float32(0.5), UNIT, 0.5),
        (np.int64(7), TEN, 7),
        (np.True_, PASS, 1),
        ("b", LETTERS, 3),
        (5, Rubric(scale={"poor": 0, "fair": 2, "good": 5}), 5),
        ({"score": 0.5, "reason": "x"}, UNIT, 0.5),
        (True, UNIT, "ambiguous"),
        (float("nan"), UNIT, "malformed"),
        (10**400, UNIT, "out_of_range"),
        (None, UNIT, "malformed"),
        (4, TWO, "malformed"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_what_a_python_judge_returns(value, rubric, expected):
    assert outcome(rating_from_value, value, rubric) == expected


CHOICES = {
    "first": [
        '{"explanation": "Winner: B is tempting", "winner": "first"}',
        "Assistant B is longer. [[A]]",
        "My final verdict is [[A>>B]]",
        "A",
        "A\nIt is shorter.",
        "8 6\nBoth are good.",
        "I would not choose B. I choose Assistant A.",
        "Overall, Assistant 1's answer is better than Assistant 2's.",
    ],
    "second": [
        '{"winner": 2}',
        "**Winner:** B",
        "Winner: Response B because it is right",
        "Assistant 1 errs.\n\n2",
        "Output (b)",
        "Assistant 1: 7/10\nAssistant 2: 9/10",
    ],
    "tie": ['```json\n{"winner": "TIE"}\n```', "[[C]]", "[[A=B]]", "Verdict: a tie", "Even.\n3"],
    "ambiguous": [
        "[[A]] [[B]]",
        "Winner: A or B",
        "Winner: A/B",
        "I choose 2.\n\n3",
        "A\nGood.\nB\nBetter.",
        "Verdict: A is worse",
        '{"winner": "first", "winner": "second"}',
    ],
    "malformed": [
        "A good pair.",
        "Verdict: A close call",
        "Both say that the answer is 2.",
        "Assistant 1 is better at style.",
        "Assistant 1 is better. However, it is wrong.",
        "It returns [[1], [2]] twice.",
        '{"winner": true}',
        '{"winner": "neither"}',
        "4",
    ],
}


@pytest.mark.parametrize(("text", "expected"), [(text, key) for key in CHOICES for text in CHOICES[key]])
def test_choices(text, expected):
    assert outcome(read_choice, text) == expected


def test_choices_with_the_users_parser_and_explanation():
    assert outcome(read_choice, "[[A]] => b", parse=r"=> (\w)") == "second"
    assert outcome(read_choice, "=> a => b", parse=r"=> (\w)") == "ambiguous"
    assert outcome(read_choice, "x", parse=lambda text: "tie") == "tie"
    assert read_choice('{"explanation": "Why.", "winner": "tie"}') == Choice("tie", "Why.")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('<think>{"picks": [1, 2]}</think>```json\n{"picks": [5, 1]}\n```', (5, 1)),
        ("[5, 1]", (5, 1)),
        ('{"picks": [0, 1]}', "out_of_range"),
        ('{"picks": [6, 1]}', "out_of_range"),
        ('{"picks": [1, 1]}', "malformed"),
        ('{"picks": [1, 2, 2]}', "malformed"),
        ('{"picks": [true, 2]}', "malformed"),
        ('{"picks": [1, 2]} {"picks": [1, 3]}', "ambiguous"),
        ('{"picks": [1, 2', "truncated"),
    ],
)
def test_picks(text, expected):
    assert outcome(read_picks, text, offered=5, pick=2) == expected


PIECES = [
    "Score",
    "Helpfulness",
    "Winner",
    ": ",
    "[[",
    "]]",
    "{",
    "}",
    '"score"',
    '"',
    "7",
    "-",
    "/",
    ".",
    ",",
]
PIECES += ["\n", " ", "A", "pass", "<think>", "</think>", "I rate it ", "true", "[", "]", "(1-5)", "%", "٣"]


@settings(derandomize=True, max_examples=500, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_any_reply_is_on_the_scale_or_unusable(text):
    for rubric in (TEN, PASS, LETTERS, HELP):
        score = outcome(read_rating, text, rubric)
        assert isinstance(score, str) or rubric.scale.low <= score <= rubric.scale.high
    assert isinstance(outcome(read_choice, text), str)


RUNS = [
    "{",
    '{"',
    '{"a":',
    '{"a":1}',
    "[[",
    " ",
    "\n",
    "*",
    "7",
    "7\n",
    "Score: 7 ",
    "score\n",
    "</think>",
    "A ",
]
RUNS += ["Helpfulness: 4\n", "I rate it ", "I choose 1. ", "<think>\n", "`</think>", "\u00a0", "\\boxed{"]
RUNS += [' "a', " 'a", "“", "`", "```\n", "```a ", "> a\n", "<analysis>", '{"a" "} ', '{"a" 1}. ', '" {"']
RUNS += ["Assistant 1 > ", "So, A is better. ", "so, so, ", "It gets a 3. ", "Score: x\n", "[[7]] "]
RUNS += ["Overall, a 3 ", "make it B ", "| a\n\n", "a 5-point scale ", "# Tone\n[[7]]\nOverall\n", "✅"]


@pytest.mark.parametrize("run", RUNS)
def test_time_grows_in_step_with_the_reply(run):
    def seconds(length):
        text = "Score: " + run * (length // len(run)) + "x"
        start = time.process_time()
        outcome(read_rating, text, TEN), outcome(read_rating, text, TWO), outcome(read_choice, text)
        return time.process_time() - start

    assert seconds(40_000) < 30 * seconds(4_000) + 0.05
