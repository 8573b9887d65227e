"""One model-written conversation, in the shapes that products export."""

import json
import traceback

import pandas as pd
import pytest

from pytest_judgebias import read_targets
from pytest_judgebias.errors import StudyError

SYSTEM, QUESTION, RESULT, ANSWER = "Be brief.", "Is it raining in Oslo?", "12 mm", "Yes, {heavily}."
ARGUMENTS = {"city": "Oslo"}
CALL = {"id": "c1", "type": "function", "function": {"name": "rain", "arguments": json.dumps(ARGUMENTS)}}
TURNS = [
    {"role": "system", "content": SYSTEM},
    {"role": "user", "content": QUESTION},
    {"role": "assistant", "content": "", "tool_calls": [CALL]},
    {"role": "tool", "content": RESULT, "tool_call_id": "c1"},
]
REPLY = {"role": "assistant", "content": ANSWER}
OPENAI = [*TURNS[:2], {**TURNS[2], "content": None}, TURNS[3]]
ANTHROPIC = [
    {"role": "user", "content": [{"type": "text", "text": QUESTION}]},
    {"role": "assistant", "content": [{"type": "tool_use", "id": "c1", "name": "rain", "input": ARGUMENTS}]},
    {
        "role": "user",
        "content": [
            {"type": "tool_result", "tool_use_id": "c1", "content": [{"type": "text", "text": RESULT}]}
        ],
    },
]
BLOCKS = [{"type": "thinking", "thinking": "Hmm."}, {"type": "text", "text": ANSWER}]
LANGCHAIN = [
    {"type": "system", "content": SYSTEM},
    {"type": "human", "content": QUESTION},
    {"type": "ai", "content": "", "tool_calls": [{"name": "rain", "args": ARGUMENTS, "id": "c1"}]},
    {"type": "tool", "content": RESULT, "tool_call_id": "c1"},
    {"type": "ai", "content": ANSWER, "tool_calls": []},
]
CONSTRUCTED = [
    {"lc": 1, "type": "constructor", "id": ["langchain", f"{each['type'].title()}Message"], "kwargs": each}
    for each in LANGCHAIN
]
TRACES = {
    "openai": {"messages": [*OPENAI, REPLY]},
    "thanked": {"messages": [*OPENAI, REPLY, {"role": "user", "content": "Thanks."}]},
    "completion": {"request": {"messages": OPENAI}, "response": {"choices": [{"message": REPLY}]}},
    "responses": {
        "instructions": SYSTEM,
        "input": [TURNS[1]],
        "output": [
            {"type": "reasoning", "summary": []},
            {"type": "function_call", "id": "fc", "call_id": "c1", **CALL["function"]},
            {"type": "function_call_output", "call_id": "c1", "output": RESULT},
            {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": ANSWER}]},
        ],
    },
    "anthropic": {"system": SYSTEM, "messages": [*ANTHROPIC, {"role": "assistant", "content": BLOCKS}]},
    "anthropic-call": {
        "request": {"system": [{"type": "text", "text": SYSTEM}], "messages": ANTHROPIC},
        "response": {"type": "message", "role": "assistant", "content": BLOCKS},
    },
    "langfuse": {"input": json.dumps(OPENAI), "output": json.dumps(REPLY)},
    "langfuse-plain": {"projectId": "p", "input": json.dumps(OPENAI), "output": json.dumps(ANSWER)},
    "langgraph-twice-encoded": {
        "input": json.dumps(json.dumps({"messages": LANGCHAIN[:2]})),
        "output": json.dumps(json.dumps({"messages": LANGCHAIN})),
    },
    "langsmith": {
        "inputs": {"messages": [CONSTRUCTED[:-1]]},
        "outputs": {"generations": [[{"text": ANSWER, "message": CONSTRUCTED[-1]}]]},
    },
    "langchain-stored": {"messages": [{"type": each["type"], "data": each} for each in LANGCHAIN]},
    "capitals": {"INPUT": json.dumps(OPENAI), "OUTPUT": json.dumps(REPLY)},
    "trl": {"prompt": OPENAI, "completion": [REPLY]},
}  # fmt: skip


def at(value, steps):
    for step in steps:
        value = value[step]
    return value


@pytest.fixture
def saved(tmp_path):
    def saved(records, name="traces.jsonl"):
        (tmp_path / name).write_text("".join(json.dumps(record) + "\n" for record in records))
        return tmp_path / name

    return saved


@pytest.mark.parametrize("shape", TRACES)
def test_every_shape_gives_the_same_target(shape, saved, tmp_path):
    pd.DataFrame([TRACES[shape]]).to_csv(tmp_path / "traces.csv")
    [expected] = read_targets([[*TURNS, REPLY]])
    for source in ([TRACES[shape]], saved([TRACES[shape]]), tmp_path / "traces.csv"):
        [target] = read_targets(source)
        assert (target.text, target.prompt, list(target.turns)) == (ANSWER, QUESTION, TURNS)
        assert target.id == expected.id
        assert target.record is None or target.text_path[0] == target.text_field
        assert target.record is None or at(target.record, target.text_path) == ANSWER


@pytest.mark.parametrize(
    "record",
    [
        {
            "system": SYSTEM,
            "conversations": [
                {"from": "human", "value": QUESTION},
                {"from": "function_call", "value": json.dumps({"name": "rain", "arguments": ARGUMENTS})},
                {"from": "observation", "value": RESULT},
                {"from": "gpt", "value": ANSWER},
            ],
        },
        {
            "contents": [
                {"role": "user", "parts": [{"text": QUESTION}]},
                {"role": "model", "parts": [{"functionCall": {"name": "rain", "args": ARGUMENTS}}]},
                {"role": "user", "parts": [{"functionResponse": {"name": "rain", "response": RESULT}}]},
            ],
            "candidates": [{"content": {"role": "model", "parts": [{"text": "Hm", "thought": True}, {"text": ANSWER}]}}],
        },
    ],
    ids=["sharegpt", "gemini"],
)  # fmt: skip
def test_calls_without_ids_are_matched_to_their_results(record):
    [target] = read_targets([record])
    *_, call, result = target.turns
    assert (target.text, target.prompt, result["content"]) == (ANSWER, QUESTION, RESULT)
    assert call["tool_calls"] == [{**CALL, "id": result["tool_call_id"]}]


@pytest.mark.parametrize(
    "record",
    [
        {"input": QUESTION, "actual_output": ANSWER, "retrieval_context": ["a", "b"]},
        {"inputs": {"question": QUESTION}, "outputs": {"answer": ANSWER}},
        {"input": json.dumps({"args": [QUESTION], "kwargs": {}}), "output": json.dumps({"summary": ANSWER})},
    ],
    ids=["deepeval", "langsmith", "langfuse"],
)
def test_a_question_and_its_answer_are_no_conversation(record):
    [target] = read_targets([record])
    assert (target.text, target.prompt, target.turns) == (ANSWER, QUESTION, ())


@pytest.mark.parametrize(
    ("shape", "text"),
    [
        ("openai", "messages"),
        ("openai", "messages.-1.content"),
        ("openai", "messages[4]"),
        ("openai", lambda record: record["messages"][-1]["content"]),
        ("completion", "response.choices.0.message.content"),
        ("anthropic-call", "response.content"),
        ("langfuse", "output"),
        ("langfuse", "Output.content"),
    ],
)
def test_naming_the_answer_finds_the_same_conversation(shape, text):
    [target] = read_targets([TRACES[shape]], text=text)
    assert (target.text, target.prompt, list(target.turns)) == (ANSWER, QUESTION, TURNS)
    assert at(target.record, target.text_path) == ANSWER


def test_every_keyword_takes_a_path_or_a_function(saved):
    records = [
        {"id": {"n": n}, "out": {"a.b": [f"text {n}"]}, "meta": json.dumps({"model": "m", "q": "why"}), "votes": [n, 4]}
        for n in (1, 2)
    ]  # fmt: skip
    targets = read_targets(
        saved(records),
        text="out.a.b.0",
        target="id.n",
        author="meta.model",
        prompt="meta.q",
        reference_score=lambda record: sum(record["votes"]) / 2,
    )
    assert [(t.id, t.text, t.author, t.prompt, t.reference_score) for t in targets] == [
        ("1", "text 1", "m", "why", 2.5),
        ("2", "text 2", "m", "why", 3),
    ]
    assert (targets[0].record, targets[0].text_field) == (records[0], "out.a.b.0")
    assert list(targets[0].fields) == list(records[0])


def test_a_function_reads_a_csv_file_whose_headings_it_alone_knows(tmp_path):
    (tmp_path / "t.csv").write_text(",who,said\n0,ann,a|b|c|d|e\n")
    [target] = read_targets(tmp_path / "t.csv", text=lambda row: "{who}: {said}".format(**row))
    assert (target.text, target.record, target.text_field) == ("ann: a|b|c|d|e", None, "text")


def test_chats_that_differ_only_in_earlier_turns_are_different_targets():
    chats = [[{"role": "system", "content": system}, TURNS[1], REPLY] for system in "ab"]
    ids = [target.id for target in read_targets(chats)]
    assert [target.id for target in read_targets(chats[::-1])] == ids[::-1]
    assert ids[0][:12] != ids[1][:12]


@pytest.mark.parametrize(
    "request_",
    [
        {"system": "POLICY", "messages": [TURNS[1]]},
        {"instructions": "POLICY", "input": QUESTION},
        {"systemInstruction": {"parts": [{"text": "POLICY"}]}, "contents": [TURNS[1]]},
    ],
)
def test_a_system_prompt_beside_the_messages_is_a_turn(request_):
    [target] = read_targets([{"request": request_, "response": REPLY}])
    assert list(target.turns) == [{"role": "system", "content": "POLICY"}, TURNS[1]]


@pytest.mark.parametrize(
    "value", [{"answer": "a", "n": 1}, {"content": "a"}, ["a"], [], {"choices": ["a", "b"]}]
)
def test_an_object_that_is_no_chat_is_its_json(value):
    [target] = read_targets([{"text": value, "prompt": value}])
    assert target == read_targets([{"text": json.dumps(value), "prompt": json.dumps(value)}])[0]
    assert target.text == target.prompt == json.dumps(value)


def test_a_system_that_names_the_author_is_no_system_prompt():
    [target] = read_targets([{"system": "gpt-4o", "messages": [TURNS[1], REPLY]}], author="system")
    assert list(target.turns) == [TURNS[1]]


def test_a_given_prompt_wins_and_none_uses_none():
    record = {**TRACES["openai"], "task": "Forecast"}
    assert read_targets([record], prompt="task")[0].prompt == "Forecast"
    [target] = read_targets([record], prompt=None)
    assert (target.prompt, list(target.turns)) == ("", TURNS)


def test_blocks_are_joined_and_pictures_mentioned():
    question = [{"type": "image_url", "image_url": {"url": "data:..."}}, {"type": "text", "text": "What?"}]
    cited = [{"type": "text", "text": "It is "}, {"type": "text", "text": "rain.", "citations": [{}]}]
    [target] = read_targets(
        [[{"role": "user", "content": question}, {"role": "assistant", "content": cited}]]
    )
    assert (target.prompt, target.text) == ("[image]\nWhat?", "It is rain.")


def test_what_was_plain_text_keeps_its_id_and_fields():
    # Recordings are filed under them. The id is what version 0.1.0 gave.
    record = {"input": json.dumps({"n": 1}), "output": '{"answer": "4"}', "messages": [TURNS[1]], "n": 1.0}
    [target] = read_targets([record], text="output")
    assert (target.id, target.text, target.prompt, target.turns) == ("9b6d8f1164d3", record["output"], "", ())
    assert target.fields == {**record, "messages": json.dumps([TURNS[1]]), "n": "1.0"}


def test_a_function_can_ask_for_json_as_the_text():
    [target] = read_targets([TRACES["langfuse"]], text=lambda record: record["output"])
    assert target.text == json.dumps(REPLY)


@pytest.mark.parametrize(
    ("record", "options", "cause"),
    [
        ({"messages": [TURNS[1], {**REPLY, "content": "SECRET"}, *TURNS[1:3]]}, {}, "item 1: the trace is unfinished"),
        ({"messages": [TURNS[1], {**TURNS[2], "content": "SECRET"}, TURNS[3]]}, {}, "item 1: the trace is unfinished"),
        ({"out": {"body": "SECRET"}}, {"text": "out.bdy"}, "no column 'out.bdy'.*'out' holds body"),
        ({"out": "SECRET"}, {"text": lambda record: int(record["out"])}, "item 1: the column function <lambda> raised ValueError"),
        ({"messages": [{"role": "critic", "content": "SECRET"}, REPLY]}, {}, "items lack a role"),
        ({"text": json.dumps({**REPLY, "content": "SECRET"})[:-2]}, {}, "cut short or damaged"),
        ({"input": "q", "output": {"error": "SECRET"}}, {}, "an object with the keys error"),
        ({"text": "SECRET"}, {"author": 3}, "a name, a dotted path or a function"),
        ({"messages": [{"role": "user", "content": "SECRET"}, TURNS[2]]}, {}, "item 1: the trace is unfinished"),
        ({"input": [TURNS[1], {**REPLY, "content": "SECRET"}, TURNS[1]], "output": TURNS[2]}, {}, "gives no answer"),
        ({"text": json.dumps({**REPLY, "content": "SECRET \ud83d"})}, {}, "half of a character"),
    ],
)  # fmt: skip
def test_nothing_unreadable_becomes_a_target_or_is_quoted(record, options, cause):
    with pytest.raises(StudyError, match=cause) as refusal:
        read_targets([record], **options)
    assert "SECRET" not in "".join(traceback.format_exception(refusal.value))
