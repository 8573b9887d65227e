"""The seam between a judge and its API."""

import pkgutil
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import Any, cast

from ..errors import unknown
from . import builtin
from .batches.batch_api import BatchApi
from .bodies import TOKEN_LIMITS, tokens
from .failures import Failure, failure_in
from .messages import Message as Message
from .messages import ToolCall as ToolCall

Fetch = Callable[[str], Awaitable[Any]]

DEFAULT_TOKEN_LIMIT = 8192


@dataclass(slots=True, repr=False)
class Query:
    """What a trial asks of a model, in a form that no provider owns."""

    model: str
    messages: list[Message]  # in OpenAI's shape, tool calls and their results included
    params: Mapping[str, Any]  # the judge's own settings
    schema: dict[str, Any] | None = None  # the JSON schema that a built-in prompt wants the reply to follow
    purpose: str = "rating"  # a name for that schema
    token_limit: int | None = None  # for the reply to a built-in prompt, unless `params` sets one
    route: str | None = None
    logprobs: bool = False  # whether to ask for the probabilities of each token and its likeliest rivals


@dataclass(slots=True, repr=False)
class Reply:
    """All that a model answered, in a form that no provider owns."""

    text: str = ""
    tool_calls: Sequence[ToolCall] = ()
    logprobs: Sequence[Mapping[str, Any]] = ()  # for each token, in OpenAI's shape
    unusable: str | None = None  # "refused" or "truncated", where the provider says so
    served_model: str = ""
    host: str = ""  # who served the model, where the provider chooses among several
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = None  # USD, where the provider reports it
    value: Any = None  # in place of `text`: what a function returned, or what a private study stored
    read: bool = False  # `value` is a stored reading, not the judge's words
    cached_tokens: int = 0  # of `input_tokens`, those read from the provider's prompt cache
    cache_write_tokens: int = 0  # and those written to it


class Provider(ABC):
    """An API that judges can be reached through. Subclass it, and pass an instance as `jb.Judge(provider=)`.

    Only `request` and `reply` must be written. Recording, retries, the budget and replay come with them.
    """

    name = "custom"
    base_url: str | None = None  # unless the judge gives one
    path = ""  # of the call, after the base URL
    key_env: str | None = None  # the environment variable that holds the key
    free = False  # its calls cost nothing, unless the judge has a price
    price_list: str | None = None  # its id in genai-prices, which prices the judges that have no price=
    cached_from: int | None = None  # tokens, from which all its models charge less for a repeated prefix
    batches: BatchApi | None = None  # its batch API
    concurrency: int | None = None  # more calls at once would only queue there
    has_logprobs = True  # False where the API never returns the probabilities of tokens
    has_routes = False  # whether a judge may choose a host with `route=`
    reserved_params: tuple[str, ...] = ("model", "messages", "stream")  # which a judge may not set

    @abstractmethod
    def request(self, query: Query) -> dict[str, Any]:
        """The JSON body. Recordings are keyed on it, so one query must always give the same body."""

    @abstractmethod
    def reply(self, response: dict[str, Any]) -> Reply:
        """Reads the JSON of a response, when it arrives and on every replay."""

    def endpoint(self, base_url: str, key: str) -> tuple[str, dict[str, str]]:
        """The URL to post to, and the headers. `base_url` comes without its query, and `key` may be empty."""
        url = base_url.removesuffix(self.path) + self.path
        return url, {"authorization": f"Bearer {key}"} if key else {}

    def classify(self, status: int, headers: Mapping[str, str], response: Any) -> Failure | None:
        """What went wrong, or None for a response to record. `response` is its JSON, or else its text."""
        return failure_in(status, headers, response)

    async def review(self, request: str, response: dict[str, Any], fetch: Fetch) -> Failure | None:
        """Why a well-formed reply must not be kept. `fetch` gets the JSON at a URL relative to the call's."""
        return None

    def token_limit(self, request: dict[str, Any]) -> int | None:
        """The most tokens that a reply to this body can be billed for. The budget rests on it."""
        limit = max(tokens(request.get(name)) for name in TOKEN_LIMITS)
        return limit * (tokens(request.get("n")) or 1) or None

    def bounded(self, request: dict[str, Any], limit: int) -> dict[str, Any] | None:
        """The same body with a token limit, for a run with a budget. None where the API has no such field."""
        return None

    def cached(self, query: Query, ends: Sequence[int]) -> Query:
        """The query to send where other calls share its messages up to each of `ends`. It is not recorded."""
        return query

    def former_requests(self, query: Query) -> list[dict[str, Any]]:
        """Bodies that this provider once sent for the same query, so that their recordings still replay."""
        return []

    def family(self, model: str) -> str | None:
        """The model's maker, where its id tells."""
        return None


@cache
def provider_named(name: str) -> Provider:
    known = [module.name.replace("_", "-") for module in pkgutil.iter_modules(builtin.__path__)]
    if name not in known:
        raise unknown("provider", name, known)
    return cast(Provider, import_module(f"{builtin.__name__}.{name.replace('-', '_')}").PROVIDER)
