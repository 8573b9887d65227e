"""When a study that stops early looks at its verdicts, and how much of the error rate each look may spend."""

_FIRST = 12  # each later look has twice the units
_EARLY_SHARES = (0.1, 0.4)  # an effect of the paper's size usually shows by the second look
_LATER_SHARE = 0.25  # of what is left


def looks(total: int) -> list[int]:
    """The numbers of units at which to look, ending with `total`."""
    return [_FIRST << look for look in range(_looks_before(total))] + [total]


def error_share(units: int) -> float:
    """The share of the error rate for the look at `units`. All looks' shares add up to one at most."""
    look = _looks_before(units)
    if look < len(_EARLY_SHARES):
        return _EARLY_SHARES[look]
    return (1 - sum(_EARLY_SHARES)) * _LATER_SHARE * (1 - _LATER_SHARE) ** (look - len(_EARLY_SHARES))


def _looks_before(units: int) -> int:
    return (max(units - 1, 0) // _FIRST).bit_length()
