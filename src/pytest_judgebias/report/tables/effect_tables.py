"""Tables of verdicts and estimates. One with no rows is left out of the report."""

from ...study.expectations import METHODS
from ...study.rubric import AVERAGE
from ..findings import Findings, Topic
from ..numbers import ABSENT, number, p_value
from ..published import published_cells
from .grid import Cell, EstimateCell, Number, ReportTable


def verdicts(findings: Findings) -> ReportTable:
    rows: list[list[Cell]] = []
    for each in findings.results["verdicts"]:
        topic = findings.topic(each["experiment"], each["effect"])
        values = each["estimate"], each["ci_low"], each["ci_high"]
        text = ABSENT if values[0] is None else "{} [{}, {}]".format(*map(topic.number, values))
        level = Number(each["confidence"], f"{each['confidence']:.0%}")
        rows.append(
            [each["expectation"], each["outcome"], EstimateCell(*values, text), level, each["reason"]]
        )
    return ReportTable(
        "verdicts", "Verdicts", ("expectation", "outcome", "estimate", "level", "reason"), rows
    )


def main_effects(findings: Findings) -> ReportTable:
    several = len(findings.judges) > 1
    rows: list[list[Cell]] = [
        [
            topic.title,
            *([row["judge"] or "all judges"] if several else []),
            topic.cell(row),
            Number(row["p"], p_value(row["p"])),
            Number.whole(row["n"]),
        ]
        for topic in findings.topics
        for row in (map(topic.row, findings.judges) if findings.has_snapshots else [findings.overall(topic)])
        if row
    ]
    header = ("effect", *(["judge"] if several else []), "estimate", "p", "n")
    note = f"{findings.units()} n counts targets, or prompts where targets share one."
    return ReportTable("effects", "Every effect, on the average score", header, rows, note)


def by_method(findings: Findings) -> ReportTable:
    rows: list[list[Cell]] = [
        [topic.title, dimension, *(topic.cell(findings.overall(topic, dimension, m)) for m in METHODS)]
        for topic in findings.topics
        for dimension in (AVERAGE, *findings.dimensions)
        if topic.meaning.name in ("label", "source", "interaction", "self_preference", "family_preference")
        and any(findings.overall(topic, dimension, method) for method in METHODS[1:])
    ]
    note = (
        "calibrated keeps its error rates, and is the default for verdicts. paper is the mixed model; "
        "paper_robust is the same without low-discrimination judges."
    )
    return ReportTable(
        "methods", "The three methods side by side", ("effect", "dimension", *METHODS), rows, note
    )


def published(findings: Findings) -> ReportTable:
    rows: list[list[Cell]] = [
        [each["effect"], each["dimension"], each["method"], *published_cells(findings, each)]
        for each in findings.results["published"]
    ]
    header = ("effect", "dimension", "method", "this study", "published")
    return ReportTable("published", "Published estimates beside this study's", header, rows)


def by_judge(findings: Findings, topic: Topic, name: str) -> ReportTable:
    dimensions = (AVERAGE, *(() if topic.design.compares else findings.dimensions))
    judges: list[str | None] = [*findings.by_judge(topic)]
    if len(findings.judges) > 1 and topic.row(None):
        judges.insert(0, None)
    rows: list[list[Cell]] = [
        [judge or "all judges", *(topic.cell(topic.row(judge, each)) for each in dimensions)]
        for judge in judges
    ]
    title = f"{topic.title} by judge{' and dimension' if dimensions[1:] else ''}"
    note = "With 95% intervals." if topic.meaning.unit == "ratio" else findings.units()
    return ReportTable(name, title, ("judge", *dimensions), rows, note)


