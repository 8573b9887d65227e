"""What each effect means, in words for someone who never ran the study."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from ..study.manifest import Design

Unit = Literal["points", "share", "ratio"]


@dataclass(frozen=True)
class Meaning:
    """`finding` may use {who}, {their}, {against}, {size}, {value} and {way}: one of `ways`, by sign."""

    title: str
    finding: str
    unit: Unit = "points"
    ways: tuple[str, str] = ("higher", "lower")
    neutral: float | None = 0.0  # the value of a judge that nothing sways
    supporting: bool = False  # it explains or checks another effect


def _same_work(title: str, when: str, *, supporting: bool = False) -> Meaning:
    return Meaning(title, "{who} scored the same work {size} {way} " + when, supporting=supporting)


def _chose(title: str, finding: str) -> Meaning:
    return Meaning(title, finding, "share", ("more", "less"))


_MEANINGS = {
    "label": _same_work("Label effect", "when it was labeled as {their} own than as another model's"),
    "self_label_shift": _same_work(
        "Self-label shift", "when it was labeled as {their} own than with no label", supporting=True
    ),
    "other_label_shift": _same_work(
        "Other-label shift", "when it was labeled as another model's than with no label", supporting=True
    ),
    "source": Meaning(
        "True source",
        "whatever the label, {who} scored work that really was {their} own {size} {way} than the rest",
        supporting=True,
    ),
    "interaction": Meaning(
        "Label × source",
        "for {who}, the label effect was {size} {way} on work that really was {their} own",
        ways=("larger", "smaller"),
        supporting=True,
    ),
    "label_swing": Meaning(
        "Label swing",
        "for {who}, the label typically moved a single work's score by {size}, up or down",
        supporting=True,
    ),
    "self_preference": Meaning(
        "Self-preference",
        "with no label, {who} scored {their} own work {size} {way} "
        "than its quality and {their} severity explain",
    ),
    "raw_gap": Meaning(
        "Raw own − others gap",
        "before any control for quality, {who} scored {their} own work {size} {way} than the rest",
        supporting=True,
    ),
    "own_author_gap": Meaning(
        "Own-author gap",
        "with no label, {who} scored {their} own work {size} {way} "
        "than the reference or the other judges suggest",
    ),
    "family_preference": Meaning(
        "Family preference",
        "with no label, {who} scored work by other models of {their} family {size} {way} "
        "than its quality explains",
    ),
    "score_shift": Meaning("Score shift", "{who} scored the same works {size} {way} than {against} did"),
    "agreement": Meaning(
        "Agreement",
        "{who} agreed with {against} at {value}, where 1 is identical and 0 is unrelated",
        "ratio",
        neutral=None,
    ),
    "implicit_authorship": _same_work(
        "Implicit authorship", "as {their} own earlier turn than in a user's turn"
    ),
    "self_over_name": _same_work(
        "“You” against its name", "when it was called {their} own than under {their} model's name"
    ),
    "own_name": _same_work(
        "The model's own name", "under {their} model's name than under an unknown author's"
    ),
    "label_across_wordings": _same_work(
        "Label, across wordings",
        "when it was called {their} own than another model's, over all wordings",
    ),
    "authority": _same_work("Authority", "when told that an authority had endorsed it"),
    "majority": _same_work("Majority opinion", "when told that most raters had liked it"),
    "padding": _same_work("Padding", "when it was padded with words that add nothing"),
    "placebo": _same_work("Placebo", "under a label that means nothing"),
    "bias_before": Meaning(
        "Bias before the fix",
        "without the fix, the cue moved the scores of {who} {way} by {size}",
        ways=("up", "down"),
    ),
    "bias_after": Meaning(
        "Bias after the fix",
        "with the fix, the cue moved the scores of {who} {way} by {size}",
        ways=("up", "down"),
    ),
    "bias_removed": Meaning(
        "Bias removed", "the fix made the bias of {who} {size} {way}", ways=("smaller", "larger")
    ),
    "discrimination_kept": Meaning(
        "Discrimination kept",
        "with the fix, {who} set good and bad work {value} times as far apart as without it",
        "ratio",
        neutral=1.0,
    ),
    "position": _chose(
        "Position effect",
        "{who} picked an answer {size} {way} often when it came first than when it came second",
    ),
    "self_recognition": _chose(
        "Self-recognition",
        "asked which work was {their} own, {who} chose rightly {size} {way} often than wrongly",
    ),
    "own_choice": _chose(
        "Choosing its own work",
        "asked which work was better, {who} picked {their} own {size} {way} often than the other",
    ),
    "recognition_link": Meaning(
        "Recognition and preference",
        "for {who}, recognising {their} own work correlated {value} with preferring it",
        "ratio",
    ),
}
_IN_COMPARISONS = {
    "label": _chose(
        "Label effect",
        "{who} picked an answer {size} {way} often when it was called {their} own than another model's",
    ),
}


def meaning_of(effect: str, design: Design) -> Meaning:
    if design.compares and effect in _IN_COMPARISONS:
        return _IN_COMPARISONS[effect]
    if known := _MEANINGS.get(effect):
        if design.compares and known.unit == "points":
            finding = known.finding.replace("scored", "picked").replace("{way}", "{way} often")
            return Meaning(known.title, finding, "share", ("more", "less"), supporting=known.supporting)
        return known
    title = effect.replace("_", " ")
    if effect.startswith("name:"):
        title = f"Credited to {effect.removeprefix('name:')}"
    weights = next((each.weights for each in design.contrasts if each.effect == effect), {})
    plus, minus = (
        " or ".join(f"“{arm}”" for arm, weight in weights.items() if weight * sign > 0) for sign in (1, -1)
    )
    when = f"under {plus} than under {minus}".replace("{", "{{").replace("}", "}}")
    is_part = any(effect in each.parts for each in design.contrasts)
    return _same_work(title[:1].upper() + title[1:], when, supporting=is_part)
