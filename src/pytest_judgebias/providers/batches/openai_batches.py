"""OpenAI's and Azure's batches, whose requests and replies travel as files."""

import asyncio
import json
from collections.abc import Iterable
from typing import Any

from ..failures import Failure
from .batch_api import Answered, BatchApi, BatchState, Link, Order, Trace, json_lines, listed, status_of

_ENDED = ("completed", "failed", "expired", "cancelled")
_FILE_CHECKS = 40  # over about five minutes
_NEVER_RUN = ("batch_expired", "batch_cancelled")


class FileBatches(BatchApi):
    def __init__(self, endpoint: str) -> None:
        self._endpoint = endpoint

    def root(self, base_path: str) -> str:
        """Azure's older URLs name a deployment, and batches belong to none."""
        return base_path.partition("/deployments/")[0]

    async def upload(self, link: Link, order: Order) -> str:
        rows = (
            {"custom_id": name, "method": "POST", "url": self._endpoint, "body": body}
            for name, body in order.bodies.items()
        )
        lines = "".join(json.dumps(row, separators=(",", ":")) + "\n" for row in rows)
        file = (f"judgebias-{order.token}.jsonl", lines.encode(), "application/jsonl")
        stored = json.loads(await link("POST", "/files", data={"purpose": "batch"}, files={"file": file}))
        for check in range(_FILE_CHECKS):
            if stored.get("status") not in ("pending", "running"):  # Azure takes no batch until then
                break
            await asyncio.sleep(0.4 * check)
            stored = json.loads(await link("GET", f"/files/{stored['id']}"))
        return str(stored["id"])

    async def create(self, link: Link, order: Order, upload: str) -> str:
        batch = {
            "input_file_id": upload,
            "endpoint": self._endpoint,
            "completion_window": "24h",
            "metadata": {"judgebias": order.token},
        }
        return str(json.loads(await link("POST", "/batches", json=batch))["id"])

    async def candidates(self, link: Link, trace: Trace) -> list[str]:
        async for batch in listed(link, "/batches", "after"):
            if batch.get("input_file_id") == trace.upload:
                return [batch["id"]]
        return []

    async def state(self, link: Link, batch: str) -> BatchState:
        found = json.loads(await link("GET", f"/batches/{batch}"))
        state, rows = state_of(found), []
        for name in ("error_file_id", "output_file_id"):
            if state.ended and found.get(name):
                rows += json_lines(await link("GET", f"/files/{found[name]}/content"))
        state.answers, state.is_short = answers_in(rows), state.ended and len(rows) < state.done
        return state


def state_of(batch: dict[str, Any]) -> BatchState:
    status, counts = batch["status"], batch.get("request_counts") or {}
    done = (counts.get("completed") or 0) + (counts.get("failed") or 0)
    state = BatchState(status in _ENDED, done, cancelled=status == "cancelled")
    if status == "failed":
        errors = (batch.get("errors") or {}).get("data") or [batch.get("error") or {}]
        error = errors[0]
        state.failure = Failure("passing", "the batch failed", str(error.get("message") or ""))
        state.overfull = error.get("code") == "token_limit_exceeded"
    return state


def answers_in(rows: Iterable[dict[str, Any]]) -> dict[str, Answered]:
    answers = {}
    for row in rows:
        response, error = row.get("response") or {}, row.get("error") or {}
        if response.get("body"):
            answers[row["custom_id"]] = Answered(response.get("status_code") or 200, response["body"])
        elif error.get("code") not in _NEVER_RUN:
            status = response.get("status_code") or status_of(error)
            answers[row["custom_id"]] = Answered(status, {"error": error})
    return answers
