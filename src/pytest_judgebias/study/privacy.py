"""Stand-ins for text that must not be stored."""

from __future__ import annotations

import hashlib


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()


def disguise(text: str) -> str:
    return digest(text)[:12]
