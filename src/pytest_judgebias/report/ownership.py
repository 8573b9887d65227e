"""Which files in an output folder are ours, so that stale ones go and a user's own are never touched.

A write is refused where a user's file has one of our names, or our `ratings.csv` was edited. Beside a user's
own `ratings.csv`, ours is `ratings-judgebias.csv`.
"""

from __future__ import annotations

import hashlib
import json
import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from ..disk import replace_file
from ..errors import StudyError

FORMAT = 1
INDEX = "judgebias.json"
RATINGS = "ratings.csv"
RATINGS_ASIDE = "ratings-judgebias.csv"  # where the folder holds a ratings.csv of the user's

# An index may come from someone else, so it is believed only about names that we could have written.
_OUR_NAMES = re.compile(
    r"(ratings(-judgebias)?|selections|pool|pairs|texts)\.csv|(manifest|prompts|results|versions)\.json"
    r"|(summary|data-dictionary)\.md|report\.html|tables/[\w-]+\.(csv|tex)|figures/[\w-]+\.(svg|pdf)"
)


@dataclass
class Folder:
    path: Path
    files: set[str] = field(default_factory=set)
    ratings_digests: list[str] = field(default_factory=list)  # two, if a run died while replacing the file

    @classmethod
    def open(cls, path: Path) -> Folder:
        try:
            index = json.loads((path / INDEX).read_bytes())
            if index["format"] > FORMAT:
                raise StudyError(
                    f"{path} has format {index['format']}, and this release of pytest-judgebias knows "
                    f"formats up to {FORMAT}; upgrade it"
                )
            return cls(path, set(filter(_OUR_NAMES.fullmatch, index["files"])), list(index["ratings_sha256"]))
        except (FileNotFoundError, NotADirectoryError):
            return cls(path)
        except StudyError:
            raise
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise StudyError(
                f"{path / INDEX} is damaged or is not ours ({error!r}); restore it, or use an empty folder"
            ) from error

    @property
    def ratings_name(self) -> str:
        return RATINGS_ASIDE if RATINGS_ASIDE in self.files or self._foreign(RATINGS) else RATINGS

    def holds(self, file: Path) -> bool:
        return any((self.path / name).exists() and file.samefile(self.path / name) for name in self.files)

    def replace(self, files: Mapping[str, bytes], keep: Callable[[str], bool] = lambda name: False) -> None:
        """Write `files`, and remove every other file of ours except those to `keep`."""
        try:
            self._refuse_to_overwrite(files)
            kept = set(filter(keep, self.files))
            stale = self.files - kept - set(files)
            ratings = files.get(self.ratings_name)
            digests = self.ratings_digests if ratings is None else [_digest(ratings)]
            # Claim the names first, so that a run which dies here leaves nothing that looks like a user's.
            self._save_index(self.files | set(files), sorted({*self.ratings_digests, *digests}))
            for name in stale:
                self._remove(name)
            for name, content in files.items():
                replace_file(self.path / name, [content], sync=False)
            self._save_index(kept | set(files), digests)
        except OSError as error:
            raise StudyError(f"cannot write the results to {self.path}: {error.strerror or error}") from error

    def _foreign(self, name: str) -> bool:
        return name not in self.files and os.path.lexists(self.path / name)

    def _refuse_to_overwrite(self, files: Mapping[str, bytes]) -> None:
        if foreign := sorted(filter(self._foreign, files)):
            raise StudyError(
                f"{self.path} already holds {', '.join(foreign)}, which judgebias did not write; "
                "nothing was changed. Move that away, or choose another output folder"
            )
        ratings = self.path / self.ratings_name
        replaces = self.ratings_name in files and ratings.exists()
        if replaces and _digest(ratings.read_bytes()) not in self.ratings_digests:
            raise StudyError(
                f"{ratings} was edited after judgebias wrote it; nothing was changed. "
                "Move or delete it, or choose another output folder"
            )

    def _save_index(self, files: set[str], digests: list[str]) -> None:
        index = {"format": FORMAT, "files": sorted(files), "ratings_sha256": digests}
        replace_file(self.path / INDEX, [json.dumps(index, indent=1).encode(), b"\n"], sync=False)
        self.files, self.ratings_digests = files, digests

    def _remove(self, name: str) -> None:
        path = self.path / name
        path.unlink(missing_ok=True)
        if path.parent != self.path and path.parent.is_dir() and not any(path.parent.iterdir()):
            path.parent.rmdir()


def _digest(content: bytes) -> str:
    """Blind to carriage returns, which git adds on Windows."""
    return hashlib.sha256(content.replace(b"\r", b"")).hexdigest()
