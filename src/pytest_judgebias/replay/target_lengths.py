"""How long each of a study's targets is."""

from collections.abc import Sequence
from contextlib import suppress

from ..errors import StudyError
from ..study.targets import Target
from ..study.template_fields import field_key
from ..tables.table import Table


def target_lengths(targets: Sequence[Target], *, private: bool) -> dict[str, float | None]:
    """By id: the `length` column if it holds lengths, and otherwise the characters in the text.

    A private study counts none, since the length of a short answer can give it away.
    """
    cells = [
        next((cell for name, cell in target.fields.items() if field_key(name) == "length"), "")
        for target in targets
    ]
    with suppress(StudyError):  # it may hold words, such as "short"
        given = Table("the targets", {"length": cells}, range(len(cells)), "target").numbers("length")
        if any(given) and all(length is None or length >= 0 for length in given):
            return {target.id: length for target, length in zip(targets, given, strict=True)}
    return {target.id: None if private else float(len(target.text)) for target in targets}
