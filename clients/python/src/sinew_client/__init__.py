"""A client of the sinew server. Metres, seconds and radians; a quaternion is x, y, z, w."""

from .client import Client, connect
from .errors import Disconnected, ErrorCode, NoRobot, Refused, SinewError, TimedOut
from .frame import Frame, Joint, Tool
from .stream import JointStream, Unit

__all__ = [
    "Client",
    "Disconnected",
    "ErrorCode",
    "Frame",
    "Joint",
    "JointStream",
    "NoRobot",
    "Refused",
    "SinewError",
    "TimedOut",
    "Tool",
    "Unit",
    "connect",
]
