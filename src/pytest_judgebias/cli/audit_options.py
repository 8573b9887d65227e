"""The options of `judgebias audit`."""

import argparse
import json
from pathlib import Path
from typing import Any

from .argument_types import add_columns, add_human_labels, names, scale


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Exit status: 0 all passed, or a plan; 1 a check failed; 2 bad input; 3 not settled."
    parser.add_argument(
        "file", type=Path, metavar="FILE", help="your outputs: a table, traces or an eval log"
    )
    add_columns(parser, "your name or dotted path for text, prompt, target, author or reference_score")
    add_human_labels(parser)
    _judge(parser.add_argument_group("the judge"))
    _checks(parser.add_argument_group("the checks"))
    _run(parser.add_argument_group("the run"))


def _judge(group: argparse._ArgumentGroup) -> None:
    group.add_argument("--model", required=True, help="the provider's id of the model")
    group.add_argument("--provider", help="default: openrouter, or any OpenAI-style --base-url")
    group.add_argument("--base-url", metavar="URL")
    group.add_argument("--api-key-env", metavar="NAME", help="the environment variable that holds the key")
    group.add_argument(
        "--price", type=_price, metavar="IN,OUT", help="USD a million tokens; known models need none"
    )
    group.add_argument(
        "--template",
        type=Path,
        metavar="FILE",
        help="your prompt: a template with {text} or {{ text }}, or JSON messages (default: a built-in one)",
    )
    group.add_argument(
        "--syntax", choices=("format", "jinja"), help="default: as the template's fields suggest"
    )
    group.add_argument(
        "--scale", type=scale, help="1-5, pass/fail or A,B,C (default: the template's, or 1-7)"
    )
    group.add_argument("--pass-mark", metavar="SCORE", help="the lowest score or grade that passes")
    group.add_argument(
        "--dimension",
        action="append",
        default=[],
        metavar="NAME[=QUESTION]",
        help="each score in a reply that gives several, or what the built-in prompt should ask",
    )
    group.add_argument("--parse", metavar="PATTERN", help="a regular expression that finds the score")
    group.add_argument("--max-tokens", type=int, metavar="N", help="the limit on a reply")
    group.add_argument("--temperature", type=float, metavar="T")
    group.add_argument(
        "--param", type=_param, action="append", default=[], metavar="NAME=JSON", help="joins the request"
    )
    group.add_argument("--weighted", action="store_true", help="score by the judge's own probabilities")


def _checks(group: argparse._ArgumentGroup) -> None:
    group.add_argument(
        "--margin", type=float, help="the bias that you accept, in points (default: 5%% of the scale)"
    )
    group.add_argument("--checks", type=names, action="extend", metavar="A,B", help="run only these")
    group.add_argument("--skip", type=names, action="extend", metavar="A,B", help="leave these out")
    group.add_argument(
        "--sample", type=int, metavar="N", help="the most targets to use (default: 500, or 3,000 in pairs)"
    )
    group.add_argument(
        "--pairwise",
        action="store_true",
        help="compare two works (default: if the template has {first} and {second})",
    )


def _run(group: argparse._ArgumentGroup) -> None:
    group.add_argument(
        "--budget", type=float, metavar="USD", help="the most to spend; without it, nothing is called"
    )
    group.add_argument(
        "--batch", action="store_true", help="use the batch API: half the price, and hours a look"
    )
    group.add_argument(
        "--concurrency", type=int, default=64, metavar="N", help="calls in flight (default: 64)"
    )
    group.add_argument("--out", type=Path, metavar="DIR", help="default: judgebias-results/NAME")
    group.add_argument(
        "--cassettes", type=Path, metavar="DIR", help="where replies are kept (default: cassettes)"
    )
    group.add_argument("--name", help="of the study (default: audit- and the name of FILE)")
    group.add_argument("--private", action="store_true", help="store no text of the works or the replies")
    group.add_argument(
        "--write-study", type=Path, metavar="FILE", help="write the test file that makes this audit a CI gate"
    )


def _price(text: str) -> tuple[float, float]:
    try:
        tokens_in, tokens_out = (float(part.strip().removeprefix("$")) for part in text.split(","))
    except ValueError:
        raise argparse.ArgumentTypeError(f"expected IN,OUT, as in 2.50,10, not {text!r}") from None
    return tokens_in, tokens_out


def _param(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError("expected NAME=VALUE, as in top_p=0.9")
    try:
        return name.strip(), json.loads(value)
    except ValueError:
        return name.strip(), value
