"""OpenAI's chat completions."""

from ..chat import ChatProvider


class OpenAI(ChatProvider):
    name = "openai"
    base_url = "https://api.openai.com/v1"
    key_env = "OPENAI_API_KEY"
    limit_field = "max_completion_tokens"


PROVIDER = OpenAI()
