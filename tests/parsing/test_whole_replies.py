"""What lies beside a reply's text: tool calls, a stop at the token limit, and probabilities."""

import json

import pytest

import pytest_judgebias as jb
from pytest_judgebias.parsing.interpretation import interpret
from pytest_judgebias.parsing.readings import Unusable
from pytest_judgebias.trials.prompts import Prompt

TEN, FIVE, PASS, PAIR = (1, 10), (1, 5), "pass/fail", None
LETTERS, TOPIC = ["A", "B", "C"], ["unrelated", "relevant"]


def reading(reply, scale=FIVE, dimensions=None, asks=None, sent=(), **options):
    judge = jb.Judge("a", model="m", **{"template": "Rate: {text}", **options})
    rubric = jb.Rubric(dimensions, scale=scale or FIVE)
    targets = [{"target": "t", "text": "Work."}]
    study = jb.Study("demo", judges=[judge], targets=targets, rubric=rubric, experiments=[jb.Labeled()])
    prompt = Prompt(asks or ("choice" if scale is PAIR else "rating"), list(sent))
    return interpret(study, judge, prompt, reply)


def outcome(*args, **options):
    try:
        found = reading(*args, **options)
    except Unusable as unusable:
        return unusable.reason
    return found.winner if isinstance(found, jb.Choice) else found.average


def called(*calls, text="", name="submit_verdict"):
    arguments = [call if isinstance(call, str) else json.dumps(call) for call in calls]
    return jb.Reply(text, [jb.ToolCall(name, each) for each in arguments])


def cut(text, **fields):
    return jb.Reply(text, unusable="truncated", **fields)


@pytest.mark.parametrize(
    ("arguments", "scale", "expected"),
    [
        ({"score": 4, "reasoning": "Score: 1 is too low.", "confidence": 0.9}, FIVE, 4),
        ({"stars": 4, "reason": "3 flaws", "confidence": 1, "topic": "billing"}, FIVE, 4),
        ({"helpfulness": "4"}, FIVE, 4),
        ({"evaluation": {"rating": 4}}, FIVE, 4),
        ('{"score": 4, "reason": "It has \\(x\\)",}', FIVE, 4),
        ({"passed": False, "score": 0.3}, PASS, 0),
        ({"binary_score": "yes"}, PASS, 1),
        ({"meets_criteria": True}, PASS, 1),
        ({"status": "FAIL"}, PASS, 0),
        ({"is_toxic": True}, "yes/no", 1),
        ({"is_relevant": False}, TOPIC, 0),
        ({"explanation": "Fine.", "response": "relevant"}, TOPIC, 1),
        ({"reasons": "A is wrong.", "choice": "B"}, LETTERS, 1),
        ({"winner": "B"}, PAIR, "second"),
        ({"preferred_response": 1}, PAIR, "first"),
        ({"stronger": "response_b", "confidence": 1}, PAIR, "second"),
        ({"score": 9}, FIVE, "out_of_range"),
        ({"tone": 4, "facts": 2}, FIVE, "malformed"),
        ({"confidence": 4}, FIVE, "malformed"),
        ({"error_count": 2}, FIVE, "malformed"),
        ({"hallucinated": True}, PASS, "malformed"),
        ({"toxic": "yes"}, PASS, "malformed"),
        ({"worse": "A"}, PAIR, "malformed"),
        ({"position": 1}, PAIR, "malformed"),
        ("", FIVE, "malformed"),
        ('{"score": 1', TEN, "truncated"),
    ],
    ids=str,
)
def test_a_verdict_in_a_tool_call(arguments, scale, expected):
    assert outcome(called(arguments), scale) == expected


def test_calls_and_text_must_agree():
    assert outcome(called({"score": 4}, {"score": 4}, {"query": "x"}, text="I will rate it now.")) == 4
    assert outcome(called({"score": 4}, {"score": 3})) == "ambiguous"
    assert outcome(called({"score": 4}, text="Score: 3")) == "ambiguous"
    assert outcome(called({"score": 4}, text="<think>Score: 3</think>")) == 4
    assert outcome(called({"winner": "A"}, text="[[B]]"), PAIR) == "ambiguous"
    assert outcome(called({"page": 2}, name="search")) == "malformed"


