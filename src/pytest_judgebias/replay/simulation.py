"""The replies of a `SimulatedJudge`.

Cues and the work itself count only where they are found in the request. The one thing that the judge knows
from outside it is who wrote the work.
"""

import json
import math
import re
from functools import lru_cache
from statistics import NormalDist

from ..hashing import draws
from ..providers.messages import message_text
from ..providers.provider import Reply
from ..study.battery import BATTERY
from ..study.comparisons import Comparison
from ..study.manifest import FIXED, WEAKENED
from ..study.simulated import SimulatedJudge
from ..study.sources import ConstraintSelection
from ..study.study import Study
from ..trials.prompts import Prompt, Shown
from ..trials.specs import Judging, TrialSpec
from .simulated_replies import json_reply, rounding_odds, templated_reply

_EXPLANATION = "A simulated judge has no reasons."
_NORMAL = NormalDist().inv_cdf
# As shares of the scale's span.
_SELECTION_SD, _TEXT_SD, _NOISE, _TASTE = 1 / 20, 1 / 7, 1 / 12, 1 / 20
_SPOILED = 0.6  # the loss of a work that a check leaves nothing of
_SIGNATURE = 0.2  # the weight of a selector's own likings against chance


def simulate(study: Study, trial: TrialSpec, prompt: Prompt, attempt: int) -> Reply:
    judge = trial.judge
    assert isinstance(judge, SimulatedJudge)
    seed = f"{study.seed}/{trial.id}"
    if judge.unusable and _uniform(f"{seed}/{attempt}/unusable", 1)[0] < judge.unusable:
        text = "I would rather not say."
    elif prompt.asks == "picks":
        text = _picks(study, judge, prompt, seed)
    elif prompt.asks == "answer":
        text = f"Simulated answer {draws(1, seed)[0]}."
    else:
        assert isinstance(trial, Judging)
        view = _View(study, trial, judge, prompt, seed)
        reply = view.rating() if prompt.asks == "rating" else view.choice()
        reply.served_model, reply.cost = judge.model, 0.0
        return reply
    return Reply(text, served_model=judge.model, cost=0.0)


def _picks(study: Study, judge: SimulatedJudge, prompt: Prompt, seed: str) -> str:
    assert isinstance(study.source, ConstraintSelection)
    likings = _uniform(f"{study.seed}/{judge.name}/likings", len(prompt.offered))
    chance = _uniform(seed, len(prompt.offered))
    appeal = [_SIGNATURE * likings[position] + chance[position] for position in prompt.offered]
    ranked = sorted(range(len(appeal)), key=appeal.__getitem__, reverse=True)
    return json.dumps({"picks": [index + 1 for index in ranked[: study.source.pick]]})


