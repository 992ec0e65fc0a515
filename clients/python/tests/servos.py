"""Simulated Feetech servos, behind a pseudo-terminal."""

from __future__ import annotations

import os
import select
import threading


class Servos:
    def __init__(self, positions: dict[int, int]) -> None:
        self.positions = positions
        self.goals = dict.fromkeys(positions, 0)  # far away, as they may be after power comes on
        self.powered: set[int] = set()
        self.longest_step = 0
        self.silent: int | None = None
        self._own_end, self._other_end = os.openpty()
        self.port = os.ttyname(self._other_end)
        self._running = True
        self._thread = threading.Thread(target=self._run)
        self._thread.start()

    def close(self) -> None:
        self._running = False
        self._thread.join()
        os.close(self._own_end)
        os.close(self._other_end)

    def _run(self) -> None:
        data = b""
        while self._running:
            if select.select([self._own_end], [], [], 0.05)[0]:
                data += os.read(self._own_end, 4096)
            while len(data) >= 4 and len(data) >= 4 + data[3]:
                packet, data = data[: 4 + data[3]], data[4 + data[3]:]
                if packet[:2] == b"\xff\xff" and sum(packet[2:]) % 256 == 255:
                    self._obey(packet[2], packet[4], packet[5:-1])

    def _obey(self, servo: int, instruction: int, data: bytes) -> None:
        if (instruction, data) == (2, bytes([56, 2])) and servo != self.silent:
            if servo in self.powered:
                self.positions[servo] += round((self.goals[servo] - self.positions[servo]) / 2)
            body = bytes([servo, 4, 0]) + self.positions[servo].to_bytes(2, "little")
            os.write(self._own_end, b"\xff\xff" + body + bytes([255 - sum(body) % 256]))
        elif (servo, instruction) == (254, 0x83):
            address, size = data[:2]
            for at in range(2, len(data), size + 1):
                self._set(data[at], address, int.from_bytes(data[at + 1:at + 1 + size], "little"))

    def _set(self, servo: int, address: int, value: int) -> None:
        if address == 42:
            self.goals[servo] = value
        elif (address, value) == (40, 1):
            self.powered.add(servo)
        if servo in self.powered:
            self.longest_step = max(self.longest_step, abs(self.goals[servo] - self.positions[servo]))