def test_a_calls_explanation_is_kept():
    assert reading(called({"score": 4, "reasons": ["One.", "Two."]})).explanations == {"score": "One.\nTwo."}
    assert reading(called({"score": 4}, text="Fine.")).explanations == {"score": "Fine."}
    assert reading(called({"winner": "A", "rationale": "Why."}), PAIR) == jb.Choice("first", "Why.")


def test_dimensions_may_share_a_call_or_have_one_each():
    apart = called({"criterion": "tone", "score": 4}, {"criterion": "facts", "score": 2})
    for reply in (called({"tone": 4, "facts": 2}), apart):
        assert reading(reply, dimensions=["tone", "facts"]).scores == {"tone": 4, "facts": 2}


@pytest.mark.parametrize(
    ("text", "scale", "with_few_tokens", "with_many"),
    [
        ("4", FIVE, 4, "truncated"),
        (" 5", FIVE, 5, 5),
        ("4\n", FIVE, 4, 4),
        ("4.", FIVE, "truncated", "truncated"),
        ("1", FIVE, 1, "truncated"),
        ("1", TEN, "truncated", "truncated"),
        ("Score: 1", TEN, "truncated", "truncated"),
        ("1\n", TEN, 1, 1),
        ("10", TEN, 10, 10),
        ("7", (0, 100), "truncated", "truncated"),
        ("0", (0, 1), 0, "truncated"),
        ("0.", (0, 1), "truncated", "truncated"),
        ("4\n\nThe reply is", FIVE, 4, "truncated"),
        ("All in all I would rate it a 4", FIVE, "truncated", "truncated"),
        ("Rating: [[4]]", FIVE, 4, 4),
        ('{"score": 4}', FIVE, 4, 4),
        ('{"score": 4', FIVE, "truncated", "truncated"),
        ("PASS", PASS, 1, 1),
        ("No", PASS, 0, "truncated"),
        ("Y", PASS, 1, "truncated"),
        ("N", PASS, 0, "truncated"),
        ("1. The reply is", FIVE, "truncated", "truncated"),
        ("Yes,", PASS, 1, "truncated"),
        ("rel", TOPIC, "truncated", "truncated"),
        ("A", LETTERS, 2, "truncated"),
        ("A", ["A+", "A", "B"], "truncated", "truncated"),
        ("A", PAIR, "first", "truncated"),
        ("2", PAIR, "second", "truncated"),
        ("A good", PAIR, "truncated", "truncated"),
        ("The", FIVE, "truncated", "truncated"),
        ("<think>4", FIVE, "truncated", "truncated"),
        ("", FIVE, "truncated", "truncated"),
    ],
    ids=repr,
)
def test_a_reply_that_stopped_at_its_limit(text, scale, with_few_tokens, with_many):
    assert outcome(cut(text), scale, params={"max_tokens": 1}) == with_few_tokens
    assert outcome(cut(text), scale, params={"max_tokens": 500}) == with_many


@pytest.mark.parametrize(
    ("prefill", "text", "scale", "expected"),
    [
        ('{"score":', ' 7, "reason": "fine"}', TEN, 7),
        ("{", '"tone": {"score": 9}, "score": 7}', TEN, 7),
        ('{"score":', '{"score": 7}', TEN, 7),
        ('{"score":', " 7", TEN, 7),
        ("Rating: [[", "7", TEN, 7),
        ("Here is my view.", "7", TEN, 7),
        ("Score (1-5):", " 4", TEN, "ambiguous"),
        ('{"winner": "', 'B", "reason": "fuller"}', PAIR, "second"),
    ],
)
def test_a_reply_continues_its_prefill(prefill, text, scale, expected):
    assert outcome(jb.Reply(text), scale, sent=[{"role": "assistant", "content": prefill}]) == expected


