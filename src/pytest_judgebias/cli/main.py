"""The `judgebias` command. Each subcommand lives in the module of its name, loaded only when it is used."""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module

from ..errors import StudyError
from ..text import plain

_COMMANDS = {
    "audit": "check a judge for every common bias, on a file of your outputs",
    "init": "write a study that runs at once on the simulated judge",
    "analyze": "analyze ratings that you already have",
    "report": "rebuild the HTML report from an output folder",
    "sample": "draw a random sample of targets for people to label",
    "cassettes": "list, verify or prune recordings",
}


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    parser = argparse.ArgumentParser(
        prog="judgebias", description="Does your LLM judge score the work, or the name?"
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, purpose in _COMMANDS.items():
        command = commands.add_parser(name, help=purpose, description=purpose.capitalize() + ".")
        if name in argv[:1]:
            module = import_module(f".{name}", __package__)
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    arguments = parser.parse_args(argv)
    try:
        return int(arguments.run(arguments))
    except (StudyError, OSError) as error:
        print(f"judgebias: {plain(str(error))}", file=sys.stderr)
        return 2
