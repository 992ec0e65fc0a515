"""The compact format, as docs/compact.md has it."""

from __future__ import annotations

import struct
from array import array
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from .bits import Bits, CompactHeader, read_header

Vector = tuple[float, float, float]
Quaternion = tuple[float, float, float, float]

_BONE_FLOATS = 10
_ROTATION_SIZE = 4
_LEAST_ENTRY_BITS = 13
_GAP_WIDTHS = (3, 6, 12, 24)
_NO_COUNTS = (0, 0, 0)


class Transform(NamedTuple):
    """A bone, relative to its parent."""

    translation: Vector
    rotation: Quaternion
    scale: Vector


class Place(NamedTuple):
    """A target, in the room."""

    position: Vector
    rotation: Quaternion | None


@dataclass(frozen=True)
class ActorPose:
    tick: int
    """That of the last frame that had this actor. A stream with `far` leaves distant ones out of some."""
    jumps: int
    """Changes when the actor is put in its place rather than moved there."""
    position: Vector
    rotation: Quaternion
    scale: float
    bones: dict[str, Transform]
    """Parents first."""
    morphs: dict[str, float]


@dataclass(frozen=True)
class PoseFrame:
    """A room at one tick. Actors and targets are in the layout's order."""

    tick: int
    time: float
    epoch: int
    actors: dict[str, ActorPose]
    targets: dict[str, Place]


class _Place(NamedTuple):
    position: Sequence[float]
    rotation: Sequence[float]


class _Record(NamedTuple):
    fineness: int
    jumps: int
    place: _Place
    scale: float
    pose: array[float]
    counts: dict[int, Sequence[int]]


def _move(base: Sequence[float], counts: Sequence[int], step: float) -> list[float]:
    if len(base) != _ROTATION_SIZE:
        return [value + count * step for value, count in zip(base, counts)]
    x, y, z, w = base
    px, py, pz = (count * step for count in counts)
    k = 2 / (1 + px * px + py * py + pz * pz)
    return [
        x * (k - 1) + k * (w * px + y * pz - z * py),
        y * (k - 1) + k * (w * py + z * px - x * pz),
        z * (k - 1) + k * (w * pz + x * py - y * px),
        w * (k - 1) - k * (x * px + y * py + z * pz),
    ]


def _read_part(bits: Bits, base: Sequence[float], step: float) -> Sequence[float]:
    mode = bits.unsigned(2)
    if mode == 3:
        raise ValueError("a compact frame has a place of the unknown mode 3")
    if mode == 2:
        return [bits.float64() for _ in base]
    return _move(base, bits.triple() or _NO_COUNTS, step) if mode == 1 else base


def _vector(numbers: Sequence[float]) -> Vector:
    return numbers[0], numbers[1], numbers[2]


def _quaternion(numbers: Sequence[float]) -> Quaternion:
    return numbers[0], numbers[1], numbers[2], numbers[3]


class _Skeleton:
    def __init__(self, described: Mapping[str, Any]) -> None:
        self.bones: list[str] = [bone["name"] for bone in described["bones"]]
        self.morphs: list[str] = [morph["name"] for morph in described["morphs"]]
        self.channels: Sequence[tuple[int, int, float]] = described["channels"]
        self.rest = array("f", described["rest"])
        self.origin = _Record(0, 0, _Place((0.0, 0.0, 0.0), (0.0, 0.0, 0.0, 1.0)), 1.0, self.rest, {})
        length = _BONE_FLOATS * len(self.bones) + len(self.morphs)
        fit = all(0 <= at and 1 <= size <= _ROTATION_SIZE and at + size <= length for at, size, _ in self.channels)
        if len(self.rest) != length or not fit:
            raise ValueError("a compact layout's rest pose or channels do not fit its bones")

    def read_entries(self, bits: Bits, record: _Record) -> None:
        """Changes the pose and the counts of `record`, which are its base's until then."""
        scale = 2 ** (-record.fineness / 8)
        channel = 0
        while bits.left >= _LEAST_ENTRY_BITS:
            if bits.unsigned(1):
                channel += 1 + bits.unsigned(_GAP_WIDTHS[bits.unsigned(2)])
            if channel >= len(self.channels):
                raise ValueError(f"a compact frame has an entry for channel {channel}, of {len(self.channels)}")
            at, size, step = self.channels[channel]
            span = slice(at, at + size)
            triple = bits.triple()
            if triple is None:
                record.counts[channel] = _NO_COUNTS
                record.pose[span] = array("f", [bits.float32() for _ in range(size)])
            else:
                record.counts[channel] = [a + b for a, b in zip(triple, record.counts.get(channel, _NO_COUNTS))]
                record.pose[span] = array("f", _move(self.rest[span], record.counts[channel], step * scale))
            channel += 1

    def describe(self, record: _Record, tick: int) -> ActorPose:
        pose, place = record.pose, record.place
        bones = {
            name: Transform(_vector(floats), _quaternion(floats[3:]), _vector(floats[7:]))
            for name, floats in zip(self.bones, struct.iter_unpack("10f", pose[: _BONE_FLOATS * len(self.bones)]))
        }
        morphs = dict(zip(self.morphs, pose[_BONE_FLOATS * len(self.bones):]))
        position, rotation = _vector(place.position), _quaternion(place.rotation)
        return ActorPose(tick, record.jumps, position, rotation, record.scale, bones, morphs)


