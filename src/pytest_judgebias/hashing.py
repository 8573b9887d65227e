"""Orders and names that depend on their input alone, on any machine and any Python."""

import hashlib
import re
import struct
from functools import cache

_LONGEST_NAME = 60
_DEVICE = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\.|$)")


def draws(count: int, seed: str) -> tuple[int, ...]:
    """Uniform 32-bit numbers."""
    stream = hashlib.shake_128(seed.encode(errors="surrogatepass")).digest(4 * count)
    return struct.unpack(f"<{count}I", stream)


def shuffled(count: int, seed: str) -> list[int]:
    """A permutation of range(count). `random.shuffle` may change between Python versions."""
    return sorted(range(count), key=draws(count, seed).__getitem__)


def slug(name: str, also: str = "") -> str:
    """A short ASCII form that is safe in a path and in `-k`. Different names stay different."""
    safe = _unsafe(also).sub("_", name)[:_LONGEST_NAME]
    return name if safe == name else f"{safe}_{digest(name)[:6]}"


@cache
def _unsafe(also: str) -> re.Pattern[str]:
    return re.compile(rf"^\.|\.$|[^A-Za-z0-9_.+{also}-]")


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()


def disguise(text: str) -> str:
    return digest(text)[:12]


def folder_name(name: str) -> str:
    """A slug that Windows can check out too."""
    return f"_{slug(name)}" if _DEVICE.match(name) else slug(name)
