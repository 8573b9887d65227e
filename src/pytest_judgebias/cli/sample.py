"""Write out the random sample for people to label, or say how large it must be."""

import argparse
from pathlib import Path

from ..errors import StudyError
from ..sampling import Sampler
from ..text import counted, plain


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", type=Path, metavar="SOURCE", help="an output folder, or a ratings file")
    amount = parser.add_mutually_exclusive_group(required=True)
    amount.add_argument("--size", type=int, help="labels in all, with those that you have")
    amount.add_argument(
        "--precision", type=float, help="half the width of the corrected mean's 95%% interval"
    )
    parser.add_argument("--by-author", action="store_true", help="reach the precision for each author")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, metavar="FILE", help="the CSV file to write")


def run(args: argparse.Namespace) -> int:
    if args.size is not None and args.out is None:
        raise StudyError("say where to write the sample, with --out FILE")
    sampler, size = Sampler(args.source), args.size
    if size is None:
        size, measured = sampler.plan.labels_needed(args.precision, by_author=args.by_author)
        basis = "going by the labels so far" if measured else "if the judge is no help; ask again after 30"
        print(f"A precision of {args.precision:g} takes about {counted(size, 'label')} in all, {basis}.")
    if args.out is not None:
        sheet = sampler.sheet(size, args.seed)
        sheet.write(args.out)
        print(
            plain(f"Wrote {args.out}, with {counted(sheet.blank, 'target')} to label."),
            "Fill in reference_score from the top, and pass the file as --human-labels or human_labels=.",
        )
    return 0