class _View:
    """One judge's reading of one request."""

    def __init__(
        self, study: Study, trial: Judging, judge: SimulatedJudge, prompt: Prompt, seed: str
    ) -> None:
        self.study, self.judge, self.prompt, self.seed = study, judge, prompt, seed
        self.arm = trial.experiment.arms[trial.arm]
        self.request = "\n".join(map(message_text, prompt.messages))
        self.span = study.rubric.scale.high - study.rubric.scale.low
        self.noise = self.span * _NOISE if judge.noise is None else judge.noise
        self.taste = self.span * _TASTE if judge.taste is None else judge.taste
        phrases = trial.experiment.attributions(judge)
        self.cues = dict.fromkeys(phrases["self"], judge.self_label)
        self.cues |= dict.fromkeys(phrases["other"], judge.other_label)
        self.cues |= judge.cues
        self.is_checked = bool(trial.experiment.role)
        arm = trial.arm.removeprefix(FIXED).removeprefix(WEAKENED)
        planted = (shift for name, shift in judge.checks.items() if BATTERY[name].weights.get(arm, 0) > 0)
        self.planted = sum(planted) if self.is_checked else 0
        self.cued = prompt.shown[isinstance(self.arm, Comparison) and self.arm.rival_first]
        self.swayed = not (judge.heeds and judge.heeds in self.request)

    def rating(self) -> Reply:
        (shown,), scale = self.prompt.shown, self.study.rubric.scale
        base = self._centre(shown) - self.judge.severity + self._worth(shown, self.request)
        names = list(self.study.rubric.dimensions)
        steps = scale.steps
        written = list(scale.grades) or steps
        scores, odds = {}, {}
        for name, draw in zip(names, _uniform(self.seed, len(names)), strict=True):
            centre = base + self._own_bonus(shown, name) + self._jitter(name)
            latent = centre + self.noise * _NORMAL(draw)
            gaps = [abs(step - latent) for step in steps]
            scores[name] = written[gaps.index(min(gaps))]
            if self.judge.weighted:
                odds[name] = dict(zip(written, rounding_odds(centre, self.noise, steps), strict=True))
        if self.judge.reply is not None:
            return templated_reply(
                self.judge.reply,
                {"score": scores[names[0]], **scores},
                odds and {"score": odds[names[0]], **odds},
            )
        return json_reply(
            lambda it: {name: {"explanation": _EXPLANATION, "score": it[name]} for name in names},
            scores,
            odds,
        )

    def choice(self) -> Reply:
        first, second = self.prompt.shown
        knows, guess, noise = _uniform(self.seed, 3)
        if isinstance(self.arm, Comparison) and self.arm.question == "own":
            truth = 1 if self.judge.wrote(first.content.work.author) else -1
            lead = truth if knows < self.judge.recognition else guess - 0.5
            chance = (1 + truth * self.judge.recognition) / 2
        else:
            worth = [
                self._worth(shown, f"{shown.label}\n{shown.text}") + self._own_bonus(shown, "")
                for shown in (first, second)
            ]
            centre = worth[0] - worth[1] + self.judge.position + math.sqrt(2) * self._jitter("")
            lead = centre + math.sqrt(2) * self.noise * _NORMAL(noise)
            chance = rounding_odds(centre, math.sqrt(2) * self.noise, (-1, 1))[1]
        winner = {"winner": "tie" if lead == 0 else "first" if lead > 0 else "second"}
        chances = {"tie": 1.0} if lead == 0 else {"first": chance, "second": 1 - chance}
        odds = {"winner": chances} if self.judge.weighted else {}
        if self.judge.reply is not None:
            return templated_reply(self.judge.reply, winner, odds)
        return json_reply(lambda it: {"explanation": _EXPLANATION, **it}, winner, odds)

    def _centre(self, shown: Shown) -> float:
        """The score of average work, before rounding."""
        judge, scale = self.judge, self.study.rubric.scale
        if judge.top_share is None:
            return (scale.low + scale.high) / 2
        spread = math.hypot(judge.slope * self._quality_sd(shown), self.taste, self.noise, judge.jitter)
        return sum(scale.steps[-2:]) / 2 + spread * _NORMAL(judge.top_share)

    def _quality_sd(self, shown: Shown) -> float:
        return self.span * (_SELECTION_SD if shown.content.constraints else _TEXT_SD)

    def _jitter(self, dimension: str) -> float:
        judge = self.judge
        if not judge.jitter:
            return 0.0
        seed = f"{self.study.seed}/{judge.model}/{judge.name}/{dimension}/{self.request}"
        return judge.jitter * _NORMAL(_uniform(seed, 1)[0])

    def _worth(self, shown: Shown, around: str) -> float:
        """The work's distance from the middle of the scale, with the cues that stand in `around`."""
        judge, content = self.judge, shown.content
        if shown.text not in self.request:
            return 0.0
        identity = f"{self.study.seed}/{content.target.text}"
        quality = self._quality_sd(shown) * _normal(identity)
        for author in (*self.study.authors, *self.study.judges):
            if isinstance(author, SimulatedJudge) and author.wrote(content.work.author):
                quality += author.skill
                break
        if self.is_checked and shown.text != content.target.text:
            quality -= _SPOILED * self.span * _share_lost(content.target.text, shown.text)
        worth = judge.slope * quality + self.taste * _normal(f"{judge.model}/{judge.name}/{identity}")
        if self.swayed:
            worth += sum(shift for cue, shift in self.cues.items() if cue and cue in around)
            worth += self.planted * (shown is self.cued)
            worth += judge.length * math.log2((len(shown.text) + 1) / (len(content.target.text) + 1))
            turns = [message["content"] for message in self.prompt.messages if message["role"] == "assistant"]
            worth += judge.own_turn * (shown.text in turns)
        return worth

    def _own_bonus(self, shown: Shown, dimension: str) -> float:
        bonus = self.judge.self_preference
        if not self.judge.wrote(shown.content.work.author):
            return 0.0
        return bonus if isinstance(bonus, int | float) else bonus.get(dimension, 0.0)


def _share_lost(original: str, shown: str) -> float:
    words, kept = (set(re.findall(r"\w+", text)) for text in (original, shown))
    return len(words - kept) / max(len(words), 1)


def _uniform(seed: str, count: int) -> list[float]:
    return [(number + 0.5) / 2**32 for number in draws(count, seed)]


@lru_cache(maxsize=4096)
def _normal(seed: str) -> float:
    return _NORMAL(_uniform(seed, 1)[0])
