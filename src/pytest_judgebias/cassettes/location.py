"""Where a project keeps its recordings, found without pytest."""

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


def default_cassettes(study_folder: Path) -> Path:
    """`cassettes/` under what pytest would take for the rootdir."""
    folders = [study_folder, *study_folder.parents]
    root = next((it for it in folders if any((it / name).is_file() for name in _ROOT_FILES)), Path.cwd())
    return root / "cassettes"
