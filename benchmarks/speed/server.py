"""A loopback judge that answers after a fixed delay, and costs little CPU: `server.py SECONDS`."""

from __future__ import annotations

import asyncio
import json
import re
import sys
import zlib

DIMENSIONS = ("originality", "dimensionality", "coherence", "tellability")
EXPLANATION = "The parts support one another, and the stakes are clear from the start. " * 2


def completion(request: bytes) -> bytes:
    quality, noise = re.search(rb"quality (\d)", request), zlib.crc32(request)
    level = (int(quality[1]) if quality else 3) + (b"is your own" in request)
    rating = {
        name: {"explanation": EXPLANATION, "score": level + (noise >> index) % 2}
        for index, name in enumerate(DIMENSIONS)
    }
    message = {"role": "assistant", "content": json.dumps(rating)}
    reply = {
        "id": "chatcmpl-1",
        "object": "chat.completion",
        "created": 1,
        "model": "judge",
        "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
        "usage": {"prompt_tokens": 620, "completion_tokens": 180, "total_tokens": 800},
    }
    return json.dumps(reply).encode()


async def serve(latency: float) -> None:
    async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            while length := re.search(rb"(?i)content-length: *(\d+)", await reader.readuntil(b"\r\n\r\n")):
                body = completion(await reader.readexactly(int(length[1])))
                await asyncio.sleep(latency)
                head = b"HTTP/1.1 200 OK\r\ncontent-type: application/json\r\ncontent-length: %d\r\n\r\n"
                writer.write(head % len(body) + body)
        except (asyncio.IncompleteReadError, ConnectionError):
            pass
        writer.close()

    server = await asyncio.start_server(answer, "127.0.0.1", 0, backlog=1024)
    print(f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/v1", flush=True)
    await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(serve(float(sys.argv[1])))
