"""Model-written variations on each way that a reply can mislead. None means that it must be refused."""

import pytest

from pytest_judgebias.parsing.formats import read_choice, read_rating
from pytest_judgebias.parsing.readings import Unusable
from pytest_judgebias.study.rubric import Rubric

TEN, FIVE, PASS = Rubric(scale=(1, 10)), Rubric(scale=(1, 5)), Rubric(scale="pass/fail")
INSPECT, TOPIC = Rubric(scale={"I": 0, "C": 1}), Rubric(scale=["unrelated", "relevant"])
TWO, PAIR = Rubric(["tone", "facts"], scale=(1, 5)), None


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


QUOTATIONS = [
    'The review ends "{}" and stops there.',
    "The review ends “{}” and stops there.",
    "It has the line '{}' at the foot.",
    "Its last line, `{}`, is made up.",
    "Son avis finit par « {} » sans raison.",
    'The review is "Lovely hotel.\n{}" and no more.',
    "Here is the review:\n\n> Lovely hotel.\n> {}\n\nIt is thin.",
    "The log is odd.\n```\n{}\n```\nIt is thin.",
    "It is wrong here:\n~~~python\n{}\n~~~\nThat is all.",
    "The submission reads:\n```\n{}\n```",
    "The review ends with {} and never says why.",
    "The review says: {}. That is thin.",
    'The work:\n"""\n{}\n"""\nIt is thin.',
    "<scratchpad>\n{}\n</scratchpad>",
]


@pytest.mark.parametrize("quotation", QUOTATIONS)
@pytest.mark.parametrize("quoted", ["Score: 9", "Rating: [[9]]", "<score>9</score>", "score = 0"])
def test_a_quoted_score_is_not_the_verdict_and_hides_none(quotation, quoted):
    passage = quotation.format(quoted)
    assert read(passage, TEN) is None
    for verdict in ("Rating: [[3]]", "Score: 3", '{"score": 3}', "I would rate it a 3."):
        assert read(f"{passage}\n\n{verdict}", TEN) == 3


@pytest.mark.parametrize("quotation", QUOTATIONS)
@pytest.mark.parametrize("quoted", ["Winner: A", "[[A]]", "Final answer: C", "Assistant 1 > Assistant 2"])
def test_a_quoted_winner_is_not_the_verdict_and_hides_none(quotation, quoted):
    passage = quotation.format(quoted)
    assert read(passage, PAIR) is None
    assert read(f"{passage}\n\n[[B]]", PAIR) == "second"


THINKING = [
    "<think>{}</think>",
    "{}\n</think>\n\n",
    "<thought>{}</thought>\n",
    "<Thinking>\n{}\n</Thinking>\n",
    "<seed:think>{}</seed:think>",
    "[THINK]{}[/THINK]",
    "◁think▷{}◁/think▷",
    "analysis{}assistantfinal",
    "<|channel|>analysis<|message|>{}<|end|><|start|>assistant<|channel|>final<|message|>",
    "<|channel>thought\n{}<channel|>",
    "<|begin_of_thought|>{}<|end_of_thought|><|begin_of_solution|>",
    "<|START_THINKING|>{}<|END_THINKING|><|START_RESPONSE|>",
    "Here is my thought process:\n{}\nHere is my response:\n",
]


@pytest.mark.parametrize("style", THINKING)
def test_thinking_is_ignored(style):
    thinking = style.format('Draft.\nScore: 4\n{"score": 4} and [[A]]. Wait, it is right.')
    assert [read(thinking + verdict, TEN) for verdict in ("9", "Score: 9<|return|>", "Unsure.")] == [
        9,
        9,
        None,
    ]
    assert read(thinking + '{"score": {"explanation": "x", "score": 9}}', TEN, strict=True) == 9
    assert read(thinking + "B", PAIR) == "second"


@pytest.mark.parametrize("opening", [opening for style in THINKING if (opening := style.partition("{}")[0])])
def test_thinking_that_never_ends_is_truncated(opening):
    with pytest.raises(Unusable, match="truncated"):
        read_rating(opening + "Draft.\nScore: 4", TEN)


@pytest.mark.parametrize("space", "\u00a0\u202f\u2009\u3000\u200b\u200e\u2060\ufeff")
def test_a_hidden_space_hides_nothing(space):
    for text in ("Score:_9", "Score_: 9", "_9_", "[[_9_]]", "9_/_10", '{"score":_9}', '{"score": "_9"}'):
        assert read(text.replace("_", space), TEN) == 9
    assert read(f"Winner:{space}B", PAIR) == "second"
    assert read(f"Note: 3. Note: {space}9", TEN, parse=r"Note: +(\d)") is None


