"""Where the user's project begins, and which files and code belong to it."""

import re
import site
import sysconfig
from functools import cache
from pathlib import Path

_ROOT_FILES = (
    "pytest.toml",
    ".pytest.toml",
    "pytest.ini",
    ".pytest.ini",
    "pyproject.toml",
    "tox.ini",
    "setup.cfg",
)
_OURS = Path(__file__).parent


def enclosing_folders(folder: Path) -> list[Path]:
    """From `folder` up to the top of its Git repository, if it is in one."""
    folders = [folder, *folder.parents]
    top = next((number for number, each in enumerate(folders) if (each / ".git").exists()), len(folders))
    return folders[: top + 1]


def configured_root(folder: Path) -> Path | None:
    """What pytest would take for the rootdir, where a configuration file decides it."""
    folders = [folder, *folder.parents]
    return next((each for each in folders if any((each / name).is_file() for name in _ROOT_FILES)), None)


def project_root(folder: Path) -> Path:
    """The top of the repository, or else of the pytest project, or else of what is being run."""
    top = enclosing_folders(folder)[-1]
    if (top / ".git").exists():
        return top
    return configured_root(folder) or (Path.cwd() if folder.is_relative_to(Path.cwd()) else folder)


@cache
def is_library(file: str) -> bool:
    """Whether a file is part of Python or of a package from an index, rather than the user's own."""
    path = Path(file)
    if file.startswith("<frozen") or path.is_relative_to(_OURS):
        return True
    if any(path.is_relative_to(each) for each in _installed_from_folders()):
        return False
    in_packages = not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
    return in_packages or path.is_relative_to(sysconfig.get_path("stdlib"))


@cache
def _installed_from_folders() -> set[Path]:
    """CI may `pip install .` the same code that a laptop has in editable form."""
    found = set()
    for packages in map(Path, site.getsitepackages()):
        for origin in packages.glob("*.dist-info/direct_url.json"):
            if "dir_info" in origin.read_text() and origin.with_name("RECORD").exists():
                files = origin.with_name("RECORD").read_text().splitlines()
                found |= {packages / re.split("[/,]", file)[0] for file in files}
    return found
