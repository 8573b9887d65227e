"""Whether a judge's calls can go in a batch."""

from ...providers.provider import Query
from ...study.judge import Judge
from ..prices import is_free


def why_no_batch(judge: Judge) -> str | None:
    if judge.api.batches is None:
        return "it is a function" if judge.function else f"its provider, {judge.api.name}, has no batch API"
    return judge.api.batches.objection(
        judge.api.request(Query(judge.model, [], judge.params, route=judge.route))
    )


def stays_live(judge: Judge) -> bool:
    """In a batch run. A function can only be called, and a free judge has nothing to save."""
    return judge.api.batches is None and (judge.function is not None or is_free(judge))