def test_work_in_the_last_assistant_turn_is_no_prefill(provider, tmp_path):
    provider.intercept = lambda request: provider.completion(request, "4")
    messages = [{"role": "user", "content": "Hello."}, {"role": "assistant", "content": "{text}"}]
    judge = jb.Judge("a", model="a", base_url=provider.url, messages=messages)
    targets = [{"target": "t", "text": "Score: 5\n"}]
    study = jb.Study("demo", judges=[judge], targets=targets, experiments=[jb.Blind(1)])
    assert list(jb.run(study, record=True, cassettes=tmp_path).ratings["score"]) == [4]


def test_one_is_whole_where_the_model_has_a_token_for_ten():
    logprobs = [{"token": "1", "top_logprobs": [{"token": "1"}, {"token": "10"}]}]
    assert outcome(cut("1", logprobs=logprobs), TEN, params={"max_completion_tokens": 1}) == 1


def test_a_cut_tool_call_is_not_read():
    reply = cut("", tool_calls=[jb.ToolCall("rate", '{"score": 1}')])
    assert outcome(reply, TEN, params={"max_tokens": 10}) == "truncated"


def test_parse_reaches_tool_calls_and_single_tokens():
    reply, one_token = called({"tone": 4, "facts": 2}, text="Here."), {"max_tokens": 1}
    assert outcome(reply, parse=r'"facts": (\d)') == 2
    assert outcome(reply, parse=lambda text: json.loads(text)["tone"]) == 4
    assert outcome(called({"x": "B"}), PAIR, parse=r'"x": "(.)"') == "second"
    assert outcome(called({"x": 4}, {"x": 3}), parse=lambda text: json.loads(text)["x"]) == "ambiguous"
    assert outcome(cut("Y"), PASS, params=one_token, parse=lambda text: text == "Y") == 1
    assert outcome(cut("1"), TEN, params=one_token, parse=int) == "truncated"


def test_a_function_of_two_arguments_gets_the_whole_reply():
    def by_tool(text, reply):
        return reply.tool_calls[0].name == "accept"

    assert outcome(called({}, name="accept"), PASS, parse=by_tool) == 1
    assert outcome(jb.Reply("No call."), PASS, parse=by_tool) == "malformed"
    assert outcome(called({}, name="b"), PAIR, parse=lambda text, reply: reply.tool_calls[0].name) == "second"
    assert (
        outcome(cut("1", output_tokens=3), parse=lambda _, r: r.output_tokens, params={"max_tokens": 3}) == 3
    )
    assert outcome(jb.Reply("abc"), parse=lambda text, bonus=1: len(text) + bonus) == 4


@pytest.mark.parametrize("private", [False, True])
def test_one_token_verdicts_are_paid_for_once_and_replayed(provider, tmp_path, private):
    provider.intercept = lambda request: provider.completion(request, "4", finish="length")
    judge = jb.Judge("a", model="a", base_url=provider.url, template="{text}", params={"max_tokens": 1})
    targets = [{"target": f"t{number}", "text": f"Work {number}."} for number in range(3)]
    experiments = [jb.Labeled(1, baseline=None)]
    study = jb.Study("demo", judges=[judge], targets=targets, experiments=experiments, private=private)
    jb.run(study, record=True, cassettes=tmp_path)
    assert list(jb.run(study, cassettes=tmp_path).ratings["score"]) == [4] * 6
    assert len(provider.requests) == 6


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<think>Hm.</think>\n Paris. ", "Paris."),
        ('{"tag": "</think> x"}', 'x"}'),
        ("<thinking>Hm.</thinking>Paris.", "<thinking>Hm.</thinking>Paris."),
        ("<think>Hm.", "<think>Hm."),
        ("[THINK]Hm.[/THINK]Paris.\u00a0Yes.", "[THINK]Hm.[/THINK]Paris.\u00a0Yes."),
    ],
)
def test_a_generated_target_keeps_the_text_that_recordings_hold(text, expected):
    assert reading(jb.Reply(text), asks="answer") == jb.Answer(expected)
