"""judgebias audit: the standard checks, with no study file."""

import argparse
import os
import re
import shlex
import sys
from pathlib import Path

from .. import runner
from ..cassettes.location import default_cassettes
from ..errors import StudyError
from ..hashing import folder_name
from ..recording.allowance import Allowance
from ..recording.early_stop import has_stopped
from ..replay.replay import Replay
from ..report.scorecard import standing
from ..text import plain
from .audit_options import add_arguments as add_arguments
from .audit_recipe import AuditRecipe

_EXIT_STATUS = {"pass": 0, "fail": 1, "inconclusive": 3, "incomplete": 3}
_KEYWORDS = "price|provider|parse|api_key_env|base_url|skip|checks|margin|sample|syntax|scale|name"


def run(args: argparse.Namespace) -> int:
    try:
        return _audit(args)
    except StudyError as error:
        raise StudyError(_for_the_command(str(error))) from None
    except KeyboardInterrupt:
        _say("interrupted. The replies so far are kept, and the same command goes on from them")
        return 130


def _audit(args: argparse.Namespace) -> int:
    allowance, recipe = Allowance(args.concurrency, args.budget, batch=args.batch), AuditRecipe.of(args)
    study = recipe.study()
    study.folder = Path.cwd()  # no file of the user's declares it
    replay = Replay(study, args.cassettes or default_cassettes(study.folder, study.name))
    gate = _write_gate(recipe, args.write_study, replay) if args.write_study else []
    if args.budget is not None:
        runner.record({replay: replay.schedule.trials}, allowance, _say)
    elif not has_stopped(replay):
        plan = runner.plan(replay, replay.schedule.trials, batch=args.batch)
        _show(_advice(plan))
        _show(["", "Nothing was called. To run it, add --budget with the most USD to spend.", *gate])
        return 0
    conclusion = runner.conclude(replay)
    _show(_advice(conclusion.lines))
    out = args.out or Path("judgebias-results", folder_name(study.name))
    conclusion.write(out, html=True, source=recipe.file)
    _show(["", conclusion.lines[-1], f"The replies are kept in {os.path.relpath(replay.shelf.folder)}"])
    _show(gate or ["To gate CI on this audit, add --write-study test_audit.py."])
    outcome = standing(conclusion.results["verdicts"])
    return _EXIT_STATUS["incomplete" if outcome == "pass" and conclusion.misses else outcome]


def _write_gate(recipe: AuditRecipe, path: Path, replay: Replay) -> list[str]:
    path = path.expanduser()
    if path.suffix != ".py":
        raise StudyError(f"--write-study needs a Python file such as test_audit.py, not {path}")
    folder = path.absolute().parent
    source = recipe.test_file(folder)
    if path.exists() and path.read_text("utf-8") != source:
        raise StudyError(f"{path} exists with other contents and was left alone; delete it, or name another")
    folder.mkdir(parents=True, exist_ok=True)
    path.write_text(source, "utf-8")
    command = ["pytest", str(path)]
    if default_cassettes(folder, replay.study.name).resolve() != replay.root.resolve():
        command += [f"--judgebias-cassettes={replay.root}"]
    return [f"Wrote {path}. Commit it with the recorded replies, and have CI run: {shlex.join(command)}"]


def _for_the_command(text: str) -> str:
    """Advice names pytest's options and Python's keywords, most of which are options here."""
    text = text.replace("--judgebias-record", "--budget").replace(
        "--judgebias-plan", "Without it, the command"
    )
    text = text.replace("price=(input, output)", "--price IN,OUT").replace("price=(0, 0)", "--price 0,0")
    text = re.sub(r"--judgebias-(budget|concurrency|batch|cassettes)", r"--\1", text)
    return re.sub(
        rf"(?<![\w(-])({_KEYWORDS})=(?![\w\"'(\[])", lambda found: "--" + found[1].replace("_", "-"), text
    )


def _show(lines: list[str]) -> None:
    print(*map(plain, lines), sep="\n")


def _advice(lines: list[str]) -> list[str]:
    """Indented lines quote requests and replies."""
    return [line if line.startswith("  ") else _for_the_command(line) for line in lines]


def _say(line: str) -> None:
    print(plain(f"judgebias: {_for_the_command(line)}"), file=sys.stderr, flush=True)
