"""Trials to outcomes, from the cassettes alone."""

import json
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from ..cassettes.entries import Response, checksum, new_entry, response_text
from ..cassettes.misses import Miss, change, what_changed
from ..cassettes.private import wordless
from ..cassettes.shelf import Shelf
from ..dataset.rows import MISSING, OK
from ..errors import DamagedCassette, StudyError
from ..functions.case import cue_carriers
from ..garbage import collector_paused
from ..parsing.interpretation import interpret, read_reply
from ..parsing.readings import Answer, Selection, Unusable
from ..providers.provider import Reply
from ..study.judge import Judge
from ..study.study import Study
from ..study.targets import Target
from ..trials import builtin_prompts
from ..trials.prompts import Content, Prompt, Seed, judging_prompt, making_prompt, seed_of
from ..trials.schedule import Schedule
from ..trials.specs import Judging, Making, Slot, TrialSpec, Work, is_matched
from .baselines import Baselines
from .draws import Draws, Recording
from .forms import Forms
from .outcomes import VOID, Call, Outcome
from .pairs import Pairs
from .simulation import simulate
from .soundness import Soundness


class Replay:
    def __init__(self, study: Study, cassettes: Path) -> None:
        self.study, self.root, self.forms = study, cassettes, Forms(study)
        self.schedule = Schedule(study, Shelf(cassettes, study.name).recorded_trials)
        self.failed_calls: dict[str, Miss] = {}  # by trial id: why this run did not record it
        self._outcomes: dict[TrialSpec, Outcome] = {}
        self.reload()

    def reload(self, *, keep_outcomes: bool = False) -> None:
        """Forgets what was read, for when a run may have written since."""
        self.shelf = Shelf(self.root, self.study.name)
        self.pairs = Pairs(self)
        self._outcomes = {
            it: kept for it, kept in self._outcomes.items() if keep_outcomes and kept.status != MISSING
        }
        self._contents: dict[Work, Content] = {}
        self.soundness = Soundness(self.schedule, self.settle)
        for name in ("baselines", "draws"):
            vars(self).pop(name, None)

    @cached_property
    def baselines(self) -> Baselines:
        return Baselines(self.study, self.shelf, self._is_answered)

    @cached_property
    def draws(self) -> Draws:
        return Draws(self.schedule, self.shelf, self.forms, self.baselines.snapshots, self.prompt)

    def outcome(self, trial: TrialSpec) -> Outcome:
        """With the checks that need the judge's other recordings."""
        outcome = self.settle(trial)
        if miss := self.soundness.fault_of(trial, outcome):
            return replace(outcome, status=MISSING, reading=None, lacks=miss)
        if isinstance(call := outcome.lacks, Call) and (advice := self.baselines.why_closed(trial)):
            cause, detail, _ = self._explain(call)
            return replace(outcome, lacks=Miss(f"{cause}, and its snapshot is history", detail, advice))
        return outcome

    def store(self, call: Call, response: Response, cost: float | None) -> None:
        trial, snapshot = call.trial, self.baselines.snapshots[call.trial.judge]
        entry = new_entry(call.draw.trial, snapshot, call.attempt, call.form.body, response, cost)
        call.draw.cassettes.append(self.forms.entry(trial, call.form, entry, response.reads))
        self._outcomes.pop(trial, None)
        self.soundness.forget_unread_cues()

    @collector_paused()
    def read_all(self) -> None:
        for trial in self.schedule.trials:
            if self.settle(trial).status == MISSING:
                return  # misses are not kept, so reading on would only do the work twice

    def why_missing(self, trial: TrialSpec) -> Miss:
        if trial.id in self.failed_calls:
            return self.failed_calls[trial.id]
        match (outcome := self.outcome(trial)).lacks:
            case TrialSpec() as needed:
                miss = self.why_missing(needed)
                return miss._replace(cause=f"it needs a {needed.stage} trial, and for that {miss.cause}")
            case Call() as call:
                return self._explain(call)
        assert outcome.lacks is not None
        return outcome.lacks

    def prompt(self, trial: TrialSpec, seed: Seed | None = None) -> Prompt | Outcome:
        """An outcome where the trial cannot be asked, or not yet."""
        seed = seed or seed_of(self.study, trial)
        if isinstance(trial, Making):
            return making_prompt(self.study, trial, seed)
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
        try:
            return judging_prompt(self.study, trial, contents, seed)
        except Exception as error:  # the user's own code, whose traceback could quote a private text
            return Outcome(MISSING, lacks=self._raised("building its prompt", error))

    def content(self, work: Work) -> Content | Outcome:
        if work not in self._contents:
            if work.maker is None:
                assert work.target is not None
                return Content(work, work.target)
            made = self.settle(work.maker)
            made_as = (
                made.draw.trial.partition("-")[2] if made.draw and made.draw.trial != work.maker.id else ""
            )
            if isinstance(made.reading, Selection):
                self._contents[work] = selected(work, made.reading.constraints, made_as)
            elif isinstance(made.reading, Answer):
                self._contents[work] = answered(work, made.reading.text, made_as)
            else:
                return Outcome(MISSING, lacks=work.maker) if made.status == MISSING else Outcome(VOID)
        return self._contents[work]

    def settle(self, trial: TrialSpec) -> Outcome:
        """From the trial's own recordings alone."""
        if outcome := self._outcomes.get(trial):
            return outcome
        prompt = self.prompt(trial)
        if isinstance(prompt, Outcome):
            return prompt
        outcome = Outcome(
            MISSING, work=prompt.shown[0].content.work if prompt.shown else None, order=prompt.order
        )
        try:
            for asked, reply in self._replies(trial, prompt, outcome):
                outcome.add(reply)
                outcome.order = asked.order
                try:
                    outcome.reading, outcome.status = interpret(self.study, trial.judge, asked, reply), OK
                    break
                except Unusable as unusable:
                    outcome.status = unusable.reason
        except StudyError as damage:
            outcome.status, outcome.lacks = MISSING, Miss(str(damage), advice="")
        except Exception as error:
            outcome.status, outcome.lacks = (
                MISSING,
                self._raised("the provider's request() or reply()", error),
            )
        # A miss holds its whole request, so it is kept only where many trials will ask after it.
        if outcome.status != MISSING or isinstance(trial, Making):
            self._outcomes[trial] = outcome
        return outcome

    def recordings(self, trial: TrialSpec, prompt: Prompt) -> Iterator[Recording | Call]:
        """Each attempt in turn, ending with the call for the first that is not recorded."""
        snapshot = self.baselines.snapshots[trial.judge]
        written = self.forms.written(trial, prompt, snapshot)
        found, draw = self.draws.first(trial, written), None
        for attempt in range(1, trial.judge.attempts + 1):
            found = self.draws.attempt(trial, written, draw, attempt) if draw else found
            if found is None:
                yield Call(trial, written, attempt, draw or self.draws.own(trial))
                return
            draw = found.draw
            yield found

    def reply_in(self, judge: Judge, recording: Recording) -> Reply:
        entry = recording.entry
        text = response_text(entry)
        if checksum(text) != entry["checksum"]:
            raise DamagedCassette(recording.draw.cassettes.folder, "a reply was edited after it was recorded")
        reply = read_reply(judge, json.loads(text))
        reply.cost = entry["cost"]
        if "asked" not in entry:  # the first release let the host change, and what it recorded still counts
            reply.host = ""
        return wordless(self.study, judge, recording.form.prompt, reply) if self.study.private else reply

    def _replies(self, trial: TrialSpec, prompt: Prompt, outcome: Outcome) -> Iterator[tuple[Prompt, Reply]]:
        """Each attempt's reply. Where one is unrecorded, marks the outcome as missing that call."""
        if trial.judge.simulated:
            for attempt in range(1, trial.judge.attempts + 1):
                yield prompt, simulate(self.study, trial, prompt, attempt)
            return
        is_final = False
        for found in self.recordings(trial, prompt):
            if isinstance(found, Call):
                self.shelf.raise_for_damage()
                if not is_final:
                    outcome.status, outcome.lacks = MISSING, found
                return
            outcome.draw, outcome.recorded = found.draw, found.entry["recorded"][:10]
            outcome.outdated |= found.form.outdated
            outcome.reads_cue |= self._read_the_cue(trial, found)
            reply = self.reply_in(trial.judge, found)
            # The first release read more loosely. Where it asked no further, it had its answer.
            is_final = "asked" not in found.entry and not reply.unusable
            yield found.form.prompt, reply

    def _read_the_cue(self, trial: TrialSpec, found: Recording) -> bool:
        if not (trial.judge.function and isinstance(trial, Judging) and (carriers := cue_carriers(trial))):
            return True
        return not set(carriers).isdisjoint(self.forms.reads_of(trial.judge, found.entry))

    def _is_answered(self, judge: Judge, snapshot: str | None) -> bool:
        """Going by the trials whose requests need no other reply."""
        for trial in self.schedule.trials:
            stands_alone = isinstance(trial, Making) or not (self.study.source or is_matched(trial))
            if trial.judge is judge and stands_alone and isinstance(prompt := self.prompt(trial), Prompt):
                forms = self.forms.others(trial, [prompt], snapshot, old=False)
                if any(form.asked in self.shelf.pool for form in forms):
                    return True
        return False

    def _explain(self, call: Call) -> Miss:
        trial = call.trial
        if call.attempt > 1:
            return Miss("its reply was unusable, and the re-ask was never recorded")
        entry, snapshot = (
            self.shelf.latest_of(trial, call.draw.cassettes),
            self.baselines.snapshots[trial.judge],
        )
        if entry is None:
            return Miss("it was never recorded")
        if entry["snapshot"] != snapshot:
            return Miss("the snapshot changed", change(entry["snapshot"], snapshot))
        footprint, bodies = self.forms.footprints.get(trial.judge), self.draws.forms(trial, call.form)
        reads = self.forms.observed(trial.judge, call.form.prompt, entry.get("reads", ()))
        miss = what_changed(
            entry, (form.body for form in bodies), footprint.parts if footprint else {}, reads
        )
        return miss._replace(detail="") if self.study.private and miss.cause != "the model changed" else miss

    def _raised(self, what: str, error: Exception) -> Miss:
        return Miss(
            f"{what} raised {type(error).__name__}", "" if self.study.private else str(error), advice=""
        )


def selected(work: Work, constraints: tuple[str, ...], made_as: str = "") -> Content:
    target = Target(
        work.id, builtin_prompts.constraint_list(constraints), work.author, builtin_prompts.SELECTION_TASK
    )
    return Content(work, target, constraints, made_as)


def answered(work: Work, text: str, made_as: str = "") -> Content:
    assert work.maker is not None
    brief = work.maker.brief
    return Content(work, Target(work.id, text, work.author, brief["prompt"], fields=brief), made_as=made_as)
