"""The methods paragraph, written from the design that was run."""

from ...dataset.dataset import Dataset
from ...study.manifest import NO_LABEL, Design
from ...text import counted, listing
from ..findings import Findings

_MODELS = {  # by effect, and whether the judges compared two works
    ("self_preference", False): "Self-preference is estimated on judge × author means, allowing for each "
    "judge's severity and use of the scale, and for each author's quality.",
    ("self_preference", True): "Self-preference in choices comes from a Bradley–Terry model, allowing for "
    "each author's strength, and for each judge's sharpness, tastes and lean to the first answer.",
    ("length_bias", False): "Length bias is the slope on the logarithm of length, within authors and net of "
    "the human score. Its interval allows for noise in that score.",
}


def methods_paragraph(dataset: Dataset, findings: Findings) -> str:
    manifest = dataset.manifest
    rated = [row for row in dataset.rows if not findings.designs[row.experiment].compares]
    sentences = [f"The panel was {counted(len(findings.judges), 'judge')}: {listing(findings.judges, 10)}."]
    if (selections := dataset.selections) and selections.picks:
        sentences.append(
            f"{counted(len(set(selections.authors)), 'selector')} made "
            f"{counted(len(selections.picks), 'selection')} "
            f"of {len(selections.picks[0])} constraints from a pool of {selections.pool_size}."
        )
    if rated:
        dimensions = listing([f"“{each}”" for each in manifest.dimensions])
        targets = counted(len({row.target for row in rated if row.scores}), "target")
        sentences.append(f"Judges scored {targets} from {findings.scale} on {dimensions}.")
    if weighted := [judge.name for judge in manifest.judges if judge.weighted]:
        sentences.append(
            f"The scores of {listing(weighted, 10)} are means over the scale, weighted by the probabilities "
            "of the score's token."
        )
    if manifest.scorecard:
        sentences.append(
            "Each check showed the same targets once with and without its cue, in one of its wordings, "
            "chosen for each target by a hash of the text, and stopped when its verdict was settled."
        )
    sentences += [
        _experiment(design) for design in manifest.designs if not (manifest.scorecard and design.role)
    ]
    if any(design.contrasts for design in manifest.designs):
        sentences.append(
            "A contrast between conditions averages the repetitions and takes each target's difference, with "
            "an interval over targets, or over prompts where targets share one. Judges weigh equally."
        )
    estimated = {(topic.meaning.name, topic.design.compares) for topic in findings.main_topics}
    sentences += [text for effect, text in _MODELS.items() if effect in estimated]
    if findings.results.get("human_agreement"):
        sentences.append(
            "Agreement with humans is Cohen's kappa of one unlabeled reply with the label, with quadratic "
            "weights on a numeric scale, and a Bayesian bootstrap over prompts."
        )
    if findings.results.get("corrected"):
        sentences.append("Corrected scores are prediction-powered means, with errors clustered by prompt.")
    if manifest.stop_early:
        sentences.append("The study could stop early, so intervals are widened to stay valid over its looks.")
    unusable = sum(each["unusable"] for each in findings.results["health"])
    sentences.append(
        f"Of {counted(findings.trials, 'trial')}, {unusable:,} had no usable reply and gave no score."
    )
    if dataset.examples:
        sentences.append(f"The seed was {manifest.seed}.")
    return " ".join(sentences)


def _experiment(design: Design) -> str:
    times = {1: "once", 2: "twice"}.get(design.repetitions, f"{design.repetitions} times")
    if design.compares:
        return f"In “{design.name}”, they chose between two works, in both orders, {times}."
    if design.arms == (NO_LABEL,):
        return f"In “{design.name}”, targets were rated {times} with no label."
    what = "targets"
    if design.pairs:
        pairs = counted(design.pairs, "pair")
        what = f"up to {pairs} a judge of an own and another's target, matched on blind scores,"
    arms = listing([f"“{arm}”" for arm in design.arms], 10)
    borrowed = design.blind and NO_LABEL not in design.arms and len(design.contrasts) > 1
    baseline = f", with “{design.blind}” as the no-label baseline" if borrowed else ""
    return f"In “{design.name}”, {what} were rated {times} under each of {arms}{baseline}."
