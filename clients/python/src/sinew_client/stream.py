"""One robot's joint stream."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from .errors import NoRobot
from .frame import Frame, Joint, Layout, decode
from .rpc import Rpc
from .window import Windowed


class Unit(NamedTuple):
    """A joint's value on the wire is its radians or metres × `scale` + `offset`."""

    scale: float = 1
    offset: float = 0


class JointStream(Windowed[Frame]):
    """Made by `Client.open_joints`."""

    def __init__(self, rpc: Rpc, room: str, actor: str, stream_id: int) -> None:
        super().__init__(rpc, stream_id)
        self._names = {"room": room, "actor": actor, "stream": stream_id}
        self._layout: Layout | None = None
        self._newest = b""

    @property
    def joints(self) -> tuple[Joint, ...]:
        """In the stream's order. Empty while the robot is not in the room."""
        return self._layout.joints if self._layout else ()

    def report(self, measured: Mapping[str, float]) -> None:
        """Says what the robot measures, in the stream's units. It does not wait."""
        self._rpc.notify("joint.report", {**self._names, "joints": as_floats(measured)})

    def _check(self) -> None:
        if self._closed or (self._described and not self._layout):
            raise NoRobot(self._closed or f"the room has no robot called {self._names['actor']!r}")

    def _take_layout(self, params: dict[str, Any]) -> None:
        self._layout = Layout.read(params)

    def _keep(self, data: bytes) -> None:
        self._newest = data

    def _decode(self) -> Frame:
        if not self._layout:
            raise ValueError("it came before its layout")
        return decode(self._newest, self._layout)


def as_floats(values: Mapping[str, float]) -> dict[str, float]:
    """The json module refuses most of NumPy's numbers."""
    return {name: float(value) for name, value in values.items()}
