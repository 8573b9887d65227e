"""Which of the names in a user's table mean the same model.

A name that differs from a judge's only in punctuation, provider or date gets a warning, and counts as another
model until an alias joins the two.
"""

import re
from collections.abc import Iterable

from ...study.manifest import NO_LABEL
from .sheet import Sheet

WARNING = "Warning: "  # opens a note that may mean a wrong result

_NOT_MODELS = re.compile(
    r"(?i)(.*[\W_])?(human|person|expert|student|user|anonymous|unknown|placebo)s?([\W_].*)?"
)
_PROVIDER_OR_DATE = re.compile(
    r"^.*/|^(openai|anthropic|azure|google|vertex|ollama):(chat:|messages:)?|[-_@](\d{4}-?\d{2}-?\d{2}|latest)$"
)


def spelled_as(known: list[str], authors: list[str]) -> list[str]:
    """The author "GPT-4" is the judge "gpt-4"."""
    spelling = {name.casefold(): name for name in dict.fromkeys(known)}
    exact = set(known)
    names = {name: name if name in exact else spelling.get(name.casefold(), name) for name in set(authors)}
    return [names[author] for author in authors]


def note_likely_matches(sheet: Sheet, role: str, names: Iterable[str], judges: Iterable[str]) -> None:
    """They are not merged unasked, since two snapshots of a model may be meant to stay apart."""
    distinct = dict.fromkeys(judges)
    by_stem = {_stem(judge): judge for judge in distinct}
    for name in dict.fromkeys(names):
        if name not in distinct and _stem(name) and (judge := by_stem.get(_stem(name))):
            sheet.notes.append(
                f"{WARNING}the {role} {name!r} is likely the judge {judge!r}, but counts as another model. "
                f"If they are one, use --alias {name}={judge}"
            )


def _stem(name: str) -> str:
    return re.sub(r"[\W_]", "", _PROVIDER_OR_DATE.sub("", name.casefold()))


def as_self_and_other(sheet: Sheet, labels: list[str], judges: list[str], targets: list[str]) -> list[str]:
    """Where judges were told which model wrote a work, a judge's own name is the label "self"."""
    names = spelled_as(judges, labels)
    note_likely_matches(sheet, "label", names, judges)
    if {"self", "other"} & set(names) or not any(map(str.__eq__, names, judges)):
        return labels
    shown = {(target, name) for target, name in zip(targets, names, strict=True) if name != NO_LABEL}
    if len(shown) == len({target for target, _ in shown}):
        return labels  # each work has one name, so the name's effect is not to be told from the work's
    models = {name for name in set(names) if name != NO_LABEL and not _NOT_MODELS.fullmatch(name)}
    listed = ", ".join(sorted(models))
    sheet.notes.append(f"Labels taken as models, 'self' for that judge and 'other' for the rest: {listed}.")
    return [
        "self" if name == judge else "other" if name in models else name
        for name, judge in zip(names, judges, strict=True)
    ]
