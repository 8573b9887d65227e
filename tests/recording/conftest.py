import pytest
from support.batch_servers import BatchServer

from pytest_judgebias.recording.batching import courier


@pytest.fixture
def server(request, provider, monkeypatch):
    """OpenAI's batch API, unless the test names another."""
    monkeypatch.setattr(courier, "_LISTED_WITHIN", 0.05)
    server = BatchServer(getattr(request, "param", "openai"), provider)
    yield server
    server.close()
