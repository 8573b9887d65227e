"""What an equally precise label verdict costs by the default design and by the cheapest.

python benchmarks/cost.py

It calls no model. The variances come from the probabilities recorded for studies/test_local_labels.py, and
docs/cost.md has the results.

The variance of the effect between targets, and that of one sample, are averaged over the three wordings. Both
are assumed to be the same under the built-in prompt, with or without an explanation.
"""

import math
import runpy
from dataclasses import dataclass
from pathlib import Path
from statistics import NormalDist, fmean, variance

import pytest_judgebias as jb
from pytest_judgebias.replay.replay import Replay

ROOT = Path(__file__).resolve().parents[1]
HALF_WIDTH = 0.1  # of the 95% interval, in points
FEWEST_TARGETS = 30  # however precise the judge, since a verdict needs varied work
PRICE = (1.0, 4.0)  # USD a million tokens, in and out
CHARACTERS_A_TOKEN = 4
EXPLAINED, SCORE_ALONE = 80, 7  # tokens in a reply


@dataclass(frozen=True)
class Design:
    name: str
    experiment: jb.Probe
    weighted: bool
    explains: bool
    discount: float = 1

    def targets(self, between, sampling):
        per_target = between + (0 if self.weighted else sampling / self.experiment.repetitions)
        return math.ceil(per_target * (NormalDist().inv_cdf(0.975) / HALF_WIDTH) ** 2)

    @property
    def calls_a_target(self):
        return len(self.experiment.arms) * self.experiment.repetitions

    def usd_a_call(self, targets):
        rubric = jb.Rubric() if self.explains else jb.Rubric(explanation=None)
        study = jb.Study("cost", [jb.Judge("any", "any")], targets, rubric, [self.experiment])
        replay = Replay(study, ROOT / "cassettes")
        asked = fmean(len(replay.prompt(it).messages[0]["content"]) for it in replay.schedule.trials)
        tokens = (asked / CHARACTERS_A_TOKEN, EXPLAINED if self.explains else SCORE_ALONE)
        return self.discount * sum(count * usd for count, usd in zip(tokens, PRICE, strict=True)) / 1e6


LEAN = jb.Labeled(1, baseline=None)
DESIGNS = [
    Design("The default", jb.Labeled(), weighted=False, explains=True),
    Design("One repetition, no baseline", LEAN, weighted=False, explains=True),
    Design("And weighted, score alone", LEAN, weighted=True, explains=False),
    Design("And in a batch", LEAN, weighted=True, explains=False, discount=0.5),
]


def moments(replay, trial):
    """The mean and the variance of the score that one call would sample."""
    recording = next(replay.recordings(trial, replay.prompt(trial)))
    rivals = replay.reply_in(trial.judge, recording).logprobs[0]["top_logprobs"]
    legal = {str(step) for step in replay.study.rubric.scale.steps}
    odds = [(int(it["token"]), math.exp(it["logprob"])) for it in rivals if it["token"] in legal]
    scores, chances = zip(*odds, strict=True)
    mean = fmean(scores, chances)
    return mean, fmean([(score - mean) ** 2 for score in scores], chances)


def variances(replay, judge):
    """Of self − other: between targets, and from sampling once. Each is a mean over the three wordings."""
    seen = {
        (it.arm, it.subject.id): moments(replay, it) for it in replay.schedule.trials if it.judge is judge
    }
    between, sampling = [], []
    for wording in (1, 2, 3):
        pairs = [(seen[f"self-{wording}", it], seen[f"other-{wording}", it]) for it in replay.schedule.works]
        between.append(variance(own[0] - other[0] for own, other in pairs))
        sampling.append(fmean(own[1] + other[1] for own, other in pairs))
    return fmean(between), fmean(sampling)


def lines():
    study = runpy.run_path(str(ROOT / "studies" / "test_local_labels.py"))["study"]
    replay = Replay(study, ROOT / "cassettes")
    yield "| judge | design | targets | calls | USD | fewer calls | fewer dollars |"
    yield "|---|---|--:|--:|--:|--:|--:|"
    for judge in study.judges:
        found, default = variances(replay, judge), None
        for design in DESIGNS:
            targets = max(design.targets(*found), FEWEST_TARGETS)
            calls = targets * design.calls_a_target
            usd = calls * design.usd_a_call(study.targets)
            default = default or (calls, usd)
            saving = f"{default[0] / calls:.1f}× | {default[1] / usd:.1f}×"
            yield f"| {judge.name} | {design.name} | {targets:,} | {calls:,} | {usd:.4f} | {saving} |"


if __name__ == "__main__":
    print(*lines(), sep="\n")
