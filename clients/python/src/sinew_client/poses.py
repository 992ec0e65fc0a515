"""A stream of the poses of a room's actors."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from .compact import CompactDecoder, PoseFrame
from .errors import StreamEnded
from .rpc import Rpc
from .window import Windowed


class PoseStream(Windowed[PoseFrame]):
    """Made by `Client.open_poses`."""

    def __init__(self, rpc: Rpc, stream_id: int) -> None:
        super().__init__(rpc, stream_id)
        self.layout: dict[str, Any] = {}
        """The parameters of the latest stream.layout, which give each bone's parent."""
        self._decoder: CompactDecoder | None = None

    def move(self, position: Iterable[float]) -> None:
        """Moves the centre of a stream that was opened `around` a `movable` position. It does not wait."""
        self._rpc.notify("stream.move", {"stream": self._id, "position": [float(part) for part in position]})

    def _check(self) -> None:
        if self._closed:
            raise StreamEnded(self._closed)

    def _take_layout(self, params: dict[str, Any]) -> None:
        self.layout = params
        self._decoder = CompactDecoder(params)

    def _keep(self, data: bytes) -> None:
        self._present_decoder().take(data)

    def _decode(self) -> PoseFrame:
        return self._present_decoder().frame()

    def _present_decoder(self) -> CompactDecoder:
        if not self._decoder:
            raise ValueError("a frame came before its layout")
        return self._decoder
