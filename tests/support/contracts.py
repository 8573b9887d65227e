"""What each provider demands of a request, for the loopback server to enforce."""

from support.provider import Reply, error

KEY = "sk-test-0123456789abcdef"
_GEMINI_FIELDS = {"model", "messages", "response_format", "reasoning_effort", "temperature", "max_tokens"}


def _parts(schema):
    yield schema
    if schema["type"] == "object":
        assert schema["required"] == list(schema["properties"])
        assert schema["additionalProperties"] is False
    for inner in [*schema.get("properties", {}).values(), *filter(None, [schema.get("items")])]:
        yield from _parts(inner)


def _keywords(schema):
    return {keyword for part in _parts(schema) for keyword in part}


def _chat(request, path, key_header="authorization", key=f"Bearer {KEY}"):
    assert request.path == path
    assert request.headers.get(key_header) == key
    assert None not in request.body.values()
    assert request.body["response_format"]["json_schema"]["strict"] is True
    return _keywords(request.schema)


def openrouter(request):
    _chat(request, "/api/v1/chat/completions")
    assert request.body["provider"]["allow_fallbacks"] is False
    assert request.body["provider"].keys() & {"order", "sort"}
    assert {"id": "context-compression", "enabled": False} in request.body["plugins"]
    assert request.headers["x-openrouter-cache"] == "false"
    assert "max_completion_tokens" not in request.body  # which few hosts list


def openai(request):
    _chat(request, "/v1/chat/completions")
    assert not request.body.keys() & {"max_tokens", "provider", "plugins"}


def responses(request):
    assert request.path == "/v1/responses"
    assert request.headers["authorization"] == f"Bearer {KEY}"
    assert request.body.keys() == {"model", "input", "text", "max_output_tokens", "store"}
    assert request.body["text"]["format"].keys() == {"type", "name", "strict", "schema"}
    assert request.body["store"] is False
    assert _keywords(request.schema)


def azure(request):
    keywords = _chat(request, "/openai/v1/chat/completions", "api-key", KEY)
    assert not keywords & {"minimum", "maximum", "pattern", "minItems", "maxItems"}
    assert "authorization" not in request.headers


def anthropic(request):
    assert request.path == "/v1/messages"
    assert request.headers["x-api-key"] == KEY
    assert request.headers["anthropic-version"] == "2023-06-01"
    assert request.body["max_tokens"] > 0
    assert {message["role"] for message in request.body["messages"]} <= {"user", "assistant"}
    keywords = _keywords(request.body["output_config"]["format"]["schema"])
    assert not keywords & {"minimum", "maximum", "minLength", "maxLength", "oneOf", "minItems", "maxItems"}


def gemini(request):
    _chat(request, "/v1beta/openai/chat/completions")
    assert request.body.keys() <= _GEMINI_FIELDS
    assert all(part["type"] == "string" for part in _parts(request.schema) if "enum" in part)


def local(request):
    _chat(request, "/v1/chat/completions", key=None)


# Provider, the path of its base URL, its key variable and its demands.
CONTRACTS = {
    "openrouter": ("/api/v1", "OPENROUTER_API_KEY", openrouter),
    "openai": ("/v1", "OPENAI_API_KEY", openai),
    "openai-responses": ("/v1", "OPENAI_API_KEY", responses),
    "azure": ("", "AZURE_OPENAI_API_KEY", azure),
    "anthropic": ("", "ANTHROPIC_API_KEY", anthropic),
    "gemini": ("/v1beta/openai/", "GEMINI_API_KEY", gemini),
    "vllm": ("/v1", "UNUSED_API_KEY", local),
    "llama.cpp": ("", "UNUSED_API_KEY", local),
    "ollama": ("/v1", "UNUSED_API_KEY", local),
}


def enforcing(demands):
    def intercept(request) -> Reply | None:
        try:
            demands(request)
        except (AssertionError, KeyError) as broken:
            return error(400, f"contract broken at line {broken.__traceback__.tb_next.tb_lineno}")

    return intercept
