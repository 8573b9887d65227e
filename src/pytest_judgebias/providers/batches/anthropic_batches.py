"""Anthropic's Message Batches."""

import json
from datetime import datetime

from .batch_api import Answered, BatchApi, BatchState, Link, Order, Trace, json_lines, listed, status_of

_PATH = "/messages/batches"


class MessageBatches(BatchApi):
    most_rows = 100_000
    most_bytes = 240_000_000

    async def create(self, link: Link, order: Order, upload: str) -> str:
        requests = [{"custom_id": name, "params": body} for name, body in order.bodies.items()]
        return str(json.loads(await link("POST", _PATH, json={"requests": requests}))["id"])

    async def candidates(self, link: Link, trace: Trace) -> list[str]:
        found = []
        async for batch in listed(link, _PATH, "after_id"):
            created = datetime.fromisoformat(batch["created_at"]).timestamp()
            if created < trace.earliest:
                break
            if trace.fits(created, sum(batch["request_counts"].values())):
                found.append(batch["id"])
        return found

    async def state(self, link: Link, batch: str) -> BatchState:
        found = json.loads(await link("GET", f"{_PATH}/{batch}"))
        counts = found["request_counts"]
        state = BatchState(
            ended=found["processing_status"] == "ended",
            done=sum(counts.values()) - counts["processing"],
            cancelled=bool(found.get("cancel_initiated_at")),
        )
        # Not its `results_url`, which would take the key past a gateway.
        rows = json_lines(await link("GET", f"{_PATH}/{batch}/results")) if state.ended else []
        state.is_short = state.ended and len(rows) < state.done
        for row in rows:
            result = row["result"]
            if result["type"] == "succeeded":
                state.answers[row["custom_id"]] = Answered(200, result["message"])
            elif result["type"] == "errored":
                error = result["error"].get("error") or result["error"]
                state.answers[row["custom_id"]] = Answered(status_of(error), {"error": error})
        return state
