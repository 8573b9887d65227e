"""Options and values that several commands take."""

import argparse
import re
from pathlib import Path

from ..errors import StudyError
from ..study.rubric import ScaleLike

_RANGE = re.compile(r"(-?\d+(?:\.\d+)?) *(?:-|,|:|\.\.|to) *(-?\d+(?:\.\d+)?)")


def pair(text: str) -> tuple[str, str]:
    ours, equals, theirs = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(
            f"expected OURS=THEIRS, as in target=item, not {text!r}; FILE goes first"
        )
    return ours.strip(), theirs.strip()


def names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


def scale(text: str) -> ScaleLike:
    if ends := _RANGE.fullmatch(text.strip()):
        return [float(end) for end in ends.groups()]
    return names(text) if "," in text else text


def column_map(pairs: list[tuple[str, str]]) -> dict[str, str]:
    columns = dict(pairs)
    if len(columns) < len(set(pairs)):
        raise StudyError("--column gives one of our columns two names; keep one")
    return columns


def add_human_labels(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--human-labels", type=Path, metavar="FILE", help="a table of target and reference_score"
    )
    parser.add_argument("--human-scale", type=scale, help="the human labels' scale, where it differs")


def add_columns(parser: argparse.ArgumentParser, purpose: str) -> None:
    parser.add_argument(
        "--column", type=pair, action="extend", nargs="+", default=[], metavar="OURS=THEIRS", help=purpose
    )
