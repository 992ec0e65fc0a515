"""The controller of an SO-101, in servo counts. Without --port the arm is simulated. It has not been run on a real one.
"""

from __future__ import annotations

import argparse
import json
import math
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import feetech
import sinew_client as sinew
from controller import Robot, SimulatedRobot, control

JOINTS = ("shoulder_pan", "shoulder_lift", "elbow_flex", "wrist_flex", "wrist_roll", "gripper")
COUNTS_PER_RADIAN = feetech.COUNTS / math.tau
GRIPPER_CLOSED = -0.174533  # its lower limit in the URDF


class Servo(NamedTuple):
    id: int
    lowest: int
    highest: int
    inverted: bool = False


def read_calibration(path: Path) -> dict[str, Servo]:
    """From the file that LeRobot's calibration writes."""
    saved = json.loads(path.read_bytes())
    rows = {name: saved[name] for name in JOINTS}
    return {name: Servo(it["id"], it["range_min"], it["range_max"], it["drive_mode"] == 1) for name, it in rows.items()}


def unit_of(name: str, servo: Servo) -> sinew.Unit:
    """The URDF has 0 in the middle of a joint's travel, except for the gripper."""
    scale = -COUNTS_PER_RADIAN if servo.inverted else COUNTS_PER_RADIAN
    if name == "gripper":
        return sinew.Unit(scale, (servo.highest if servo.inverted else servo.lowest) - GRIPPER_CLOSED * scale)
    return sinew.Unit(scale, (servo.lowest + servo.highest) / 2)


class So101:
    def __init__(self, bus: feetech.Bus, servos: Mapping[str, Servo], powered: bool) -> None:
        self.bus = bus
        self.servos = servos
        self.powered = powered
        if powered:
            # A servo goes to its goal as soon as it has torque, so the goal is first put where the servo is.
            here = {servo.id: bus.position(servo.id) for servo in servos.values()}
            bus.write(feetech.GOAL_POSITION, 2, here)
            bus.write(feetech.TORQUE_ENABLE, 1, dict.fromkeys(here, 1))

    def read(self) -> Mapping[str, float]:
        return {name: self.bus.position(servo.id) for name, servo in self.servos.items()}

    def write(self, commands: Mapping[str, float]) -> None:
        goals = {}
        for name, count in commands.items():
            servo = self.servos[name]
            goals[servo.id] = min(max(round(count), servo.lowest), servo.highest)
        if goals and self.powered:
            self.bus.write(feetech.GOAL_POSITION, 2, goals)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--server", default="127.0.0.1:7420")
    parser.add_argument("--port", help="such as /dev/ttyACM0")
    parser.add_argument("--calibration", type=Path, help="LeRobot's file for this arm")
    parser.add_argument("--power", action="store_true", help="drive the servos; otherwise they are only read")
    args = parser.parse_args()
    if args.port and not args.calibration:
        parser.error("--port needs --calibration")

    nominal = {name: Servo(index + 1, 800, 3296) for index, name in enumerate(JOINTS)}
    servos = read_calibration(args.calibration) if args.calibration else nominal
    units = {name: unit_of(name, servo) for name, servo in servos.items()}
    with sinew.connect(args.server) as client:
        solvers = client.call("actor.describe", actor="robot")["solvers"]
        if not any(solver.get("feedback") for solver in solvers):
            sys.exit('the arm needs "feedback": true, or its first command would be a jump')
        stream = client.open_joints("robot", joints=JOINTS, units=units)
        robot: Robot = SimulatedRobot({name: unit.offset for name, unit in units.items()})
        if args.port:
            robot = So101(feetech.Bus(args.port), servos, args.power)
        control(client, stream, robot)


if __name__ == "__main__":
    try:
        main()
    except (sinew.SinewError, OSError, KeyboardInterrupt) as error:
        sys.exit(f"stopped: {error}")
