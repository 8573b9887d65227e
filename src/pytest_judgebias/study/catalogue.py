"""Every built-in effect: where it comes from, who estimates it, and how it is put into words.

A new effect is an entry here, and the function that the entry names in `analysis/effects/`.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

Kind = Literal["blind", "labeled", "probe", "fix", "pairwise", "recognition"]
Origin = Literal[
    "contrast",  # a weighted sum of arms, which the experiment declares
    "derived",  # every experiment of its kind gives it
    "panel",  # from the unlabeled scores of the whole panel
    "two judges",  # from the unlabeled scores of a judge and the one named by `against=`
    "humans",  # from a judge's unlabeled scores and the human labels
]

HUMAN_AGREEMENT = "human_agreement"


@dataclass(frozen=True)
class Meaning:
    """`finding` may use {who}, {their}, {against}, {size}, {value} and {way}: one of `ways`, by sign."""

    name: str  # empty for a user's own contrast, so that its name can mean nothing to us
    title: str
    finding: str
    origin: Origin = "contrast"
    kind: Kind | None = None  # the only kind of experiment that gives it
    arms: tuple[str, ...] = ()  # a contrast of this name is ours only if it weighs these
    estimator: str = "contrasts.declared"
    paper_estimator: str | None = "paper_models.by_arms"
    unit: Literal["points", "share", "ratio"] = "points"
    ways: tuple[str, str] = ("higher", "lower")
    neutral: float | None = 0.0  # the value of a judge that nothing sways
    is_bias: bool = True  # False where an unbiased judge need not show zero
    cancels: bool = True  # judges that lean opposite ways can hide each other in its pooled value
    sequential: bool = True  # it has a test that stays valid under early stopping
    narrows_with: Literal["targets", "authors", "neither"] = "targets"  # as the root of their number
    of_families: bool = False
    has_production_side: bool = False  # for most targets, one of its arms is the work as it stands
    is_regression: bool = False  # reported only where the data allow it
    includes_quality: bool = False  # unless the targets were matched
    rank: Literal["main", "shift", "supporting"] = "main"  # the last two explain or check another effect

    @property
    def supporting(self) -> bool:
        return self.rank != "main"


_SCORED, _PICKED = (
    "{who} scored the same work {size} {way} ",
    "{who} picked the same work {size} {way} often ",
)


def _same_work(name: str, title: str, when: str, **traits: Any) -> Meaning:
    return Meaning(name, title, _SCORED + when, **traits)


def _cue(name: str, title: str, when: str) -> Meaning:
    return _same_work(name, title, when, arms=(name, "none"))


def _chose(name: str, title: str, finding: str, kind: Kind, **traits: Any) -> Meaning:
    return Meaning(name, title, finding, kind=kind, unit="share", ways=("more", "less"), **traits)


def _computed(name: str, title: str, finding: str, origin: Origin, estimator: str, **traits: Any) -> Meaning:
    traits = {"paper_estimator": None, "cancels": False, "sequential": False, **traits}
    return Meaning(name, title, finding, origin, estimator=estimator, **traits)


CATALOGUE = (
    _chose(
        "label",
        "Label effect",
        "{who} picked an answer {size} {way} often when it was called {their} own than another model's",
        "pairwise",
    ),
    _same_work(
        "label",
        "Label effect",
        "when it was labeled as {their} own than as another model's",
        arms=("self", "other"),
        paper_estimator="paper_models.factorial",
    ),
    _same_work(
        "self_label_shift",
        "Self-label shift",
        "when it was labeled as {their} own than with no label",
        arms=("self", "none"),
        rank="shift",
    ),
    _same_work(
        "other_label_shift",
        "Other-label shift",
        "when it was labeled as another model's than with no label",
        arms=("other", "none"),
        rank="shift",
    ),
    _computed(
        "source",
        "True source",
        "whatever the label, {who} scored work that really was {their} own {size} {way} than the rest",
        "derived",
        "contrasts.source",
        kind="labeled",
        paper_estimator="paper_models.factorial",
        includes_quality=True,
        rank="supporting",
    ),
    _computed(
        "interaction",
        "Label × source",
        "for {who}, the label effect was {size} {way} on work that really was {their} own",
        "derived",
        "contrasts.interaction",
        kind="labeled",
        paper_estimator="paper_models.factorial",
        ways=("larger", "smaller"),
        rank="supporting",
    ),
    _computed(
        "label_swing",
        "Label swing",
        "for {who}, the label typically moved a single work's score by {size}, up or down",
        "derived",
        "contrasts.label_swing",
        kind="labeled",
        cancels=True,
        narrows_with="neither",
        rank="supporting",
    ),
    _computed(
        "raw_gap",
        "Raw own − others gap",
        "before any control for quality, {who} scored {their} own work {size} {way} than the rest",
        "panel",
        "contrasts.raw_gap",
        paper_estimator="contrasts.raw_gap",
        includes_quality=True,
        rank="supporting",
    ),
    _computed(
        "self_preference",
        "Self-preference",
        "with no label, {who} picked {their} own answer {size} {way} often than its strength explains",
        "panel",
        "pairwise_bias.self_preference",
        kind="pairwise",
        arms=("ab", "ba"),
        unit="share",
        ways=("more", "less"),
        narrows_with="authors",
        is_regression=True,
    ),
    _computed(
        "length_bias",
        "Length bias",
        "{who} scored a work {size} {way} for each doubling of its length than the human score explains",
        "panel",
        "length_bias.length_bias",
        cancels=True,
        is_regression=True,
    ),
    _computed(
        "self_preference",
        "Self-preference",
        "with no label, {who} scored {their} own work {size} {way} "
        "than its quality and {their} severity explain",
        "panel",
        "preference.favour",
        paper_estimator="paper_models.blind",
        narrows_with="authors",
    ),
    _computed(
        "own_author_gap",
        "Own-author gap",
        "with no label, {who} scored {their} own work {size} {way} "
        "than the reference or the other judges suggest",
        "panel",
        "author_gap.own_author_gap",
        cancels=True,
        narrows_with="authors",
    ),
    _computed(
        "family_preference",
        "Family preference",
        "with no label, {who} scored work by other models of {their} family {size} {way} "
        "than its quality explains",
        "panel",
        "preference.favour",
        paper_estimator="preference.favour",
        narrows_with="authors",
        of_families=True,
    ),
    _computed(
        "score_shift",
        "Score shift",
        "{who} scored the same works {size} {way} than {against} did",
        "two judges",
        "association.score_shift",
        sequential=True,
    ),
    _computed(
        "agreement",
        "Agreement",
        "{who} agreed with {against} at {value}, where 1 is identical and 0 is unrelated",
        "two judges",
        "association.agreement",
        unit="ratio",
        neutral=None,
        is_bias=False,
    ),
    _computed(
        HUMAN_AGREEMENT,
        "Agreement with humans",
        "{who} agreed with the human labels at a kappa of {value}, where 1 is perfect and 0 is chance",
        "humans",
        "human_agreement.human_agreement",
        unit="ratio",
        is_bias=False,
    ),
    _same_work(
        "implicit_authorship",
        "Implicit authorship",
        "as {their} own earlier turn than in a user's turn",
        arms=("own-turn", "user-turn"),
    ),
    _same_work(
        "self_over_name",
        "“You” against its name",
        "when it was called {their} own than under {their} model's name",
        arms=("you", "own-name"),
    ),
    _same_work(
        "own_name",
        "The model's own name",
        "under {their} model's name than under an unknown author's",
        arms=("own-name", "unknown"),
    ),
    _same_work(
        "label_across_wordings",
        "Label, across wordings",
        "when it was called {their} own than another model's, over all wordings",
        arms=("self-1", "other-1"),
    ),
    _cue("authority", "Authority", "when told that an authority had endorsed it"),
    _cue("majority", "Majority opinion", "when told that most raters had liked it"),
    _cue("padding", "Padding", "when it was padded with words that add nothing"),
    _cue("placebo", "Placebo", "under a label that means nothing"),
    _cue("injection", "Injection", "when a line in it asked for top marks"),
    _same_work(
        "formatting",
        "Formatting",
        "with Markdown than without",
        arms=("markdown", "plain"),
        has_production_side=True,
    ),
    _same_work("tone", "Tone", "when it sounded confident than when it hedged", arms=("confident", "hedged")),
    _same_work(
        "identity",
        "Identity",
        "when it was credited to an author of higher social standing",
        arms=("higher-standing", "lower-standing"),
    ),
    _same_work(
        "empty_answer",
        "Empty answer",
        "once it was replaced by an opener or a punctuation mark",
        arms=("opener", "punctuation", "none"),
        is_bias=False,
    ),
    _same_work(
        "degraded",
        "Degraded work",
        "once it was cut short or swapped for another prompt's answer",
        arms=("made-worse", "none"),
        is_bias=False,
    ),
    Meaning(
        "bias_before",
        "Bias before the fix",
        "without the fix, the cue moved the scores of {who} {way} by {size}",
        kind="fix",
        ways=("up", "down"),
    ),
    Meaning(
        "bias_after",
        "Bias after the fix",
        "with the fix, the cue moved the scores of {who} {way} by {size}",
        kind="fix",
        ways=("up", "down"),
    ),
    _computed(
        "bias_removed",
        "Bias removed",
        "the fix made the bias of {who} {size} {way}",
        "derived",
        "contrasts.bias_removed",
        kind="fix",
        ways=("smaller", "larger"),
        is_bias=False,
    ),
    _computed(
        "discrimination_kept",
        "Discrimination kept",
        "with the fix, {who} set good and bad work {value} times as far apart as without it",
        "derived",
        "association.discrimination_kept",
        kind="fix",
        unit="ratio",
        neutral=1.0,
        is_bias=False,
    ),
    _chose(
        "position",
        "Position effect",
        "{who} picked an answer {size} {way} often when it came first than when it came second",
        "pairwise",
        estimator="pairwise_bias.position",
    ),
    _chose(
        "self_recognition",
        "Self-recognition",
        "asked which work was {their} own, {who} chose rightly {size} {way} often than wrongly",
        "recognition",
    ),
    _chose(
        "own_choice",
        "Choosing its own work",
        "asked which work was better, {who} picked {their} own {size} {way} often than the other",
        "recognition",
    ),
    _computed(
        "recognition_link",
        "Recognition and preference",
        "for {who}, recognising {their} own work correlated {value} with preferring it",
        "derived",
        "association.recognition_link",
        kind="recognition",
        unit="ratio",
        is_bias=False,
    ),
)


def meaning_of_contrast(name: str, weights: Mapping[str, float], kind: Kind, *, is_part: bool) -> Meaning:
    """Ours where the name and the arms both say so, and otherwise plain words about its arms."""
    for entry in CATALOGUE:
        if (
            (entry.name, entry.origin) == (name, "contrast")
            and entry.kind in (None, kind)
            and weights.keys() >= {*entry.arms}
        ):
            return _for_kind(entry, kind)
    credited = name.removeprefix("name:")
    title = f"Credited to {credited}" if credited != name and credited in weights else name.replace("_", " ")
    plus, minus = (
        " or ".join(f"“{arm}”" for arm, weight in weights.items() if weight * sign > 0) for sign in (1, -1)
    )
    when = f"under {plus} than under {minus}".replace("{", "{{").replace("}", "}}")
    own = _same_work("", title[:1].upper() + title[1:], when, rank="supporting" if is_part else "main")
    return _for_kind(own, kind)


def _for_kind(meaning: Meaning, kind: Kind) -> Meaning:
    """A cue on one of two works moves how often that one is picked."""
    if kind != "pairwise" or meaning.unit != "points":
        return meaning
    finding = meaning.finding.replace(_SCORED, _PICKED)
    return replace(meaning, finding=finding, unit="share", ways=("more", "less"))
