"""Talks to a server with the websockets package, and prints what it saw. Arguments: the URL, and a CA file for wss."""

import asyncio
import json
import ssl
import sys

import websockets


async def call(socket, method, **params):
    await socket.send(json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}))
    while True:
        message = await socket.recv()
        if isinstance(message, str) and json.loads(message).get("id") == 1:
            return json.loads(message)["result"]


async def main(url, authority=None):
    context = ssl.create_default_context(cafile=authority) if authority else None
    async with websockets.connect(url, ssl=context, ping_interval=None, max_queue=None) as socket:
        await call(socket, "room.watch")
        await asyncio.sleep(3)  # longer than the server lets a connection idle
        await (await socket.ping())
        await socket.send(iter(['{"jsonrpc": "2.0", "method": "room.list",', " " * 100_000, '"params": {}}']))
        await call(socket, "stream.open")
        ticks = []
        while len(ticks) < 5:
            message = await socket.recv()
            if isinstance(message, bytes):
                ticks.append(int.from_bytes(message[16:24], "little"))
    print(json.dumps({"ticks": ticks, "code": socket.close_code}))


asyncio.run(main(*sys.argv[1:]))
