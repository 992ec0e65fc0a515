"""A client of the sinew server. Metres, seconds and radians; a quaternion is x, y, z, w."""

from .client import Client, connect
from .compact import ActorPose, CompactDecoder, Place, PoseFrame, Transform
from .errors import Disconnected, ErrorCode, NoRobot, Refused, SinewError, StreamEnded, TimedOut
from .frame import Frame, Joint, Tool
from .poses import PoseStream
from .stream import JointStream, Unit

__all__ = [
    "ActorPose",
    "Client",
    "CompactDecoder",
    "Disconnected",
    "ErrorCode",
    "Frame",
    "Joint",
    "JointStream",
    "NoRobot",
    "Place",
    "PoseFrame",
    "PoseStream",
    "Refused",
    "SinewError",
    "StreamEnded",
    "TimedOut",
    "Tool",
    "Transform",
    "Unit",
    "connect",
]
