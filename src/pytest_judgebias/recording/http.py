"""Calls over HTTP."""

import asyncio
import json
import logging
import ssl
from collections.abc import Hashable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import httpx

from ..cassettes.entries import Response
from ..parsing.interpretation import read_reply
from ..providers.failures import Failure, failure_in
from ..providers.provider import Reply
from ..study.judge import Judge
from .endpoint import endpoint_of, missing_key
from .refreshed_key import RefreshedKey

MOST_REPLY_BYTES = 16_000_000
_CONNECT_SECONDS = 20
_BATCH_SECONDS = 900  # for a request that carries a whole batch, either way


@dataclass(eq=False)
class Refusal(Failure):
    """An error of the batch API itself."""

    status: int = 0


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
        self.public_url = self._endpoint.public_url
        self._refreshed = RefreshedKey(judge.api_key) if judge.api_key else None
        self._keys: list[str] = []  # all that it has given, since a reply may echo an earlier one
        self._fetched: dict[str, Any] = {}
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
        api, key = self._judge.api, await self._authorize()
        status, headers, text = await self._post(client, body)
        text = self._endpoint.scrub(text, body).strip()
        data: Any = text
        with suppress(ValueError, RecursionError):
            data = json.loads(text)
        if failure := api.classify(status, headers, data):
            if status in (401, 403) and self._refreshed and await self._refreshed.renew(key):
                failure.scope = "passing"
            raise failure
        if self._refreshed:
            self._refreshed.accepted()
        reply = self._reply_in(data)
        if reply.unusable != "refused" and (
            failure := await api.review(body, data, partial(self._fetch, client))
        ):
            raise failure
        return Response(self._endpoint.public_url, status, text)

    def _reply_in(self, data: Any) -> Reply:
        with suppress(LookupError, TypeError, AttributeError, ValueError):
            reply = read_reply(self._judge, data)
            if isinstance(reply.text, str):
                return reply
        raise Failure("passing", "the response holds no chat reply", billed=True)

    def received(self, status: int, answer: Any, sent: dict[str, Any]) -> tuple[Response, Reply]:
        """A batch's answer to one request, checked as a live one is."""
        text = self._endpoint.scrub(json.dumps(answer), json.dumps(sent))
        data = json.loads(text)
        if failure := self._judge.api.classify(status, {}, data):
            raise failure
        return Response(self.public_url, status, text), self._reply_in(data)

    async def manage(self, method: str, path: str, **options: Any) -> str:
        """One request to the batch API. A failure is `billed` where the provider may have acted on it."""
        client = self._idle.pop() if self._idle else self._new_client()
        try:
            key = await self._authorize()
            url = self._batch_url(path).copy_merge_params(options.pop("params", {}))
            headers = {name: it for name, it in self._endpoint.headers.items() if name != "content-type"}
            async with asyncio.timeout(_BATCH_SECONDS):
                response = await client.request(method, url, headers=headers, **options)
        except httpx.HTTPError as error:
            raise self._failure(error) from None
        except TimeoutError:
            raise Failure("passing", "the batch API did not answer", billed=True) from None
        finally:
            self._idle.append(client)
        if response.is_success:
            if self._refreshed:
                self._refreshed.accepted()
            return response.text
        refusal = self._refusal(response)
        if response.status_code in (401, 403) and self._refreshed and await self._refreshed.renew(key):
            refusal.scope = "passing"
        raise refusal

    def scrubbed(self, text: str) -> str:
        return self._endpoint.scrub(text)

    def _batch_url(self, path: str) -> httpx.URL:
        api, live = self._judge.api, httpx.URL(self._endpoint.url)
        assert api.batches is not None
        return live.copy_with(path=api.batches.root(live.path.removesuffix(api.path)) + path)

    def _refusal(self, response: httpx.Response) -> Refusal:
        status = response.status_code
        data: Any = self.scrubbed(response.text)
        with suppress(ValueError, RecursionError):
            data = json.loads(data)
        cause = failure_in(status, response.headers, data) or Failure("judge", "a content filter refused it")
        may_have_acted = status in (408, 409) or (status >= 500 and status != 529)
        return Refusal(cause.scope, cause.summary, cause.detail, cause.retry_after, may_have_acted, status)

    async def _authorize(self) -> str:
        """Brings the endpoint up to date with the key that the judge's function gives, and returns that."""
        key = await self._refreshed.current() if self._refreshed else ""
        if key and self._keys[-1:] != [key]:
            self._keys.append(key)
            self._endpoint = endpoint_of(self._judge, self._keys)
        if not all(value.isascii() and value.isprintable() for value in self._endpoint.headers.values()):
            raise Failure("judge", "the key or a header holds a line break or a character outside ASCII")
        return key

    async def _fetch(self, client: httpx.AsyncClient, relative_url: str) -> Any:
        """Asked once. None where the server has no such JSON."""
        if relative_url not in self._fetched:
            try:
                url = httpx.URL(self._endpoint.url).join(relative_url)
                response = await client.get(url, headers=self._endpoint.headers, timeout=5)
                self._fetched[relative_url] = response.json()
            except (httpx.HTTPError, ValueError):
                self._fetched[relative_url] = None
        return self._fetched[relative_url]

    async def close(self) -> None:
        while self._idle:
            await self._idle.pop().aclose()

    def _new_client(self) -> httpx.AsyncClient:
        if name := missing_key(self._judge):
            raise Failure("judge", f"the environment variable {name} holds no key")
        verify = self._judge.verify
        try:
            return httpx.AsyncClient(
                verify=_ssl_context(verify if isinstance(verify, bool) else Path(verify)),
                timeout=httpx.Timeout(None, connect=_CONNECT_SECONDS),  # the lane holds the total deadline
            )
        except (OSError, ImportError, ValueError) as error:
            cause = "the CA file or the proxy variables cannot be used"
            raise Failure("judge", f"{cause} ({type(error).__name__})") from None

    async def _post(self, client: httpx.AsyncClient, body: str) -> tuple[int, httpx.Headers, str]:
        content = bytearray()
        url, headers = self._endpoint.url, self._endpoint.headers
        async with client.stream("POST", url, content=body.encode(), headers=headers) as response:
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
