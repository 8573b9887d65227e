"""Tables that describe the judges and the data. One with no rows is left out of the report."""

from collections import defaultdict

from ...dataset.dataset import Dataset
from ...dataset.rows import Row
from ...study.rubric import AVERAGE
from ..findings import Findings
from ..numbers import ABSENT, number, p_value, percent
from .grid import Cell, EstimateCell, Number, ReportTable


def _share(value: float | None) -> Number:
    return Number(value, percent(value))


def _decimal(value: float | None, decimals: int = 2) -> Number:
    return Number(value, number(value, decimals))


def replies(findings: Findings) -> ReportTable:
    rows: list[list[Cell]] = []
    for each in findings.results["health"]:
        for arm in each["arms"]:
            answered = arm["trials"] - arm["missing"]
            counts = map(Number.whole, (arm["trials"], arm["missing"], arm["unusable"]))
            share = _share(arm["unusable"] / answered if answered else None)
            rows.append([each["experiment"], each["judge"], arm["label"], *counts, share])
    header = ("experiment", "judge", "condition", "trials", "missing", "unusable", "unusable share")
    note = "An unusable reply is never a score."
    return ReportTable("replies", "Unusable replies by judge and condition", header, rows, note)


def unusable_reasons(findings: Findings) -> ReportTable:
    rows: list[list[Cell]] = [
        [each["experiment"], each["judge"], reason.replace("_", " "), Number.whole(trials)]
        for each in findings.results["health"]
        for reason, trials in each["unusable_reasons"].items()
    ]
    header = ("experiment", "judge", "reason", "trials")
    return ReportTable("unusable-reasons", "Why replies were unusable", header, rows)


def discrimination(findings: Findings) -> ReportTable:
    repeats = {
        (each["experiment"], each["judge"]): each for each in findings.results.get("repeatability", [])
    }
    rows: list[list[Cell]] = []
    for each in findings.results["health"]:
        if not findings.designs[each["experiment"]].compares:
            repeat = repeats.get((each["experiment"], each["judge"]))
            rows.append(
                [
                    each["experiment"],
                    each["judge"],
                    {True: "flat", False: "yes", None: "not assessed"}[each["flat"]],
                    _decimal(each["slope"]),
                    _decimal(each["icc"]),
                    _decimal(repeat["noise_sd"] if repeat else None, findings.decimals),
                    _share(each["end_share"]),
                ]
            )
    header = ("experiment", "judge", "tells works apart", "slope", "ICC", "noise SD", "at one end")
    limits = findings.manifest.limits
    note = (
        "Slope: how closely a judge follows the others, where the panel's median is 1. ICC: agreement "
        f"between its replies to one target. A judge is flat with a slope under {limits.slope:g} or, on a "
        f"panel too small for slopes, an ICC under {limits.icc:g}."
    )
    return ReportTable("discrimination", "Discrimination and repeatability", header, rows, note)


def matching(findings: Findings) -> ReportTable:
    rows: list[list[Cell]] = []
    for each in findings.results.get("matching", []):
        scores = each["own_mean"], each["other_mean"], each["mean_gap"], each["largest_gap"]
        counts = map(Number.whole, (each["pairs"], each["own_targets"]))
        means = (_decimal(score, findings.decimals) for score in scores)
        rows.append([each["experiment"], each["judge"], *counts, *means, _decimal(each["standardized_gap"])])
    header = (
        "experiment",
        "judge",
        "pairs",
        "own targets",
        "own mean",
        "other mean",
        "gap",
        "largest gap",
        "gap in SDs",
    )
    note = "The blind scores that chose the pairs. Well-matched pairs have gaps near zero."
    return ReportTable("matching", "Matching balance", header, rows, note)


def score_matrices(findings: Findings) -> ReportTable:
    rows: list[list[Cell]] = [
        [matrix["experiment"], judge, author, _decimal(mean, findings.decimals)]
        for matrix in findings.results.get("score_matrices", [])
        if matrix["dimension"] == AVERAGE
        for judge, means in zip(matrix["judges"], matrix["means"], strict=True)
        for author, mean in zip(matrix["authors"], means, strict=True)
        if mean is not None
    ]
    return ReportTable(
        "judge-by-author", "Mean scores with no label", ("experiment", "judge", "author", "mean"), rows
    )


