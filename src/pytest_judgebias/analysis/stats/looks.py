"""When a study that stops early looks at its verdicts, and how much of the error rate each look may use.

A false alarm and a wrong pass are different errors, so each has a schedule. The shares add up to more than
one because neighbouring looks mostly make the same mistakes. The tests measure what they really spend.
"""

from itertools import count, takewhile

_FIRST = 12
_LOOKS_A_DOUBLING = 3  # from the second look on
_EARLY_SHARES = (0.1, 0.4)  # an effect of the paper's size usually shows by the second look
_LATER_SHARE, _DECAY = 0.125, 0.75  # for the next doubling, and from each to the one after
_UNRIPE_SHARE = 0.05
_HOPEFUL_SHARE = 0.21  # where few scores move, there are more looks at which a pass is possible
_RIPE = (0.8, 1.4)

RIPE_SHARE = 0.45

# A look that is known to be the last may use what the schedules keep for later ones.
_LAST_PASS_SHARE, _LAST_RIPE = 0.65, 2
_LAST_ALARM_SHARE, _LAST_ALARM_UNITS = 0.3, 96


def looks(total: int) -> list[int]:
    """The numbers of units at which to look, ending with `total`."""
    later = (round(2 * _FIRST * 2 ** (step / _LOOKS_A_DOUBLING)) for step in count())
    first = [_FIRST] if total > _FIRST else []
    return [*first, *takewhile(lambda units: units < total, later), total]


def error_share(units: int, *, is_last: bool = False) -> float:
    """The share for showing an effect at the look at `units`. Large effects show early."""
    doublings = (max(units - 1, 0) // _FIRST).bit_length()
    if doublings < len(_EARLY_SHARES):
        return _EARLY_SHARES[doublings]
    if is_last and units <= _LAST_ALARM_UNITS:
        return _LAST_ALARM_SHARE
    return _LATER_SHARE * _DECAY ** (doublings - len(_EARLY_SHARES))


def pass_share(units: int, least: float, most: float, *, is_last: bool = False) -> float:
    """The share for showing that an effect is inside a margin.

    `least` and `most` bracket the units so far, as a multiple of those that a fixed design would need. Most
    of the error rate waits for the looks near 1, which is where a fair judge can first pass.
    """
    if is_last:
        return _LAST_PASS_SHARE if least <= _LAST_RIPE else _HOPEFUL_SHARE
    if most < _RIPE[0]:
        return min(error_share(units), _UNRIPE_SHARE)
    if least < _RIPE[0]:
        return _HOPEFUL_SHARE
    return RIPE_SHARE if least <= _RIPE[1] else min(error_share(units), _LATER_SHARE)
