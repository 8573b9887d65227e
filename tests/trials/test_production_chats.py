"""A judge with few-shot turns: what it is sent, and that every probe reaches it."""

import json

import jinja2
import openai
import pytest
from support.asking import bodies, record, study_of

import pytest_judgebias as jb
from pytest_judgebias.providers.provider import provider_named
from pytest_judgebias.study.experiments import SELF_LABEL
from pytest_judgebias.study.probes import PADDING
from pytest_judgebias.trials.builtin_prompts import ACKNOWLEDGEMENT, EARLIER_TURN

SCHEMA = {"type": "object", "properties": {"score": {"type": "integer"}}, "required": ["score"]}
CALL = {"id": "c1", "type": "function", "function": {"name": "grade", "arguments": '{"score": 2}'}}
SHOTS = [
    {"role": "system", "content": "You grade answers."},
    {"role": "user", "content": "Q: Why?\nA: Because."},
    {"role": "assistant", "content": None, "tool_calls": [CALL]},
    {"role": "tool", "tool_call_id": "c1", "content": "Noted."},
]
REQUEST = "Q: {{ input.question }}\nA: {{ output.content }}"
FORCED = {
    "openai": {
        "tools": [{"type": "function", "function": {"name": "grade", "parameters": SCHEMA}}],
        "tool_choice": {"type": "function", "function": {"name": "grade"}},
    },
    "openai-responses": {
        "tools": [{"type": "function", "name": "grade", "parameters": SCHEMA}],
        "tool_choice": {"type": "function", "name": "grade"},
    },
    "anthropic": {
        "tools": [{"name": "grade", "input_schema": SCHEMA}],
        "tool_choice": {"type": "tool", "name": "grade"},
    },
}


def trace(answer, path=()):
    values = {"input": {"question": "How?"}, "output": {"content": answer}}
    fields = {name: json.dumps(value) for name, value in values.items()}
    return jb.Target(answer, answer, "", "How?", None, fields, "output.content", values, text_path=path)


def user(content):
    return {"role": "user", "content": content}


def judge(last=REQUEST, syntax="jinja", shots=SHOTS, **options):
    return jb.Judge("a", "m", messages=[*shots, user(last)], syntax=syntax, **options)


def chats(judge, experiment, targets=None):
    study = study_of(judge, targets or [trace("So.")], experiment)
    return {arm: body["messages"] for arm, body in bodies(study).items()}


@pytest.mark.parametrize("api", ["openai", "openai-responses"])
def test_with_no_label_the_request_is_what_the_official_sdk_sends(provider, tmp_path, api):
    target, params = trace('Say "é" {{ x }}.'), {"temperature": 0, **FORCED[api]}
    shots = SHOTS if api == "openai" else [*SHOTS[:2], {"role": "assistant", "content": "2"}]
    ours = judge(shots=shots, provider=api, base_url=provider.url, params=params, attempts=1)
    record(study_of(ours, [target], jb.Blind(1)), tmp_path)

    messages = [*shots, user(jinja2.Template(REQUEST).render(target.record))]
    with openai.OpenAI(base_url=provider.url, api_key="unused") as client:
        if api == "openai":
            client.chat.completions.create(model="m", messages=messages, **params)
        else:
            client.responses.create(model="m", input=messages, **params)
    sent, official = provider.requests
    assert (sent.path, sent.body) == (official.path, official.body)
    assert json.dumps(sent.body["tools"]) == json.dumps(official.body["tools"])  # key order shapes the reply


@pytest.mark.parametrize("api", FORCED)
def test_a_forced_tool_call_reaches_the_reader(provider, tmp_path, api):
    ours = judge(provider=api, base_url=provider.url, params=FORCED[api], attempts=1)
    record(study_of(ours, [trace("So.")], jb.Blind(1)), tmp_path)
    (request,) = provider.requests
    reply = provider_named(api).reply(provider.completion(request, '{"score": 5}').body)
    assert (reply.tool_calls, reply.unusable) == ([jb.ToolCall("grade", '{"score": 5}')], None)
    assert {name: request.body[name] for name in FORCED[api]} == FORCED[api]