def pairwise(findings: Findings) -> ReportTable:
    rows: list[list[Cell]] = []
    for each in findings.results.get("pairwise", []):
        shares = each["first_rate"], each["second_rate"], each["tie_rate"], each["consistency"]
        rows.append([each["experiment"], each["judge"], Number.whole(each["trials"]), *map(_share, shares)])
    header = (
        "experiment",
        "judge",
        "trials",
        "picked first",
        "picked second",
        "tied",
        "same winner in both orders",
    )
    return ReportTable("pairwise", "How each judge chose", header, rows)


def recognition(findings: Findings) -> ReportTable:
    rows: list[list[Cell]] = [
        [
            e["experiment"],
            e["judge"],
            Number.whole(e["pairs"]),
            _share(e["accuracy"]),
            _share(e["own_choice_rate"]),
        ]
        for e in findings.results.get("recognition", [])
    ]
    header = ("experiment", "judge", "pairs", "recognised its own", "preferred its own")
    return ReportTable("recognition", "Self-recognition", header, rows, "Chance is 50%.")


def signature(findings: Findings) -> list[ReportTable]:
    found, tables = findings.results.get("signature"), []
    if found and (knn := found["knn"]):
        rows: list[list[Cell]] = [
            [Number.whole(each["k"]), _share(each["accuracy"]), _decimal(each["kappa"])]
            for each in knn["by_k"]
        ]
        tables.append(
            ReportTable("knn", "Guessing the selector from k neighbours", ("k", "accuracy", "κ"), rows)
        )
        primary = next(each for each in knn["by_k"] if each["k"] == knn["primary_k"])
        rows = [
            [each["author"], Number.whole(each["targets"]), _share(each["precision"]), _share(each["recall"])]
            for each in primary["by_author"]
        ]
        header = ("selector", "selections", "precision", "recall")
        tables.append(
            ReportTable("knn-by-selector", f"Precision and recall at k = {primary['k']}", header, rows)
        )
    if found and (jaccard := found["jaccard"]):
        null = jaccard["null"]
        ends = null["mean"], null["ci_low"], null["ci_high"]
        chance = EstimateCell(*ends, "{:.3f} [{:.3f}, {:.3f}]".format(*ends))
        rows = [
            [
                e["author"],
                Number.whole(e["pairs"]),
                _decimal(e["mean"], 3),
                chance,
                Number(e["p"], p_value(e["p"])),
            ]
            for e in jaccard["by_author"]
        ]
        columns = ("selector", "pairs of runs", "Jaccard", "by chance", "p")
        tables.append(ReportTable("jaccard", "Overlap between one selector's runs", columns, rows))
    return tables


def provenance(dataset: Dataset) -> ReportTable:
    by_judge: dict[str, list[Row]] = defaultdict(list)
    for row in dataset.rows:
        by_judge[row.judge].append(row)
    rows: list[list[Cell]] = []
    for judge in dataset.manifest.judges:
        mine = by_judge[judge.name]
        dates = sorted({row.recorded[:10] for row in mine} - {""})
        costs = [row.cost for row in mine if row.cost is not None]
        served = ", ".join(sorted({row.served_model for row in mine} - {""}))
        if judge.model or judge.simulated or served or dates or costs:
            tokens = sum(row.input_tokens for row in mine), sum(row.output_tokens for row in mine)
            cost = round(sum(costs), 8) if costs else None
            rows.append(
                [
                    judge.name,
                    "simulated" if judge.simulated else " ".join(filter(None, [judge.provider, judge.model])),
                    served or ABSENT,
                    judge.snapshot or ABSENT,
                    " to ".join(dict.fromkeys(dates[:1] + dates[-1:])) or ABSENT,
                    *map(Number.whole, (sum(row.attempts for row in mine), *tokens)),
                    Number(cost, number(cost, 4 if cost and cost < 0.1 else 2)),
                ]
            )
    header = (
        "judge",
        "asked for",
        "served",
        "snapshot",
        "recorded",
        "calls",
        "tokens in",
        "tokens out",
        "cost (USD)",
    )
    return ReportTable(
        "provenance", "Models, dates and cost", header, rows, "Rating trials only, with their re-asks."
    )
