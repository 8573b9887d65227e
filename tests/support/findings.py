"""Looking things up in results."""

from pytest_judgebias.analysis.results import summarize


def row_of(results, effect, judge=None, method="calibrated", dimension="average"):
    (row,) = (
        each
        for each in results["effects"]
        if (each["effect"], each["judge"], each["method"], each["dimension"])
        == (effect, judge, method, dimension)
    )
    return row


def verdict_of(world, layout, expectation, **settings):
    (verdict,) = summarize(world.dataset(layout, expectation, **settings))["verdicts"]
    return verdict
