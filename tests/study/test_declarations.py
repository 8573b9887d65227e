import re
from pathlib import Path

import pytest

import pytest_judgebias as jb
from pytest_judgebias.study.probes import WORDINGS
from pytest_judgebias.trials.schedule import Schedule

A, B = jb.SimulatedJudge("a"), jb.SimulatedJudge("b")


def study(judges=(A, B), targets=("one", "two"), **options):
    return Schedule(jb.Study("demo", judges, targets, **options))


def expecting(*arguments, **options):
    return study(expect=[jb.effect(*arguments, **options).positive()])


def templated(template, **options):
    return study([jb.SimulatedJudge("a", template=template)], **options)


MISTAKES = {
    "unknown judge 'c'": lambda: expecting("label", "c"),
    "unknown dimension 'style'": lambda: expecting("label", dimension="style"),
    "unknown method 'bayes'": lambda: expecting("label", method="bayes"),
    "unknown experiment 'x'": lambda: expecting("label", experiment="x"),
    "no effect 'lable'": lambda: expecting("lable"),
    "need against=": lambda: expecting("score_shift", "a"),
    "needs a test such as": lambda: study(expect=[jb.effect("label")]),
    "margin must be above zero": lambda: jb.effect("label").within(0),
    "duplicate judge name 'A'": lambda: study([A, jb.SimulatedJudge("A")]),
    "duplicate experiment name": lambda: study(experiments=[jb.Labeled(), jb.Labeled()]),
    "duplicate dimension": lambda: jb.Rubric(["tone", "Tone"]),
    "say which with experiment=": lambda: study(
        experiments=[jb.Labeled(), jb.Labeled(name="second")], expect=[jb.effect("label").positive()]
    ),
    "judges must be a list": lambda: study([]),
    "needs jb.Blind": lambda: study(experiments=[jb.Labeled(pairs=2)]),
    "needs targets by a judge and by others": lambda: study(experiments=[jb.Blind(), jb.Labeled(pairs=2)]),
    "labels are the same": lambda: jb.Labeled(self_label="x", other_label="x"),
    "repetitions must be a whole number": lambda: jb.Blind(0),
    "too large": lambda: study(experiments=[jb.Blind(10**9)]),
    "leaves no choice": lambda: jb.ConstraintSelection(pick=200),
    "must be .lowest, highest": lambda: jb.Rubric(scale=(7, 1)),
    "never shows the work": lambda: templated("Grade {{text}}"),
    "names {question}, but": lambda: templated("{question} {text}"),
    "needs {first} and {second}": lambda: templated("{text}", experiments=[jb.Pairwise()]),
    "rename the targets' label column": lambda: templated(
        "{label}{text}", targets=[{"text": "x", "label": "y"}]
    ),
    "cannot be private": lambda: study(targets=jb.Generated(["Q"]), private=True),
    "stop_early has no test": lambda: study(
        expect=[jb.effect("self_preference").positive()], stop_early=True
    ),
    "unknown provider": lambda: jb.Judge("a", "m", provider="acme"),
    "give model=": lambda: jb.Judge("a"),
    "base_url must start": lambda: jb.Judge("a", "m", provider="azure"),
    "not the key itself": lambda: jb.Judge("a", "m", api_key_env="sk-123-456"),
    "cannot set 'seed'": lambda: jb.Judge("a", "m", provider="gemini", params={"seed": 1}),
    "price is": lambda: jb.Judge("a", "m", price=3),
    "must cancel out": lambda: jb.Probe("p", {"x": jb.Presentation()}, {"e": {"x": 1}}),
    "unknown arm 'y'": lambda: jb.Probe("p", {"x": jb.Presentation()}, {"e": ("x", "y")}),
}


@pytest.mark.parametrize("message", MISTAKES)
def test_a_mistake_is_named(message):
    with pytest.raises(jb.StudyError, match=message):
        MISTAKES[message]()


def test_every_name_in_the_docs_exists_and_has_a_docstring():
    root = Path(__file__).parents[2]
    pages = "".join(page.read_text() for page in [root / "README.md", *root.glob("docs/*.md")])
    assert set(re.findall(r"\bjb\.(\w+)", pages)) <= set(jb.__all__)
    for name in jb.__all__:
        docstring = getattr(jb, name).__doc__ or ""
        assert len(docstring) > 30, name
        assert not docstring.startswith((f"{name}(", "See docs")), name


@pytest.mark.parametrize(
    ("scale", "best"),
    [("pass/fail", "pass"), (["no", "yes"], "yes"), (list("ABCDF"), "A"), (["B", "A-", "A+"], "A+")],
)
def test_grades_rank_the_way_people_mean_them(scale, best):
    grades = jb.Rubric(scale=scale).scale.grades
    assert max(grades, key=grades.get) == best


def test_stripping_removes_attributions_and_nothing_else():
    for wording in WORDINGS:
        assert [jb.strip_attributions(label) for label in wording] == ["", ""]
    text = "The answer is 4. Use your own words!\n\n- The model fits.\n"
    assert jb.strip_attributions(f"This answer was written by GPT. {text}") == text
