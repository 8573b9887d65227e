"""A loopback server with each provider's batch API, as strict as its contract. Live calls work on it too."""

import json
import re
import threading
import time
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email import message_from_bytes
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from support.provider import Reply, Request, error

import pytest_judgebias as jb

KEY = "sk-loopback-batch-key"
PROVIDERS = ["openai", "openai-responses", "azure", "anthropic", "openrouter"]
EXPIRED = "expired"

_ROOTS = {"azure": "/openai/v1", "openrouter": "/api/v1"}
_PAGE = 2  # batches, so that every search has to turn pages


@dataclass
class Batch:
    id: str
    rows: dict  # bodies, by custom id
    fields: dict  # of the request that created it
    created: float = field(default_factory=time.time)
    answers: dict | None = None
    status: str = "in_progress"
    errors: list = field(default_factory=list)


class BatchServer:
    """`model` is a `support.provider.Provider`, which answers each row and each live call.

    `before` and `after` see each request around its handling, and may answer it instead. `fate` may give
    a row an error, or EXPIRED. A batch ends when it is next looked at, unless `held`.
    """

    def __init__(self, name, model):
        self.name, self.model = name, model
        self.batches, self.files, self.live, self.billed = [], {}, [], []
        self._unchecked = set()  # files, which Azure has yet to process
        self.held, self.most_rows = False, 50_000
        self.before = self.after = lambda method, path: None
        self.fate = lambda body: None
        self.on_create = lambda batch: None
        self.lock = threading.RLock()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.api = self
        self._root = _ROOTS.get(name, "/v1")
        self.url = f"http://127.0.0.1:{self._server.server_port}{self._root}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def judge(self, name="a", model="m", **options):
        return jb.Judge(name, model, provider=self.name, base_url=self.url, api_key=lambda: KEY, **options)

    def sizes(self):
        return [len(batch.rows) for batch in self.batches]

    def add(self, rows, **fields):
        self.batches.append(Batch(f"batch_{len(self.batches)}", rows, fields))
        self.on_create(self.batches[-1])
        return self.batches[-1]

    def handle(self, method, url, headers, raw):
        key = {"azure": "api-key", "anthropic": "x-api-key"}.get(self.name, "authorization")
        if headers.get(key, "").removeprefix("Bearer ") != KEY:
            return error(401, "bad key")
        path, query = urlsplit(url).path.removeprefix(self._root), dict(parse_qsl(urlsplit(url).query))
        if path in ("/chat/completions", "/responses", "/messages"):
            self.live.append(json.loads(raw))
            return self.model.handle(Request(path, headers, raw))
        if self.name == "anthropic":
            assert headers["anthropic-version"]
            assert path.startswith("/messages/")
        match method, path.removeprefix("/messages").split("/")[1:]:
            case "POST", ["files"]:
                return self._upload(headers, raw)
            case "GET", ["files", name]:
                self._unchecked.discard(name)
                return Reply({"id": name, "status": "processed"})
            case "GET", ["files", name, "content"]:
                return Reply(self.files[name])
            case "POST", ["batches"]:
                assert headers["content-type"] == "application/json"
                return self._create(json.loads(raw))
            case "GET", ["batches"]:
                return self._list(query)
            case "GET", ["batches", name, *results] if batch := self._named(name):
                self._run(batch)
                return Reply(self._results(batch) if results else self._describe(batch, in_full=True))
        return error(404, "not found")

    def _named(self, name):
        return next((batch for batch in self.batches if batch.id == name), None)

    def _upload(self, headers, raw):
        form = message_from_bytes(f"content-type: {headers['content-type']}\r\n\r\n".encode() + raw)
        parts = {it.get_param("name", header="content-disposition"): it for it in form.get_payload()}
        assert parts["purpose"].get_payload() == "batch"
        assert parts["file"].get_filename().endswith(".jsonl")
        name = f"file-{len(self.files)}"
        self.files[name] = parts["file"].get_payload(decode=True)
        self._unchecked |= {name} if self.name == "azure" else set()
        return Reply({"id": name, "status": "pending" if self._unchecked else "processed"})

    def _create(self, body):
        if self.name in ("anthropic", "openrouter"):
            assert list(body)[-1] == "requests"
            lines = body.pop("requests")
        else:
            assert body["completion_window"] == "24h"
            assert body["input_file_id"] not in self._unchecked
            lines = [json.loads(line) for line in self.files[body["input_file_id"]].splitlines()]
            assert {(line["method"], line["url"]) for line in lines} == {("POST", body["endpoint"])}
        rows = {line["custom_id"]: line["params" if self.name == "anthropic" else "body"] for line in lines}
        assert len(rows) == len(lines) > 0
        assert all(re.fullmatch(r"[\w-]{1,64}", name) for name in rows)
        assert len({row["model"] for row in rows.values()}) == 1
        if len(rows) > self.most_rows:
            return error(413, "too many requests in one batch")
        if self.name == "openrouter":
            assert body.get("provider", {}).keys() <= {"only", "allow_fallbacks"}
            assert all("provider" not in row and row["model"] == body["model"] for row in rows.values())
            if body["model"].startswith("google/"):
                assert len({json.dumps(row.get("response_format")) for row in rows.values()}) == 1
        return Reply(self._describe(self.add(rows, **body)), 202 if self.name == "openrouter" else 200)

    def _list(self, query):
        batches = [it for it in reversed(self.batches) if it.created > float(query.get("created_after", 0))]
        if after := query.get("after_id" if self.name == "anthropic" else "after"):
            batches = batches[batches.index(self._named(after)) + 1 :]
        page = [self._describe(batch) for batch in batches[:_PAGE]]
        return Reply({"data": page, "has_more": len(batches) > _PAGE})

    def _run(self, batch):
        if self.held or batch.answers is not None:
            return
        path = batch.fields.get("endpoint", "/messages")
        batch.answers = {}
        for name, body in reversed(batch.rows.items()):
            answer = self.fate(body) or self.model.handle(Request(path, {}, json.dumps(body).encode()))
            if answer != EXPIRED and answer.status == 200:
                self.billed.append(body)
            batch.answers[name] = answer
        batch.status = EXPIRED if EXPIRED in batch.answers.values() else "completed"

    def _describe(self, batch, in_full=False):
        done, total = len(batch.answers or ()), len(batch.rows)
        if self.name == "anthropic":
            return {
                "id": batch.id,
                "created_at": datetime.fromtimestamp(batch.created, UTC).isoformat().replace("+00:00", "Z"),
                "processing_status": "in_progress" if batch.answers is None else "ended",
                "request_counts": {"processing": total - done, "succeeded": done, "errored": 0},
            }
        found = {
            **batch.fields,
            "id": batch.id,
            "status": batch.status,
            "created_at": int(batch.created),
            "request_counts": {"total": total, "completed": done, "failed": 0},
        }
        rows = [_row(name, answer) for name, answer in (batch.answers or {}).items()]
        if self.name == "openrouter":
            usage = {"cost": 0.001 * done} if done else None
            results = rows if in_full and rows else None
            return found | {
                "model": f"{found.get('model')}-20261001",
                "provider": "Some Host",
                "usage": usage,
                "results": results,
            }
        for name, good in (("output_file_id", True), ("error_file_id", False)):
            if lines := [it for it in rows if ((it["response"] or {}).get("status_code") == 200) == good]:
                found[name] = f"{name}-{batch.id}"
                self.files[found[name]] = _lines(lines)
        return found | {"errors": {"data": batch.errors} if batch.errors else None}

    def _results(self, batch):
        return _lines({"custom_id": name, "result": _result(it)} for name, it in batch.answers.items())


