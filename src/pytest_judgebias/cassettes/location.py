"""Where a project keeps its recordings, found without pytest."""

from pathlib import Path

from ..hashing import folder_name
from ..project import configured_root, enclosing_folders
from .cassette import CASSETTE_FILES


def default_cassettes(start: Path, study: str = "", rootdir: Path | None = None) -> Path:
    """`cassettes/` under the rootdir, unless the recordings are already in another one at or above `start`.

    With no configuration file the rootdir moves with the working directory, and the recordings must not.
    """
    configured = configured_root(start)
    usual = (
        rootdir or configured or (Path.cwd() if start.is_relative_to(Path.cwd()) else start)
    ) / "cassettes"
    candidates = [usual, *(folder / "cassettes" for folder in enclosing_folders(start))]
    with_study = (each for each in candidates if study and (each / folder_name(study)).is_dir())
    with_any = (each for each in candidates if not configured and any(each.glob(f"*/*/{CASSETTE_FILES}")))
    return next(with_study, None) or next(with_any, usual)
