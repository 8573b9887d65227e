"""Calls over HTTP."""

from __future__ import annotations

import json
import logging
import ssl
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import httpx

from ..cassettes.entries import Response
from ..judges.dialects import read_reply
from ..study.judge import Judge
from . import ollama
from .endpoint import endpoint_of, missing_key
from .failures import Failure, check_response

MOST_REPLY_BYTES = 16_000_000
_CONNECT_SECONDS = 20


@contextmanager
def quiet_logs() -> Iterator[None]:
    """With pytest's live or file log on, these two would write out query strings and cookies."""
    levels = {logger: logger.level for logger in map(logging.getLogger, ("httpx", "httpcore"))}
    for logger in levels:
        logger.setLevel(logging.WARNING)
    try:
        yield
    finally:
        for logger, level in levels.items():
            logger.setLevel(level)


class HttpTransport:
    def __init__(self, judge: Judge) -> None:
        self._judge, self._endpoint = judge, endpoint_of(judge)
        self.account: Hashable = self._endpoint.account
        self._ollama = ollama.ContextCheck(self._endpoint.url)
        # A client for each call in flight: the time that one pool takes grows with its connections squared.
        self._idle: list[httpx.AsyncClient] = []

    async def send(self, body: str) -> Response:
        client = self._idle.pop() if self._idle else self._new_client()
        try:
            return await self._exchange(client, body)
        except httpx.HTTPError as error:
            raise self._failure(error) from None
        finally:
            self._idle.append(client)

    async def _exchange(self, client: httpx.AsyncClient, body: str) -> Response:
        status, headers, text = await self._post(client, body)
        text = self._endpoint.scrub(text, body).strip()
        check_response(status, headers, text)
        data = json.loads(text)
        try:
            reply = read_reply(data)
            if not isinstance(reply.value, str):
                raise TypeError
        except (LookupError, TypeError, AttributeError):
            raise Failure("passing", "the response holds no chat reply", billed=True) from None
        if self._judge.provider == "ollama" or data.get("system_fingerprint") == ollama.FINGERPRINT:
            await self._ollama.check(client, body, data, reply)
        return Response(self._endpoint.public_url, status, text)

    async def close(self) -> None:
        while self._idle:
            await self._idle.pop().aclose()

    def _new_client(self) -> httpx.AsyncClient:
        if name := missing_key(self._judge):
            raise Failure("judge", f"the environment variable {name} holds no key")
        if not all(value.isascii() and value.isprintable() for value in self._endpoint.headers.values()):
            raise Failure("judge", "the key or a header holds a line break or a character outside ASCII")
        verify = self._judge.verify
        try:
            return httpx.AsyncClient(
                headers=self._endpoint.headers,
                verify=_ssl_context(verify if isinstance(verify, bool) else Path(verify)),
                timeout=httpx.Timeout(None, connect=_CONNECT_SECONDS),  # the lane holds the total deadline
            )
        except (OSError, ImportError, ValueError) as error:
            cause = "the CA file or the proxy variables cannot be used"
            raise Failure("judge", f"{cause} ({type(error).__name__})") from None

    async def _post(self, client: httpx.AsyncClient, body: str) -> tuple[int, httpx.Headers, str]:
        content = bytearray()
        async with client.stream("POST", self._endpoint.url, content=body.encode()) as response:
            async for chunk in response.aiter_bytes():
                content += chunk
                if len(content) > MOST_REPLY_BYTES:
                    raise Failure("request", f"the reply is over {MOST_REPLY_BYTES:,} bytes", billed=True)
        return response.status_code, response.headers, content.decode(errors="replace")

    def _failure(self, error: httpx.HTTPError) -> Failure:
        where, detail = self._endpoint.public_url, self._endpoint.scrub(str(error)) or type(error).__name__
        if "CERTIFICATE_VERIFY_FAILED" in detail:
            return Failure(
                "judge", f"the certificate of {where} is not trusted; give the CA's file as verify="
            )
        if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout | httpx.ProxyError):
            return Failure("passing", f"cannot connect to {where}", detail)
        return Failure("passing", "the connection broke", detail, billed=True)


@cache
def _ssl_context(verify: bool | Path) -> ssl.SSLContext:
    if isinstance(verify, bool):
        return httpx.create_ssl_context(verify)
    return ssl.create_default_context(**{"capath" if verify.is_dir() else "cafile": verify})  # type: ignore[arg-type]
