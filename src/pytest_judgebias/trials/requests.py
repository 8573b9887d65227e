"""A prompt as the body of a request."""

from typing import Any

from ..providers.provider import DEFAULT_TOKEN_LIMIT, Query
from ..study.judge import Judge
from .case import case_body
from .prompts import Prompt


def request_body(judge: Judge, prompt: Prompt) -> dict[str, Any]:
    return case_body(judge, prompt) if judge.function else judge.api.request(query_of(judge, prompt))


def query_of(judge: Judge, prompt: Prompt) -> Query:
    built_in = prompt.schema is not None or prompt.asks == "answer"
    schema, limit = prompt.schema if judge.schema else None, DEFAULT_TOKEN_LIMIT if built_in else None
    return Query(judge.model, prompt.messages, judge.params, schema, prompt.asks, limit, judge.route)
