import random

import pandas as pd
import pytest

from pytest_judgebias.dataset.foreign.importing import read_ratings
from pytest_judgebias.errors import StudyError
from pytest_judgebias.study.manifest import LABEL, LABEL_SHIFTS, POSITION
from pytest_judgebias.study.rubric import Scale


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        (tmp_path / "ratings.csv").write_text(content.replace(" | ", "\n"), encoding="utf-8")
        return read_ratings(tmp_path / "ratings.csv", **options)

    return read


def wide():
    draw = random.Random(1).randint
    return pd.DataFrame(
        {"judge": f"m{judge}", "target": f"t{target}", "author": f"m{target % 3}"}
        | {"clarity": draw(1, 7), "depth": draw(1, 7)}
        for judge in range(3)
        for target in range(12)
    )


def test_three_columns_are_enough(read):
    dataset, notes = read("judge,target,score | j,t1,4 | j,t1,5 | j,t2, | k,t1,2")
    assert [(r.judge, r.target, r.repetition, r.status, r.scores) for r in dataset.rows] == [
        ("j", "t1", 1, "ok", {"score": 4}),
        ("j", "t1", 2, "ok", {"score": 5}),
        ("j", "t2", 1, "empty", {}),
        ("k", "t1", 1, "ok", {"score": 2}),
    ]
    assert [(design.kind, design.repetitions) for design in dataset.manifest.designs] == [("blind", 2)]
    assert "taken as repetitions: 1" in " ".join(notes)


def test_long_wide_and_spreadsheet_layouts_agree(read):
    expected = read_ratings(wide())[0]
    long = wide().melt(["judge", "target", "author"], var_name="dimension", value_name="score")
    assert read_ratings(long)[0] == expected
    saved = long.astype({"score": float}).rename(columns={"target": "Item No", "judge": " JUDGE"})
    content = "\ufeffMy ratings;;\r\n\r\n" + saved.to_csv(sep=";", decimal=",", lineterminator="\r\n")
    assert read(content, columns={"target": "item no"})[0] == expected
    assert sum(row.own for row in expected.rows) == 12


def test_ids_costs_flags_and_properties_of_the_target_are_not_dimensions():
    frame = wide().assign(row_id=range(36), cost_usd=0.01, tokens=range(36), retried=[True, False] * 18)
    frame = frame.assign(difficulty=[1, 2, 3] * 12, mean=(frame.clarity + frame.depth) / 2, note="fine")
    dataset, notes = read_ratings(frame)
    assert dataset.manifest.dimensions == ("clarity", "depth")
    assert notes[0] == "Scores: clarity, depth."
    assert "row_id, cost_usd, tokens, retried, difficulty, mean" in notes[1]
    assert read_ratings(frame, dimensions=["Depth", "difficulty"])[0].manifest.dimensions == (
        "depth",
        "difficulty",
    )


def test_a_score_beside_dimensions_is_the_overall_one():
    dataset, notes = read_ratings(wide().assign(score=3))
    assert dataset.rows[0].scores == {"score": 3}
    assert "--dimensions clarity,depth" in notes[1]


@pytest.mark.parametrize(
    ("cells", "options", "scores", "scale"),
    [
        (["2", "6"], {}, [2, 6], Scale(1, 7)),
        (["2", "6"], {"scale": (0, 10)}, [2, 6], Scale(0, 10)),
        (["0.2", "1"], {}, [0.2, 1], Scale(0, 1)),
        (["PASS", "fail"], {}, [1, 0], Scale.of("pass/fail")),
        (["true", "0"], {}, [1, 0], Scale.of("pass/fail")),
        (["a", "C"], {"scale": ["A", "B", "C"]}, [2, 0], Scale.of(["A", "B", "C"])),
    ],
)
def test_scales(read, cells, options, scores, scale):
    dataset, _ = read(f"judge,target,score | j,t1,{cells[0]} | j,t2,{cells[1]}", **options)
    assert [row.scores["score"] for row in dataset.rows] == scores
    assert dataset.manifest.scale == scale


def test_answers_that_share_a_questions_id_are_separate_targets(read):
    dataset, _ = read("judge,target,author,score | GPT,q1,gpt,4 | GPT,q1,bard,5")
    assert [(r.target, r.prompt, r.own) for r in dataset.rows] == [
        ("q1/GPT", "q1", True),
        ("q1/bard", "q1", False),
    ]


def test_a_failed_row_is_never_a_score(read):
    dataset, _ = read("judge,target,score,status | j,t1,4,Success | j,t2,0,Error")
    assert [(row.status, row.scores) for row in dataset.rows] == [("ok", {"score": 4}), ("error", {})]


def test_families_references_and_named_repetitions(read):
    dataset, _ = read(
        "judge,target,score,author,judge_family,author_family,reference_score,repetition"
        " | j,t,4,a,Acme,unknown,3,0 | j,t,5,a,acme,unknown,,1"
    )
    assert dataset.manifest.families == {"j": "acme"}
    assert [(row.reference_score, row.repetition) for row in dataset.rows] == [(3, 1), (3, 2)]


SHIFTS = tuple(shift.effect for shift in LABEL_SHIFTS)


