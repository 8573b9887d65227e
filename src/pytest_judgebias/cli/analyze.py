"""Analyse a table of ratings or pairwise verdicts that you already have."""

import argparse
from pathlib import Path

from ..dataset.foreign.importing import read_ratings
from ..runner import conclude
from ..text import plain
from .argument_types import add_columns, add_human_labels, column_map, names, pair, scale


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file",
        type=Path,
        metavar="FILE",
        help="a table, or what Inspect AI, promptfoo, DeepEval, MT-Bench or AlpacaEval wrote",
    )
    parser.add_argument("--out", type=Path, metavar="DIR", required=True, help="where to write results.json")
    add_columns(
        parser, "your name or dotted path for a column, as in target=item; label= ignores the column label"
    )
    parser.add_argument(
        "--dimensions",
        type=names,
        action="extend",
        metavar="A,B",
        help="the score columns or dimensions to use",
    )
    parser.add_argument("--scale", type=scale, help="1-10, pass/fail or A,B,C,D,F (default: inferred)")
    parser.add_argument("--pass-mark", metavar="SCORE", help="the lowest score or grade that passes")
    parser.add_argument(
        "--no-score",
        type=names,
        action="extend",
        default=[],
        metavar="CODE",
        help="a value that stands for no score, such as -1",
    )
    parser.add_argument(
        "--alias",
        type=pair,
        action="append",
        default=[],
        metavar="NAME=JUDGE",
        help="another name of a judge, as in gpt4o=gpt-4o",
    )
    add_human_labels(parser)
    parser.add_argument("--html", action="store_true", help="also write report.html")


def run(args: argparse.Namespace) -> int:
    dataset, notes = read_ratings(
        args.file,
        columns=column_map(args.column),
        dimensions=args.dimensions,
        scale=args.scale,
        no_score=args.no_score,
        aliases=dict(args.alias),
        pass_mark=args.pass_mark,
        human_labels=args.human_labels,
        human_scale=args.human_scale,
    )
    conclusion = conclude(dataset)
    conclusion.write(args.out, html=args.html, source=args.file)
    print(*map(plain, notes), *conclusion.lines, sep="\n")
    return 0
