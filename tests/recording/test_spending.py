import random
import re

import pytest
from support.project import TRIALS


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


def test_cassettes_are_listed_verified_and_pruned(project, provider):
    project.write(judges="[judge('a', price=(10, 20)), judge('gone')]")
    project.write(file="test_old.py", name="'old'")
    project.record()
    project.cli("cassettes", "list").stdout.fnmatch_lines(["demo * a * 24 * $0.048 * 20*-*-* a"])
    project.cli("cassettes", "verify").stdout.fnmatch_lines(["3 cassettes checked, 0 faults"])

    (project.path / "test_old.py").unlink()
    project.write(targets="targets(11)")
    project.cli("cassettes", "prune", "test_study.py").stdout.fnmatch_lines(
        ["old: kept*", "26 replies would go*"]
    )
    project.cli("cassettes", "prune").stdout.fnmatch_lines(
        ["*2 of 24 replies unused*", "50 replies would go*"]
    )
    assert len(project.recorded()) == 3 * TRIALS
    assert project.cli("cassettes", "prune", "--yes").ret == 0
    assert len(project.recorded()) == TRIALS - 2
    project.run().assert_outcomes(passed=TRIALS - 1)


@pytest.mark.parametrize(
    "change", [{"targets": "jb.read_targets('absent.csv')"}, {"before": "import nothing"}]
)
def test_pruning_keeps_what_it_cannot_judge(project, change):
    project.write()
    project.write(file="test_other.py", name="'other'")
    project.record()
    project.write(**change)
    project.cli("cassettes", "prune", "--yes")
    assert len(project.recorded()) == 2 * TRIALS


def test_a_judge_whose_replies_are_never_usable_is_stopped(project, provider):
    provider.intercept = lambda request: provider.completion(request, "Lovely work.")
    project.write(judges="[judge('a', attempts=1)]", targets="targets(300)")
    project.record("--judgebias-concurrency=4").stdout.fnmatch_lines(["*200 trials in a row*parse=*"])
    assert len(provider.requests) <= 204
