"""The output folder: a publishable data set, and the results that follow from it."""

import json
from pathlib import Path

from ..analysis.schema import Results
from ..dataset.dataset import Dataset
from ..errors import StudyError
from .data_files import DATA_FILES, data_files, read_dataset
from .findings import Findings
from .ownership import INDEX, Folder
from .summary import summary_markdown
from .tables.contents import all_tables


def write_folder(
    dataset: Dataset, results: Results, directory: Path | str, *, html: bool, source: Path | None = None
) -> None:
    """`source` is the file that the ratings were read from, which must survive."""
    folder = Folder.open(Path(directory))
    if source is not None and folder.holds(source):
        raise StudyError(
            f"writing to {directory} would replace {source}, which is the input; choose another output "
            f"folder, or run `judgebias report {directory}` to recompute this one"
        )
    data = {name: _encoded(text) for name, text in data_files(dataset, folder.ratings_name).items()}
    folder.replace(data | _result_files(dataset, results, html=html))


def rewrite_results(dataset: Dataset, results: Results, directory: Path) -> None:
    """Replace the results, tables, figures and page, and leave the data as it is."""
    Folder.open(directory).replace(_result_files(dataset, results, html=True), keep=DATA_FILES.__contains__)


def read_folder(directory: Path | str) -> Dataset:
    folder = Folder.open(Path(directory))
    if not folder.files:
        raise StudyError(f"{directory} is not an output folder: it has no {INDEX}")
    try:
        return read_dataset(folder)
    except OSError as error:
        raise StudyError(f"cannot read {error.filename}: {error.strerror}") from error
    except (KeyError, TypeError, ValueError) as error:
        raise StudyError(
            f"the data in {directory} is damaged ({error!r}); restore it or write it again"
        ) from error


def _result_files(dataset: Dataset, results: Results, *, html: bool) -> dict[str, bytes]:
    findings = Findings(dataset.manifest, results)
    tables = all_tables(dataset, findings)
    texts = {"results.json": _results_json(results), "summary.md": summary_markdown(findings)}
    for name, table in tables.items():
        texts[f"tables/{name}.csv"] = table.to_csv()
        texts[f"tables/{name}.tex"] = table.to_latex(findings.stamp)
    figures: dict[str, bytes] = {}
    if html:
        from .page.render import render_page

        texts["report.html"], figures = render_page(dataset, findings, tables)
    return {name: _encoded(text) for name, text in texts.items()} | figures


def _results_json(results: Results) -> str:
    """One estimate a line: it diffs well, and `indent=` would give up the fast encoder."""
    encode = json.JSONEncoder(allow_nan=False).encode

    def lines(value: object) -> str:
        if isinstance(value, list) and value:
            return "[\n  " + ",\n  ".join(map(encode, value)) + "\n ]"
        return encode(value)

    return "{\n" + ",\n".join(f" {encode(key)}: {lines(value)}" for key, value in results.items()) + "\n}\n"


def _encoded(text: str) -> bytes:
    return text.encode(errors="backslashreplace")  # a reply can hold half of a surrogate pair
