"""A llama.cpp server."""

from ..chat import LocalProvider


class LlamaCpp(LocalProvider):
    name = "llamacpp"
    base_url = "http://127.0.0.1:8080/v1"
    concurrency = 4


PROVIDER = LlamaCpp()
