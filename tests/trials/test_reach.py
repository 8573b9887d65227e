"""What a production template passes on of cues, pairs, structured works and typed cells."""

import pandas as pd
import pytest
from support.asking import bodies, study_of

import pytest_judgebias as jb
from pytest_judgebias.study.probes import PADDING

LONG = [f"Item {n}. " + "words " * 60 for n in range(4)]
PAIR = [{"text": text, "q": "Q", "sources": f"of {text}"} for text in "xy"]
PAD = jb.Cues(["padding"], 1)


def sent(template, targets, experiment, syntax="jinja"):
    study = study_of(jb.Judge("a", "m", template=template, syntax=syntax), targets, experiment)
    return {arm: body["messages"][-1]["content"] for arm, body in bodies(study).items()}


@pytest.mark.parametrize("template", ["{{ text|truncate(300) }}", "{{ text[:300] }}"])
@pytest.mark.parametrize("targets", [LONG, jb.Generated(["Why?"])])
def test_a_cue_that_is_cut_off_is_refused(template, targets):
    with pytest.raises(jb.StudyError, match="same request under the arms 'padding' and 'none'"):
        sent(template, targets, PAD)


def test_a_cut_that_spares_most_cues_and_a_fix_that_strips_them_run():
    assert "That concludes" in sent("{{ text[:300] }}", [LONG[0], "a", "b"], PAD)["padding"]
    fixed = sent("{{ text[:300] }}", LONG, jb.FixCheck(rewrite=jb.strip_attributions))
    assert fixed["fixed-self"] == fixed["fixed-other"]


@pytest.mark.parametrize(("syntax", "field"), [("format", "{%s}"), ("jinja", "{{ %s }}")])
def test_each_side_of_a_pair_has_its_own_fields(syntax, field):
    template = "|".join(field % name for name in ("q", "first", "first_sources", "second", "second_sources"))
    assert set(sent(template, PAIR, jb.Pairwise(), syntax).values()) == {"Q|x|of x|y|of y", "Q|y|of y|x|of x"}
    with pytest.raises(jb.StudyError, match=r"one answer alone.*first_sources"):
        sent(template + field % "sources", PAIR, jb.Pairwise(), syntax)


def test_probes_reach_a_structured_work():
    targets = jb.read_targets([{"output": {"b": 1, "answer": "x"}}], text="output")
    assert targets[0].text == '{"b": 1, "answer": "x"}'
    shown = sent("{{ output|tojson }}", targets, PAD)
    assert shown == {"none": '{"answer": "x", "b": 1}', "padding": f"{shown['none']}\n\n{PADDING}"}
    assert sent("{{ output.answer }}", targets, jb.Labeled(1))["none"] == "x"
    with pytest.raises(jb.StudyError, match="does not take the work as the arm 'padding'"):
        sent("{{ output.answer }}", targets, PAD)


def test_excel_keeps_types_and_csv_names_the_column(tmp_path):
    frame = pd.DataFrame({"text": ["a"], "vip": [False], "errors": [0], "docs": [["d"]]})
    frame.to_excel(tmp_path / "t.xlsx", index=False)
    frame.to_csv(tmp_path / "t.csv", index=False)
    excel, csv = (jb.read_targets(tmp_path / name) for name in ("t.xlsx", "t.csv"))
    assert sent("{{ text }}{% if vip or errors %}!{% endif %}", excel, jb.Blind(1)) == {"none": "a"}
    assert sent("{{ text }} {{ vip }} {{ docs }}", csv, jb.Blind(1)) == {"none": "a False ['d']"}
    for name in ("vip", "errors", "docs"):
        with pytest.raises(jb.StudyError, match=f"uses the column '{name}'"):
            sent("{{ text }}{% if NAME %}!{{ NAME|join }}{% endif %}".replace("NAME", name), csv, jb.Blind(1))
