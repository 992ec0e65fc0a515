"""A connection, and what an operator sends on it."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, Literal, TypeVar

from .errors import Disconnected, Refused, TimedOut
from .poses import PoseStream
from .rpc import Rpc
from .stream import JointStream, Unit, as_floats
from .window import WINDOW, Windowed
from .wire import Wire, deadline_after

Stream = TypeVar("Stream", bound=Windowed[Any])


def connect(
    address: str = "127.0.0.1:7420",
    room: str = "main",
    timeout: float | None = 10.0,
    *,
    token: str | None = None,
    ca: str | os.PathLike[str] | None = None,
) -> Client:
    """`address` is HOST:PORT, with or without http:// or tcp://, or for TLS with https:// or tls://.

    `timeout` is for connecting and for each call. `ca` is a PEM file of certificates to trust in place of the system's.
    It and `token` are by default the variables SINEW_CA and SINEW_TOKEN. Raises Refused if the token is.
    """
    token = (os.environ.get("SINEW_TOKEN", "") if token is None else token).strip()
    trusted = os.environ.get("SINEW_CA", "") if ca is None else os.fspath(ca)
    client = Client(Rpc(Wire(address, timeout, trusted or None)), room, timeout)
    try:
        if token:
            client.call("client.authenticate", token=token)
        # No thread of ours could answer a ping, so the server is asked to bear with any silence.
        client.notify("client.stay")
    except BaseException:
        client.close()
        raise
    return client


def _pose(position: Iterable[float], rotation: Iterable[float] | None) -> dict[str, Any]:
    return {
        "position": [float(part) for part in position],
        "rotation": None if rotation is None else [float(part) for part in rotation],
    }


class Client:
    """Made by `connect`. One thread at a time may use it. All methods but `call` and `notify` act in `room`."""

    def __init__(self, rpc: Rpc, room: str, timeout: float | None) -> None:
        self._rpc = rpc
        self.room = room
        self.timeout = timeout

    def __enter__(self) -> Client:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def close(self) -> None:
        """The server then brakes what this client drives or reports for."""
        # Closing with input unread resets the connection, and the server could lose what was just sent.
        with suppress(Disconnected, Refused):
            self._rpc.pump()
        self._rpc.wire.end("the client was closed")

    def fileno(self) -> int:
        """For select() or an event loop."""
        return self._rpc.wire.fileno()

    def call(self, method: str, /, **params: Any) -> Any:
        """Waits for the result of any method. Raises Refused."""
        return self._rpc.call(method, params, self.timeout)

    def notify(self, method: str, /, **params: Any) -> None:
        """Sends without waiting. A refusal comes by `refusals`."""
        self._rpc.notify(method, params)

    def refusals(self) -> list[Refused]:
        """Takes the refusals of what was sent without waiting: at most the latest 1,024."""
        self._rpc.pump()
        taken = list(self._rpc.refusals)
        self._rpc.refusals.clear()
        return taken

    def notifications(self) -> list[tuple[str, Any]]:
        """Likewise the method and parameters of other notifications, such as room.changed."""
        self._rpc.pump()
        taken = list(self._rpc.notifications)
        self._rpc.notifications.clear()
        return taken

    def _command(self, method: str, sent: float | None, **params: Any) -> None:
        self.notify(method, room=self.room, sent=time.time() if sent is None else sent, **params)

    def set_target(
        self,
        target: str,
        position: Iterable[float],
        rotation: Iterable[float] | None = None,
        *,
        frame: tuple[str, str] | None = None,
        sent: float | None = None,
    ) -> None:
        """Drives an arm to a pose in the room, or in `frame`: an actor and its link. Repeat it, or the arm brakes."""
        anchor = frame and {"actor": frame[0], "bone": frame[1]}
        self._command("target.set", sent, target=target, frame=anchor, **_pose(position, rotation))

    def clutch(
        self,
        target: str,
        position: Iterable[float],
        rotation: Iterable[float] | None = None,
        *,
        engaged: bool = True,
        scale: float = 1,
        heading: float = 0,
        up: Literal["y", "z"] = "y",
        sent: float | None = None,
    ) -> None:
        """Moves the target as a hand moves, from wherever each was when it engaged."""
        how = {"engaged": bool(engaged), "scale": float(scale), "heading": float(heading), "up": up}
        self._command("target.clutch", sent, target=target, **how, **_pose(position, rotation))

    def move_joints(self, actor: str, goals: Mapping[str, float], *, sent: float | None = None) -> None:
        """Moves joints under the limits. Closing the client brakes them."""
        self._command("joint.move", sent, actor=actor, joints=as_floats(goals))

    def stop(self, actor: str | None = None) -> None:
        """Brakes a robot, or all, until `reset`. It waits for the server's answer."""
        self.call("robot.stop", room=self.room, actor=actor)

    def reset(self, actor: str | None = None) -> None:
        self.call("robot.reset", room=self.room, actor=actor)

    def open_joints(
        self,
        actor: str,
        *,
        joints: Sequence[str] | None = None,
        units: Mapping[str, Unit] | None = None,
        rate: float | None = None,
    ) -> JointStream:
        """A stream of one robot. Opening the same again closes the earlier one."""
        params: dict[str, Any] = {"space": "joint", "actors": [actor], "rate": rate}
        params["joints"] = None if joints is None else list(joints)
        params["units"] = {name: as_floats(Unit(*unit)._asdict()) for name, unit in units.items()} if units else None
        return self._open(params, lambda stream_id: JointStream(self._rpc, self.room, actor, stream_id))

    def open_poses(self, **params: Any) -> PoseStream:
        """A compact stream. It takes the parameters of stream.open, such as `actors`, `rate` and `accuracy`."""
        return self._open({**params, "format": "compact"}, lambda stream_id: PoseStream(self._rpc, stream_id))

    def _open(self, params: dict[str, Any], make: Callable[[int], Stream]) -> Stream:
        opened: list[Stream] = []

        def keep(result: Any) -> None:
            earlier = self._rpc.streams.get(result["stream"])
            if earlier:
                earlier._end("the stream was opened again")
            opened.append(make(result["stream"]))
            self._rpc.streams[result["stream"]] = opened[0]

        self._rpc.call("stream.open", {"room": self.room, **params, "window": WINDOW}, self.timeout, keep)
        deadline = deadline_after(self.timeout)
        while not opened[0]._described:
            if not self._rpc.wire.wait(deadline):
                raise TimedOut("the stream's layout did not come in time")
            self._rpc.pump()
        return opened[0]
