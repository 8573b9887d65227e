"""A vLLM server."""

from ..chat import LocalProvider


class VLLM(LocalProvider):
    name = "vllm"
    base_url = "http://127.0.0.1:8000/v1"
    knows_only_max_tokens = False


PROVIDER = VLLM()
