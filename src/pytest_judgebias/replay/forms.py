"""The forms in which a trial's request may stand in a cassette."""

import json
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from ..cassettes.entries import Entry, asked_of, sealed
from ..cassettes.first_release import function_request, likely_reads, source_fingerprint
from ..cassettes.private import hashed_request
from ..credentials import is_credential, redacted
from ..functions.case import case_of, value_read
from ..functions.footprint import Footprint
from ..functions.opened_files import FILE, file_digest, located
from ..hashing import digest, disguise
from ..project import project_root
from ..study.judge import Judge
from ..study.study import Study
from ..trials.prompts import Prompt
from ..trials.requests import query_of
from ..trials.specs import TrialSpec


@dataclass(slots=True, repr=False)
class Form:
    prompt: Prompt  # a reply is read against the shuffle that it was asked with
    body: str
    asked: str
    outdated: bool = False  # it gives away more, or pins down less, than the form that is written today


class Forms:
    def __init__(self, study: Study) -> None:
        self._study, self.root = study, project_root(study.folder)
        judges = [judge for judge in (*study.judges, *study.authors) if not judge.simulated]
        # Taken now, before any call or test can change what a function refers to.
        self.footprints = {it: Footprint(it.function, self.root) for it in judges if it.function}
        self.parsers = {
            it: self._parser(it, lambda parse: Footprint(parse, self.root).digest) for it in judges
        }
        self._params = {it: _storable(it.params) for it in judges}
        self._file_digest = cache(file_digest)

    def written(self, trial: TrialSpec, prompt: Prompt, snapshot: str | None) -> Form:
        """The form in which a new reply is stored."""
        judge, body = trial.judge, self._body(trial.judge, prompt)
        if self._study.private:
            body = hashed_request(body, self.parsers[judge], self._study.rubric)
        return _form(trial, prompt, snapshot, body)

    def others(
        self, trial: TrialSpec, prompts: Iterable[Prompt], snapshot: str | None, *, old: bool
    ) -> Iterator[Form]:
        """Every other form. With `old`, those of the first release too."""
        judge, private = trial.judge, self._study.private
        for prompt in prompts:
            bodies = [(self._body(judge, prompt), False)]
            if judge.function and old:
                bodies.append((function_request(judge, prompt), True))
            elif old:
                query, has_credentials = query_of(judge, prompt), self._params[judge] != judge.params
                raw = [judge.api.request(query)] if has_credentials else []
                bodies += [(body, has_credentials) for body in (*raw, *judge.api.former_requests(query))]
            parsers = {self._parser(judge, source_fingerprint): True} if old else {}
            for body, outdated in bodies:
                yield _form(trial, prompt, snapshot, body, outdated or private)
                for parser, by_source in (parsers | {self.parsers[judge]: False}).items():
                    hashed = hashed_request(body, parser, self._study.rubric)
                    yield _form(trial, prompt, snapshot, hashed, private and (outdated or by_source))

    def observed(self, judge: Judge, prompt: Prompt, names: Iterable[str]) -> dict[str, str]:
        """A digest of each input that a function read, as it is now. None can be guessed without the work."""
        if not names or judge not in self.footprints:
            return {}
        case = case_of(prompt)
        salt = digest(case.work or case.prompt)
        values = {
            name: self._file_digest(located(name, self.footprints[judge].folders))
            if name.startswith(FILE)
            else value_read(case, name)
            for name in sorted(names)
        }
        return {name: disguise(json.dumps([salt, value])) for name, value in values.items()}

    def reads_of(self, judge: Judge, entry: Entry) -> Collection[str]:
        if judge not in self.footprints:
            return ()
        return entry["reads"].keys() if "reads" in entry else likely_reads(self.footprints[judge])

    def entry(self, trial: TrialSpec, form: Form, entry: Entry, reads: Iterable[str]) -> Entry:
        """A new entry, with what a function's answer depended on."""
        if footprint := self.footprints.get(trial.judge):
            entry = {
                **entry,
                "reads": self.observed(trial.judge, form.prompt, reads),
                "uses": footprint.parts,
            }
        return sealed(entry, trial.repetition)

    def _body(self, judge: Judge, prompt: Prompt) -> dict[str, Any]:
        if judge.function is None:
            query = query_of(judge, prompt)
            query.params = self._params[judge]
            return judge.api.request(query)
        case = case_of(prompt)
        shown = {"work": case.work or case.prompt, "label": case.label, "second": case.second}
        params = dict(sorted(self._params[judge].items()))
        return {
            "model": judge.model,
            "function": self.footprints[judge].digest,
            "case": shown,
            "params": params,
        }

    @staticmethod
    def _parser(judge: Judge, name: Callable[[Callable[..., Any]], str]) -> str | None:
        parse = judge.parse
        if isinstance(parse, re.Pattern):
            return str(parse.pattern)
        return name(parse) if callable(parse) else parse


def _storable(params: Mapping[str, Any]) -> dict[str, Any]:
    """The same whether a key is set or not."""
    return {name: redacted(value) for name, value in params.items() if not is_credential(name, value)}


def compact(body: Mapping[str, Any]) -> str:
    return json.dumps(body, separators=(",", ":"))


def _form(
    trial: TrialSpec, prompt: Prompt, snapshot: str | None, body: Mapping[str, Any], outdated: bool = False
) -> Form:
    text = compact(body)
    return Form(prompt, text, asked_of(snapshot, trial.repetition, text), outdated)
