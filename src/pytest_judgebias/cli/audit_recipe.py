"""What `judgebias audit` was asked for, as a study and as the test file that declares the same study."""

import argparse
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from ..auditing.audit_study import audit
from ..auditing.stated_scale import stated_scale
from ..credentials import redacted
from ..errors import StudyError, unknown
from ..providers.bodies import TOKEN_LIMITS
from ..study.checks import check_count
from ..study.judge import Judge
from ..study.prompt_file import read_prompt
from ..study.rubric import Rubric
from ..study.study import Study
from ..study.targets import read_targets
from .argument_types import column_map

_COLUMNS = ("text", "prompt", "target", "author", "reference_score")
_TEST_FILE = '''"""The audit of a judge, as a gate. It replays what `judgebias audit` recorded."""

import pytest

import pytest_judgebias as jb

{judge}
{study}


@pytest.mark.judgebias(study)
def test_trial(trial):
    trial.run()
'''


@dataclass(frozen=True)
class AuditRecipe:
    """The keywords of each call, without those that have their defaults."""

    file: Path
    template: Path | None
    columns: Mapping[str, Any]
    judge: Mapping[str, Any]
    rubric: Mapping[str, Any]
    audit: Mapping[str, Any]

    @classmethod
    def of(cls, args: argparse.Namespace) -> "AuditRecipe":
        columns = {name.lower(): column or None for name, column in column_map(args.column).items()}
        for name in columns.keys() - _COLUMNS:
            raise unknown("column", name, _COLUMNS)
        template = args.template and args.template.expanduser().absolute()
        judge = _given(args, "provider", "base_url", "api_key_env", "price", "syntax", "parse", "weighted")
        params = _token_limit(args, template) | _given(args, "temperature") | dict(args.param)
        rubric = _given(args, "scale", "pass_mark")
        if "scale" in rubric and all(isinstance(end, float) for end in args.scale):
            rubric["scale"] = tuple(int(end) if end.is_integer() else end for end in args.scale)
        if args.dimension:
            rubric["dimensions"] = {
                name.strip(): asks for name, _, asks in (it.partition("=") for it in args.dimension)
            }
        if args.weighted and not template:
            rubric["explanation"] = None  # after an explanation, the score is nearly certain
        recipe = cls(
            args.file.expanduser().absolute(),
            template,
            columns,
            {"name": args.model, "model": args.model, **judge, **({"params": params} if params else {})},
            rubric,
            {
                **_given(args, "margin", "checks", "skip", "sample", "pairwise", "private", "human_scale"),
                **({"human_labels": args.human_labels.expanduser().absolute()} if args.human_labels else {}),
                "name": args.name or f"audit-{args.file.stem}",
            },
        )
        chat = recipe._judge().chat
        if chat and "scale" not in rubric and not chat.compares:
            rubric["scale"] = stated_scale(chat.source)
            if rubric["scale"] is None:
                raise StudyError(
                    "the template does not state one scale; give it, as in --scale 1-5 or --scale pass/fail"
                )
        return recipe

    def study(self) -> Study:
        for path in (self.file, self.audit.get("human_labels")):
            if path and not path.exists():
                raise StudyError(f"{path} does not exist")
        return audit(
            self._judge(), read_targets(self.file, **self.columns), Rubric(**self.rubric), **self.audit
        )

    def test_file(self, folder: Path) -> str:
        """It reads the prompt from its file, so that an edit there turns the gate red."""
        url = urlsplit(self.judge.get("base_url", ""))
        if (
            redacted(self.judge.get("params", {})) != self.judge.get("params", {})
            or url.password
            or "key" in url.query.lower()
        ):
            raise StudyError("the study file would hold a credential; pass it with --api-key-env instead")
        judge = _keywords(self.judge)
        if self.template:
            overrides = {name: value for name, value in self.judge.items() if name in ("syntax", "params")}
            judge = _keywords({name: value for name, value in self.judge.items() if name not in overrides})
            judge.append(
                f"**jb.read_prompt({', '.join([_path(self.template, folder), *_keywords(overrides)])})"
            )
        targets = ", ".join([_path(self.file, folder), *_keywords(self.columns)])
        rubric = f"jb.Rubric({', '.join(_keywords(self.rubric))})"
        options = {
            name: _relative(it, folder) if isinstance(it, Path) else it for name, it in self.audit.items()
        }
        return _TEST_FILE.format(
            judge=_call("judge = jb.Judge", judge),
            study=_call(
                "study = jb.audit", ["judge", f"jb.read_targets({targets})", rubric, *_keywords(options)]
            ),
        )

    def _judge(self) -> Judge:
        keywords = dict(self.judge)
        if self.template:
            keywords |= read_prompt(
                self.template, syntax=keywords.get("syntax"), params=keywords.get("params")
            )
        return Judge(**keywords)


def _token_limit(args: argparse.Namespace, template: Path | None) -> dict[str, Any]:
    """Under the name that the prompt file uses, or else the provider: OpenAI refuses the older one."""
    if args.max_tokens is None:
        return {}
    check_count("--max-tokens", args.max_tokens)
    in_file = read_prompt(template).get("params", {}).keys() & TOKEN_LIMITS if template else ()
    api = Judge(args.model, args.model, **_given(args, "provider", "base_url")).api
    return (
        dict.fromkeys(in_file, args.max_tokens)
        or api.bounded({}, args.max_tokens)
        or _given(args, "max_tokens")
    )


def _given(args: argparse.Namespace, *names: str) -> dict[str, Any]:
    values = {name: getattr(args, name) for name in names}
    return {name: value for name, value in values.items() if value is not None and value is not False}


def _path(path: Path, folder: Path) -> str:
    return _literal(_relative(path, folder))


def _relative(path: Path, folder: Path) -> str:
    return Path(os.path.relpath(path, folder)).as_posix()


def _keywords(values: Mapping[str, Any]) -> list[str]:
    return [f"{name}={_literal(value)}" for name, value in values.items()]


def _literal(value: object) -> str:
    """In double quotes where that is safe, as formatters write them."""
    text = repr(value)
    return text if '"' in text or "\\" in text else text.replace("'", '"')


def _call(start: str, arguments: list[str]) -> str:
    return "".join([f"{start}(\n", *(f"    {each},\n" for each in arguments), ")"])
