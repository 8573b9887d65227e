"""Stops a judge where its replies show that further calls would be money thrown away."""

import json
import math
from collections import Counter

from ..cassettes.misses import Miss
from ..dataset.rows import MISSING
from ..parsing.advice import suggest_parse
from ..parsing.interpretation import interpret
from ..parsing.readings import Choice, Rating, Selection, Unusable
from ..providers.provider import Reply
from ..replay.outcomes import Call, Outcome
from ..replay.replay import Replay
from ..replay.soundness import CUE_UNREAD, HOST_CHANGED, SERVED_MODEL_CHANGED
from ..study.judge import Judge
from ..trials.specs import TrialSpec, arm_of
from .gate import Queue

_UNPROVEN_CALLS = 4  # in flight, until a reply to the user's own prompt has been read
_UNREADABLE = 8  # trials, with none read yet
_UNUSABLE = 200  # trials in a row, each paid for at every attempt
_UNREAD_CUES = 5  # replies in one arm, with none that read its cue
_WEIGHED_FOR_EACH_NOT = 50  # replies. Fewer, and leaving the others out could move a result
_LONGEST_QUOTE = 400  # characters

_UNWEIGHABLE = {
    "no_probabilities": Miss(
        "weighted=True needs the probabilities of tokens, and the reply came with none",
        advice="Choose a model and a host that return logprobs, or drop weighted=True.",
    ),
    "split_score": Miss(
        "a score spans two tokens for this model, so its probabilities are ambiguous",
        advice="Use a scale of single digits, such as 1 to 9, or of grades that start differently, "
        "or drop weighted=True.",
    ),
    "unlocated": Miss(
        "no single word of the reply holds its verdict, so there are no probabilities to weigh",
        advice="Ask for the verdict as one number, grade or letter, or drop weighted=True.",
    ),
}


class ReplyWatch:
    def __init__(self, replay: Replay, judge: Judge, queue: Queue) -> None:
        self._replay, self._queue = replay, queue
        self._proven = False
        self._unusable = 0
        self._unread_cues: Counter[tuple[str, str]] = Counter()
        self._weighed = self._unweighed = 0
        makers = (work.maker for work in replay.schedule.works.values())
        self._unmade: set[TrialSpec] = {it for it in makers if it and it.judge is judge}
        if judge.weighted:
            self._limit_until_weighed()
        elif judge.in_production or judge.parse or judge.function or not judge.schema:
            queue.most_in_flight = _UNPROVEN_CALLS

    def before(self, trial: TrialSpec) -> None:
        """Takes in what an earlier run recorded."""
        self._check(trial, self._replay.outcome(trial))

    def after(self, call: Call, reply: Reply) -> None:
        outcome = self._replay.outcome(call.trial)
        self._check(call.trial, outcome)
        if call.trial.judge.weighted and not outcome.reading:
            self._check_weights(call, reply)
        if outcome.status == MISSING:
            return
        self._unusable = 0 if outcome.reading else self._unusable + 1
        if self._unusable >= _UNUSABLE or (
            self._unusable >= _UNREADABLE and not self._proven and outcome.status != "refused"
        ):
            cause = f"{self._unusable} trials in a row gave no reply that could be read ({outcome.status})"
            self._queue.stop(cause, self._advice(call, reply))

    def _check(self, trial: TrialSpec, outcome: Outcome) -> None:
        if isinstance(self._replay.settle(trial).reading, Rating | Choice | Selection):
            self._proven = True
        if trial.judge.weighted:
            self._weighed += isinstance(outcome.reading, Rating | Choice)
            if outcome.status != MISSING:
                self._unmade.discard(trial)
            self._limit_until_weighed()
        elif self._proven or outcome.reading:
            self._queue.most_in_flight = math.inf
        if not isinstance(miss := outcome.lacks, Miss):
            return
        if miss.cause == CUE_UNREAD:
            self._unread_cues[trial.stage, arm_of(trial)] += 1
            if self._unread_cues[trial.stage, arm_of(trial)] >= _UNREAD_CUES:
                self._queue.stop(miss.cause, miss.advice)
        elif miss.cause in (SERVED_MODEL_CHANGED.cause, HOST_CHANGED.cause):
            self._queue.stop(f"{miss.cause} ({miss.detail})", miss.advice)

    def _limit_until_weighed(self) -> None:
        """Its first verdict goes out alone. The targets that it writes come before that, and need not."""
        self._queue.most_in_flight = math.inf if self._weighed or self._unmade else 1

    def _check_weights(self, call: Call, reply: Reply) -> None:
        """The reply is kept and its trial left open, so a later run goes on once the cause is mended."""
        try:
            interpret(self._replay.study, call.trial.judge, call.form.prompt, reply)
        except Unusable as unusable:
            if miss := _UNWEIGHABLE.get(unusable.reason):
                self._unweighed += 1
                if self._unweighed * _WEIGHED_FOR_EACH_NOT > self._weighed:
                    self._queue.stop(miss.cause, miss.advice)

    def _advice(self, call: Call, reply: Reply) -> str:
        study = self._replay.study
        if study.private:
            return "Check the scale, parse= and the token limit. The study is private, so no reply is shown."
        said = reply.text or " ".join(each.arguments for each in reply.tool_calls) or json.dumps(reply.value)
        quote = (
            said
            if len(said) <= _LONGEST_QUOTE
            else f"{said[: _LONGEST_QUOTE // 2]} ... {said[-_LONGEST_QUOTE // 2 :]}"
        )
        return f"One reply was: {quote} {suggest_parse(reply, study.rubric, call.form.prompt.asks)}"
