"""What tokens cost: by the judge's own price, or else by the offline list of genai-prices.

A judge's own price is that of live, uncached tokens. A batch counts as half of it, and cached tokens get the
list's discount. A reply that names another listed model is charged as that one.
"""

from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from typing import TYPE_CHECKING

from ..providers.provider import Reply
from ..study.judge import Judge

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo, ModelPrice

_BATCH_SHARE = 0.5  # of the live price, where the list has no rate for batches
_TIERS = ("service_tier", "speed")  # params that choose among a model's prices


@dataclass(frozen=True, slots=True)
class Tokens:
    input: float = 0
    output: float = 0
    cached: float = 0  # of the input, read from the provider's cache
    written: float = 0  # and written to it

    @classmethod
    def of(cls, reply: Reply) -> "Tokens":
        return cls(reply.input_tokens, reply.output_tokens, reply.cached_tokens, reply.cache_write_tokens)


def price_of(judge: Judge, tokens: Tokens, *, batch: bool = False, served: str = "") -> float | None:
    """The USD of one call, or None where the judge has no price. `served` is the model that answered."""
    if judge.function:
        return None if isinstance(judge.price, tuple | list) else judge.price
    if not isinstance(judge.price, tuple | list):
        return _by_the_list(judge, tokens, batch, served)
    input_price = judge.price[0] * tokens.input * _cache_factor(judge, tokens)
    return (input_price + judge.price[1] * tokens.output) / 1e6 * (_BATCH_SHARE if batch else 1)


def has_price(judge: Judge) -> bool:
    return price_of(judge, Tokens()) is not None


def is_free(judge: Judge) -> bool:
    return price_of(judge, Tokens(1, 1)) == 0


def pays_by_the_token(judge: Judge) -> bool:
    return not judge.function and bool(price_of(judge, Tokens(output=1)))


def _cache_factor(judge: Judge, tokens: Tokens) -> float:
    """`price=` has no rates for the cache, so they stand to it as they do in the list."""
    if not (tokens.cached or tokens.written):
        return 1.0
    actual = _by_the_list(judge, Tokens(tokens.input, 0, tokens.cached, tokens.written), batch=False)
    uncached = _by_the_list(judge, Tokens(tokens.input), batch=False)
    return actual / uncached if actual and uncached else 1.0


def _by_the_list(judge: Judge, tokens: Tokens, batch: bool, served: str = "") -> float | None:
    if not (judge.api.price_list or judge.base_url):
        return None
    model = _listed(judge.api.price_list, judge.base_url, judge.model)
    if model is None:
        return None
    if served and not judge.model.endswith(":free"):
        model = _listed(judge.api.price_list, judge.base_url, served) or model
    now, tier = datetime.now(UTC), {name: str(judge.params[name]) for name in _TIERS if name in judge.params}
    live = model.get_prices(now, tier)
    if not (live.input_mtok or live.output_mtok or judge.model.endswith(":free")):
        return None  # listed without its prices, which is not the same as free
    if not batch:
        return _total(live, tokens)
    standard, queued = model.get_prices(now), model.get_prices(now, {"processing": "batch"})
    return _total(standard, tokens) * _BATCH_SHARE if queued == standard else _total(queued, tokens)


def _total(prices: "ModelPrice", tokens: Tokens) -> float:
    from genai_prices import Usage

    cached, written = int(tokens.cached), int(tokens.written)
    usage = Usage(
        input_tokens=max(round(tokens.input), cached + written),
        output_tokens=round(tokens.output),
        cache_read_tokens=cached,
        cache_write_tokens=written,
    )
    return float(prices.calc_price(usage)["total_price"])


@cache
def _listed(price_list: str | None, base_url: str | None, model: str) -> "ModelInfo | None":
    """A model's name alone says nothing of its price: the provider must be named, or be the URL's host."""
    if price_list is None and not str(base_url).startswith("https://"):
        return None
    from genai_prices.data_snapshot import get_snapshot  # slow, so only when a price is needed

    try:
        return get_snapshot().find_provider_model(model, None, price_list, base_url)[1]
    except LookupError:
        return None
