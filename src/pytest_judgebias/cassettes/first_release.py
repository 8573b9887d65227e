"""How release 0.1.0 asked and keyed what it recorded, so that those recordings are still found."""

import inspect
import json
from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache, partial
from typing import Any

from ..functions.case import ALL_COLUMNS, PARTS, case_of
from ..functions.footprint import Footprint
from ..hashing import digest, slug
from ..study.judge import Judge
from ..trials.prompts import Content, Prompt, Seed
from ..trials.schedule import Schedule
from ..trials.specs import TrialSpec
from .cassette_set import CassetteSet
from .notes import read_notes
from .shelf import Shelf


class FirstRelease:
    """What it left in one cassette folder. Its files have no part in their names for the run."""

    def __init__(self, schedule: Schedule, shelf: Shelf) -> None:
        self._study, self._trials, self._shelf = schedule.study, schedule.trials, shelf
        self._names: dict[tuple[str, str], list[tuple[str, str]]] = {}

    @cached_property
    def is_present(self) -> bool:
        return any(map(_wrote, [*self._shelf.sets(own=True), *self._shelf.sets(own=False)]))

    def seeds(self, trial: TrialSpec) -> list[Seed]:
        """Its shuffles were seeded by the judge's and the experiment's names, which may have changed."""
        names = trial.judge.name, trial.stage
        if names not in self._names:
            self._names[names] = (
                list(dict.fromkeys([names, *self._former_names(trial.judge, trial.stage)]))
                if self.is_present
                else []
            )
        return [partial(self._seed, trial, *each) for each in self._names[names]]

    def _former_names(self, judge: Judge, stage: str) -> Iterator[tuple[str, str]]:
        """Those under which it recorded this model, unless another part of the study goes by them."""
        judges = {slug(name) for name in {trial.judge.name for trial in self._trials} - {judge.name}}
        stages = {slug(name) for name in {trial.stage for trial in self._trials} - {stage}}
        for each in filter(_wrote, [*self._shelf.sets(own=True), *self._shelf.sets(own=False)]):
            old_judge = each.folder.name.partition("@")[0]
            in_use = self._shelf.owns(each) and (old_judge in judges or each.stage in stages)
            if not in_use and _model_of(each) == judge.model:
                yield (
                    judge.name if old_judge == slug(judge.name) else old_judge,
                    stage if each.stage == slug(stage) else each.stage,
                )

    def _seed(self, trial: TrialSpec, judge: str, stage: str, content: Content | None) -> str:
        if content is None:
            return f"{self._study.seed}/select-{slug(judge, '/')}.{trial.id.rpartition('.')[2]}"
        work = content.made_as or content.work.sort_name
        return f"{self._study.seed}/{stage}/{judge}/{trial.repetition}/{work}"


def _wrote(cassettes: CassetteSet) -> bool:
    return any(cassette.path.stem == cassettes.stem for cassette in cassettes.cassettes)


def function_request(judge: Judge, prompt: Prompt) -> dict[str, Any]:
    """It held the whole case, and of the function only its own source."""
    assert judge.function is not None
    case = case_of(prompt)
    shown = {"text": case.text, "work": case.work, "label": case.label, "prompt": case.prompt}
    if case.second:
        shown["second"] = case.second
    return {
        "model": judge.model,
        "function": source_fingerprint(judge.function),
        "messages": prompt.messages,
        "case": {**shown, "fields": dict(sorted(prompt.fields.items()))},
        "params": dict(sorted(judge.params.items())),
    }


def likely_reads(footprint: Footprint) -> set[str]:
    """It did not watch what a function read, so go by what the code mentions, or else assume everything."""
    inputs = {**{part: part for part in PARTS}, "fields": ALL_COLUMNS}
    return {inputs[name] for name in inputs.keys() & footprint.attributes} or set(inputs.values())


def source_fingerprint(function: Callable[..., Any]) -> str:
    while isinstance(function, partial):
        function = function.func
    code: Any = function if inspect.isroutine(function) else type(function)
    return _fingerprint(code)


@lru_cache(maxsize=256)
def _fingerprint(function: Callable[..., Any]) -> str:
    try:
        source = inspect.getsource(function)
    except (OSError, TypeError):
        source = ""
    return f"{function.__name__}:{digest(''.join(source.split()))[:12]}"


def _model_of(cassettes: CassetteSet) -> object:
    place = next(cassettes.places(), None)
    return place and json.loads(place.entry()["request"]["body"]).get("model")


def noted_stops(shelf: Shelf) -> set[str]:
    """The last unit of a study that stopped early, which had other looks than it has today."""
    return {note["last_unit"] for note in read_notes(shelf.folder, "stop.json")}
