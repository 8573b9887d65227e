"""One cassette file, with the journal of replies that have yet to be folded into it."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from ..disk import replace_file
from ..errors import DamagedCassette, StudyError
from .entries import Entry, to_line
from .git_files import CONFLICT_MARKER, read_versions

FORMAT = 1
JOURNAL = ".journal"
CASSETTE_FILES = "*-r[0-9]*.j*"
# The experiment, the repetition, and a part that keeps the files of two runs apart.
CASSETTE_NAME = re.compile(r"(?P<stem>.+-r(?P<repetition>\d+))(?:\.[0-9a-f]{8})?\.(?:json|journal)")

_HEAD = b'{"version":1,"judgebias_format":%d,"interactions":[' % FORMAT
_TAIL = b"]}"
_LINE_START = re.compile(rb'\{"trial":"([^"\\]+)","key":"([0-9a-f]{32})"(?:,"asked":"([0-9a-f]{32})")?')


class Place(NamedTuple):
    """Where a recording is."""

    cassette: Cassette
    trial: str
    key: str
    asked: str  # empty where the first release wrote it
    source: Path | bytes  # the file that holds the line, or the line itself
    offset: int = 0
    length: int = 0

    def line(self) -> bytes:
        if isinstance(self.source, bytes):
            return self.source
        with open(self.source, "rb", buffering=0) as file:
            file.seek(self.offset)
            return file.read(self.length)

    def entry(self, *, again: bool = True) -> Entry:
        with suppress(FileNotFoundError, ValueError):
            entry: Entry = json.loads(self.line())
            if isinstance(entry, dict) and entry.get("key") == self.key:
                return entry
        for moved in self.cassette.scan() if again else ():  # another run may have folded the journal since
            if moved.key == self.key:
                return moved.entry(again=False)
        raise DamagedCassette(self.cassette.path, f"the line of {self.trial} is not JSON")


class Cassette:
    """Scanning it finds each recording without parsing it."""

    def __init__(self, path: Path) -> None:
        self.path, self.journal = path, path.with_suffix(JOURNAL)
        self.merged = False  # the last scan found what a merge left, which vcrpy cannot load

    def scan(self) -> list[Place]:
        # The journal goes first: a fold writes the cassette before it removes the journal.
        return [*self._scan_journal(), *self._scan_cassette()]

    def append(self, entry: Entry) -> Place:
        line = to_line(entry)
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.journal.open("ab") as journal:
            # The line break comes first, to close a line that a crash or a full disk tore.
            journal.write(b"\n" + line)
            end = journal.tell()
        return self._place(entry, self.journal, end - len(line), len(line))

    def fold(self, changes: Mapping[Place, Entry | None] | None = None) -> None:
        """Writes the cassette afresh, with the journal's replies and one copy of each recording.

        `changes` replaces some recordings, or with None removes them.
        """
        places, changes = self.scan(), changes or {}
        replacements = [
            self._place(entry, to_line(entry)) for place in places if (entry := changes.get(place))
        ]
        places = [place for place in places if place not in changes] + replacements
        if places:
            replace_file(self.path, _document(sorted(places, key=lambda place: (place.trial, place.key))))
        else:
            self.path.unlink(missing_ok=True)
        self.journal.unlink(missing_ok=True)

    def _place(self, entry: Entry, source: Path | bytes, offset: int = 0, length: int = 0) -> Place:
        return Place(self, entry["trial"], entry["key"], entry.get("asked", ""), source, offset, length)

    def _scan_journal(self) -> Iterator[Place]:
        for offset, line in _lines(self.journal):
            with suppress(ValueError):  # torn, so its call was still in flight
                yield self._place(json.loads(line), self.journal, offset, len(line))

    def _scan_cassette(self) -> list[Place]:
        """A merge mixes two sides' lines, with or without its markers, and leaves the commas wrong."""
        places, frame, commas = [], [], 0
        for offset, line in _lines(self.path):
            if start := _LINE_START.match(line):
                trial, key, asked = map(bytes.decode, start.groups(b""))
                commas += (comma := line.endswith(b","))
                places.append(Place(self, trial, key, asked, self.path, offset, len(line) - comma))
            elif line:
                frame.append(line)
        unmarked = [line for line in frame if not CONFLICT_MARKER.fullmatch(line)]
        if set(unmarked) == {_HEAD, _TAIL} and unmarked[-1] == _TAIL:
            self.merged = len(frame) > 2 or commas != max(len(places) - 1, 0)
            return places
        return self._scan_document() if places or frame else []

    def _scan_document(self) -> list[Place]:
        """A formatter may have laid the same JSON out differently."""
        versions = read_versions(self.path)
        self.merged = len(versions) > 1
        try:
            if all(version["judgebias_format"] <= FORMAT for version in versions):
                return [
                    self._place(each, to_line(each))
                    for version in versions
                    for each in version["interactions"]
                ]
        except (KeyError, TypeError):
            raise DamagedCassette(self.path, "it is not a whole cassette") from None
        raise StudyError(f"{self.path} was written by a newer pytest-judgebias; upgrade to read it")


def _lines(path: Path) -> Iterator[tuple[int, bytes]]:
    try:
        file = path.open("rb", buffering=1 << 18)
    except (FileNotFoundError, NotADirectoryError):
        return
    with file:
        offset = 0
        for line in file:
            yield offset, line.rstrip(b"\r\n")
            offset += len(line)


def _document(places: list[Place]) -> Iterator[bytes]:
    yield _HEAD
    separator = b"\n"
    for _, same_key in groupby(places, lambda place: place.key):
        for line in dict.fromkeys(place.line() for place in same_key):
            yield separator + line
            separator = b",\n"
    yield b"\n" + _TAIL + b"\n"