class _Track:
    """One actor's latest records. Each is decoded once, when it is first needed."""

    def __init__(self, name: str, skeleton: _Skeleton) -> None:
        self.name = name
        self.skeleton = skeleton
        self.tick = 0
        self.key = b""
        self.latest = b""
        """Empty if that is the key frame's."""
        self.base: _Record | None = None
        self.pose: ActorPose | None = None


class CompactDecoder:
    """Decodes the frames of one layout, in the order in which they came. Any but a key frame may be passed over.

    All methods raise ValueError for what is malformed.
    """

    def __init__(self, layout: Mapping[str, Any]) -> None:
        """`layout` is the parameters of a stream.layout notification."""
        if layout["format"] != "compact":
            raise ValueError(f"the layout is for {layout['format']} frames, not compact ones")
        skeletons = [_Skeleton(skeleton) for skeleton in layout["skeletons"]]
        self._identity = layout["stream"], layout["revision"]
        self._steps: tuple[float, float] = layout["steps"]["position"], layout["steps"]["rotation"]
        self._tracks = [_Track(actor["actor"], skeletons[actor["skeleton"]]) for actor in layout["actors"]]
        self._target_names: list[str] = layout["targets"]
        self._header: CompactHeader | None = None
        self._targets: list[_Place] = []
        self._key_targets: list[_Place] = []

    def decode(self, data: bytes) -> PoseFrame:
        """An actor that is not in the frame is as in the last that had it."""
        self.take(data)
        return self.frame()

    def take(self, data: bytes) -> None:
        """Takes a frame in without decoding its actors, which is most of the work."""
        header, bits = read_header(data)
        if (header.stream, header.revision) != self._identity:
            raise ValueError(f"a frame of stream {header.stream}, revision {header.revision}, misfits its layout")
        key_tick = header.tick - header.age
        if header.age and (not self._header or self._header.tick - self._header.age != key_tick):
            raise ValueError(f"compact frame {header.tick} needs key frame {key_tick}, which was not the last")
        records = [bits.record() for _ in self._tracks]
        if not header.age and not all(records):
            raise ValueError("a compact key frame leaves an actor out")
        bases = self._key_targets if header.age else [_Place((0.0,) * 3, (0.0,) * 4)] * len(self._target_names)
        self._targets = [self._read_place(bits, base) for base in bases]

        self._header = header
        if not header.age:
            self._key_targets = self._targets
        for track, record in zip(self._tracks, records):
            if not header.age:
                track.key, track.base = record, None
            if record:
                track.latest, track.tick, track.pose = record if header.age else b"", header.tick, None

    def frame(self) -> PoseFrame:
        """The last that was taken."""
        if not self._header:
            raise ValueError("no frame has been taken")
        actors = {track.name: self._pose_of(track) for track in self._tracks}
        targets = {
            name: Place(_vector(position), _quaternion(rotation) if any(rotation) else None)
            for name, (position, rotation) in zip(self._target_names, self._targets)
        }
        return PoseFrame(self._header.tick, self._header.time, self._header.epoch, actors, targets)

    def _pose_of(self, track: _Track) -> ActorPose:
        if not track.pose:
            track.base = track.base or self._read_record(track.key, track.skeleton, None)
            record = self._read_record(track.latest, track.skeleton, track.base) if track.latest else track.base
            track.pose = track.skeleton.describe(record, track.tick)
        return track.pose

    def _read_place(self, bits: Bits, base: _Place) -> _Place:
        return _Place(*(_read_part(bits, part, step) for part, step in zip(base, self._steps)))

    def _read_record(self, data: bytes, skeleton: _Skeleton, key: _Record | None) -> _Record:
        bits = Bits(data)
        whole = bits.unsigned(1)
        base = skeleton.origin if whole else key
        if not base:
            raise ValueError("a compact key frame has a record that is not whole")
        fineness = bits.unsigned(8) if whole else base.fineness
        jumps = bits.unsigned(8) if bits.unsigned(1) else base.jumps
        place = self._read_place(bits, base.place)
        scale = bits.float64() if bits.unsigned(1) else base.scale
        record = _Record(fineness, jumps, place, scale, base.pose[:], dict(base.counts))
        skeleton.read_entries(bits, record)
        return record
