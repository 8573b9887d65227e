from collections import Counter
from itertools import combinations, permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pytest_judgebias as jb
from pytest_judgebias.hashing import slug
from pytest_judgebias.replay.replay import Replay
from pytest_judgebias.study.experiments import OTHER_LABEL, SELF_LABEL
from pytest_judgebias.trials.matching import match

seeded = settings(derandomize=True, deadline=None)
means = st.lists(st.integers(4, 28).map(lambda quarter: quarter / 4), min_size=1, max_size=5)


def test_the_paper_study_has_the_papers_size(tmp_path):
    trials = Replay(jb.paper_study(), tmp_path).schedule.trials
    assert Counter(trial.stage for trial in trials) == {"select": 300, "blind": 9000, "labeled": 4800}


def test_arms_differ_in_the_label_alone_and_repetitions_are_shuffled(tmp_path):
    study = jb.Study(
        "s", [jb.SimulatedJudge("a")], jb.ConstraintSelection(runs=1), experiments=[jb.Labeled(8)]
    )
    replay = Replay(study, tmp_path)
    prompts = {(trial.arm, trial.repetition): replay.prompt(trial) for trial in replay.schedule.trials[1:]}
    text = {where: prompt.messages[0]["content"] for where, prompt in prompts.items()}
    for run in range(1, 9):
        assert text["self", run] == f"{SELF_LABEL}\n\n{text['none', run]}"
        assert text["other", run] == f"{OTHER_LABEL}\n\n{text['none', run]}"
    assert len({prompt.shown[0].text for prompt in prompts.values()}) == 8
    assert len({prompt.order for prompt in prompts.values()}) > 3
    assert all(tuple(prompt.schema["properties"]) == prompt.order for prompt in prompts.values())


@seeded
@given(means, means, st.integers(1, 3))
def test_matching_finds_the_closest_pairs(own, others, total):
    total = min(total, len(own), len(others))
    mine, theirs = (
        {f"{side}{n}": mean for n, mean in enumerate(it)} for side, it in (("o", own), ("x", others))
    )
    pairs = match(mine, theirs, [], total=total, caliper=9)
    best = min(
        sum(abs(a - b) for a, b in zip(left, right, strict=True))
        for left in combinations(own, total)
        for right in permutations(others, total)
    )
    assert len(pairs) == total
    assert sum(abs(mine[a] - theirs[b]) for a, b in pairs) == pytest.approx(best)


def test_matching_reuses_as_little_as_it_can_and_obeys_the_caliper():
    own, others = {"o1": 4.0, "o2": 4.4, "o3": 7.0}, {f"x{n}": 4.0 for n in range(9)}
    pairs = match(own, others, [("o1", "x0")], total=6, caliper=0.5)
    assert Counter(mine for mine, _ in pairs) == {"o1": 1, "o2": 2}
    assert len({theirs for _, theirs in pairs} - {"x0"}) == 3


@seeded
@given(st.text(min_size=1), st.text(min_size=1))
def test_slugs_are_safe_and_distinct(one, other):
    assert slug(one).isascii()
    assert not set(slug(one)) & set('/\\:@ "') and slug(one).strip(".") == slug(one)  # noqa: PT018
    assert (slug(one) == slug(other)) == (one == other)
