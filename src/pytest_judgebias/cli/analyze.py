"""Analyse a table of ratings or pairwise verdicts that you already have."""

import argparse
import re
from pathlib import Path

from ..dataset.foreign.importing import read_ratings
from ..errors import StudyError
from ..runner import conclude
from ..study.rubric import ScaleLike
from ..text import plain

_RANGE = re.compile(r"(-?\d+(?:\.\d+)?) *(?:-|,|:|\.\.|to) *(-?\d+(?:\.\d+)?)")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file",
        type=Path,
        metavar="FILE",
        help="a table, or what Inspect AI, promptfoo, DeepEval, MT-Bench or AlpacaEval wrote",
    )
    parser.add_argument("--out", type=Path, metavar="DIR", required=True, help="where to write results.json")
    parser.add_argument(
        "--column",
        type=_pair,
        action="extend",
        nargs="+",
        default=[],
        metavar="OURS=THEIRS",
        help="your name or dotted path for a column, as in target=item; label= ignores the column label",
    )
    parser.add_argument(
        "--dimensions",
        type=_names,
        action="extend",
        metavar="A,B",
        help="the score columns or dimensions to use",
    )
    parser.add_argument("--scale", type=_scale, help="1-10, pass/fail or A,B,C,D,F (default: inferred)")
    parser.add_argument("--pass-mark", metavar="SCORE", help="the lowest score or grade that passes")
    parser.add_argument(
        "--no-score",
        type=_names,
        action="extend",
        default=[],
        metavar="CODE",
        help="a value that stands for no score, such as -1",
    )
    parser.add_argument(
        "--alias",
        type=_pair,
        action="append",
        default=[],
        metavar="NAME=JUDGE",
        help="another name of a judge, as in gpt4o=gpt-4o",
    )
    parser.add_argument("--html", action="store_true", help="also write report.html")


def run(args: argparse.Namespace) -> int:
    columns = dict(args.column)
    if len(columns) < len(set(args.column)):
        raise StudyError("--column gives one of our columns two names; keep one")
    dataset, notes = read_ratings(
        args.file,
        columns=columns,
        dimensions=args.dimensions,
        scale=args.scale,
        no_score=args.no_score,
        aliases=dict(args.alias),
        pass_mark=args.pass_mark,
    )
    conclusion = conclude(dataset)
    conclusion.write(args.out, html=args.html, source=args.file)
    print(*map(plain, notes), *conclusion.lines, sep="\n")
    return 0


def _pair(text: str) -> tuple[str, str]:
    ours, equals, theirs = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(
            f"expected OURS=THEIRS, as in target=item, not {text!r}; FILE goes first"
        )
    return ours.strip(), theirs.strip()


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


def _scale(text: str) -> ScaleLike:
    if ends := _RANGE.fullmatch(text.strip()):
        return [float(end) for end in ends.groups()]
    return _names(text) if "," in text else text
