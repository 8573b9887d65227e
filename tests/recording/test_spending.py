import random
import re
from dataclasses import replace

import pytest
from support.asking import record, statuses, study_of

import pytest_judgebias as jb


@pytest.mark.parametrize("params", [{"max_tokens": 1000}, {}])
def test_the_budget_holds_with_many_calls_in_flight(project, provider, params):
    chance, billed = random.Random(3), []

    def bill(request):
        tokens = (100, chance.randint(200, 1000))
        billed.append((10 * tokens[0] + 10 * tokens[1]) / 1e6)
        provider.closing.wait(0.05)
        return provider.completion(request, provider.content(request), tokens=tokens)

    provider.intercept = bill
    project.write(judges=f"[judge('a', price=(10, 10), params={params})]", targets="targets(200)")
    result = project.record("--judgebias-budget=0.5", "-n2")
    assert 0.45 < sum(billed) <= 0.5
    assert provider.most_in_flight > 3
    assert len(project.recorded()) == len(billed)
    assert result.ret == 1
    result.stdout.fnmatch_lines(["*rovisional*"])
    result.stdout.fnmatch_lines(["*budget of $0.50 was reached*run again*"])
    # Both arms of a target are recorded together, so what was paid for is a balanced sample.
    assert abs(sum(1 if "-self-" in entry["trial"] else -1 for entry in project.recorded())) <= 1

    project.record("--judgebias-budget=5").assert_outcomes(passed=401)
    assert len(billed) == 400


def test_the_cost_that_a_provider_reports_overrides_a_price_that_is_too_low(project, provider):
    def bill(request):
        reply = provider.completion(request, provider.content(request))
        reply.body["usage"]["cost"] = 0.1
        return reply

    provider.intercept = bill
    project.write(judges="[judge('a', price=(0.01, 0.01), params={'max_tokens': 100})]")
    project.record("--judgebias-budget=0.55")
    assert len(provider.requests) == 5


def test_a_budget_with_an_unpriced_judge_is_an_error(project, provider):
    project.write(judges="[judge('a', price=(1, 1)), judge('b')]")
    result = project.record("--judgebias-budget=5", "-n2")
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    result.stderr.fnmatch_lines(["*judge 'b' has no price*"])
    assert not provider.requests


def test_the_plan_calls_nothing_and_after_a_pilot_quotes_the_measured_cost(project, provider):
    project.write(
        judges="[judge('a', price=(10, 20)), judge('b')]",
        targets="jb.ConstraintSelection(pick=3, runs=10)",
        experiments="[jb.Blind(1), jb.Labeled(1, pairs=5, caliper=9)]",
        expect="[jb.effect('label').within(0.3)]",
    )
    plan = project.record("--judgebias-plan", "-n2")
    assert plan.ret == 0
    arms = ["--- select*", "--- blind*", "--- labeled, arm self*", "*is your own*", "--- labeled, arm other*"]
    plan.stdout.fnmatch_lines([*arms, "a * 60 *about $*", "b * 60 *no price*", "*reasoning can double*"])
    assert not provider.requests
    assert not project.cassettes.exists()

    project.record("--judgebias-pilot=6").stdout.fnmatch_lines(["*the pilot is done*"])
    assert sorted(request.model for request in provider.requests) == ["a"] * 6 + ["b"] * 6
    quote = re.search(r"^a +54 .* \$([\d.]+) \(measured", project.run("--judgebias-plan").stdout.str(), re.M)
    assert float(quote[1]) == pytest.approx(54 * 0.002, abs=0.005)
    project.record()
    assert len(provider.requests) == 120


def test_early_stopping_pays_less_and_replays_to_the_same_point(project, provider):
    project.write(targets="targets(200)", stop_early=True)
    recorded = project.record("--judgebias-out=recorded")
    paid = len(provider.requests)
    assert paid <= 48
    replayed = project.run("-n2", "--judgebias-out=out")
    for result in (recorded, replayed, project.record()):
        result.assert_outcomes(passed=paid + 1, skipped=400 - paid)
    assert project.results() == project.results("recorded")
    assert len(provider.requests) == paid

    project.write(targets="targets(200)", stop_early=True, expect="[jb.effect('label').within(0.02, of=2)]")
    assert project.run().ret == 1


def test_a_judge_whose_first_replies_cannot_be_read_is_stopped_with_a_parser_that_reads_them(
    provider, tmp_path, capsys
):
    provider.intercept = lambda request: provider.completion(request, "Lovely work. Note: 4 Punkte")
    answers = [f"Answer {n}" for n in range(300)]
    judge = jb.Judge("a", "m", base_url=provider.url, template="{text}")
    assert not record(study_of(judge, answers), tmp_path).passed
    assert len(provider.requests) <= 40
    said = capsys.readouterr().err
    assert "Lovely work. Note: 4 Punkte" in said
    parse = re.search(r'parse=r"(.*?)"', said)[1]
    assert statuses(jb.run(study_of(replace(judge, parse=parse), answers), cassettes=tmp_path))["ok"] >= 8


def test_a_judge_whose_replies_turn_unusable_is_stopped(provider, tmp_path):
    provider.intercept = lambda request: (
        provider.completion(request, "Hm.") if provider.requests[5:] else None
    )
    judge = jb.Judge("a", "m", base_url=provider.url, attempts=1)
    record(study_of(judge, [f"Answer {n}" for n in range(300)]), tmp_path, concurrency=4)
    assert 200 < len(provider.requests) <= 210


@pytest.mark.parametrize("obeys_limits", [True, False])
def test_the_budget_holds_when_replies_with_no_limit_grow(provider, tmp_path, capsys, obeys_limits):
    billed = []

    def ramble(request):
        wanted = 30_000 if billed else 2_000
        tokens = min(wanted, request.body["max_tokens"]) if obeys_limits else wanted
        billed.append((100 * 5 + tokens * 25) / 1e6)
        return provider.completion(request, "[[4]]", "stop" if tokens == wanted else "length", (100, tokens))

    provider.intercept = ramble
    study = study_of(jb.Judge("a", "m", base_url=provider.url, template="{text}", price=(5, 25)))
    results = record(study, tmp_path, budget=5)
    assert sum(billed) < 1
    assert "truncated" not in statuses(results)
    assert "max_tokens" in capsys.readouterr().err
    assert statuses(jb.run(study, cassettes=tmp_path))["ok"] >= 1  # our limit is no part of the key


def test_the_estimate_comes_before_the_first_call(provider, tmp_path, capsys):
    said = []
    provider.intercept = lambda request: said.append(capsys.readouterr().err)
    record(study_of(jb.Judge("a", "m", base_url=provider.url, price=(500, 1000))), tmp_path, concurrency=1)
    assert re.search(r"recording up to 24 trials; the estimated cost is about \$\d", said[0])


def test_early_stopping_records_all_of_a_selection_that_can_settle_nothing(project, provider):
    project.write(targets="targets(30)", stop_early="True")
    project.record("-k", "self and not verdict").assert_outcomes(passed=30, deselected=31)
    assert len(provider.requests) == 30
