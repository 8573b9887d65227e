"""What an audit will ask, and what it usually takes. Most of its trials are never needed."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

from ..recording.quotes import quotes, total_of
from ..replay.replay import Replay
from ..study.battery import DEFAULT_MARGIN
from ..text import aligned, counted
from ..trials.specs import TrialSpec

# The units at which a fair judge at temperature 0 usually passes the default margin, 5% of the scale.
_GRADED, _TWO_WAY, _MUST_LOWER = 76, 152, 24


def audit_checks(replay: Replay) -> Iterator[str]:
    manifest = replay.study.manifest
    rows = [("check", "must be", "for example")]
    for expectation in manifest.expectations:
        wordings = manifest.design_of(expectation.effect).wordings
        example = next(iter(wordings[0].values())).strip("()") if wordings else ""
        claim = str(expectation).partition(" is ")[2]
        rows.append((expectation.effect.name, claim, example if len(example) <= 56 else f"{example[:53]}..."))
    scale = manifest.scale
    if not manifest.has_comparisons:
        yield f"The scale is {'/'.join(scale.grades) or f'{scale.low:g} to {scale.high:g}'}."
    yield from aligned(rows)
    yield ""


def audit_outlook(replay: Replay, lacked: Sequence[TrialSpec], *, batch: bool) -> Iterator[str]:
    usual, units = _usual_units(replay), defaultdict[str, set[str]](set)
    for trial in replay.schedule.judgings:
        units[trial.stage].add(trial.unit)
    first = {name: set(sorted(found)[: usual.get(name, 0)]) for name, found in units.items()}
    likely = total_of(
        quotes(replay, [it for it in lacked if it.unit in first.get(it.stage, ())], batch=batch)
    )
    yield "That is the most it can take. Each check stops once it is settled."
    if likely.calls:
        calls = counted(likely.calls, "call")
        yield f"A fair judge at temperature 0 usually takes about {calls}. Their cost is {likely.cost}."
    has, needs = max(map(len, units.values())), max(usual.values())
    if has < needs:
        yield f"A pass usually takes about {needs} different prompts, and there are {has}. That can show a"
        yield "bias, but may not rule one out. For that, add targets or widen the margin."


def _usual_units(replay: Replay) -> dict[str, int]:
    """By experiment."""
    manifest = replay.study.manifest
    compares = manifest.has_comparisons
    span = 1 if compares else manifest.scale.high - manifest.scale.low
    base = _GRADED if manifest.scale.graded and not compares else _TWO_WAY
    usual = {}
    for each in manifest.expectations:
        margin = each.margin or each.value
        name = manifest.design_of(each.effect).name
        usual[name] = (
            math.ceil(round(base * DEFAULT_MARGIN * span / margin, 6)) if margin > 0 else _MUST_LOWER
        )
    longest = max(usual.values())
    shared = (it.name for it in manifest.designs if it.name not in usual and it.role != "headroom")
    return usual | dict.fromkeys(shared, longest)
