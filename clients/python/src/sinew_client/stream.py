"""One robot's joint stream.

Socket buffers can hold seconds of old frames, so the stream has a window. While that is not full, the last frame in the
socket is the newest. If it is, the server may be keeping a newer one back. It sends that on the next acknowledgement,
before the answer to it, so that answer says when the newest is here.
"""

from __future__ import annotations

import struct
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from .errors import NoRobot, TimedOut
from .frame import Frame, Joint, Layout, decode
from .rpc import Rpc
from .wire import deadline_after

WINDOW = 64
_REFRESH_TIME = 0.01


class Unit(NamedTuple):
    """A joint's value on the wire is its radians or metres × `scale` + `offset`."""

    scale: float = 1
    offset: float = 0


class JointStream:
    """Made by `Client.open_joints`."""

    def __init__(self, rpc: Rpc, room: str, actor: str, stream_id: int) -> None:
        self._rpc = rpc
        self._names = {"room": room, "actor": actor, "stream": stream_id}
        self._id = stream_id
        self._layout: Layout | None = None
        self._described = False
        self._closed: str | None = None
        self._newest: bytes | None = None
        self._last_tick = 0
        self._unacknowledged = 0
        self._refreshing = 0

    @property
    def joints(self) -> tuple[Joint, ...]:
        """In the stream's order. Empty while the robot is not in the room."""
        return self._layout.joints if self._layout else ()

    def read(self, timeout: float | None = 1.0) -> Frame:
        """The newest frame that has not been read; older ones are skipped. Raises TimedOut if none comes in time.

        A reader that has fallen 64 frames behind waits for a fresh one, for up to 10 ms even if `timeout` is less.
        """
        deadline = deadline_after(timeout)
        longer = max(deadline, deadline_after(_REFRESH_TIME))
        while True:
            self._rpc.pump()
            if self._closed or (self._described and not self._layout):
                raise NoRobot(self._closed or f"the room has no robot called {self._names['actor']!r}")
            if self._newest and self._layout and not self._refreshing:
                data, self._newest = self._newest, None
                try:
                    return decode(data, self._layout)
                except (ValueError, struct.error) as error:
                    raise self._rpc.wire.end(f"the server's frame cannot be read: {error}") from error
            if not self._rpc.wire.wait(longer if self._refreshing else deadline):
                raise TimedOut("no frame came in time")

    def __iter__(self) -> Iterator[Frame]:
        """Reads for ever. A second without a frame raises TimedOut."""
        while True:
            yield self.read()

    def report(self, measured: Mapping[str, float]) -> None:
        """Says what the robot measures, in the stream's units. It does not wait."""
        self._rpc.notify("joint.report", {**self._names, "joints": as_floats(measured)})

    def close(self) -> None:
        if not self._closed:
            self._end("the stream was closed")
            self._rpc.notify("stream.close", {"stream": self._id})

    def _end(self, cause: str) -> None:
        self._closed = cause
        del self._rpc.streams[self._id]

    def _take_frame(self, data: bytes, tick: int) -> None:
        self._newest = data
        self._last_tick = tick
        self._unacknowledged += 1

    def _take_notice(self, method: str, params: dict[str, Any]) -> None:
        self._newest = None
        if method == "stream.closed":
            self._end("the room was removed")
        else:
            self._layout = Layout.read(params)
            self._described = True

    def _acknowledge(self) -> None:
        if not self._unacknowledged:
            return
        full = self._unacknowledged >= WINDOW
        self._refreshing += full
        self._unacknowledged = 0
        self._rpc.queue("stream.ack", {"stream": self._id, "tick": self._last_tick}, self._refreshed if full else None)

    def _refreshed(self, _answer: dict[str, Any]) -> None:
        self._refreshing -= 1


def as_floats(values: Mapping[str, float]) -> dict[str, float]:
    """The json module refuses most of NumPy's numbers."""
    return {name: float(value) for name, value in values.items()}
