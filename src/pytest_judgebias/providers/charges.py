"""What OpenRouter reports that a call or a batch cost."""

from collections.abc import Mapping
from typing import Any

from .bodies import usd


def charge_in(usage: Mapping[str, Any]) -> float | None:
    """With the user's own provider key, OpenRouter's `cost` is its fee alone."""
    if not usage.get("is_byok"):
        return usd(usage.get("cost"))
    upstream = usd((usage.get("cost_details") or {}).get("upstream_inference_cost"))
    return None if upstream is None else upstream + (usd(usage.get("cost")) or 0.0)
