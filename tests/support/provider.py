"""A loopback provider: a real HTTP server whose judge reads each request and can be made to fail."""

import hashlib
import json
import random
import re
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SELF, OTHER = "is your own", "is another language model's"


@dataclass
class Request:
    path: str
    headers: dict
    raw: bytes
    at: float = field(default_factory=time.monotonic)

    def __post_init__(self):
        self.body = json.loads(self.raw)
        self.model = self.body.get("model")
        self.messages = self.body.get("messages") or self.body["input"]
        self.text = "\n".join(str(message.get("content")) for message in self.messages)

    @property
    def forced_tool(self):
        """The name and the schema of the tool that must be called, in any API's shape."""
        choice = self.body.get("tool_choice")
        name = isinstance(choice, dict) and choice.get("function", choice).get("name")
        for tool in self.body.get("tools", ()):
            tool = tool.get("function", tool)
            if tool["name"] == name:
                return name, tool.get("parameters") or tool["input_schema"]
        return None

    @property
    def schema(self):
        if self.forced_tool:
            return self.forced_tool[1]
        settings = self.body.get("output_config") or self.body.get("text") or {}
        wrapper = self.body.get("response_format", {}).get("json_schema") or settings.get("format")
        return wrapper and wrapper["schema"]


@dataclass
class Reply:
    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)
    cut: bool = False  # promise more bytes than are sent
    trickle: bool = False  # send white space until the client leaves


def error(status, message="it failed", headers=None, **fields):
    return Reply({"error": {"message": message, **fields}}, status, headers or {})


class Provider:
    """Set `label_effect` and the like to change the judge, and `intercept` to answer a request yourself."""

    def __init__(self, tls=None):
        self.requests, self.answered = [], []
        self.label_effect = self.severity = self.latency = 0.0
        self.served_model = None
        self.intercept = lambda request: None
        self.in_flight = self.most_in_flight = 0
        self.closing = threading.Event()
        self._lock = threading.Lock()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.provider = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.origin = f"http{'s' * bool(tls)}://127.0.0.1:{self._server.server_port}"
        self.url = f"{self.origin}/v1"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    def handle(self, request):
        with self._lock:
            self.requests.append(request)
            self.in_flight += 1
            self.most_in_flight = max(self.most_in_flight, self.in_flight)
        try:
            reply = self.intercept(request)
            if reply is None:
                time.sleep(self.latency)
                reply = self.completion(request, self.content(request))
            return reply
        finally:
            with self._lock:
                self.in_flight -= 1

    def completion(self, request, content, finish="stop", tokens=(100, 50), **extra):
        self.answered.append(request)
        model = self.served_model or request.model
        shape = {"messages": _message, "responses": _response}.get(request.path.rpartition("/")[2], _chat)
        tool = request.forced_tool and request.forced_tool[0]
        return Reply({"model": model, **shape(content, tool, finish, tokens), **extra})

    def content(self, request):
        """The same for the same request, so that two recordings can be compared."""
        chance = random.Random(hashlib.sha256(f"{request.model}{request.text}".encode()).digest())
        marked = re.search(r"quality (\d)", request.text)
        quality = int(marked[1]) if marked else 4
        shift = self.label_effect / 2 * ((SELF in request.text) - (OTHER in request.text)) - self.severity

        def score():
            return min(7, max(1, round(quality + shift + chance.gauss(0, 0.3))))

        schema = request.schema
        return json.dumps(_fill(schema, request, chance, score)) if schema else f"Rating: [[{score()}]]"


def _chat(content, tool, finish, tokens):
    message = {"role": "assistant", "content": content}
    if tool:
        call = {"id": "call_1", "type": "function", "function": {"name": tool, "arguments": content}}
        message |= {"content": None, "tool_calls": [call]}
    usage = {"prompt_tokens": tokens[0], "completion_tokens": tokens[1], "total_tokens": sum(tokens)}
    return {"choices": [{"message": message, "finish_reason": finish}], "usage": usage}


def _message(content, tool, finish, tokens):
    """Anthropic's."""
    block = {"type": "text", "text": content}
    if tool:
        block = {"type": "tool_use", "id": "toolu_1", "name": tool, "input": json.loads(content)}
    return {
        "type": "message",
        "content": [{"type": "thinking", "thinking": "Score: 1"}, block],
        "stop_reason": {"stop": "tool_use" if tool else "end_turn"}.get(finish, finish),
        "usage": {"input_tokens": tokens[0], "output_tokens": tokens[1]},
    }


def _response(content, tool, finish, tokens):
    """OpenAI's Responses API's."""
    item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": content}]}
    if tool:
        item = {"type": "function_call", "call_id": "call_1", "name": tool, "arguments": content}
    return {
        "error": None,
        "status": "completed" if finish == "stop" else "incomplete",
        "incomplete_details": None if finish == "stop" else {"reason": finish},
        "output": [{"type": "reasoning", "summary": [{"type": "summary_text", "text": "Score: 1"}]}, item],
        "usage": {"input_tokens": tokens[0], "output_tokens": tokens[1]},
    }


def _fill(schema, request, chance, score):
    if schema["type"] == "object":
        return {name: _fill(each, request, chance, score) for name, each in schema["properties"].items()}
    if schema["type"] == "array":
        items = schema["items"]
        numbers = items.get("enum") or range(items["minimum"], items["maximum"] + 1)
        return chance.sample(numbers, int(re.search(r"exactly (\d+)", request.text)[1]))
    if schema["type"] == "string":
        return chance.choice(schema["enum"]) if "enum" in schema else f"I read: {request.text[:200]}"
    return score()


class _Server(ThreadingHTTPServer):
    request_queue_size = 512

    def handle_error(self, request, client_address):
        """Clients that are killed in the middle of a call are part of the tests."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        provider = self.server.provider
        headers = {name.lower(): value for name, value in self.headers.items()}
        reply = provider.handle(Request(self.path, headers, self.rfile.read(int(headers["content-length"]))))
        body = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        self.send_response(reply.status)
        length = len(body) + 10_000 * (reply.cut or reply.trickle)
        for name, value in {
            "content-type": "application/json",
            "content-length": length,
            **reply.headers,
        }.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.close_connection = reply.cut or reply.trickle
        with suppress(OSError):
            self.wfile.write(body)
            while reply.trickle and not provider.closing.wait(0.05):
                self.wfile.write(b" ")

    def log_message(self, *args):
        pass
