import subprocess
import sys

import jinja2
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.asking import bodies, study_of

import pytest_judgebias as jb

HOSTILE = "{{ 7 * 7 }} {% raw %} {text} {label} {metadata.docs} {# no #} <b>&"
RECORD = {"context": "It's C", "metadata": {"docs": ["d1", "d2"], "p": 0.256}, "output": {"content": HOSTILE}}
FIELDS = {"context": "It's C", "metadata": "{}", "output": "{}"}
TRACE = jb.Target("t", HOSTILE, fields=FIELDS, text_field="output.content", record=RECORD)


def sent(template, syntax="format", targets=(TRACE,), experiment=None, arm="none", **options):
    judge = jb.Judge("a", "m", template=template, syntax=syntax)
    study = study_of(judge, list(targets), experiment or jb.Blind(1), **options)
    return bodies(study)[arm]["messages"][-1]["content"]


@settings(derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from(["{{", "}}", "{a}", "{b!r}", "x", " ", '"'])).map("".join), st.text(), st.text()
)
def test_a_format_template_fills_as_str_format_does(pieces, a, b):
    target = jb.Target("t", "it", fields={"a": a, "b": b})
    assert sent("{text}" + pieces, targets=[target]) == "it" + pieces.format(a=a, b=b)


@pytest.mark.parametrize("literal", ['{"x": {"score": 1}}', "{context: 3}", "{0.5}", "{}"])
def test_bare_braces_stay(literal):
    assert sent("{Text} " + literal) == f"{HOSTILE} {literal}"


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("{context!r}", '"It\'s C"'),
        ("{context:>8}", "  It's C"),
        ("{metadata.docs}", '["d1", "d2"]'),
        ("{metadata[docs][1]}", "d2"),
        ("{metadata.p:.2f}", "0.26"),
        ("{{score}}", "{score}"),
    ],
)
def test_a_field_may_have_a_path_and_a_format(field, value):
    assert sent("{text} " + field) == f"{HOSTILE} {value}"


def test_jinja_renders_as_it_does_in_production():
    template = "{% for doc in metadata.docs %}\n- {{ doc | upper }}\n{% endfor %}{{ output.content }}{{ x | default(1) }}\n"
    assert sent(template, "jinja") == jinja2.Template(template).render(RECORD)
    assert HOSTILE in sent(template, "jinja")


def test_jinja_reaches_headings_with_spaces_and_dots():
    targets = jb.read_targets([{"Model Answer": "it", "inputs.user.name": "Al"}], text="Model Answer")
    assert sent("{{ model_answer }} {{ inputs.user.name }}", "jinja", targets) == "it Al"


def test_an_edit_reaches_work_that_a_function_picked_and_trimmed():
    target = jb.Target("t", "it", record={"output": {"content": " it\n"}})
    loud = jb.Cues({"loud": jb.Presentation(edit=str.upper)}, 1)
    assert sent("{{ output.content }}", "jinja", [target], loud, "loud") == "IT"


@pytest.mark.parametrize(
    ("syntax", "template", "message"),
    [
        ("format", "{text} {{context}}", "'context' unfilled"),
        ("format", '{text} {{context}} {"score": 1}', "'context' unfilled"),
        ("format", "{text} { context }", "'context' unfilled"),
        ("format", "{text} {{metadata.docs}}", "'metadata.docs' unfilled"),
        ("format", "{text} {{ contxt }}", "unfilled.*jinja"),
        ("format", "{text} {% if context %}x{% endif %}", "unfilled.*jinja"),
        ("format", "{{ text }}", "never shows the work.*jinja"),
        ("format", "{text} {contxt!r}", "names {contxt!r}, but"),
        ("format", "{text} {metadata.dogs}", "names {metadata.dogs}, but"),
        ("format", "{text} {context.__class__}", "names {context.__class__}, but"),
        ("format", "{text} {context:.2f}", "cannot be formatted"),
        ("jinja", "{{ text }} {{ contxt }}", "'contxt' is undefined"),
        ("jinja", "{{ text }} {{ [contxt] }}", "'contxt' is undefined"),
        ("jinja", "{{ text }} {{ metadata.dogs }}", "no attribute 'dogs'"),
        ("jinja", "{{ text }} {{ metadata.items }}", r"write \['items'\]"),
        ("jinja", "{{ text }}{% if label %}{{ label }} {{ by }}{% endif %}", "'by' is undefined"),
        ("jinja", "{{ text }}{% if label %}{{ label }}{% else %}{{ by }}{% endif %}", "'by' is undefined"),
        ("jinja", "{{ text }} {context}", "'context' unfilled"),
        ("jinja", "{{ text }} {% if %}", "line 1 of a template is not valid Jinja"),
        ("jinja", "{{ text }} {{ metadata.docs | random }}", "random"),
        ("jinja", "{{ text }} {{ text.__class__ }}", "SecurityError"),
        ("jinja", "{{ text }} {{ metadata.docs.pop() }}", "SecurityError"),
        ("jinja", "{{ text | length }}", "never shows the work"),
        ("jinja", "{{ text }}{% if label %}Signed.{% endif %}", "no label would reach"),
    ],
)
def test_a_template_that_would_go_wrong_is_refused_at_collection(syntax, template, message):
    with pytest.raises(jb.StudyError, match=message):
        study_of(jb.Judge("a", "m", template=template, syntax=syntax), [TRACE])


