import os
import sys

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


@pytest.fixture(autouse=True)
def imported():
    """pytester forgets what a test imported, and a second import would make a second set of each class."""
    modules = {}
    yield modules
    sys.modules.update(modules)


@pytest.fixture
def project(pytester, provider, monkeypatch, imported):
    monkeypatch.setenv(
        "PYTEST_ADDOPTS", "-p no:hypothesispytest -p no:anyio"
    )  # slow to load, and unused here
    yield Project(pytester, provider)
    for name, module in list(sys.modules.items()):
        if not str(vars(module).get("__file__") if module else "").startswith(str(pytester.path)):
            imported[name] = module
