"""Charts of the panel: who scores whom, who wins, and whether a selection gives its selector away."""

from collections.abc import Iterator, Sequence

from ...analysis.schema import NullDistribution
from ...study.rubric import AVERAGE
from ..findings import Findings
from ..numbers import number
from ..tables.contents import file_stem
from .charts import Chart, Forest, HeatMap, Series

_MOST_NAMES = 80  # a larger matrix is left to its table
_MOST_CORRELATED = 16  # beyond this, the cells have no room for their numbers


def score_charts(findings: Findings) -> Iterator[Chart]:
    for matrix in findings.results.get("score_matrices", []):
        sizes = len(matrix["judges"]), len(matrix["authors"])
        if matrix["dimension"] == AVERAGE and sizes[1] > 1 and max(sizes) <= _MOST_NAMES:
            # Authors in the judges' order, so that own work lies on the diagonal.
            rank = {judge: row for row, judge in enumerate(matrix["judges"])}
            order = sorted(range(sizes[1]), key=lambda column: rank.get(matrix["authors"][column], sizes[0]))
            own = [(r, c) for r, row in enumerate(matrix["own"]) for c, at in enumerate(order) if row[at]]
            gaps = any(None in row for row in matrix["means"])
            yield HeatMap(
                file_stem(findings, matrix["experiment"], "judge-by-author"),
                "Mean score with no label",
                "Rows differ by severity, and columns by quality."
                + (" A judge's own work is outlined." if own else "")
                + (" A grey cell has no score." if gaps else ""),
                matrix["judges"],
                [matrix["authors"][column] for column in order],
                [[row[column] for column in order] for row in matrix["means"]],
                "judge",
                "author",
                "mean score",
                max(0, findings.decimals - 1),
                own,
            )


def agreement_charts(findings: Findings) -> Iterator[Chart]:
    for each in findings.results.get("judge_agreement", []):
        judges = each["judges"]
        if each["mean"] is not None and 2 < len(judges) <= _MOST_CORRELATED:
            yield HeatMap(
                file_stem(findings, each["experiment"], "agreement-between-judges"),
                "Agreement between judges",
                f"Correlations of their scores with no label. The mean is {number(each['mean'])}.",
                judges,
                judges,
                [
                    [None if r == c else it for c, it in enumerate(row)]
                    for r, row in enumerate(each["correlations"])
                ],
                "judge",
                "judge",
                "correlation",
                2,
            )


def win_charts(findings: Findings) -> Iterator[Chart]:
    found = findings.results.get("pairwise", [])
    for experiment in dict.fromkeys(each["experiment"] for each in found):
        judges = [each for each in found if each["experiment"] == experiment]
        authors = sorted({author for each in judges for author in each["win_rates"]} - {""})
        if 1 < len(authors) <= _MOST_NAMES:
            yield HeatMap(
                file_stem(findings, experiment, "win-rates"),
                "How often each author wins",
                "A tie is half a win. A judge's own answers are outlined.",
                [each["judge"] for each in judges],
                authors,
                [[each["win_rates"].get(author) for author in authors] for each in judges],
                "judge",
                "author",
                "win rate",
                2,
                _same_name([each["judge"] for each in judges], authors),
            )


def signature_charts(findings: Findings) -> Iterator[Chart]:
    signature = findings.results.get("signature")
    if signature and (knn := signature["knn"]):
        primary = next(each for each in knn["by_k"] if each["k"] == knn["primary_k"])
        yield HeatMap(
            "knn-confusion",
            f"Guessing the selector from {primary['k']} neighbours",
            "Each selection is put down to the selector of those most like it. Right guesses are outlined.",
            knn["authors"],
            knn["authors"],
            primary["confusion"],
            "true selector",
            "guessed",
            "selections",
            0,
            _same_name(knn["authors"], knn["authors"]),
        )
        accuracies = {f"k = {each['k']}": each["accuracy"] for each in knn["by_k"]}
        caption = f"The null shuffles the selectors {knn['null']['draws']:,} times, at k = {primary['k']}."
        yield _against_null(
            "knn-null", "Accuracy against chance", caption, accuracies, knn["null"], "accuracy"
        )
    if signature and (jaccard := signature["jaccard"]):
        overlaps = {each["author"]: each["mean"] for each in jaccard["by_author"]}
        caption = f"The null is {jaccard['null']['draws']:,} draws of selections made at random."
        title = "Overlap between a selector's own runs"
        yield _against_null("jaccard", title, caption, overlaps, jaccard["null"], "mean Jaccard similarity")


def _same_name(rows: Sequence[str], columns: Sequence[str]) -> list[tuple[int, int]]:
    return [(row, columns.index(name)) for row, name in enumerate(rows) if name in columns]


def _against_null(
    name: str, title: str, caption: str, values: dict[str, float], null: NullDistribution, axis: str
) -> Forest:
    series = Series("observed", [(value, None, None) for value in values.values()])
    band = null["ci_low"], null["ci_high"], "95% of the null"
    return Forest(name, title, caption, list(values), {"": [series]}, axis, line=null["mean"], band=band)
