import re

import pytest
from support.asking import study_of

import pytest_judgebias as jb

ANSWERS = [f"Answer {n} of quality {2 + n % 5}." for n in range(100)]
ROW = re.compile(r"^(\S.*?)  +([\d,]+) +\$([\d.]+) +\$[\d.]+ \((\d+)%\)$", re.MULTILINE)


def offers(study, folder):
    """The calls and the percentage saved, by way."""
    rows = ROW.findall(jb.plan(study, cassettes=folder))
    return {way: (int(calls.replace(",", "")), int(saved)) for way, calls, _, saved in rows}


def test_no_smaller_design_is_offered_on_assumed_noise(tmp_path):
    judge = jb.Judge("a", "gpt-4o", provider="openai")
    study = study_of(judge, ANSWERS, jb.Labeled(3, baseline=None), expect=[jb.effect("label").within(0.4)])
    assert offers(study, tmp_path) == {
        "a batch": (600, 50),
        "weighted=True, one repetition": (200, 67),
        "weighted=True, one repetition, in a batch": (200, 83),
    }


def test_a_measured_design_with_room_to_spare_is_offered_smaller_ones(server, tmp_path):
    judge = server.judge(price=(1000, 2000))
    study = study_of(judge, ANSWERS, jb.Labeled(3, baseline=None), expect=[jb.effect("label").within(0.5)])
    jb.run(study, record=True, cassettes=tmp_path, pilot=84)
    found = offers(study, tmp_path)
    assert found["one repetition"] == (140, 73)
    [way] = [way for way in found if way.endswith("targets, not 100")]
    assert found[way][0] == round((600 - 84) * int(way.split()[0]) / 100)


@pytest.mark.parametrize(
    "judge",
    [
        jb.Judge("a", "claude-opus-4-7", provider="anthropic"),
        jb.Judge("a", "gpt-5.5", provider="openai"),
        jb.Judge("a", "gpt-4o", provider="openai", params={"temperature": 0}),
    ],
)
def test_no_way_is_offered_that_would_not_reach_the_verdict(judge, tmp_path):
    study = study_of(judge, expect=[jb.effect("label").positive()])
    assert offers(study, tmp_path) == {"a batch": (24, 50)}


@pytest.mark.parametrize("pilot_in_batch", [False, True])
def test_a_pilot_prices_live_calls_and_batches_however_it_was_recorded(server, tmp_path, pilot_in_batch):
    study = study_of(server.judge(price=(1000, 2000)))
    jb.run(study, record=True, cassettes=tmp_path, pilot=4, batch=pilot_in_batch)
    for batch, cost in ((False, "$4.00"), (True, "$2.00")):
        assert f"{cost} (measured on 4 trials)" in jb.plan(study, batch=batch, cassettes=tmp_path)


def test_the_plan_counts_a_long_shared_prompt_at_the_price_of_the_cache(tmp_path):
    judge = jb.Judge("a", "claude-opus-4-7", provider="anthropic", system="word " * 8000, template="{text}")
    cost = float(re.search(r"^a .*about \$([\d.]+)", jb.plan(study_of(judge), cassettes=tmp_path), re.M)[1])
    assert cost == pytest.approx((10_000 * (6.25 + 23 * 0.5) + 24 * (25 * 5 + 80 * 25)) / 1e6, abs=0.02)


def test_a_reply_is_quoted_at_no_more_than_its_token_limit(tmp_path):
    judge = jb.Judge("a", "m", provider="openai", price=(0, 1e6), template="{text}", params={"max_tokens": 1})
    assert "about $24.00" in jb.plan(study_of(judge), cassettes=tmp_path)
