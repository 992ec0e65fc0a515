"""A simulated controller, whose joints lag their commands. Put your hardware in place of SimulatedRobot."""

from __future__ import annotations

import argparse
import math
import sys
import time
from collections.abc import Mapping
from typing import Protocol

import sinew_client as sinew


class Robot(Protocol):
    def read(self) -> Mapping[str, float]:
        ...

    def write(self, commands: Mapping[str, float]) -> None:
        ...


class SimulatedRobot:
    def __init__(self, positions: Mapping[str, float], lag: float = 0.03) -> None:
        self.positions = dict(positions)
        self.goals = dict(positions)
        self.lag = lag
        self.last = time.monotonic()

    def read(self) -> Mapping[str, float]:
        now = time.monotonic()
        share = 1 - math.exp((self.last - now) / self.lag)
        self.last = now
        for name, goal in self.goals.items():
            self.positions[name] += (goal - self.positions[name]) * share
        return self.positions

    def write(self, commands: Mapping[str, float]) -> None:
        self.goals.update((name, value) for name, value in commands.items() if name in self.goals)


def control(client: sinew.Client, stream: sinew.JointStream, robot: Robot) -> None:
    """Runs until frames stop or a report is refused, which raises. The robot then gets no more commands."""
    shown = ""
    for frame in stream:
        robot.write(frame.commanded)  # empty until the first report
        stream.report(robot.read())
        for refusal in client.refusals():
            raise refusal
        condition = f"{frame.status}: {frame.reason}"
        if condition != shown:
            print(shown := condition, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--server", default="127.0.0.1:7420")
    parser.add_argument("--actor", default="robot")
    args = parser.parse_args()
    with sinew.connect(args.server) as client:
        # The simulation starts where the scene has put the robot.
        start = client.call("actor.describe", actor=args.actor)["robot"]["joints"]
        stream = client.open_joints(args.actor)
        leaders = {joint.name: start.get(joint.name, 0.0) for joint in stream.joints if not joint.leader}
        control(client, stream, SimulatedRobot(leaders))


if __name__ == "__main__":
    try:
        main()
    except (sinew.SinewError, KeyboardInterrupt) as error:
        sys.exit(f"stopped: {error}")