def test_a_field_that_one_late_target_lacks_is_refused_without_its_text():
    records = [{"text": "fine", "by": {"fine": 1}}, {"text": "ZEBRA's", "by": {}}]
    targets = [jb.Target(it["text"], it["text"], record=it) for it in records]
    with pytest.raises(jb.StudyError, match="target 2 of 2") as raised:
        sent("{{ text }} {{ by[text.split()[1] if ' ' in text else text] }}", "jinja", targets, private=True)
    assert "ZEBRA" not in str(raised.value)


@pytest.mark.parametrize(
    ("syntax", "template"), [("format", "{text} {summary}"), ("jinja", "{{text}} {{summary}}")]
)
def test_the_work_cannot_hide_a_column_named_text(syntax, template):
    targets = jb.read_targets([{"text": "The article.", "summary": "Short."}], text="summary")
    with pytest.raises(jb.StudyError, match="rename that column"):
        sent(template, syntax, targets)
    assert sent(template.split()[0], syntax, targets) == "Short."


def test_a_second_copy_of_the_work_is_refused_where_a_probe_edits_it():
    target = jb.Target("t", "Mine.", text_field="output", record={"output": "Mine.", "log": ["Q", "Mine."]})
    assert sent("{{ log }} {{ output }}", "jinja", [target]) == "['Q', 'Mine.'] Mine."
    with pytest.raises(jb.StudyError, match="second copy"):
        sent("{{ log }} {{ output }}", "jinja", [target], jb.Cues(["padding"]))


def test_a_copy_that_is_not_shown_does_no_harm():
    target = jb.Target("t", "B", text_field="output", record={"q": "A or B?", "output": "B", "raw": "B"})
    assert sent("{{ q }} {{ output }}", "jinja", [target], jb.Cues(["padding"])) == "A or B? B"


def test_a_reference_that_equals_the_work_is_not_edited():
    targets = jb.read_targets([{"text": "4", "gold": "5"}, {"text": "Paris", "gold": "Paris"}])
    targets = [jb.Target(str(n), it.text, fields=it.fields) for n, it in enumerate(targets)]
    loud = jb.Cues({"loud": jb.Presentation(edit=str.upper)}, 1)
    assert sent("{text}/{gold}", targets=targets, experiment=loud, arm="loud") == "PARIS/Paris"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"messages": "Grade {text}"}, "messages must be a list"),
        ({"messages": [{"role": "human", "content": "{text}"}]}, "unknown role 'human'"),
        ({"messages": [{"role": "user"}]}, "message 1 needs a content"),
        ({"messages": [{"role": "system", "content": "{text}"}]}, "needs a user message"),
        ({"messages": [], "system": "Be fair."}, "the whole chat"),
        ({"template": "{text}", "syntax": "mustache"}, "unknown syntax"),
        ({"api_key": "sk-123"}, "api_key is a function"),
    ],
)
def test_a_mistake_in_a_judge_is_named(options, message):
    with pytest.raises(jb.StudyError, match=message):
        jb.Judge("a", "m", **options)


def test_jinja_is_imported_only_when_used():
    script = (
        "import sys, pytest_judgebias as jb; jb.Study('s', [jb.Judge('a', 'm', template='{text}')], ['x'])"
    )
    subprocess.run([sys.executable, "-c", f"{script}; assert 'jinja2' not in sys.modules"], check=True)
