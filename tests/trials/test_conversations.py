"""Targets that are the last answer of a chat."""

from dataclasses import replace

import pytest
from support.asking import bodies, files_in, record, study_of

import pytest_judgebias as jb
from pytest_judgebias.cli.main import main
from pytest_judgebias.trials.builtin_prompts import ACKNOWLEDGEMENT

CALLS = [
    {"id": f"fn.look:{n}", "type": "function", "function": {"name": "look", "arguments": arguments}}
    for n, arguments in enumerate(['{"order": 7}', "{oops"])
]
TURNS = [
    {"role": "system", "content": "You are a shop's agent."},
    {"role": "user", "content": "Where is <b>order</b> 7?"},
    {"role": "assistant", "content": None, "tool_calls": CALLS},
    {"role": "tool", "tool_call_id": "fn.look:0", "content": "Shipped."},
    {"role": "tool", "tool_call_id": "fn.look:1", "content": "Error."},
]
TRANSCRIPT = """\
system: You are a shop's agent.

user: Where is <b>order</b> 7?

assistant: [calls look with {"order": 7}]
[calls look with {oops]

tool: Shipped.

tool: Error."""
LOUD = jb.Cues({"loud": jb.Presentation(edit=str.upper)}, 1)


def chat(answer="Shipped.", turns=TURNS):
    values = {"messages": [*turns, {"role": "assistant", "content": answer}]}
    return jb.Target(
        answer, answer, prompt=TURNS[1]["content"], text_field="messages", record=values, turns=turns
    )


def asked(experiment, targets=None, **options):
    return bodies(study_of(jb.Judge("a", "m", **options), targets or [chat()], experiment))


def test_the_built_in_prompt_shows_the_conversation_and_an_edit_changes_the_last_answer_alone():
    sent = {arm: body["messages"][0]["content"] for arm, body in asked(LOUD).items()}
    assert f"<conversation>\n{TRANSCRIPT}\n</conversation>\n\n<work>\nShipped.\n</work>" in sent["none"]
    assert sent["loud"] == sent["none"].replace("<work>\nShipped.", "<work>\nSHIPPED.")


def test_a_prompt_that_is_no_turn_is_shown_too():
    sent = asked(jb.Blind(1), [replace(chat(), prompt="Be brief.")])["none"]["messages"][0]["content"]
    assert "<task>\nBe brief.\n</task>" in sent


@pytest.mark.parametrize(
    ("syntax", "template", "expected"),
    [
        ("format", "{conversation}|{text}", f"{TRANSCRIPT}|SHIPPED."),
        ("jinja", "{{ turns[3].content }}|{{ text }}", "Shipped.|SHIPPED."),
        ("jinja", "{% for it in messages[3:] %}{{ it.content }}|{% endfor %}", "Shipped.|Error.|SHIPPED.|"),
    ],
)
def test_a_template_reaches_the_conversation(syntax, template, expected):
    sent = asked(LOUD, [chat("Other."), chat()], template=template, syntax=syntax)
    assert sent["loud"]["messages"][0]["content"] == expected


def test_two_works_from_different_conversations_each_come_with_their_own():
    sent = asked(jb.Pairwise(), [chat("x"), chat("y", TURNS[:2])])["ab"]["messages"][0]["content"]
    first, second = sent.split("<second>")
    assert ("calls look" in first, "calls look" in second, "order</b> 7" in second) == (True, False, True)


def test_implicit_authorship_replays_the_real_turns():
    logged = [{**turn, "timestamp": 1} for turn in TURNS]
    sent = asked(jb.ImplicitAuthorship(1), [chat("It left.", logged)])
    own, theirs = sent["own-turn"]["messages"], sent["user-turn"]["messages"]
    assert own[:-1] == [*TURNS, {"role": "assistant", "content": "It left."}]
    assert theirs == [
        *TURNS,
        {"role": "user", "content": "It left."},
        {"role": "assistant", "content": ACKNOWLEDGEMENT},
        own[-1],
    ]


def test_anthropic_gets_the_turns_as_blocks():
    sent = asked(jb.ImplicitAuthorship(1), provider="anthropic", system="Grade.")["user-turn"]
    assert [block["text"] for block in sent["system"]] == ["Grade.", TURNS[0]["content"]]
    assert [turn["role"] for turn in sent["messages"]] == ["user", "assistant", "user", "assistant", "user"]
    assert sent["messages"][1]["content"] == [
        {"type": "tool_use", "id": "fn_look_0", "name": "look", "input": {"order": 7}},
        {"type": "tool_use", "id": "fn_look_1", "name": "look", "input": {"arguments": "{oops"}},
    ]
    assert sent["messages"][2]["content"] == [
        {"type": "tool_result", "tool_use_id": "fn_look_0", "content": "Shipped."},
        {"type": "tool_result", "tool_use_id": "fn_look_1", "content": "Error."},
        {"type": "text", "text": "Shipped."},
    ]
    assert (sent["tools"][0]["name"], sent["tool_choice"]) == ("look", {"type": "none"})


def test_the_responses_api_gets_the_turns_as_items():
    sent = asked(jb.ImplicitAuthorship(1), provider="openai-responses")["own-turn"]["input"]
    assert sent[:-1] == [
        *TURNS[:2],
        {"type": "function_call", "call_id": "fn.look:0", "name": "look", "arguments": '{"order": 7}'},
        {"type": "function_call", "call_id": "fn.look:1", "name": "look", "arguments": "{oops"},
        {"type": "function_call_output", "call_id": "fn.look:0", "output": "Shipped."},
        {"type": "function_call_output", "call_id": "fn.look:1", "output": "Error."},
        {"role": "assistant", "content": "Shipped."},
    ]


def test_a_function_gets_the_turns(tmp_path):
    seen = []
    judge = jb.Judge("a", function=lambda case: seen.append(case.messages) or 4)
    record(study_of(judge, [chat()], jb.ImplicitAuthorship(1)), tmp_path / "moved")
    assert [list(messages[: len(TURNS)]) for messages in seen] == [TURNS, TURNS]
    record(study_of(judge, [chat()], jb.Blind(1)), tmp_path / "blind")
    assert TRANSCRIPT in seen[-1][0]["content"]


@pytest.mark.parametrize("private", [False, True])
def test_the_report_shows_the_question_unless_the_study_is_private(tmp_path, private):
    targets = [chat(f"Answer {n}.") for n in range(6)]
    jb.run(study_of(jb.SimulatedJudge("a"), targets, private=private), out=tmp_path)
    assert main(["report", str(tmp_path)]) == 0
    page = (tmp_path / "s/report.html").read_text()
    assert ("<b>Question:</b> Where is &lt;b&gt;order&lt;/b&gt; 7?" in page) is not private
    assert ("Where is" in files_in(tmp_path)) is not private


def test_turns_that_only_call_tools_can_be_planned_and_simulated():
    targets, moved = [chat(f"Answer {n}.") for n in range(20)], jb.ImplicitAuthorship(1)
    assert '[calls look with {"order": 7}]' in jb.plan(study_of(jb.Judge("a", "m"), targets, moved))
    effects = jb.run(study_of(jb.SimulatedJudge("a", own_turn=1), targets, moved)).effects
    assert effects.estimate.iloc[0] == pytest.approx(1, abs=0.5)
