"""The socket: lines of JSON out, and lines and binary frames in."""

from __future__ import annotations

import selectors
import socket
import ssl
import time
from collections.abc import Iterator
from urllib.parse import urlsplit

from .errors import Disconnected
from .frame import MAGIC, START

_READ_SIZE = 1 << 16
_MAX_READS = 64  # in one turn, so that a flood cannot hold the caller
_MAX_INPUT = 64 << 20
_NO_SIGNAL = getattr(socket, "MSG_NOSIGNAL", 0)
_WOULD_WAIT = (BlockingIOError, ssl.SSLWantReadError, ssl.SSLWantWriteError)
_SECURE = {"tcp": False, "http": False, "tls": True, "https": True}


def deadline_after(timeout: float | None) -> float:
    return float("inf") if timeout is None else time.monotonic() + timeout


def _split(address: str) -> tuple[str, int, bool]:
    url = urlsplit(address if "://" in address else f"tcp://{address}")
    if url.scheme not in _SECURE or not url.hostname or url.port is None or url.path not in ("", "/"):
        raise ValueError(f"{address.partition('#')[0]!r} is no address; give HOST:PORT")
    return url.hostname, url.port, _SECURE[url.scheme]


def _context(ca: str | None) -> ssl.SSLContext:
    try:
        return ssl.create_default_context(cafile=ca)
    except OSError as error:
        raise ValueError(f"no certificate in PEM can be read from {ca}") from error


class Wire:
    def __init__(self, address: str, timeout: float | None, ca: str | None = None) -> None:
        host, port, secure = _split(address)
        context = _context(ca) if secure else None
        try:
            self._socket = socket.create_connection((host, port), timeout)
            if context:
                self._socket = context.wrap_socket(self._socket, server_hostname=host)
        except OSError as error:
            raise Disconnected(f"cannot connect to {address.partition('#')[0]}: {error}") from error
        self._flags = 0 if secure else _NO_SIGNAL
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._socket.setblocking(False)
        self._selector = selectors.DefaultSelector()
        self._selector.register(self._socket, selectors.EVENT_READ)
        self._input = bytearray()
        self._ended: str | None = None
        self.output = bytearray()

    def fileno(self) -> int:
        return self._socket.fileno()

    def end(self, cause: str) -> Disconnected:
        """Closes, and gives the error to raise. The first cause stands."""
        self._ended = self._ended or cause
        self._selector.close()
        self._socket.close()
        return Disconnected(self._ended)

    def flush(self) -> None:
        """Writes what the socket takes at once."""
        if self._ended:
            raise Disconnected(self._ended)
        try:
            if self.output:
                del self.output[: self._socket.send(self.output, self._flags)]
        except _WOULD_WAIT:
            pass
        except OSError as error:
            raise self.end(f"cannot write to the server: {error}") from error

    def receive(self) -> Iterator[bytes]:
        """The whole lines and frames that have come."""
        for _ in range(_MAX_READS):
            try:
                data = self._socket.recv(_READ_SIZE)
            except _WOULD_WAIT:
                return
            except OSError as error:
                raise self.end(f"cannot read from the server: {error}") from error
            if not data:
                raise self.end("the server closed the connection")
            self._input += data
            while size := self._unit_size():
                unit = bytes(self._input[:size])
                del self._input[:size]
                yield unit
            if len(self._input) > _MAX_INPUT:
                raise self.end("the server sent over 64 MiB at once")

    def _unit_size(self) -> int:
        if not self._input or self._input[0] != MAGIC:
            return self._input.find(b"\n") + 1
        size = max(int.from_bytes(self._input[4:8], "little"), START.size)
        return size if size <= len(self._input) else 0

    def wait(self, deadline: float) -> bool:
        """Waits for something to do. False if the deadline has passed."""
        left = deadline - time.monotonic()
        if not left > 0:
            return False
        self._selector.modify(self._socket, selectors.EVENT_READ | (selectors.EVENT_WRITE if self.output else 0))
        self._selector.select(min(left, 3600))
        return True
