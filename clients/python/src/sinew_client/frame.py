"""The binary frame of a joint stream."""

from __future__ import annotations

import math
import struct
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

MAGIC = 0xF5
START = struct.Struct("<4BI")  # of a frame of any format
HEADER = struct.Struct("<4B3IQd4I")
_WALL_TIME = struct.Struct("<d")
_ROBOT = struct.Struct("<3I2B2x")
_ARM = struct.Struct("<9d2B6x")
_JOINT_FRAME = (MAGIC, 1, 3, 4)  # with its version, format and space

STATUSES = ("tracking", "limited", "unreachable", "blocked", "halted")
REASONS = tuple(
    """none joint_move joint_limit joint_speed tip_speed singular out_of_reach workspace floor collider self_collision
    idle timeout released operator_left overloaded paused changed off no_report reports_stopped controller_left lag
    stopped""".split()
)


@dataclass(frozen=True)
class Joint:
    """A joint's limits, in radians or metres whatever the stream's units."""

    name: str
    type: str
    lower: float | None
    upper: float | None
    max_velocity: float
    leader: str | None
    """The joint that it mimics."""


@dataclass(frozen=True)
class Tool:
    """An arm's tool at the commanded joints, in the room."""

    position: tuple[float, float, float]
    rotation: tuple[float, float, float, float]
    error: float
    rotation_error: float
    status: str
    reason: str


@dataclass(frozen=True)
class Frame:
    """One robot at one tick, in the stream's units. A joint that has no command, or no report, is left out."""

    tick: int
    time: float
    wall_time: float
    jumps: int
    """Grows when the commands were placed instead of moved."""
    status: str
    reason: str
    commanded: dict[str, float]
    velocity: dict[str, float]
    measured: dict[str, float]
    tools: dict[str, Tool]
    """By the name of each arm's solver."""


@dataclass(frozen=True)
class Layout:
    """What the frames of one revision hold."""

    revision: int
    joints: tuple[Joint, ...]
    solvers: tuple[str, ...]

    @staticmethod
    def read(params: dict[str, Any]) -> Layout | None:
        """None if it has no robot."""
        if not params["actors"]:
            return None
        robot = params["actors"][0]
        joints = tuple(
            Joint(it["name"], it["type"], it["lower"], it["upper"], it["max_velocity"], it["leader"])
            for it in robot["joints"]
        )
        return Layout(params["revision"], joints, tuple(arm["solver"] for arm in robot["arms"]))


def _name(names: Sequence[str], value: int) -> str:
    return names[value] if value < len(names) else "unknown"


def _read_tool(data: bytes, offset: int) -> Tool:
    x, y, z, qx, qy, qz, qw, error, rotation_error, status, reason = _ARM.unpack_from(data, offset)
    return Tool((x, y, z), (qx, qy, qz, qw), error, rotation_error, _name(STATUSES, status), _name(REASONS, reason))


def decode(data: bytes, layout: Layout) -> Frame:
    """Raises ValueError or struct.error if `data` is no frame of that layout."""
    *kind, _length, _stream, _epoch, tick, time, revision, _robots, _targets, offset = HEADER.unpack_from(data)
    if tuple(kind) != _JOINT_FRAME:
        raise ValueError("it is no joint frame of version 1")
    (wall_time,) = _WALL_TIME.unpack_from(data, HEADER.size)
    count, arms, jumps, status, reason = _ROBOT.unpack_from(data, offset)
    if (revision, count, arms) != (layout.revision, len(layout.joints), len(layout.solvers)):
        raise ValueError("a frame does not fit its layout")
    offset += _ROBOT.size

    row = struct.Struct(f"<{count}d")
    commanded, velocity, measured = (
        {
            joint.name: value
            for joint, value in zip(layout.joints, row.unpack_from(data, offset + index * row.size))
            if not math.isnan(value)
        }
        for index in range(3)
    )
    offset += 3 * row.size
    tools = {name: _read_tool(data, offset + index * _ARM.size) for index, name in enumerate(layout.solvers)}
    condition = _name(STATUSES, status), _name(REASONS, reason)
    return Frame(tick, time, wall_time, jumps, *condition, commanded, velocity, measured, tools)
