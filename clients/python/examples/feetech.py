"""A bus of Feetech STS3215 servos on a serial port, in counts. It has not been run on real servos."""

from __future__ import annotations

import os
import select
import termios
import tty
from collections.abc import Mapping

READ, SYNC_WRITE = 0x02, 0x83
TORQUE_ENABLE, GOAL_POSITION, PRESENT_POSITION = 40, 42, 56
EVERY_SERVO = 0xFE
COUNTS = 4096  # in a turn


def packet(servo: int, instruction: int, data: bytes) -> bytes:
    body = bytes([servo, len(data) + 2, instruction]) + data
    return b"\xff\xff" + body + bytes([~sum(body) & 0xFF])


class Bus:
    def __init__(self, port: str, timeout: float = 0.2) -> None:
        self.timeout = timeout
        self.port = os.open(port, os.O_RDWR | os.O_NOCTTY)
        tty.setraw(self.port)
        settings = termios.tcgetattr(self.port)
        settings[2] |= termios.CLOCAL | termios.CREAD
        settings[4] = settings[5] = getattr(termios, "B1000000")  # Linux has it
        termios.tcsetattr(self.port, termios.TCSAFLUSH, settings)

    def close(self) -> None:
        os.close(self.port)

    def position(self, servo: int) -> int:
        os.write(self.port, packet(servo, READ, bytes([PRESENT_POSITION, 2])))
        answer = b""
        while len(answer) < 8:
            ready = select.select([self.port], [], [], self.timeout)[0]
            more = os.read(self.port, 8 - len(answer)) if ready else b""
            if not more:
                raise OSError(f"servo {servo} does not answer")
            answer += more
        # An answer has the servo's faults where a request has its instruction.
        faults, data = answer[4], answer[5:7]
        count = int.from_bytes(data, "little")
        if answer != packet(servo, faults, data) or faults or count >= COUNTS:
            raise OSError(f"servo {servo} has a fault, or its answer is garbled: {answer.hex(' ')}")
        return count

    def write(self, address: int, size: int, values: Mapping[int, int]) -> None:
        """Sets one register of several servos at once."""
        rows = b"".join(bytes([servo]) + value.to_bytes(size, "little") for servo, value in values.items())
        os.write(self.port, packet(EVERY_SERVO, SYNC_WRITE, bytes([address, size]) + rows))
