"""One cassette file, with the journal of replies that have yet to be folded into it."""

import json
import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from ..disk import replace_file
from ..errors import DamagedCassette, StudyError
from .entries import Entry, to_line

FORMAT = 1
JOURNAL = ".journal"

_HEAD = b'{"version":1,"judgebias_format":%d,"interactions":[' % FORMAT
_TAIL = b"]}"
_LINE_START = re.compile(rb'\{"trial":"([^"\\]+)","key":"([0-9a-f]{32})"')


class _Place(NamedTuple):
    trial: str
    source: Path | bytes  # the file that holds the line, or the line itself
    offset: int = 0
    length: int = 0


class Cassette:
    """Indexes its keys on first use, and parses only the lines that are asked for."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.journal = path.with_suffix(JOURNAL)
        self._places: dict[str, _Place] | None = None
        self._by_trial: dict[str, list[str]] | None = None

    def exists(self) -> bool:
        return bool(self._places) or self.path.exists() or self.journal.exists()

    def keys(self) -> Collection[str]:
        return self._index().keys()

    def get(self, key: str) -> Entry | None:
        for _ in range(2):
            place = self._index().get(key)
            if place is None:
                return None
            try:
                entry: Entry = json.loads(_read(place))
                if entry["key"] == key:
                    return entry
            except (FileNotFoundError, ValueError):
                pass
            self._places = None  # another run may have folded the journal since it was indexed
        raise DamagedCassette(self.path, f"the line of {place.trial if place else key} is not JSON")

    def entries(self) -> Iterator[Entry]:
        return filter(None, map(self.get, list(self.keys())))

    def latest_of(self, trial: str) -> Entry | None:
        """The newest recording of a trial, under any key."""
        if self._by_trial is None:
            self._by_trial = {}
            for key, place in self._index().items():
                self._by_trial.setdefault(place.trial, []).append(key)
        entries = filter(None, map(self.get, self._by_trial.get(trial, ())))
        return max(entries, key=lambda entry: entry["recorded"], default=None)

    def append(self, entry: Entry) -> None:
        places, line = self._index(), to_line(entry)
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.journal.open("ab") as journal:
            # The line break comes first, to close a line that a crash or a full disk tore.
            journal.write(b"\n" + line)
            end = journal.tell()
        places[entry["key"]] = _Place(entry["trial"], self.journal, end - len(line), len(line))
        self._by_trial = None

    def fold(self, without: Collection[str] = ()) -> None:
        """Moves the journal into the cassette, leaving out the keys in `without`."""
        self._places = None
        kept = [(place.trial, key, place) for key, place in self._index().items() if key not in without]
        if kept:
            replace_file(self.path, _document([place for *_, place in sorted(kept)]))
        else:
            self.path.unlink(missing_ok=True)
        self.journal.unlink(missing_ok=True)
        self._places = self._by_trial = None

    def _index(self) -> dict[str, _Place]:
        if self._places is None:
            # The journal goes first: a fold writes the cassette before it removes the journal.
            places = dict(self._scan_journal())
            self._places = places | self._scan_cassette()
        return self._places

    def _scan_journal(self) -> Iterator[tuple[str, _Place]]:
        for offset, line in _lines(self.journal):
            try:
                entry = json.loads(line)
            except ValueError:
                continue  # torn, so its call was still in flight
            yield entry["key"], _Place(entry["trial"], self.journal, offset, len(line))

    def _scan_cassette(self) -> dict[str, _Place]:
        places, strays = {}, []
        for offset, line in _lines(self.path):
            if start := _LINE_START.match(line):
                length = len(line) - line.endswith(b",")
                places[start[2].decode()] = _Place(start[1].decode(), self.path, offset, length)
            elif line:
                strays.append(line)
        if strays == [_HEAD, _TAIL] or not (places or strays):
            return places
        return self._scan_document()

    def _scan_document(self) -> dict[str, _Place]:
        """A formatter may have laid the same JSON out differently."""
        try:
            document = json.loads(self.path.read_bytes())
            if document["judgebias_format"] <= FORMAT:
                return {
                    each["key"]: _Place(each["trial"], to_line(each)) for each in document["interactions"]
                }
        except (ValueError, KeyError, TypeError, RecursionError):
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


def _read(place: _Place) -> bytes:
    if isinstance(place.source, bytes):
        return place.source
    with open(place.source, "rb", buffering=0) as file:
        file.seek(place.offset)
        return file.read(place.length)


def _document(places: list[_Place]) -> Iterator[bytes]:
    yield _HEAD
    for index, place in enumerate(places):
        yield (b",\n" if index else b"\n") + _read(place)
    yield b"\n" + _TAIL + b"\n"
