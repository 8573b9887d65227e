"""Does your LLM judge score the work, or the name on it?

Names load on first use, because pytest imports this package in every suite that has it installed.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ._api import *  # noqa: F403


def __getattr__(name: str) -> Any:
    if name == "Trial":
        return import_module(".plugin.items", __name__).Trial
    # Import machinery and test collectors probe for submodules and dunders, which must not load the API.
    if name == "__all__" or not (name.startswith(("_", "pytest_")) or name in ("plugin", "runner")):
        api = import_module("._api", __name__)
        if name == "__all__" or name in api.__all__:
            return getattr(api, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return list(__getattr__("__all__"))