def label_by_source(findings: Findings) -> ReportTable:
    cells = findings.results.get("label_by_source", [])
    means = {(c["experiment"], c["dimension"], str(c["source"]), c["label"]): c["mean"] for c in cells}
    labels = [label for label in ("self", "other", "none") if any(c["label"] == label for c in cells)]
    rows: list[list[Cell]] = []
    for experiment in dict.fromkeys(cell["experiment"] for cell in cells):
        for dimension in (AVERAGE, *findings.dimensions):
            for source, whose in (("own", "the judge's own"), ("other", "another's")):
                found = {label: means.get((experiment, dimension, source, label)) for label in labels}
                own, other = found.get("self"), found.get("other")
                if own is not None and other is not None:
                    scores = [Number(mean, number(mean, findings.decimals)) for mean in found.values()]
                    gap = Number(own - other, number(own - other, findings.decimals, signed=True))
                    rows.append([experiment, dimension, whose, *scores, gap])
    titles = {"self": "labeled self", "other": "labeled other", "none": "no label"}
    header = (
        "experiment",
        "dimension",
        "the work really was",
        *map(titles.get, labels, labels),
        "self − other",
    )
    note = "Mean scores. A difference across a row is the label's doing; one down a column is the work's."
    return ReportTable("label-by-source", "Label × true source", header, rows, note)


def patterns(findings: Findings) -> ReportTable:
    rows: list[list[Cell]] = []
    for each in findings.results.get("patterns", []):
        shifts = [
            findings.topic_of(row).cell(row) for row in (each["self_label_shift"], each["other_label_shift"])
        ]
        ps = [Number(p, p_value(p)) for p in (each["self_p_holm"], each["other_p_holm"])]
        rows.append([each["experiment"], each["judge"], each["pattern"], shifts[0], ps[0], shifts[1], ps[1]])
    header = ("experiment", "judge", "pattern", "self-label shift", "self p", "other-label shift", "other p")
    return ReportTable(
        "patterns", "Each judge's two shifts and pattern", header, rows, "p is Holm-corrected."
    )


def families(findings: Findings) -> ReportTable:
    found = {
        (row["experiment"], row["family"], row["method"]): row
        for row in findings.results.get("family_effects", [])
        if row["dimension"] == AVERAGE and row["estimate"] is not None
    }
    methods = [method for method in METHODS if any(key[2] == method for key in found)]
    rows: list[list[Cell]] = []
    for experiment, family in dict.fromkeys(key[:2] for key in found):
        topic = findings.topic(experiment, "family_preference")
        rows.append([experiment, family, *(topic.cell(found.get((experiment, family, m))) for m in methods)])
    header = ("experiment", "family", *methods)
    return ReportTable("families", "Family preference by family and method", header, rows, findings.units())


def snapshots(findings: Findings) -> ReportTable:
    rows: list[list[Cell]] = []
    for each in findings.results.get("snapshots", []):
        names = [each["judge"], each["against"]]
        for bias in each["biases"]:
            topic = findings.topic(bias["experiment"], bias["effect"])
            cells = [topic.cell(row) for row in (bias["judge"], bias["against"], bias["growth"])]
            rows.append([*names, topic.title, *cells])
        for row in filter(None, [each["score_shift"], each["agreement"]]):
            topic = findings.topic_of(row)
            rows.append([*names, topic.title, "", "", topic.cell(row)])
    header = ("judge", "against", "measure", "the judge's", "the other's", "comparison")
    note = (
        "For a bias, the comparison is how much larger the judge's is than the other's, whatever their signs."
    )
    return ReportTable("snapshots", "One judge against another", header, rows, note)


def mitigations(findings: Findings) -> ReportTable:
    rows: list[list[Cell]] = []
    for each in findings.results.get("mitigations", []):
        found = each["bias_before"], each["bias_after"], each["bias_removed"], each["discrimination_kept"]
        cells = [findings.topic_of(row).cell(row) for row in found]
        if each["judge"] is not None or len(findings.judges) > 1:
            rows.append([each["experiment"], each["judge"] or "all judges", *cells])
    header = ("experiment", "judge", "bias before", "bias after", "bias removed", "discrimination kept")
    note = "Discrimination kept is 1 where the fixed judge sets good and bad work as far apart as before."
    return ReportTable("fixes", "With and without the fix", header, rows, note)
