"""OpenAI's chat completions."""

from ..batches.openai_batches import FileBatches
from ..chat import ChatProvider


class OpenAI(ChatProvider):
    name = "openai"
    base_url = "https://api.openai.com/v1"
    key_env = "OPENAI_API_KEY"
    price_list = "openai"
    cached_from = 1024
    batches = FileBatches("/v1/chat/completions")
    limit_field = "max_completion_tokens"


PROVIDER = OpenAI()
