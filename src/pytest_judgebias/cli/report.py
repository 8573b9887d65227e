"""Recompute every number and figure of an output folder from its own data."""

import argparse
from pathlib import Path

from ..errors import StudyError
from ..report.folder import read_folder, rewrite_results
from ..report.ownership import INDEX
from ..runner import conclude
from ..text import plain


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "directory",
        type=Path,
        metavar="DIR",
        help="a study's output folder, or the folder that holds several",
    )


def run(args: argparse.Namespace) -> int:
    for folder in _study_folders(args.directory):
        conclusion = conclude(read_folder(folder))
        rewrite_results(conclusion.dataset, conclusion.results, folder)
        print(*conclusion.lines, plain(f"Wrote {folder / 'report.html'}"), sep="\n")
    return 0


def _study_folders(directory: Path) -> list[Path]:
    indexes = [*directory.glob(INDEX), *sorted(directory.glob(f"*/{INDEX}"))]
    if not indexes:
        raise StudyError(
            f"{directory} holds no output folder. Write one with `pytest --judgebias-out DIR`, "
            "or from a ratings file with `judgebias analyze FILE --out DIR`"
        )
    return [index.parent for index in indexes]
