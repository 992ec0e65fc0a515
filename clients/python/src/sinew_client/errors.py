"""What can go wrong."""

from enum import IntEnum


class ErrorCode(IntEnum):
    """The server's codes, as in `Refused.code`."""

    PARSE = -32700
    BAD_REQUEST = -32600
    UNKNOWN_METHOD = -32601
    BAD_PARAMS = -32602
    INTERNAL = -32603
    NOT_FOUND = -32001
    EXISTS = -32002
    CLAIMED = -32003
    FORBIDDEN = -32004
    BAD_FILE = -32005
    BAD_STATE = -32006
    LIMIT = -32007
    STALE = -32008
    UNAUTHORIZED = -32009


class SinewError(Exception):
    """The base of the others."""


class Refused(SinewError):
    """The server refused a call, which changed nothing."""

    def __init__(self, method: str, code: int, message: str) -> None:
        super().__init__(method, code, message)
        self.method = method
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return f"{self.method}: {self.message}"


class Disconnected(SinewError, ConnectionError):
    """The connection failed or has ended."""


class TimedOut(SinewError, TimeoutError):
    """Nothing came in time. The client is still good, and a call may yet be applied."""


class StreamEnded(SinewError):
    """The stream was closed, or its room was removed."""


class NoRobot(StreamEnded):
    """A stream's robot or room was removed, or the stream was closed."""
