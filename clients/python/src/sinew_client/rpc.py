"""JSON-RPC over a wire."""

from __future__ import annotations

import json
import struct
from collections import deque
from collections.abc import Callable, Mapping
from typing import Any, Protocol

from .bits import COMPACT, read_header
from .errors import ErrorCode, Refused, TimedOut
from .frame import HEADER, MAGIC
from .wire import Wire, deadline_after

_MAX_UNSENT = 1 << 16  # bytes; commands that wait behind more would be stale
_MAX_MESSAGE = 16 << 20
_MAX_KEPT = 1024


class Receiver(Protocol):
    """What a connection needs of a stream."""

    def _take_frame(self, data: bytes, tick: int) -> None:
        ...

    def _take_notice(self, method: str, params: dict[str, Any]) -> None:
        ...

    def _acknowledge(self) -> None:
        ...

    def _end(self, cause: str) -> None:
        ...


class Rpc:
    def __init__(self, wire: Wire) -> None:
        self.wire = wire
        self.streams: dict[int, Receiver] = {}
        self.refusals: deque[Refused] = deque(maxlen=_MAX_KEPT)
        self.notifications: deque[tuple[str, Any]] = deque(maxlen=_MAX_KEPT)
        self._awaited: dict[int, Callable[[dict[str, Any]], None]] = {}
        self._last_id = 0

    def queue(
        self, method: str, params: Mapping[str, Any], on_answer: Callable[[dict[str, Any]], None] | None = None
    ) -> int:
        """Without `on_answer` it is a notification. Gives the call's id."""
        message: dict[str, Any] = {"jsonrpc": "2.0", "method": method, "params": params}
        if on_answer:
            self._last_id += 1
            message["id"] = self._last_id
        line = json.dumps(message, allow_nan=False, ensure_ascii=False, separators=(",", ":")).encode()
        if len(line) > _MAX_MESSAGE:
            raise ValueError("a message may be at most 16 MiB")
        if on_answer:
            self._awaited[self._last_id] = on_answer
        self.wire.output += line + b"\n"
        return self._last_id

    def notify(self, method: str, params: Mapping[str, Any]) -> None:
        if len(self.wire.output) > _MAX_UNSENT:
            self.pump()
            raise TimedOut(f"the server is not reading, so {method} was not sent")
        self.queue(method, params)
        self.pump()

    def call(
        self,
        method: str,
        params: Mapping[str, Any],
        timeout: float | None,
        on_result: Callable[[Any], None] | None = None,
    ) -> Any:
        """`on_result` runs before any later message is read."""
        answers: list[dict[str, Any]] = []

        def take(answer: dict[str, Any]) -> None:
            if "result" not in answer:
                answer = {"refusal": _refusal(method, answer["error"])}
            elif on_result:
                on_result(answer["result"])
            answers.append(answer)

        deadline = deadline_after(timeout)
        call_id = self.queue(method, params, take)
        try:
            self.pump()
            while not answers:
                if not self.wire.wait(deadline):
                    raise TimedOut(f"the server did not answer {method} in time")
                self.pump()
        finally:
            self._awaited.pop(call_id, None)
        if "result" not in answers[0]:
            raise answers[0]["refusal"]
        return answers[0]["result"]

    def pump(self) -> None:
        """Writes and reads what it can without waiting."""
        self.wire.flush()
        for unit in self.wire.receive():
            try:
                self._take(unit)
            except (ValueError, LookupError, TypeError, AttributeError, struct.error) as error:
                raise self.wire.end(f"the server's message cannot be read: {error!r}") from error
        for stream in self.streams.values():
            stream._acknowledge()
        self.wire.flush()

    def _take(self, unit: bytes) -> None:
        if unit[0] == MAGIC:
            stream, tick = _stream_and_tick(unit)
            if stream in self.streams:
                self.streams[stream]._take_frame(unit, tick)
            return
        message = json.loads(unit)
        method, params = message.get("method"), message.get("params")
        if message.get("error", {}).get("code") == ErrorCode.UNAUTHORIZED:
            self.wire.end(message["error"]["message"])
            raise _refusal("the connection", message["error"])
        if method == "server.error":
            self.refusals.append(_refusal(params["method"], params))
        elif method in ("stream.layout", "stream.closed") and params["stream"] in self.streams:
            self.streams[params["stream"]]._take_notice(method, params)
        elif method:
            self.notifications.append((method, params))
        elif message["id"] is None:
            self.refusals.append(_refusal("a message", message["error"]))
        elif message["id"] in self._awaited:
            self._awaited.pop(message["id"])(message)


def _stream_and_tick(frame: bytes) -> tuple[int, int]:
    if frame[2] == COMPACT:
        header, _rest = read_header(frame)
        return header.stream, header.tick
    stream, _epoch, tick = HEADER.unpack_from(frame)[5:8]
    return stream, tick


def _refusal(method: str, error: dict[str, Any]) -> Refused:
    return Refused(method, error["code"], error["message"])
