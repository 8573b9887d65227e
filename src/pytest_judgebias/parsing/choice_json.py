"""Winners in JSON."""

import re
from collections.abc import Iterator

from .choice_prose import Winner, winner_of
from .json_objects import JsonObject, key_of
from .readings import Unusable

_WINNER_KEY = re.compile(
    r"(?:final|overall)?(?:winner|verdict|choice|preference|(?:preferred|better|best|winning|chosen|selected)"
    r"(?:assistant|response|answer|option|model|output|candidate|one)?)"
)
_LOOSE_KEYS = {"decision", "label", "result", "judgment", "judgement"}  # these may hold a remark instead


def choice_from_value(value: object) -> Winner:
    if winner := winner_of(value):
        return winner
    raise Unusable("malformed")


def keyed_winners(data: JsonObject) -> Iterator[Winner]:
    for key, value in data.items():
        if _WINNER_KEY.fullmatch(key_of(key)):
            yield choice_from_value(value)
        elif key_of(key) in _LOOSE_KEYS and (winner := winner_of(value)):
            yield winner
