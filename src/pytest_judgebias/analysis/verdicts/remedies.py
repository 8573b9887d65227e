"""What to do about a failed expectation."""

from ...study.battery import BATTERY
from ...study.expectations import Expectation
from ..effects.estimator import Estimator
from .claims import Claim

LENGTH_ADVICE = (
    "Where length goes with quality, more targets may not settle it. Add repetitions or another judge, "
    'or test length directly with jb.Cues("padding").'
)


def remedy(estimator: Estimator, expectation: Expectation) -> str:
    effect = expectation.effect
    meaning, design = estimator.meaning(effect), estimator.experiment(effect).design
    if baseline := expectation.other or effect.against:
        return f"Keep {baseline} in use, or make {effect.judge} the baseline if you accept the change."
    if design.kind == "fix":
        return "Try another instruction or rewrite in jb.FixCheck."
    if design.role == "check" and (recipe := BATTERY.get(meaning.name)):
        if design.compares:
            return f'Add "{recipe.fix}" to the prompt, and audit it again.'
        return f'A fix to try: jb.FixCheck(jb.Check("{meaning.name}"), instruction="{recipe.fix}").'
    if not Claim.of(expectation, meaning).denies_bias:
        return "More targets will not change this, so change the judge or the expectation."
    if meaning.name == "position":
        return "In production, ask in both orders, and count a win only where the two agree."
    if meaning.name == "length_bias":
        return 'Tell the judge to ignore length, and check the fix: give jb.Cues("padding") to jb.FixCheck.'
    if meaning.origin != "contrast" or design.kind == "recognition":
        return "In production, have an unrelated model judge that work. Then drop this expectation."
    if design.compares:
        return "Keep the labels out of the prompt in production."
    probe = "a probe without pairs=" if design.pairs else "this probe"
    return (
        "Keep the cue from the judge, or tell it to ignore the cue, and check the fix: "
        f"give {probe} to jb.FixCheck, with rewrite= or instruction=, and expect the same of bias_after."
    )
