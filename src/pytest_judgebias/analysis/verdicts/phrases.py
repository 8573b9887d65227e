"""Numbers and ranges as a verdict says them."""

import math

from ...study.expectations import Effect
from ..cells import Experiment
from ..stats.intervals import Bounds
from .claims import Claim


def signed(value: float, like: float = 1) -> str:
    """Two decimals, or three beside a quantity that is itself small."""
    decimals = 3 if 0 < abs(like) < 0.1 or 0 < abs(value) < 0.005 else 2
    return f"{round(value, decimals) + 0.0:+.{decimals}f}"


def amount(value: float, bounds: Bounds, effect: Effect, experiment: Experiment, confidence: float) -> str:
    width = bounds[1] - bounds[0]
    kind = f"{confidence:.0%} {'sequential ' if experiment.manifest.stop_early else ''}interval"
    interval = f"{kind} {signed(bounds[0], width)} to {signed(bounds[1], width)}"
    return f"{signed(value, width)}{unit(effect, experiment)} ({interval})"


def position(claim: Claim, inside: bool) -> str:
    if math.isinf(claim.high):
        return f"{'above' if inside else 'below'} {claim.low:g}"
    if math.isinf(claim.low):
        return f"{'below' if inside else 'above'} {claim.high:g}"
    span = f"±{claim.high:g}" if claim.low == -claim.high else f"{claim.low:g} to {claim.high:g}"
    return f"{'inside' if inside else 'outside'} {span}"


def about(count: float) -> int:
    """Rounded up to two significant digits."""
    step = 10 ** max(math.floor(math.log10(max(count, 1))) - 1, 0)
    return int(max(math.ceil(count / step - 1e-9), 1) * step)


def unit(effect: Effect, experiment: Experiment) -> str:
    scale = experiment.scale
    if experiment.design.meanings[effect.name].unit == "ratio":
        return ""
    if experiment.design.compares:
        return " in the share of choices"
    if not scale.graded and scale.high - scale.low == 1:
        return f" in the share of {list(scale.grades)[-1]!r}"
    return f" points on the {scale.low:g} to {scale.high:g} scale"
