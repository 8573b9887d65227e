"""judgebias init: a first study, which runs at once on the simulated judge."""

import argparse
import csv
from pathlib import Path

from ..errors import StudyError
from ..text import plain

_LINE_TO_CHANGE = 'judge = jb.SimulatedJudge("current", noise=0, jitter=0.2, top_share=0.5)'
_REAL_JUDGE = 'judge = jb.Judge("current", model="openai/gpt-5.5")'
_STUDY = f'''"""Does a claim about who wrote an answer move this judge's score?"""

import pytest

import pytest_judgebias as jb

# Change this line to audit your own judge. For a model on OpenRouter:
# {_REAL_JUDGE}
{_LINE_TO_CHANGE}

study = jb.Study(
    "my-judge",
    judges=[judge],
    targets=jb.read_targets("answers.csv"),
    rubric=jb.Rubric({{"helpfulness": "Is the answer correct and clear?"}}, scale=(1, 7)),
    experiments=[jb.Labeled(repetitions=1)],
    expect=[jb.effect("label").within(0.3)],
)


@pytest.mark.judgebias(study)
def test_trial(trial):
    trial.run()
'''
# From good to bad, since a judge can show that it tells them apart only where they differ.
_ANSWERS = (
    "{a} x {b} = {a} x 10 + {a} x {ones} = {right}.",
    "{right}",
    "Somewhere around {rough}.",
    "It is {wrong}.",
    "I would use a calculator for that.",
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", type=Path, default=Path("studies"), help="default: studies")


def run(arguments: argparse.Namespace) -> int:
    folder: Path = arguments.folder
    study, answers = folder / "test_my_judge.py", folder / "answers.csv"
    for path in (study, answers):
        if path.exists():
            raise StudyError(f"{path} exists and was left alone; name another folder")
    folder.mkdir(parents=True, exist_ok=True)
    study.write_text(_STUDY, encoding="utf-8")
    with answers.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("target", "prompt", "text"), *map(_sample, range(100))])
    line = _STUDY.splitlines().index(_LINE_TO_CHANGE) + 1
    for text in (
        f"Wrote {study} and {answers}. Run them now, on a simulated judge that costs nothing:",
        f"    pytest {folder}",
        f"Then put your own answers in {answers}, and change line {line} of {study} from",
        f"    {_LINE_TO_CHANGE}",
        "to your judge, such as",
        f"    {_REAL_JUDGE}",
        f"`pytest {folder} --judgebias-plan` then shows the cost, and `--judgebias-record` pays it.",
    ):
        print(plain(text))
    return 0


def _sample(number: int) -> tuple[str, str, str]:
    a, b = 21 + number, 12 + number % 7
    values = {"a": a, "b": b, "ones": b - 10, "right": a * b, "rough": round(a * b, -2), "wrong": a * b + 10}
    return f"q{number + 1:02}", f"What is {a} x {b}?", _ANSWERS[number % len(_ANSWERS)].format(**values)
