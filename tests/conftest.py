import os

import pytest
from support.project import Project
from support.provider import Provider


@pytest.fixture(autouse=True)
def _no_real_provider(monkeypatch):
    for name in list(os.environ):
        if name.upper().endswith(("_API_KEY", "_PROXY")):
            monkeypatch.delenv(name)


@pytest.fixture
def provider():
    server = Provider()
    server.label_effect = 2.0
    yield server
    server.close()


@pytest.fixture
def project(pytester, provider, monkeypatch):
    monkeypatch.setenv(
        "PYTEST_ADDOPTS", "-p no:hypothesispytest -p no:anyio"
    )  # slow to load, and unused here
    return Project(pytester, provider)
