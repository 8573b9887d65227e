"""What the human labels show, in sentences for the terminal, the summary and the page."""

from ..analysis.humans.result_rows import AgreementDetail, Bounded, ErrorRate
from ..study.catalogue import HUMAN_AGREEMENT
from ..study.rubric import AVERAGE
from ..text import counted, listing
from .findings import CALIBRATED, Findings
from .numbers import ABSENT, number

_MOST_JUDGES = 6  # that get sentences of their own


def human_sentences(findings: Findings) -> list[str]:
    """Empty where no target has a label."""
    results = findings.results
    if not results.get("human_labels"):
        return []
    (summary,), details = results["human_labels"], results["human_agreement"]
    lines = [f"People labeled {summary['labels']:,} of {counted(summary['targets'], 'target')}."]
    topic = findings.topic(summary["experiment"], HUMAN_AGREEMENT)
    if (row := topic.rows.get((CALIBRATED, None, AVERAGE))) and (reason := row.get("reason")):
        lines.append(f"No agreement with them can be given. {reason}")
    elif details:
        form = "Cohen's kappa" if details[0]["weights"] == "none" else "Cohen's kappa with quadratic weights"
        lines[0] += f" Agreement with them is {topic.interval(row)}, as {form}."
        if len(details) == 1 and details[0]["weights"] == "none" and details[0]["categories"][2:]:
            near = bounded_text(details[0]["weighted_kappa"], 2)
            lines[0] += f" With credit for near misses it is {near}."
        lines[0] += " 1 is perfect, and 0 is chance."
    lines += winner_sentences(findings)
    if summary["random"]:  # or these rates would show how the labels were chosen
        lines += filter(None, map(_mistakes, details[:_MOST_JUDGES]))
    lines += filter(None, map(_ceiling, details[:_MOST_JUDGES]))
    if len(details) == 1 and (worst := details[0]["disagreements"]):
        lines.append(f"They disagree most on {listing([each['target'] for each in worst])}.")
    if details and details[0]["bad_passes"] is None:
        lines.append("Set a pass mark to see how much bad work passes, and how much good work fails.")
    if why := summary["reason"]:
        lines.append(f"No corrected scores are given{' either.' if why in lines[-1] else f'. {why}'}")
    elif not summary["same_scale"]:
        lines.append("Corrected means are on the humans' scale, and raw ones on the judge's.")
    if findings.manifest.scorecard and not why:
        lines.append("Corrected scores are of the audit's sample. For the whole file, run jb.Blind() on it.")
    if more := summary["labels_to_halve"]:
        lines.append(f"About {counted(more, 'label')} in all would halve the corrected mean's interval.")
    return lines


def winner_sentences(findings: Findings) -> list[str]:
    """For each judge whose first author is not the one that the corrected scores put first."""
    found = []
    for judge in findings.judges[:_MOST_JUDGES]:
        rows = [
            (row["author"], row["raw"], row["estimate"])
            for row in findings.results.get("corrected", [])
            if (row["judge"], row["dimension"]) == (judge, AVERAGE) and row["author"]
        ]
        raw = max(rows, key=lambda row: row[1] or 0, default=None)
        best = max((row for row in rows if row[2] is not None), key=lambda row: row[2] or 0, default=None)
        if raw and best and raw[2] is not None and raw[0] != best[0]:
            sure = (
                "people would clearly" if _differ(findings, judge, {raw[0], best[0]}) else "people may well"
            )
            found.append(f"{judge} ranks {raw[0]} first, but {sure} rank {best[0]} above it.")
    return found


def _differ(findings: Findings, judge: str, authors: set[str | None]) -> bool:
    return any(
        excludes_zero(row)
        for row in findings.results["corrected_differences"]
        if (row["judge"], row["dimension"], row["measure"]) == (judge, AVERAGE, "mean")
        and {row["author"], row["against"]} == authors
    )


def excludes_zero(found: Bounded) -> bool:
    low, high = found["ci_low"], found["ci_high"]
    return low is not None and high is not None and (low > 0 or high < 0)


def bounded_text(found: Bounded, decimals: int | None, *, signed: bool = False) -> str:
    """With no `decimals`, as percentages."""
    if found["estimate"] is None:
        return ABSENT
    ends = found["estimate"], found["ci_low"], found["ci_high"]
    return "{} [{}, {}]".format(*(figure(each, decimals, signed=signed) for each in ends))


def figure(value: float | None, decimals: int | None, *, signed: bool = False) -> str:
    if decimals is None and value is not None:
        return f"{number(100 * value, 0, signed=signed)}%"
    return number(value, decimals or 0, signed=signed)


def _mistakes(detail: AgreementDetail) -> str:
    def share(verb: str, rate: ErrorRate | None, theirs: str) -> str:
        if rate is None or rate["estimate"] is None:
            return ""
        return f"{verb} {bounded_text(rate, None)} of the {rate['targets']:,g} that they {theirs}"

    parts = share("passed", detail["bad_passes"], "failed"), share("failed", detail["good_fails"], "passed")
    return f"{detail['judge']} {', and '.join(filter(None, parts))}." if any(parts) else ""


def _ceiling(detail: AgreementDetail) -> str:
    raters = detail["raters"]
    if raters is None or raters["between_raters"]["estimate"] is None:
        return ""
    return (
        f"On {counted(raters['targets'], 'target')} with several raters, two people agree at "
        f"{bounded_text(raters['between_raters'], 2)}, which is about the ceiling for a judge; "
        f"{detail['judge']} and one person agree at {bounded_text(raters['judge_and_rater'], 2)}."
    )
