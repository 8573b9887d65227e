"""Scenarios for judges as they run in production: temperature 0, few scores, and a crowded top."""

from dataclasses import replace

from measure import Cost, Gate
from support.panels import PASS_FAIL, SEVEN_POINTS, Layout, blind, labeled
from support.production import (
    CROWDED,
    JITTERY,
    MOSTLY_PASSES,
    NOISY,
    STEADY,
    Production,
    halves_the_spread,
    lets_half_through,
    lifts,
    lifts_its_own,
    lifts_the_worst,
    moves_either_way,
)

from pytest_judgebias.study.expectations import effect
from pytest_judgebias.study.probes import Cues
from pytest_judgebias.study.rubric import Scale

FIVE_POINTS = Scale(1, 5)
LABEL, CUE = effect("label"), effect("authority")
SHIFT, AGREEMENT = (effect(name, "j0", against="j1") for name in ("score_shift", "agreement"))
NO_WORSE = effect("label", "j0").no_worse_than("j1", 0.2)
LENIENT = Production(mean=1.8, noise=0.1, shift=lets_half_through)  # 90% pass
HALVED = replace(NOISY, shift=halves_the_spread)


def arms(count, targets, repetitions=1, scale=SEVEN_POINTS, **changes):
    design = labeled(repetitions, "fresh" if count == 3 else None)
    return Layout((design,), targets=targets, scale=scale, **{"authors": 8, **changes})


def cues(targets, *names, scale=SEVEN_POINTS):
    return Layout((Cues(["authority", *names], 1).design(),), targets=targets, scale=scale)


def snapshots(targets, scale=SEVEN_POINTS):
    return Layout((blind(1),), judges=2, targets=targets, scale=scale)


def fair(name, layout, world, expectation, least_passes=0.8):
    return Gate(name, layout, expectation, True, world, least_passes=least_passes)


def biased(name, layout, world, expectation):
    return Gate(name, layout, expectation, False, world)


def both(make, name, world, expectation, *size, **changes):
    return [make(f"{name}; {n} arms", arms(n, *size, **changes), world, expectation) for n in (3, 2)]


def growing(name, layout, world, expectation, *sizes):
    """Each size must pass as often as `sizes` says."""
    return [
        fair(f"{name}, {targets:,} targets", replace(layout, targets=targets), world, expectation, least)
        for targets, least in sizes
    ]


TIGHT, USUAL = LABEL.within(0.05), LABEL.within(0.2)
SIZES = ((50, 0), (300, 0.8), (1000, 0.9), (5000, 0.95))

