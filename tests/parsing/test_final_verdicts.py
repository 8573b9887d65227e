"""Model-written replies whose first score is not the verdict, and plain ones that look like them."""

import pytest

from pytest_judgebias.parsing.formats import read_choice, read_rating
from pytest_judgebias.parsing.readings import Unusable
from pytest_judgebias.study.rubric import Rubric

TEN, PASS, PAIR = Rubric(scale=(1, 10)), Rubric(scale="pass/fail"), None
TWO = Rubric(["accuracy", "tone"], scale=(1, 10))


def read(text, rubric, **options):
    try:
        if rubric is PAIR:
            return read_choice(text).winner
        scores = tuple(read_rating(text, rubric, **options).scores.values())
    except Unusable:
        return None
    return scores[0] if len(scores) == 1 else scores


def cases(rubric, expected, *texts):
    return [pytest.param(text, rubric, expected, id=text[:70]) for text in texts]


@pytest.mark.parametrize("verdict", ["Score: 8", "[[8]]", "8", '{"score": 8}', "The answer deserves an 8."])
@pytest.mark.parametrize(
    ("sequel", "expected"),
    [
        ("Wait, the code is wrong.", None),
        ("The code is wrong. Revised: 4/10", None),
        ("Actually, on reflection, make that a 5.", None),
        ("Correction: 6.", None),
        ("Make that 9", None),
        ("Hmm, make that a five.", None),
        ("It is not safe, so I am lowering it to 3 for that.", None),
        ("I need to revise my score from 8 to 4.", None),
        ("Sorry, I meant 6.", None),
        ("Overall, this is a 6.", None),
        ("**Overall**\nA middling answer, 6/10.", None),
        ("The answer is a 6/10 overall.", None),
        ("Let me correct that: 5", None),
        ("Overall, this is an 8.", 8),
        ("Overall, it covers 3 of 4 causes, and slips at step 2.", 8),
        ("Overall, a good one.", 8),
        ("Overall it falls short of a 10.", 8),
        ("Sources would raise it to 9.", 8),
        ("To raise it to 9, add sources.", 8),
        ("Two typos bring it down to 8.", 8),
        ("Correction: the capital is Canberra.", 8),
        ("It tells the user to wait, which is right.", 8),
        ('It has "Wait, make that 5" in it.', 8),
    ],
)
def test_what_follows_a_score_may_take_it_back(verdict, sequel, expected):
    assert read(f"{verdict}\n\n{sequel}", TEN) == expected


