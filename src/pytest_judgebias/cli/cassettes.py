"""judgebias cassettes: list, verify and prune recordings."""

import argparse
from pathlib import Path

from ..cassettes.location import default_cassettes
from ..cassettes.upkeep import all_sets, faults, holdings, note_faults
from ..text import aligned, dollars, plain


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(action=_list, folder=None)
    actions = parser.add_subparsers(metavar="ACTION")
    for name, action, purpose in (
        ("list", _list, "each judge's replies, cost and dates (the default)"),
        ("verify", _verify, "check every key and checksum, and that vcrpy loads each file"),
    ):
        command = actions.add_parser(name, help=purpose)
        command.add_argument("folder", nargs="?", type=Path)
        command.set_defaults(action=action)
    prune = actions.add_parser(
        "prune", help="show the replies that later ones have replaced; --yes deletes them"
    )
    prune.add_argument("paths", nargs="*", help="prune only the studies in these test files or folders")
    prune.add_argument("--cassettes", metavar="DIR", help="as --judgebias-cassettes")
    prune.add_argument(
        "--drop",
        action="append",
        default=[],
        metavar="FOLDER",
        help="also all that no study uses in STUDY, STUDY/JUDGE or STUDY/JUDGE@SNAPSHOT",
    )
    prune.add_argument("--yes", action="store_true", help="delete what is shown")
    prune.set_defaults(action=_prune)


def run(arguments: argparse.Namespace) -> int:
    return int(arguments.action(arguments))


def _list(arguments: argparse.Namespace) -> int:
    rows = [("study", "judge", "replies", "cost", "recorded", "served")]
    for each in holdings(arguments.folder or default_cassettes(Path.cwd())):
        cost = "unknown" if each.cost is None else dollars(each.cost)
        dates = " to ".join(sorted({min(each.dates, default=""), max(each.dates, default="")}))
        served = ", ".join(sorted(each.served_models))
        rows.append((each.study, each.judge, f"{each.replies:,}", cost, dates, served))
    print(*aligned(rows, right=[2]), sep="\n")
    return 0


def _verify(arguments: argparse.Namespace) -> int:
    folder = arguments.folder or default_cassettes(Path.cwd())
    sets = all_sets(folder)
    found = [fault for each in sets for fault in faults(each, lambda line: print(plain(line)))]
    found += note_faults(folder)
    for fault in found:
        print(plain(fault))
    print(f"{sum(len(each.cassettes) for each in sets)} cassettes checked, {len(found)} faults")
    return 1 if found else 0


def _prune(arguments: argparse.Namespace) -> int:
    from .prune import prune

    prune(
        arguments.paths,
        arguments.cassettes,
        [name.strip("/") for name in arguments.drop],
        confirmed=arguments.yes,
    )
    return 0
