"""Trials to outcomes, from the cassettes alone."""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ..cassettes.entries import Entry, checksum, key_of, response_text
from ..cassettes.misses import Miss, explain_miss
from ..cassettes.private import hashed_request
from ..cassettes.shelf import Shelf
from ..dataset.rows import MISSING, OK
from ..errors import DamagedCassette, StudyError
from ..garbage import collector_paused
from ..parsing.interpretation import interpret, read_reply
from ..parsing.readings import Answer, Selection, Unusable
from ..providers.provider import Reply
from ..study.judge import Judge
from ..study.study import Study
from ..study.targets import Target
from ..trials import builtin_prompts
from ..trials.prompts import Content, Prompt, judging_prompt, making_prompt
from ..trials.requests import request_body
from ..trials.schedule import Schedule
from ..trials.specs import Judging, Making, Slot, TrialSpec, Work
from .outcomes import VOID, Call, Outcome
from .pairs import Pairs
from .simulation import simulate

SERVED_MODEL_CHANGED = "the served model changed"


class Replay:
    def __init__(self, study: Study, cassettes: Path) -> None:
        self.study, self.schedule = study, Schedule(study)
        self._root = cassettes
        self.failed_calls: dict[str, Miss] = {}  # by trial id: why this run did not record it
        self.reload()

    def reload(self) -> None:
        """Forgets what was read, for when another run may have written since."""
        self.shelf = Shelf(self._root, self.study.name)
        self.pairs = Pairs(self.schedule, self.shelf, self._settle)
        self._outcomes: dict[TrialSpec, Outcome] = {}
        self._contents: dict[Work, Content] = {}
        self._served: dict[Judge, str] = {}

    def outcome(self, trial: TrialSpec) -> Outcome:
        outcome = self._settle(trial)
        for served in outcome.served_models:
            if served != (first := self._first_served(trial.judge)):
                miss = Miss(SERVED_MODEL_CHANGED, f"{first} -> {served}")
                return replace(outcome, status=MISSING, reading=None, lacks=miss)
        return outcome

    def store(self, trial: TrialSpec, entry: Entry) -> None:
        self.shelf.cassette(trial).append(entry)
        self._outcomes.pop(trial, None)

    @collector_paused()
    def read_all(self) -> None:
        for trial in self.schedule.trials:
            if self._settle(trial).status == MISSING:
                return  # misses are not kept, so reading on would only do the work twice

    def why_missing(self, trial: TrialSpec) -> Miss:
        if trial.id in self.failed_calls:
            return self.failed_calls[trial.id]
        match (outcome := self.outcome(trial)).lacks:
            case TrialSpec() as needed:
                miss = self.why_missing(needed)
                return miss._replace(cause=f"it needs a {needed.stage} trial, and for that {miss.cause}")
            case Call() as call:
                return explain_miss(self.shelf, call.trial, call.stored_body)
        assert outcome.lacks is not None
        return outcome.lacks

    def prompt(self, trial: TrialSpec) -> Prompt | Outcome:
        """An outcome where the trial cannot be asked, or not yet."""
        if isinstance(trial, Making):
            return making_prompt(self.study, trial)
        assert isinstance(trial, Judging)
        work = self.pairs.work_in(trial, trial.subject) if isinstance(trial.subject, Slot) else trial.subject
        if not isinstance(work, Work):
            return Outcome(MISSING, lacks=work) if work else Outcome(VOID)
        contents = []
        for each in (work, trial.rival) if trial.rival else (work,):
            content = self.content(each)
            if isinstance(content, Outcome):
                return content
            contents.append(content)
        return judging_prompt(self.study, trial, contents)

    def content(self, work: Work) -> Content | Outcome:
        if work not in self._contents:
            if work.maker is None:
                assert work.target is not None
                return Content(work, work.target)
            made = self._settle(work.maker)
            if isinstance(made.reading, Selection):
                self._contents[work] = selected(work, made.reading.constraints)
            elif isinstance(made.reading, Answer):
                self._contents[work] = answered(work, made.reading.text)
            else:
                return Outcome(MISSING, lacks=work.maker) if made.status == MISSING else Outcome(VOID)
        return self._contents[work]

    def _call(self, trial: TrialSpec, prompt: Prompt) -> Call:
        request = request_body(trial.judge, prompt)
        stored = body = json.dumps(request, separators=(",", ":"))
        if self.study.private:
            stored = json.dumps(hashed_request(self.study, trial.judge, request), separators=(",", ":"))
        return Call(trial, prompt, 1, body, stored, trial.judge.api.token_limit(request))

    def _settle(self, trial: TrialSpec) -> Outcome:
        if outcome := self._outcomes.get(trial):
            return outcome
        prompt = self.prompt(trial)
        if isinstance(prompt, Outcome):
            return prompt
        outcome = Outcome(MISSING, work=prompt.shown[0].content.work if prompt.shown else None)
        outcome.order = prompt.order
        try:
            for reply in self._replies(trial, prompt, outcome):
                _add_usage(outcome, reply)
                try:
                    outcome.reading, outcome.status = interpret(self.study, trial.judge, prompt, reply), OK
                    break
                except Unusable as unusable:
                    outcome.status = unusable.reason
        except StudyError as damage:
            outcome.status, outcome.lacks = MISSING, Miss(str(damage))
        # A miss holds its whole request, so it is kept only where many trials will ask after it.
        if outcome.status != MISSING or isinstance(trial, Making):
            self._outcomes[trial] = outcome
        return outcome

    def _replies(self, trial: TrialSpec, prompt: Prompt, outcome: Outcome) -> Iterator[Reply]:
        """Each attempt's reply. Where one is unrecorded, marks the outcome as missing that call."""
        judge = trial.judge
        if judge.simulated:
            for attempt in range(1, judge.attempts + 1):
                outcome.keys += ("",)
                yield simulate(self.study, trial, prompt, attempt)
            return
        call, cassette = self._call(trial, prompt), self.shelf.cassette(trial)
        for attempt in range(1, judge.attempts + 1):
            key = key_of(trial.id, judge.snapshot, attempt, call.stored_body)
            entry = cassette.get(key)
            if entry is None:
                outcome.status, outcome.lacks = MISSING, replace(call, attempt=attempt)
                return
            text = response_text(entry)
            if checksum(text) != entry["checksum"]:
                raise DamagedCassette(cassette.path, "a reply was edited after it was recorded")
            reply = read_reply(judge, json.loads(text))
            reply.cost = entry["cost"]
            outcome.keys, outcome.recorded = (*outcome.keys, key), entry["recorded"][:10]
            yield reply

    def _first_served(self, judge: Judge) -> str:
        if judge not in self._served:
            trials = (trial for trial in self.schedule.trials if trial.judge is judge)
            self._served[judge] = next(name for trial in trials for name in self._settle(trial).served_models)
        return self._served[judge]


def selected(work: Work, constraints: tuple[str, ...]) -> Content:
    target = Target(
        work.id, builtin_prompts.constraint_list(constraints), work.author, builtin_prompts.SELECTION_TASK
    )
    return Content(work, target, constraints)


def answered(work: Work, text: str) -> Content:
    assert work.maker is not None
    brief = work.maker.brief
    return Content(work, Target(work.id, text, work.author, brief["prompt"], fields=brief))


def _add_usage(outcome: Outcome, reply: Reply) -> None:
    if reply.served_model and reply.served_model not in outcome.served_models:
        outcome.served_models += (reply.served_model,)
    outcome.input_tokens += reply.input_tokens
    outcome.output_tokens += reply.output_tokens
    if reply.cost is not None:
        outcome.cost = (outcome.cost or 0.0) + reply.cost