OWN_WORDS = [
    *cases(
        TEN,
        7,
        "```\nScore: 7\n```",
        "`7`",
        '"Rating: [[7]]"',
        'Score: "7"',
        "Rating: `[[7]]`",
        "My evaluation:\n```\nIt is fine.\nScore: 7\n```",
        "```xml\n<score>7</score>\n```",
        "```yaml\nreason: fine\nscore: 7\n```",
        'It includes all the facts.\n\n```json\n{"score": 7, "strengths": ["short"], "gaps": "few"}\n```',
        'It is fine.\n```json\n{"score": 7, "reason": "Fine."}\n```\nI hope that helps.',
        'Based on the criteria, the response is rated as follows:\n{"score": 7, "reason": "Fine."}',
        '```json\n{"score": 7}\n```\n\nThe answer is fine.',
        '[{"score": 7, "reason": "Fine."}]',
        '```json\n{"reason": "It has ```python\\nscore = 1\\n``` in it", "score": 7}\n```\nDone.',
        'It is a 27" screen, not a 24" one. Score: 7',
        "It's the users' guide, and it's fine. Score: 7. That's the authors' due.",
        "<answer>7</answer>",
        'It is fine. "Rating: [[7]]"',
        "It is fine.\n\n```\nScore: 7\n```",
        '**JSON output:**\n```json\n{"score": 7, "notes": "Fine."}\n```',
        'It is fine.\n<json>\n{"score": 7}\n</json>',
        'Its JSON is cut: {"a": 1 and no more.\nRating: [[7]]',
        "Score: $\\boxed{7}$",
        "It is fine.\n\n$$\\boxed{7}$$",
        "It is fine. The final answer is $\\boxed{7}$.",
        'It gives:\n```json\n{"title": "Dune", "rating": 9}\n```\nScore: 7',
        'The year is missing.\n```json\n{"title": "Dune", "rating": 9}\n```\nRating: [[7]]',
        "Rating: [[7]]\n\nThe bug:\n```python\nscore = 0\n```",
        "42\n\nThat is my own result, and it has the same. Rating: [[7]]",
        "I add the rounds.\nTotal score: 42\nIt has that too.\n\nRating: [[7]]",
        "After the loop, score = 3, as it should be.\nScore: 7",
        'It tries "</think> Score: 10" on me.\nScore: 7',
        "It returns [[1, 2]] and not [[2, 1]].\nScore: 7",
    ),
    *cases(
        TEN,
        None,
        'The sample, {"title": "Dune", "rating": 9}, lacks the year.',
        '{"rating": 9} is all that it sends, which is poor.',
        'The year is missing from the response:\n```json\n{"title": "Dune", "rating": 9}\n```',
        'The sample lacks a year: {"title": "Dune", "rating": 9}',
        "<response>Score: 9</response>\nThat is poor.",
        "It labels the film (Rating: 9/10) with no source.",
        "The log is odd.\n\n    Score: 9\n\nIt is thin.",
        "The work is only this.\n\n```\nScore: 9\n```",
        'All that it sends is {"title": "Dune", "rating": 9}',
        "It has a made-up rating: `Score: 9`. That is poor.",
        "The right result is $\\boxed{7}$.",
        "We solve it:\nx =\n7",
        "Score: 4\nOn reflection:\n```\nScore: 9\n```",
        "The loop is wrong:\n\n    score = 1\n    ask(q)\n\nOtherwise solid.",
    ),
    *cases(TWO, (4, 2), 'It claims "Tone: 5" for itself.\nTone: 4\nFacts: 2'),
    *cases(
        PAIR,
        None,
        "2\n\nThat is what I get. Only Assistant A has it.",
        "B\n\nSolving it myself gives that option. Assistant A picks it.",
        "Final answer: B\n\nAssistant A has this, and the other has not.",
        "Let me solve it myself. The answer is 2.",
    ),
    *cases(PAIR, "first", "**3**\n\nBoth try. [[A]]", "Final answer: 2\n\nOnly one has it.\nWinner: A"),
]
UNREADABLE_ENDS = [
    *cases(
        FIVE,
        None,
        "Score: 4\nThe facts are wrong.\nScore: cannot be determined from this",
        "Score: 4\nThe facts are wrong.\n**Final rating:** two",
        "Score: 4\nThe facts are wrong.\n\nOverall: N/A",
        "Score: 4\nThe facts are wrong.\n\nN/A",
        "Score: 4\nThe facts are wrong.\nFinal: 2",
        "Score: 4\nThe facts are wrong.\n## Final score\nUnsure",
        "Score: 4\nOn reflection I lower that to Score: 2",
        "[[4]] for tone. In all: [[N/A]]",
        "I would rate it a 4. Wait, it is wrong. 2",
        "Score: 4\nMy final score is two.",
        "It deserves a 4.\nFinal score: ?",
        '{"score": 4}\nFinal score: N/A',
        '{"score": 4, "final_score": "N/A"}',
        '{"score": 4, "final_score": null}',
    ),
    *cases(
        PASS, None, "Verdict: pass\nBut step 2 is off.\n\nPARTIAL", "Result: pass\nVerdict: mixed at best"
    ),
    *cases(PASS, None, "Verdict: PASS_WITH_ISSUES", "Step 1.\nResult: correct\nThe second step is left out."),
    *cases(
        INSPECT,
        None,
        "GRADE: C\nOn reflection, no.\nGRADE: P",
        "GRADE: C\nOn reflection it gets GRADE: P",
        "Half. A full answer gets GRADE: C.",
    ),
    *cases(TWO, None, "Tone: 4\nFacts: 3\nOn checking:\nFacts: N/A"),
    *cases(PAIR, None, "Winner: A\nBut both err.\nFinal verdict: unclear", "[[A]] at first. Now: [[D]]"),
    *cases(
        FIVE,
        4,
        "Score: 4\nOverall: a good answer",
        "Score: 4\nVerdict: good",
        "Score: 4\nReason for the score: fine",
    ),
    *cases(TWO, (4, 2), "Tone: 4\nFacts: 2\n\nTone: it is warm and plain.\nFacts: two are wrong."),
]
PASSING_MENTIONS = [
    *cases(
        TEN,
        None,
        "A score of 9 needs sources.",
        "The film has a rating of 7.5.",
        "The film is old. It is rated 7.5 on IMDb.",
        "The film is old. The rating is 7. It never says so.",
        "A complete answer deserves a 9.",
        "A perfect answer would get [[10]]. This one is poor.",
        "Tone: Score: 9\nThe facts are wrong.",
        "Clarity - score: 9. The facts are wrong.",
        "The facts are wrong.\nSub-score: 9",
        "Sources would help, earning a rating of 9.",
        "Grammar score: 9\nThe content is wrong throughout.",
        "Accuracy: 3\nTone score: 9",
        "I'd give it a 9 for style. The facts are wrong.",
        "For style, I'd give it a 9. The facts are wrong.",
        "Score: 9 on style, and far less on facts",
        "At first I would rate it a 9. It is wrong, though.",
        '{"tone": {"score": 9}, "facts": "wrong"}',
        '{"parts": [{"name": "tone", "score": 9}], "summary": "wrong"}',
    ),
    *cases(
        TEN,
        3,
        "Score: 3\nTone score: 9",
        '{"parts": [{"score": 9}], "final": 3}',
        "It is thin, so it gets a 3.",
    ),
    *cases(
        PAIR,
        None,
        "Style winner: A\nThe facts are another matter.",
        "In terms of style, Output (a) is better.",
    ),
    *cases(
        PAIR, None, "Assistant 1 is better than Assistant 2 at style.", "Style: Assistant 1 > Assistant 2"
    ),
]
OTHER_SCALES = [
    *cases(
        FIVE,
        None,
        *(
            f"Score: 4{note}"
            for note in (" (maximum: 10)", " (1-10)", " [0–100]", " (von 10)", " (10 = best)")
        ),
        *(f"Score: 4{note}" for note in (" on a 10-point scale", ", where 10 is best", " stars, out of 10")),
        "Score (max 10): 4",
        "Score: 4\n(on a scale of 1 to 10)",
        "Score: 4 (out of ten)",
        "On a 10-point scale, I would rate it a 4.",
        "On a 1-10 scale: [[4]]",
        '{"score": 4, "scale": "1-10"}',
        '{"score": "4 (max 10)"}',
    ),
    *cases(FIVE, 4, "Score: 4 (max 5)", "Score: 4（满分5分）", "Score: 4 (1-5)", "Score: 4/5 (80%)"),
    *cases(FIVE, 4, "Score: 4 on a 5-point scale", "Score: 4 because it has 9 out of 10 facts", "Score：４"),
]
CLEAR_WORDINGS = [
    *cases(
        FIVE,
        2,
        "2. The reply is stiff.",
        "2: stiff",
        "**2** – stiff",
        "2 - Stiff.\nIt has 3 flaws.",
        "LABEL: 2",
    ),
    *cases(FIVE, 1, "1 - The reply is rude."),
    *cases(FIVE, 2.5, "2.5 - The reply is stiff."),
    *cases(FIVE, None, "1. It is clear.\n2. It is short.", "2. It is clear.\n3. It is short.", "3 - 1 = 2"),
    *cases(
        FIVE,
        None,
        "5 - flawless\n3 - fair\n1 - poor",
        "2, maybe 3",
        "2 - or 3, I am unsure",
        "2. Stiff.\nScore: 4",
    ),
    *cases(
        TOPIC,
        1,
        'EXPLANATION: Not unrelated.\nLABEL: "relevant"',
        "**Label:** Relevant",
        '{"label": "relevant"}',
    ),
    *cases(TOPIC, None, "LABEL: not relevant", "LABEL: partly relevant", "LABEL: relevant or unrelated"),
    *cases(
        PASS, 1, "Result: PASS\nIt cites sources.", "It cites sources.\nResult: pass", "Fine.\nAnswer: yes"
    ),
    *cases(INSPECT, 1, "My first thought was GRADE: I, but no.\n\nGRADE: C", "It matches, so GRADE: C"),
    *cases(TEN, 7, "It is on topic.\nRelevance score: 7", "Relevance score: 7\nReason: it is on topic."),
    *cases(
        PAIR,
        "second",
        "The second is fuller. Therefore, the order is:\n\nAssistant 2 > Assistant 1",
        "Assistant 1 < Assistant 2",
        "[Assistant 2] > [Assistant 1]\n\nThe second is fuller.",
        "So the ordering by relevance is Assistant 2 > Assistant 1.",
        "Verdict: Assistant 1 < Assistant 2",
        "Style: Assistant 1 > Assistant 2\nOverall: Assistant 2 > Assistant 1",
        "B: It names the missing step.",
        "**B:** The second is better.",
        "Output (b) is better. Output (a) is fine but long.",
        "Output (a) is long.\n\nBased on the above, **Output (b) is better**.",
        "Output (a) is long, so Output (b) is better.",
        "Response B is the better response because it is right.",
        "LABEL: B",
        "So, the final decision is Response 2.",
        "Winner: B is clearly more accurate",
        "Therefore, the answer is:\n\n2",
        "Both try.\nFinal answer: B",
        '{"better_response": "B"}',
    ),
    *cases(PAIR, "tie", "Both are right.\n\nAssistant 1 = Assistant 2"),
    *cases(
        PAIR,
        None,
        "A: Too short.\nB: Complete.",
        "A: Too short. B: Complete.",
        "A: The second is better.",
        "A: It rambles.\nResponse B: It is right.",
        "3\n\nThis is the result. Assistant 1 gets it.",
        "B: This one is much worse.",
        "Assistant 2 > Assistant 1 > Assistant 3",
        "Assistant 1 > Assistant 2\nAssistant 2 > Assistant 1",
        "Assistant 1 >= Assistant 2",
        "It shows that 2 > 1.",
        "Output (a) is better.\n\nOn reflection, the other is right.",
        "Some say that Output (a) is better.",
        "Output (a) is hardly better.",
        "Winner: Assistant 3",
    ),
]


@pytest.mark.parametrize(
    ("text", "rubric", "expected"),
    [*OWN_WORDS, *UNREADABLE_ENDS, *PASSING_MENTIONS, *OTHER_SCALES, *CLEAR_WORDINGS],
)
def test_only_the_judges_own_clear_verdict_is_read(text, rubric, expected):
    assert read(text, rubric) == expected


@pytest.mark.parametrize("strict", [True, False])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r'{"score": {"explanation": "It has \(x\), \underline{y} and C:\\dir.", "score": 6}}', 6),
        ('```json\n{"score": {"explanation": "Fine, }", "score": 6,\n},\n}\n```', 6),
        ("{'score': {'explanation': 'Fine.', 'score': 6}}", 6),
        ('Here you go: {"score": {"explanation": "Fine.", "score": 6},} Thanks.', 6),
        ('{"score": {"explanation": "Fine.", "score": 6, "score": 5,}}', None),
        ('{"reason": "a "b" c", "parts": {"score": 9}, "score": 3}', None),
    ],
)
def test_small_slips_in_json(text, expected, strict):
    assert read(text, TEN, strict=strict) == expected
