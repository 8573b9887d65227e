"""Recompute every number and figure of an output folder from its own data."""

from __future__ import annotations

import argparse
from pathlib import Path

from ..report.ownership import INDEX
from ..study.errors import StudyError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "directory",
        type=Path,
        metavar="DIR",
        help="a study's output folder, or the folder that holds several",
    )


def run(args: argparse.Namespace) -> int:
    # Imported here, so that --help does not load NumPy.
    from ..analysis.results import analyze
    from ..report.folder import read_folder, rewrite_results
    from ..report.terminal import plain, summary_lines

    for folder in _study_folders(args.directory):
        dataset = read_folder(folder)
        results = analyze(dataset)
        rewrite_results(dataset, results, folder)
        print(*summary_lines(dataset.manifest, results), plain(f"Wrote {folder / 'report.html'}"), sep="\n")
    return 0


def _study_folders(directory: Path) -> list[Path]:
    indexes = [*directory.glob(INDEX), *sorted(directory.glob(f"*/{INDEX}"))]
    if not indexes:
        raise StudyError(
            f"{directory} holds no output folder. Write one with `pytest --judgebias-out DIR`, "
            "or from a ratings file with `judgebias analyze FILE --out DIR`"
        )
    return [index.parent for index in indexes]
