"""A judge: a model behind an API, or a Python function."""

import inspect
import json
import math
import os
import re
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from typing import Any, ClassVar, Literal
from urllib.parse import urlsplit

from ..errors import StudyError, unknown
from ..providers.provider import Provider, provider_named
from .checks import check_count, check_name
from .paths import beside_caller
from .production_chat import ProductionChat

_ANY_ENDPOINT = "openai-compatible"


@dataclass(frozen=True, eq=False, repr=False)
class Judge:
    """A model or a Python function that scores work. `name` is your own, and `model` the provider's id.

    Where it is: `provider` (a name or a `jb.Provider`; OpenRouter by default), `base_url`, `api_key_env`,
    `api_key` (a function that returns a fresh key), `headers`, `verify` (a CA file) and `route` (an
    OpenRouter host). Or `function`, which gets a `jb.Case`.
    What it is asked: `messages`, or `system` and `template`, replace the built-in prompt. Each content is a
    template, with `{fields}` or, under `syntax="jinja"`, in Jinja. `params` join the request, as `tools` do.
    `schema=False` asks for no JSON schema. `parse` is a pattern or a function that finds the score in a
    reply. `weighted=True` scores by the mean of the judge's own probabilities over the scale, which needs
    no repetitions.
    How it is recorded: `price` is (input, output) in USD a million tokens, or USD a call for a function.
    Known models need none. A new `snapshot` records afresh. It gets `attempts` tries at a usable reply,
    `timeout` seconds for each, and at most `concurrency` calls at once.
    Who it is: `aliases` are the authors that count as itself, `family` is its maker, and `display_name` is
    what named labels call it.
    """

    name: str
    model: str = ""
    _: KW_ONLY
    provider: str | Provider = ""
    base_url: str | None = None
    api_key_env: str | None = None
    api_key: Callable[[], str | Awaitable[str]] | None = None
    headers: Mapping[str, str | None] = field(default_factory=dict)
    verify: bool | str | os.PathLike[str] = True
    route: str | None = None
    params: Mapping[str, Any] = field(default_factory=dict)
    schema: bool = True
    price: tuple[float, float] | float | None = None
    snapshot: str | None = None
    system: str | None = None
    template: str | None = None
    messages: Sequence[Mapping[str, Any]] | None = None
    syntax: Literal["format", "jinja"] = "format"
    parse: str | re.Pattern[str] | Callable[..., Any] | None = None
    weighted: bool = False
    function: Callable[..., Any] | None = None
    aliases: Sequence[str] = ()
    family: str | None = None
    display_name: str | None = None
    attempts: int = 3
    timeout: float = 300.0
    concurrency: int | None = None

    chat: ProductionChat | None = field(init=False)  # None under the built-in prompt

    simulated: ClassVar[bool] = False

    def __post_init__(self) -> None:
        check_name("judge", self.name)
        try:
            self._settle_defaults()
            self._set("chat", self._production_chat())
            self._check_settings()
            self._check_endpoint()
            self._check_weighting()
        except StudyError as error:
            raise StudyError(f"judge {self.name!r}: {error}") from None

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.name!r})"  # headers and URLs may hold secrets

    @cached_property
    def api(self) -> Provider:
        if isinstance(self.provider, Provider):
            return self.provider
        calls_no_api = self.simulated or self.function is not None
        return provider_named(_ANY_ENDPOINT if calls_no_api else self.provider)

    @property
    def in_production(self) -> bool:
        """Whether the prompt is the user's own, to which nothing may be added."""
        return self.chat is not None

    @cached_property
    def _identities(self) -> set[str]:
        return {name.casefold() for name in (self.name, *self.aliases)}

    def wrote(self, author: str) -> bool:
        return author.casefold() in self._identities

    def _set(self, name: str, value: object) -> None:
        object.__setattr__(self, name, value)

    def _settle_defaults(self) -> None:
        if self.function is not None:
            self._set("provider", "function")
        elif not self.provider:
            self._set("provider", "openrouter" if self.base_url is None else _ANY_ENDPOINT)
        elif isinstance(self.provider, str):
            self._set("provider", re.sub(r"[._ ]", "", self.provider.lower()))
        elif not isinstance(self.provider, Provider):
            raise StudyError("provider must be a name, or an instance of a subclass of jb.Provider")
        if isinstance(self.aliases, str):
            self._set("aliases", (self.aliases,))
        if self.snapshot is not None:
            self._set("snapshot", str(self.snapshot))
        if self.family is None:
            self._set("family", self.api.family(self.model))
        if self.price is None and self.api.free:
            self._set("price", (0.0, 0.0))
        if self.concurrency is None:
            # A plain function may share state between calls, so threads are opt-in.
            blocking = self.function is not None and not inspect.iscoroutinefunction(self.function)
            self._set("concurrency", 1 if blocking else self.api.concurrency)
        if not isinstance(self.verify, bool):
            self._set("verify", beside_caller(self.verify))

    def _production_chat(self) -> ProductionChat | None:
        if self.syntax not in ("format", "jinja"):
            raise unknown("syntax", self.syntax, ("format", "jinja"))
        if self.system is None and self.template is None:
            return None if self.messages is None else ProductionChat(self.messages, self.syntax)
        if self.messages is not None:
            raise StudyError("messages is the whole chat, so give no system or template beside it")
        system = [] if self.system is None else [{"role": "system", "content": self.system}]
        work = "{{ text }}" if self.syntax == "jinja" else "{text}"
        user = {"role": "user", "content": work if self.template is None else self.template}
        return ProductionChat([*system, user], self.syntax)

    def _check_settings(self) -> None:
        check_count("attempts", self.attempts)
        if self.concurrency is not None:
            check_count("concurrency", self.concurrency)
        if not self.timeout > 0:
            raise StudyError(f"timeout must be above zero, not {self.timeout!r}")
        try:
            json.dumps(dict(self.params), allow_nan=False)
        except (TypeError, ValueError) as error:
            raise StudyError(f"params must be JSON data: {error}") from None
        if isinstance(self.parse, str):
            try:
                re.compile(self.parse)
            except re.error as error:
                raise StudyError(f"parse is not a valid pattern: {error}") from None
        if self.price is not None:
            per_token = isinstance(self.price, tuple | list) and len(self.price) == 2
            amounts = self.price if isinstance(self.price, tuple | list) else [self.price]
            valid = all(isinstance(usd, int | float) and 0 <= usd < math.inf for usd in amounts)
            if not valid or per_token == (self.function is not None):
                raise StudyError(
                    "price is (input, output) in USD a million tokens; for a function, USD a call"
                )

    def _check_weighting(self) -> None:
        if not self.weighted:
            return
        if self.function is not None or not self.api.has_logprobs:
            source = "a function" if self.function else self.api.name
            raise StudyError(f"weighted=True needs the probabilities of tokens, and {source} gives none")
        if not self.params.get("logprobs", True) or self.params.get("top_logprobs", 2) in (None, 0, 1):
            raise StudyError(
                "weighted=True needs logprobs and 2 or more top_logprobs, which params turns off"
            )
        tool_choice = self.params.get("tool_choice")
        if tool_choice == "required" or isinstance(tool_choice, Mapping):
            raise StudyError(
                "weighted=True needs the score in the reply's text, but params forces a tool call"
            )

    def _check_endpoint(self) -> None:
        if self.function is not None:
            if not callable(self.function):
                raise StudyError("function must be callable")
            return
        if not self.model:
            raise StudyError("give model=, or function=")
        url = urlsplit(self.base_url or self.api.base_url or "")
        if url.scheme not in ("http", "https") or not url.hostname:
            raise StudyError("base_url must start with http:// or https:// and name a host")
        if self.api_key_env is not None and not re.fullmatch(r"[A-Za-z_]\w{0,63}", self.api_key_env):
            raise StudyError("api_key_env is the name of an environment variable, not the key itself")
        if self.api_key is not None and (self.api_key_env or not callable(self.api_key)):
            raise StudyError(
                "api_key is a function that returns the key. For a fixed key, give only api_key_env"
            )
        if self.route is not None and not self.api.has_routes:
            raise StudyError("route pins a host of OpenRouter; this judge has another provider")
        for name in self.api.reserved_params:
            if self.params.get(name) not in (None, False):
                raise StudyError(f"params cannot set {name!r} here")