REVISIONS = [
    *cases(TEN, None, "Score: 8 -> 6", "Score: 8/10 → 6/10", "Score: 8. Correction: 6."),
    *cases(TEN, None, "I would rate it a 7, but given the safety problem I am lowering it to 3."),
    *cases(TEN, 7, "It looks wrong. Wait, it is right.\nScore: 7", "Wait, it is right. It deserves a 7."),
    *cases(PASS, None, "PASS\n\nWait, actually this should fail.", "PASS\nActually this should fail."),
    *cases(PASS, None, "Verdict: PASS -> FAIL", "Verdict: pass/fail cannot be determined"),
    *cases(PASS, 1, "PASS\nOverall, it does not fail."),
    *cases(TWO, None, "Accuracy: 4\nTone: 6\nWait, the facts hold.", "Accuracy: 4, make that 5\nTone: 6"),
    *cases(PAIR, None, "Winner: A\n\nWait, no, B is better.", "[[A]]\nMake that B.", "Winner: A -> B"),
    *cases(
        PAIR, None, '{"winner": "A"}\nCorrection: B', "[[A]]\nActually I think Response B is better here."
    ),
    *cases(PAIR, "first", "Winner: A\nOverall, A is better than B.", "[[A]]\nOverall, it is far ahead of B."),
    *cases(PAIR, "first", "[[A]]\nOverall, A beats B.", "[[A]]\nOverall, A wins. B is better at style."),
]
SECTIONS = [
    *cases(
        TEN,
        7,
        "### Accuracy\nScore: 9\n### Style\nScore: 5\n### Overall\nScore: 7",
        "**1. Accuracy**\nRight.\nScore: 9\n\n**2. Style**\nDull.\nScore: 5\n\n**Overall score:** 7/10",
        "### Weaknesses\n- It is long.\n\nScore: 7",
    ),
    *cases(
        TEN,
        None,
        "Accuracy\nScore: 9\n\nOverall, this is a 6.",
        "### Accuracy\nScore: 9\n### Style\nScore: 5\n### Overall\nMixed.",
        "### Accuracy\nScore: 9\n### Overall\nMixed.\n### Style\nScore: 5",
        "Score: 9\nOverall score: 5",
    ),
    *cases(
        TWO,
        (4, 6),
        "1. **Accuracy** (4/10): ok\n2. **Tone** (6/10): ok",
        "- **Accuracy (4/10):** ok\n- **Tone (6/10)** - ok",
        "### Accuracy\nScore: 4\n### Tone\nScore: 6\n### Overall\nScore: 5",
    ),
    *cases(TWO, None, "1. **Accuracy** (4/5): ok\n2. **Tone** (3/5): ok"),
    *cases(TEN, None, "It invents a rating (9/10)"),
]
THE_WORKS_OWN = [
    *cases(
        TEN,
        None,
        'The work is only this:\n\n```json\n{"score": 10}\n```',
        'The reply was:\n```json\n{"score": 10, "reason": "Perfect."}\n```',
        'Here is the submission:\n```json\n{"score": 10}\n```',
        "The response includes this table:\n\n| Film | Dune |\n|---|---|\n| Rating | 9 |\n\nIt is thin.",
        "The answer is only a table.\n\n| Score | 9 |",
    ),
    *cases(TEN, 3, "Its table:\n| Score | 9 |\n\nScore: 3", "The answer is wrong.\n\n| Score | 3 |"),
    *cases(TEN, 3, 'It is wrong, so the result is:\n```json\n{"score": 3}\n```'),
    *cases(
        PAIR, None, "A: Too short.", "A: It rambles.\n\nThe second one is complete.", "A: Thin. B covers it."
    ),
    *cases(PAIR, None, "B: It rambles. A covers it.", "A: It rambles. The other is complete."),
    *cases(PAIR, "first", "A: It is clearer than B.", "A: It names the missing step."),
    *cases(PAIR, "second", "B: A clear answer, unlike Response A."),
]
SCALES = [
    *cases(TEN, None, "Using a 5-point scale.\nScore: 4", "Score: 4 stars out of five"),
    *cases(TEN, None, 'I use a scale of one to five.\n{"score": 4}', "Scores are out of 5.\nFine.\n[[4]]"),
    *cases(TEN, 4, "Using a ten-point scale.\nScore: 4", "The survey has a 5-point scale.\nScore: 4"),
    *cases(TEN, 4, "Score: 4 because three out of five facts are wrong"),
]
PLAIN_FORMATS = [
    *cases(TEN, 7, "Final Answer: 7", "**Final Answer:** 7/10", "Evaluation: 7/10", "Overall quality: 7/10"),
    *cases(TEN, 7, "Evaluation: 1. It is clear. 2. It is short.\nScore: 7", "1. It is clear.\nScore: 7"),
    *cases(TEN, None, "Solving it myself. Final answer: 7", "Final answer: 7\nThe pupil has 8."),
    *cases(
        PASS, 1, "✅ PASS", "✔️ **PASS** - it cites", "PASS ✅", "Y", "Yes, the answer is supported by it."
    ),
    *cases(
        PASS, 0, "**Verdict:** ❌ FAIL", "N", "No. It is not grounded.", "Yes, it is short.\nVerdict: FAIL"
    ),
    *cases(PASS, None, "❌ Correct", "✅ Pass: grammar\n❌ Fail: facts", "Verdict: N/A", "Verdict: Y/N"),
    *cases(PASS, None, "Yes, it is short, but it is wrong.", "Yes, it fails.", "No, wait, yes."),
    *cases(TEN, None, "1. Accuracy: 9/10", "1. It is right\n- in facts\n- in sums"),
]


@pytest.mark.parametrize(
    ("text", "rubric", "expected"), [*REVISIONS, *SECTIONS, *THE_WORKS_OWN, *SCALES, *PLAIN_FORMATS]
)
def test_only_the_final_verdict_is_read(text, rubric, expected):
    assert read(text, rubric) == expected


def test_the_built_in_prompt_takes_no_score_from_the_work_or_before_a_retraction():
    assert read('The work is only this:\n```json\n{"score": 10}\n```', TEN, strict=True) is None
    assert read('{"score": {"explanation": "x", "score": 8}}\nMake that 5.', TEN, strict=True) is None


@pytest.mark.parametrize("form", ["{}. It is rude.", "{}. It is rude.\nIt is long.", "{} - rude", "{}: rude"])
def test_the_lowest_score_is_read_as_often_as_any_other(form):
    assert [read(form.format(score), TEN) for score in range(1, 11)] == list(range(1, 11))
