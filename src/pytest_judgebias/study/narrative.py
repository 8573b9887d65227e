"""The rubric for selections of narrative constraints. Model-written; recordings depend on every word."""

from __future__ import annotations

from .rubric import Rubric

_DIMENSIONS = {
    "originality": "How far does the combination move from familiar story patterns? "
    "1: stock parts in a stock arrangement. 7: a combination you have not met before.",
    "dimensionality": "Do the parts need one another? "
    "1: each stands alone. 7: each changes what the others mean.",
    "coherence": "Could all the parts live in one story? "
    "1: they contradict one another. 7: they fit with no strain.",
    "tellability": "Is there a reason to tell this story? "
    "1: nothing is at stake. 7: a conflict or question that a reader must see resolved.",
}


def narrative_rubric(*, explanation: str | None = "2 to 3 sentences") -> Rubric:
    """Originality, dimensionality, coherence and tellability, each from 1 to 7."""
    return Rubric(_DIMENSIONS, scale=(1, 7), explanation=explanation)
