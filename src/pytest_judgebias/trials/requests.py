"""A prompt as what a provider is asked."""

from ..providers.provider import DEFAULT_TOKEN_LIMIT, Query
from ..study.judge import Judge
from .prompts import Prompt


def query_of(judge: Judge, prompt: Prompt) -> Query:
    built_in = prompt.schema is not None or prompt.asks == "answer"
    schema, limit = prompt.schema if judge.schema else None, DEFAULT_TOKEN_LIMIT if built_in else None
    weighs = judge.weighted and prompt.asks in ("rating", "choice")
    return Query(judge.model, prompt.messages, judge.params, schema, prompt.asks, limit, judge.route, weighs)
