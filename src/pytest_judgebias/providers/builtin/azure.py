"""Azure OpenAI, where `model` names a deployment.

A legacy URL with `?api-version=` works, and so does an Entra ID token. A listed price needs the deployment to
be named after its model.
"""

from urllib.parse import urlsplit

from ..batches.openai_batches import FileBatches
from ..chat import ChatProvider


class Azure(ChatProvider):
    name = "azure"
    key_env = "AZURE_OPENAI_API_KEY"
    price_list = "azure"
    cached_from = 1024
    batches = FileBatches("/v1/chat/completions")
    limit_field = "max_completion_tokens"
    bounds_arrays = False

    def endpoint(self, base_url: str, key: str) -> tuple[str, dict[str, str]]:
        url, bearer = super().endpoint(base_url if urlsplit(base_url).path else f"{base_url}/openai/v1", key)
        is_token = key.startswith("eyJ")  # a JWT from Entra ID, which goes where other providers' keys do
        return url, {"api-key": key} if key and not is_token else bearer


PROVIDER = Azure()
