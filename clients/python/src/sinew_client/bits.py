"""The fields of a compact frame, and its header."""

from __future__ import annotations

import struct
from typing import NamedTuple

from .frame import MAGIC, START

COMPACT = 4
_COMPACT_FRAME = (MAGIC, 1, COMPACT, 0)  # with its version, format and space
_WIDTHS = (0, *range(2, 15), 18, 24)  # of a triple's numbers, by their code
_MOST_VARINT_BYTES = 8


class Bits:
    """Raises ValueError rather than read past the end."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        self._at = 0

    @property
    def left(self) -> int:
        return 8 * len(self._data) - self._at

    def unsigned(self, width: int) -> int:
        if width > self.left:
            raise ValueError("a compact frame, or a record of it, ends within a field")
        first, shift = divmod(self._at, 8)
        self._at += width
        end = (self._at + 7) // 8
        return int.from_bytes(self._data[first:end], "little") >> shift & (1 << width) - 1

    def varint(self) -> int:
        value = 0
        for index in range(_MOST_VARINT_BYTES):
            byte = self.unsigned(8)
            value |= (byte & 127) << 7 * index
            if byte < 128:
                return value
        raise ValueError(f"a compact frame has a varint of over {_MOST_VARINT_BYTES} bytes")

    def float32(self) -> float:
        return float(struct.unpack("<f", self.unsigned(32).to_bytes(4, "little"))[0])

    def float64(self) -> float:
        return float(struct.unpack("<d", self.unsigned(64).to_bytes(8, "little"))[0])

    def triple(self) -> list[int] | None:
        """None if all its codes are 0."""
        codes = self.unsigned(12)
        return [self._signed(_WIDTHS[codes >> shift & 15]) for shift in (0, 4, 8)] if codes else None

    def record(self) -> bytes:
        """A varint, and so many bytes."""
        length = self.varint()
        if 8 * length > self.left:
            raise ValueError("a compact frame ends within a record")
        first = self._at // 8
        self._at += 8 * length
        return self._data[first:first + length]

    def _signed(self, width: int) -> int:
        value = self.unsigned(width)
        return value - (1 << width) if width and value >> width - 1 else value


class CompactHeader(NamedTuple):
    stream: int
    epoch: int
    revision: int
    tick: int
    age: int
    time: float


def read_header(data: bytes) -> tuple[CompactHeader, Bits]:
    """Also gives the rest of the frame. Raises ValueError if `data` is no whole compact frame."""
    if len(data) < START.size or START.unpack_from(data)[:4] != _COMPACT_FRAME:
        raise ValueError("it is no compact frame of version 1")
    length = START.unpack_from(data)[4]
    if length > len(data):
        raise ValueError(f"a frame of {length} bytes is cut off after {len(data)}")
    bits = Bits(data[START.size:length])
    stream, epoch, revision, tick, age = (bits.varint() for _ in range(5))
    return CompactHeader(stream, epoch, revision, tick, age, bits.float64()), bits
