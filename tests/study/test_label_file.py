import pytest

import pytest_judgebias as jb

TARGETS = [{"target": f"t{n}", "text": f"Answer {n}"} for n in range(3)]


def means(**columns):
    rows = [{"target": f"t{n}", **{name: cells[n] for name, cells in columns.items()}} for n in range(3)]
    study = jb.Study("s", [jb.SimulatedJudge("j")], TARGETS, human_labels=rows)
    return [label.mean for label in study.human_labels.values()]


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"reference_score": ["3, 2", "4; 5", "1"]}, [2.5, 4.5, 1]),
        ({"reference_score": ["3,5", "4", "1,5"]}, [3.5, 4, 1.5]),
        ({"reference_score": ["3,33", "4,2", "1"]}, [3.33, 4.2, 1]),
        ({"reference_score": [1, 2, 3], "reference_score_2": [3, 2, 5]}, [2, 2, 4]),
        ({"reference_score_ann": [1, 2, 3], "reference_score_bob": [3, 2, 5]}, [2, 2, 4]),
    ],
)
def test_raters_and_decimals_are_told_apart(columns, expected):
    assert means(**columns) == expected


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"reference_score": ["3,2", "4,5", "1,1"]}, "write '3; 2'"),
        (
            {"reference_score": [1, 2, 3], "reference_score_confidence": [5, 5, 5]},
            "reference_score_confidence",
        ),
    ],
)
def test_what_could_be_either_is_refused(columns, message):
    with pytest.raises(jb.StudyError, match=message):
        means(**columns)