def _row(name, answer):
    if answer == EXPIRED:
        return {"custom_id": name, "response": None, "error": {"code": "batch_expired", "message": "late"}}
    return {"custom_id": name, "response": {"status_code": answer.status, "body": answer.body}, "error": None}


def _result(answer):
    if answer == EXPIRED:
        return {"type": "expired"}
    if answer.status == 200:
        return {"type": "succeeded", "message": answer.body}
    kind = "invalid_request_error" if answer.status == 400 else "api_error"
    return {"type": "errored", "error": {"type": "error", "error": {"type": kind, **answer.body["error"]}}}


def _lines(rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows).encode()


class _Server(ThreadingHTTPServer):
    def handle_error(self, request, client_address):
        """Clients that are killed in the middle of a call are part of the tests."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        api, headers = self.server.api, {name.lower(): value for name, value in self.headers.items()}
        raw = self.rfile.read(int(headers.get("content-length", 0)))
        with api.lock:
            try:
                reply = api.before(self.command, self.path) or api.handle(
                    self.command, self.path, headers, raw
                )
            except (AssertionError, LookupError) as fault:
                reply = error(400, f"against the contract: {fault!r}")
            reply = api.after(self.command, self.path) or reply
        body = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        self.send_response(reply.status)
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_GET

    def log_message(self, *args):
        pass
