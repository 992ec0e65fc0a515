"""What all streams have in common: giving the newest frame.

Socket buffers can hold seconds of old frames, so a stream has a window. While that is not full, the last frame in the
socket is the newest. If it is, the server may be keeping a newer one back. It sends that on the next acknowledgement,
before the answer to it, so that answer says when the newest is here.
"""

from __future__ import annotations

import math
import struct
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, Generic, TypeVar

from .errors import TimedOut
from .rpc import Rpc
from .wire import deadline_after

WINDOW = 64
_REFRESH_TIME = 0.01
# An acknowledgement costs the server half as much as a frame, so one is sent for this many, or after this long.
_FRAMES_TO_ACKNOWLEDGE = 8
_ACKNOWLEDGE_AFTER = 0.1

Decoded = TypeVar("Decoded")


class Windowed(ABC, Generic[Decoded]):
    def __init__(self, rpc: Rpc, stream_id: int) -> None:
        self._rpc = rpc
        self._id = stream_id
        self._described = False
        self._closed: str | None = None
        self._unread = False
        self._last_tick = 0
        self._unacknowledged = 0
        self._acknowledge_by = math.inf
        self._refreshing = 0

    def read(self, timeout: float | None = 1.0) -> Decoded:
        """The newest frame that has not been read; older ones are skipped. Raises TimedOut if none comes in time.

        A reader that has let the window fill waits for a fresh frame, for up to 10 ms even if `timeout` is less.
        """
        deadline = deadline_after(timeout)
        longer = max(deadline, deadline_after(_REFRESH_TIME))
        while True:
            self._rpc.pump()
            self._check()
            if self._unread and not self._refreshing:
                self._unread = False
                try:
                    return self._decode()
                except (ValueError, struct.error) as error:
                    raise self._rpc.wire.end(f"the server's frame cannot be read: {error}") from error
            until = longer if self._refreshing else deadline
            if not self._rpc.wire.wait(min(until, self._acknowledge_by)) and time.monotonic() >= until:
                raise TimedOut("no frame came in time")

    def __iter__(self) -> Iterator[Decoded]:
        """Reads for ever. A second without a frame raises TimedOut."""
        while True:
            yield self.read()

    def close(self) -> None:
        if not self._closed:
            self._end("the stream was closed")
            self._rpc.notify("stream.close", {"stream": self._id})

    @abstractmethod
    def _check(self) -> None:
        """Raises if no frame can come."""

    @abstractmethod
    def _take_layout(self, params: dict[str, Any]) -> None:
        ...

    @abstractmethod
    def _keep(self, data: bytes) -> None:
        ...

    @abstractmethod
    def _decode(self) -> Decoded:
        """The frame that was kept last."""

    def _end(self, cause: str) -> None:
        self._closed = cause
        del self._rpc.streams[self._id]

    def _take_frame(self, data: bytes, tick: int) -> None:
        self._keep(data)
        self._unread = True
        self._last_tick = tick
        self._unacknowledged += 1
        self._acknowledge_by = min(self._acknowledge_by, deadline_after(_ACKNOWLEDGE_AFTER))

    def _take_notice(self, method: str, params: dict[str, Any]) -> None:
        self._unread = False
        if method == "stream.closed":
            self._end("the room was removed")
        else:
            self._take_layout(params)
            self._described = True

    def _acknowledge(self) -> None:
        if self._unacknowledged < _FRAMES_TO_ACKNOWLEDGE and time.monotonic() < self._acknowledge_by:
            return
        full = self._unacknowledged >= WINDOW
        self._refreshing += full
        self._unacknowledged = 0
        self._acknowledge_by = math.inf
        self._rpc.queue("stream.ack", {"stream": self._id, "tick": self._last_tick}, self._refreshed if full else None)

    def _refreshed(self, _answer: dict[str, Any]) -> None:
        self._refreshing -= 1
