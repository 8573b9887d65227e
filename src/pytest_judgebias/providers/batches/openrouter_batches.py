"""OpenRouter's batches, which are routed as a whole and hold their replies inline.

A batch runs on the host of `route=`, or else on that of the judge's other recordings. Settings under
`provider` that batches lack, such as `zdr`, are refused.
"""

import json
import re
from collections.abc import Hashable
from dataclasses import replace
from typing import Any

from ..bodies import tokens
from ..charges import charge_in
from .batch_api import Answered, BatchApi, BatchState, Link, Order, Trace, listed
from .openai_batches import answers_in, state_of

_ROUTING = {"only", "order", "sort", "allow_fallbacks", "require_parameters"}
_SLUGS = {"Google": "google-vertex", "Moonshot AI": "moonshotai"}  # the rest follow from the host's name
_BATCH_SUFFIX = re.compile(r"(-\d{4}-?\d\d-?\d\d)?(:batch)?$")


class RoutedBatches(BatchApi):
    def objection(self, body: dict[str, Any]) -> str | None:
        if others := sorted((body.get("provider") or {}).keys() - _ROUTING):
            return f"OpenRouter's batches cannot honour provider.{others[0]}"
        return None

    def kind(self, body: dict[str, Any]) -> Hashable:
        """Google takes one schema for a whole batch."""
        return json.dumps(body.get("response_format")) if body["model"].startswith("google/") else None

    async def create(self, link: Link, order: Order, upload: str) -> str:
        first = next(iter(order.bodies.values()))
        requests = [
            {"custom_id": name, "body": {key: value for key, value in body.items() if key != "provider"}}
            for name, body in order.bodies.items()
        ]
        batch = {
            "endpoint": "/v1/chat/completions",
            "model": first["model"],
            "provider": _routing(first.get("provider") or {}, order.host),
            "requests": requests,  # which must come last
        }
        return str(json.loads(await link("POST", "/batches", json=batch))["id"])

    async def candidates(self, link: Link, trace: Trace) -> list[str]:
        return [
            batch["id"]
            async for batch in listed(link, "/batches", "after", created_after=int(trace.earliest))
            if trace.fits(batch["created_at"], (batch.get("request_counts") or {}).get("total", 0))
        ]

    async def state(self, link: Link, batch: str) -> BatchState:
        found = json.loads(await link("GET", f"/batches/{batch}"))
        state = state_of(found)
        if found["status"] == "completed" and found.get("results") is None:  # they follow a little later
            state.ended = False
        state.answers = answers_in(found.get("results") or ())
        replies = {name: it for name, it in state.answers.items() if it.status == 200}
        charge, weight = charge_in(found.get("usage") or {}), sum(map(_weight, replies.values()))
        for name, answer in replies.items():
            if found.get("provider"):
                answer.body.setdefault("provider", found["provider"])
            if charge is not None:
                state.answers[name] = replace(answer, cost=charge * _weight(answer) / weight)
        return state

    def as_live(self, body: dict[str, Any], model: str) -> dict[str, Any]:
        """A dated slug may also order the words of the model's id differently."""
        served = _BATCH_SUFFIX.sub("", str(body.get("model")), count=1)
        same = sorted(re.split("[/-]", served)) == sorted(re.split("[/-]", model))
        return {**body, "model": model} if same else body


def _routing(asked: dict[str, Any], host: str) -> dict[str, Any]:
    """A batch knows neither `order` nor `sort`. It must run where the judge's other replies came from."""
    routing = {"allow_fallbacks": asked.get("allow_fallbacks", False)}
    only = asked.get("order") or asked.get("only")
    if not only and host:
        only = [_SLUGS.get(host) or re.sub(r"\W+", "-", host.lower())]
    return {"only": only, **routing} if only else routing


def _weight(answer: Answered) -> int:
    return tokens((answer.body.get("usage") or {}).get("total_tokens")) or 1
