"""Why trials have no reply, with each cause given once."""

from collections import defaultdict
from collections.abc import Iterable

from ..cassettes.misses import Miss
from ..text import counted, plain

MOST_CAUSES = 12


def shortfall_lines(misses: Iterable[tuple[str, Miss]]) -> list[str]:
    """`misses` has the judge's name and the cause, for each trial."""
    by_cause: dict[str, list[tuple[str, Miss]]] = defaultdict(list)
    for judge, miss in misses:
        by_cause[miss.cause].append((judge, miss))
    lines = []
    for cause, found in list(by_cause.items())[:MOST_CAUSES]:
        judges, verb = ", ".join(sorted({judge for judge, _ in found})), "have" if found[1:] else "has"
        lines.append(f"{counted(len(found), 'trial')} of {judges} {verb} no reply: {cause}.")
        if detail := found[0][1].detail:
            lines.append(f"  For one: {detail}")
    if len(by_cause) > MOST_CAUSES:
        lines.append(f"{len(by_cause) - MOST_CAUSES:,} more causes; -v lists every trial.")
    lines += filter(
        None, dict.fromkeys(found[0][1].advice for found in list(by_cause.values())[:MOST_CAUSES])
    )
    return [plain(line) for line in lines]