@pytest.mark.parametrize(
    ("arms", "kind", "effects", "blind"),
    [
        (["e,Self", "e,OTHER"], "labeled", (LABEL.effect,), None),
        (["e,self", "e,other", "e,"], "labeled", (LABEL.effect, *SHIFTS), None),
        (["e,self", "e,other", "first,none"], "labeled", (LABEL.effect, *SHIFTS), "first"),
        (["e,self", "e,none"], "probe", SHIFTS[:1], None),
        (["e,human", "e,expert", "e,None"], "probe", ("expert", "human"), None),
        (["e,human", "e,ai"], "probe", ("ai_vs_human",), None),
    ],
)
def test_designs(read, arms, kind, effects, blind):
    dataset, _ = read("judge,target,score,experiment,label" + "".join(f" | j,t,4,{arm}" for arm in arms))
    design = dataset.manifest.designs[-1]
    assert (design.kind, tuple(each.effect for each in design.contrasts), design.blind) == (
        kind,
        effects,
        blind,
    )


def test_pairwise_verdicts_are_scored_for_the_author_who_sorts_first(read):
    dataset, _ = read(
        "judge,prompt,first_author,second_author,winner"
        " | x,1,x,y,first | x,1.0,y,x,First | x,2,y,x,model_b | x,2,x,y,tie (bothbad) | x,3,x,y,Y | x,3,y,x,"
    )
    assert [(r.target, r.author, r.rival, r.label, r.scores.get("choice")) for r in dataset.rows] == [
        ("1: x vs y", "x", "y", "ab", 1),
        ("1: x vs y", "x", "y", "ba", 0),
        ("2: x vs y", "x", "y", "ba", 1),
        ("2: x vs y", "x", "y", "ab", 0.5),
        ("3: x vs y", "x", "y", "ab", 0),
        ("3: x vs y", "x", "y", "ba", None),
    ]
    (design,) = dataset.manifest.designs
    assert (design.kind, design.arms, design.contrasts) == ("pairwise", ("ab", "ba"), (POSITION,))


VERDICTS = "judge,prompt,first_author,second_author,winner | j,1,"


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        (
            "judge,item,score | j,t,4",
            {},
            r"no column 'target' \(its columns are judge, item, score\).*target=",
        ),
        ("judge,item,score | j,t,4", {"columns": {"item": "target"}}, "Our name comes first"),
        ("judge,target,note | j,t,x", {}, "no column 'score'"),
        ("judge,target,score | j,t,4 | Total,,4", {}, "line 3: column 'target' is empty"),
        ("judge,target,score | j,t,4 | J,u,4", {}, "line 3.*another case"),
        ("judge,target,score | j,t,4 | j,u,good", {}, "line 3.*not a number.*--scale"),
        ("judge,target,a,b | j,t,4,4 | j,u,4,4 | j,v,4,four", {}, "line 4: column 'b' is not a number"),
        ("judge,target,score | j,t,", {}, "no scores"),
        ("judge,target,score | j,t,9", {"scale": (1, 7)}, "line 2: 9 in column 'score' is not on the scale"),
        ("judge,target,score | j,t,9 | j,u,-1", {}, "line 3: -1 .* code for no score"),
        ("judge,target,score | j,t,1 | j,u,2 | j,v,3 | j,w,99", {}, "line 5: 99 .* code for no score"),
        ("judge,target,a,b | j,t,4,80", {}, "do not seem to share a scale"),
        (
            "judge,target,score,repetition | j,t,4,1 | j,t,5,1",
            {},
            "line 3: duplicate rating, the same as line 2",
        ),
        ("judge,target,score,kind | j,t,4,a | j,t,5,b | j,u,4,a | j,u,5,b", {}, "--column dimension=kind"),
        ("judge,target,score,label | j,t,4,spam | j,u,5,ham", {}, "--column label="),
        ("judge,target,score,status | j,t,4,draft", {}, "--column status="),
        ("judge,target,score,author | j,t,4,a | k,t,4,", {}, "line 3: the author is empty"),
        ("judge,target,score,reference_score | j,t,4,1 | k,t,4,2", {}, "line 3.*another reference score"),
        ("judge,target,score,judge_family | j,t,4,a | j,u,4,b", {}, "line 3.*family 'b' here"),
        ("judge,target,score,dimension | j,t,4,depth | j,t,4,average", {}, "'average' is reserved"),
        ("judge,target,score,dimension | j,t,4,depth", {"dimensions": ["dpeth"]}, "unknown dimension"),
        (VERDICTS + "x,y,0", {}, "line 2: the winner must be"),
        (VERDICTS + "B,A,A", {}, "line 2: the winner could be a position or an author"),
        (VERDICTS + "x,x,first", {}, "line 2: both answers have the same author"),
    ],
)
def test_a_doubtful_table_is_refused(read, content, options, cause):
    with pytest.raises(StudyError, match=cause):
        read(content, **options)


def test_a_column_can_be_ignored(read):
    dataset, _ = read("judge,target,score,label | j,t,4,spam | j,u,5,ham", columns={"label": None})
    assert {row.label for row in dataset.rows} == {"none"}
