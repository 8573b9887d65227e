"""Model-written replies that are easy to misread. `expected` is null where one must be refused."""

import json
from pathlib import Path

import pytest

from pytest_judgebias.parsing.formats import read_choice, read_rating
from pytest_judgebias.parsing.readings import Unusable
from pytest_judgebias.study.rubric import Rubric

CASES = [json.loads(line) for line in Path(__file__).with_name("reply-cases.jsonl").read_bytes().splitlines()]


def read(case):
    try:
        if case["scale"] == "pairwise":
            return read_choice(case["reply"]).winner
        rubric = Rubric(case["dimensions"], scale=case["scale"])
        rating = read_rating(case["reply"], rubric, strict=case.get("builtin_prompt", False))
    except Unusable:
        return None
    return rating.scores if case["dimensions"] else rating.average


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["kind"])
def test_it_is_read_rightly_or_refused(case):
    allowed = [case["expected"], None] if case.get("refusal_ok") else [case["expected"]]
    assert read(case) in allowed