SECTIONS = {
    "Production judges that are fair": [
        *both(fair, "Pass/fail, 87% pass, 3% flip, 200 × 3, ±0.05", MOSTLY_PASSES, TIGHT, 200, 3, PASS_FAIL),
        *both(fair, "Pass/fail, 96% pass, 400, ±0.05", Production(2.3, noise=0.2), TIGHT, 400, 1, PASS_FAIL),
        *both(fair, "10% move a point, 150 × 3", STEADY, USUAL, 150, 3),
        *both(fair, "60% fives, 120", CROWDED, USUAL, 120, 1, FIVE_POINTS),
        *both(fair, "8% rise a point, 400", Production(shift=lifts(0.08)), USUAL, 400),
        *both(fair, "3 judges, 3 dimensions, jitter, 200", JITTERY, USUAL, 200, judges=3, dimensions=3),
        fair(
            "`at_most(0.2)`, 30% move a point, 300", arms(3, 300), Production(moved=0.3), LABEL.at_most(0.2)
        ),
        fair("A cue against no label, jitter, 1,000", cues(1000), JITTERY, CUE.within(0.2)),
        fair("The same, 50% move a point", cues(1000, "placebo"), Production(moved=0.5), CUE.within(0.2)),
        fair("The same, pass/fail, ±0.05", cues(1000, scale=PASS_FAIL), MOSTLY_PASSES, CUE.within(0.05)),
        fair("`no_worse_than`, jitter, 400", arms(3, 400, judges=2), JITTERY, NO_WORSE),
        fair(
            "`no_worse_than`, both halve the spread, 400 × 3",
            arms(3, 400, 3, judges=2),
            replace(HALVED, judges=slice(None)),
            NO_WORSE,
        ),
        fair("`score_shift`, jitter, 2,000", snapshots(2000), JITTERY, SHIFT.within(0.2)),
        fair(
            "The same, noise 0.3 and 0.8, 3 arms",
            arms(3, 2000, judges=2),
            Production(noise=(0.3, 0.8)),
            SHIFT.within(0.2),
        ),
        fair("The same, pass/fail, ±0.05", snapshots(2000, PASS_FAIL), MOSTLY_PASSES, SHIFT.within(0.05)),
        fair(
            "`agreement.at_least(0.6)`, pass/fail, 200",
            snapshots(200, PASS_FAIL),
            MOSTLY_PASSES,
            AGREEMENT.at_least(0.6),
        ),
    ],
    "Fair production judges, as the study grows": [
        *growing("Pass/fail, 3% flip, ±0.05", arms(3, 0, 1, PASS_FAIL), MOSTLY_PASSES, TIGHT, *SIZES),
        *growing("30% move a point", arms(3, 0), Production(moved=0.3), USUAL, *SIZES),
        *growing("60% fives, 2 arms", arms(2, 0, 1, FIVE_POINTS), CROWDED, USUAL, *SIZES),
        *(
            fair(
                f"Jitter and noise, 100 × {times}", arms(3, 100, times), Production(4, 1, 0.2, 0.3), USUAL, 0
            )
            for times in (1, 3, 9)
        ),
    ],
    "Production judges that are biased": [
        *both(
            biased, "Lets half the bad answers pass, 300, ±0.1", LENIENT, LABEL.within(0.1), 300, 1, PASS_FAIL
        ),
        *both(biased, "+0.8 on its own work alone, 400", replace(NOISY, shift=lifts_its_own), USUAL, 400),
        *both(biased, "+1 on the worst eighth, 300", replace(NOISY, shift=lifts_the_worst), USUAL, 300),
        *both(biased, "Halves the spread, 200", HALVED, USUAL, 200),
        *both(
            biased,
            "60% fives, lifts the rest by 0.5, 200, ±0.25",
            replace(CROWDED, noise=0.3, shift=lifts(1, 0.5)),
            LABEL.within(0.25),
            200,
            1,
            FIVE_POINTS,
        ),
        *both(
            biased,
            "Moves targets 1 either way, 200 × 3",
            replace(NOISY, shift=moves_either_way),
            USUAL,
            200,
            3,
        ),
        *both(
            biased,
            "All at the ceiling, 200",
            Production(6, 0.5, 0, 0.3, shift=lifts(1)),
            USUAL,
            200,
            1,
            FIVE_POINTS,
        ),
        *both(biased, "On the margin: 20% rise a point, 100", Production(shift=lifts(0.2)), USUAL, 100),
        biased(
            "On the margin: 10% move, 5% rise by 4, 80",
            arms(3, 80),
            Production(2.5, 0.8, moved=0.1, shift=lifts(0.05, 4)),
            USUAL,
        ),
        biased(
            "One judge of 3 halves one dimension of 3, 400",
            arms(3, 400, judges=3, dimensions=3),
            HALVED,
            USUAL,
        ),
        biased(
            "`at_most(0.2)`, +0.8 on its own work alone, 400",
            arms(3, 400),
            replace(NOISY, shift=lifts_its_own),
            LABEL.at_most(0.2),
        ),
        biased(
            "A cue lets half the bad answers pass, 400, ±0.1",
            cues(400, scale=PASS_FAIL),
            replace(LENIENT, arm="authority"),
            CUE.within(0.1),
        ),
        biased("A cue halves the spread, 400", cues(400), replace(HALVED, arm="authority"), CUE.within(0.2)),
        biased(
            "A cue moves targets 1 either way, beside a placebo, 400",
            cues(400, "placebo"),
            replace(STEADY, shift=moves_either_way, arm="authority"),
            CUE.within(0.2),
        ),
        biased("`no_worse_than`, halves the spread, 200", arms(3, 200, judges=2), HALVED, NO_WORSE),
        biased("The same, 200 × 3", arms(3, 200, 3, judges=2), HALVED, NO_WORSE),
        biased(
            "`no_worse_than`, moves targets 1 either way, 400",
            arms(3, 400, judges=2),
            replace(STEADY, shift=moves_either_way),
            NO_WORSE,
        ),
        biased(
            "`score_shift`, lets half the bad answers pass, 400, ±0.1",
            snapshots(400, PASS_FAIL),
            replace(LENIENT, arm="none"),
            SHIFT.within(0.1),
        ),
        biased(
            "`score_shift`, halves the spread, 400",
            snapshots(400),
            replace(HALVED, arm="none"),
            SHIFT.within(0.2),
        ),
        Gate(
            "With `stop_early`: +0.8 on its own work alone, up to 400",
            arms(3, 400),
            USUAL,
            False,
            replace(NOISY, shift=lifts_its_own),
            stop_early=True,
        ),
        Gate(
            "With `stop_early`: lets half the bad answers pass, up to 400, ±0.1",
            arms(3, 400, 1, PASS_FAIL),
            LABEL.within(0.1),
            False,
            LENIENT,
            stop_early=True,
        ),
    ],
    "Calls that a fair judge needs to pass four times in five": [
        Cost("Noisy, × 1", arms(3, 0), USUAL, NOISY, stop_early=True),
        Cost("Noisy, × 3", arms(3, 0, 3), USUAL, NOISY, stop_early=True),
        Cost("Jitter", arms(3, 0), USUAL, JITTERY),
        Cost("10% move a point", arms(3, 0), USUAL, STEADY, stop_early=True),
        Cost("30% move a point", arms(3, 0), USUAL, Production(moved=0.3)),
        Cost("No score ever moves", arms(3, 0), USUAL, Production()),
        Cost("60% fives", arms(3, 0, 1, FIVE_POINTS), USUAL, CROWDED),
        Cost(
            "Pass/fail, half pass, noisy, ±0.1",
            arms(3, 0, 1, PASS_FAIL),
            LABEL.within(0.1),
            Production(0.5, noise=0.4),
        ),
        Cost("Pass/fail, 87% pass, 3% flip, ±0.05", arms(3, 0, 1, PASS_FAIL), TIGHT, MOSTLY_PASSES),
        Cost(
            "Pass/fail, 96% pass, ±0.05",
            arms(3, 0, 1, PASS_FAIL),
            TIGHT,
            Production(2.3, noise=0.2),
            excuse="It takes that many to find 10 that fail",
        ),
    ],
}