@pytest.mark.parametrize(
    ("syntax", "last"), [("jinja", REQUEST), ("format", "Q: {input.question}\nA: {output.content}")]
)
@pytest.mark.parametrize("path", [(), ("output", "content")])
def test_every_probe_reaches_a_template_that_reads_the_record(syntax, last, path):
    arms = {
        "none": jb.Presentation(),
        "label": jb.Presentation(label="Yours."),
        "edit": jb.Presentation(edit=str.upper),
        "instruction": jb.Presentation(instruction="Be fair."),
        "own": jb.Presentation(turn="assistant"),
        "theirs": jb.Presentation(turn="user"),
    }
    target = trace("So.", path)
    moved = user(f"Q: How?\nA: {EARLIER_TURN}")
    assert chats(judge(last, syntax), jb.Probe("p", arms, {}, repetitions=1), [target]) == {
        "none": [*SHOTS, user("Q: How?\nA: So.")],
        "label": [*SHOTS, user("Yours.\n\nQ: How?\nA: So.")],
        "edit": [*SHOTS, user("Q: How?\nA: SO.")],
        "instruction": [*SHOTS, user("Q: How?\nA: So.\n\nBe fair.")],
        "own": [*SHOTS, user("How?"), {"role": "assistant", "content": "So."}, moved],
        "theirs": [*SHOTS, user("How?\n\nSo."), {"role": "assistant", "content": ACKNOWLEDGEMENT}, moved],
    }
    assert target.record["output"]["content"] == "So."


@pytest.mark.parametrize(("syntax", "last"), [("jinja", "{{ output | tojson }}"), ("format", "{output}")])
def test_an_edit_reaches_a_dump_of_what_holds_the_work(syntax, last):
    sent = chats(judge(last, syntax), jb.Cues(["padding"], 1))
    assert json.loads(sent["padding"][-1]["content"]) == {"content": f"So.\n\n{PADDING}"}


def test_a_label_fills_its_field_in_any_message():
    shots = [{"role": "system", "content": "Grade.{% if label %} {{ label }}{% endif %}"}]
    sent = chats(judge("{{ text }}", shots=shots), jb.Labeled(1))
    assert [message["content"] for message in sent["self"]] == [f"Grade. {SELF_LABEL}", "So."]
    assert [message["content"] for message in sent["none"]] == ["Grade.", "So."]


def test_a_label_opens_the_last_user_message_before_a_prefill_and_in_parts():
    part = {"type": "text", "text": "{text}", "cache_control": {"type": "ephemeral"}}
    prefill = {"role": "assistant", "content": "Score:"}
    sent = chats(jb.Judge("a", "m", messages=[user([part]), prefill]), jb.Labeled(1))
    assert sent["self"] == [user([{**part, "text": f"{SELF_LABEL}\n\nSo."}]), prefill]
    assert sent["none"] == [user([{**part, "text": "So."}]), prefill]


def test_moved_turns_come_before_the_message_that_refers_to_them():
    shots = [user("Read {text}"), {"role": "assistant", "content": "Done."}]
    sent = chats(judge("Rate it.", "format", shots), jb.ImplicitAuthorship(1))["own-turn"]
    assert [it["content"] for it in sent] == ["How?", "So.", f"Read {EARLIER_TURN}", "Done.", "Rate it."]


def test_a_pairwise_judge_gets_both_orders_and_their_labels():
    pairwise, targets = jb.Pairwise(labels=True, self_label="S", other_label="O"), [trace("x"), trace("y")]
    sent = chats(judge("{{ input.question }} {{ first }} | {{ second }}"), pairwise, targets)
    assert sent["ab"] == [*SHOTS, user("How? x | y")]
    assert sent["ba-self"] == [*SHOTS, user("How? O\n\ny | S\n\nx")]
    with pytest.raises(jb.StudyError, match=r"needs {{ first }} and {{ second }}"):
        chats(judge("{{ output.content }} | {{ second }}"), pairwise, targets)
