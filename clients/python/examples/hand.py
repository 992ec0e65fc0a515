"""Stands in for a hand controller: prints the poses of an upright circle, 100 a second, for teleop.py."""

from __future__ import annotations

import argparse
import json
import math
import time


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=4, help="for the one lap")
    parser.add_argument("--radius", type=float, default=0.05)
    parser.add_argument("--gripper", type=float, help="move the joint 'gripper' from 0 to this and back")
    args = parser.parse_args()

    start = time.monotonic()
    while (angle := math.tau * (time.monotonic() - start) / args.seconds) < math.tau:
        rise = (1 - math.cos(angle)) / 2
        hand: dict[str, object] = {
            "position": [0, 2 * args.radius * rise, args.radius * math.sin(angle)],
            "rotation": [0, 0, 0, 1],
        }
        if args.gripper is not None:
            hand["joints"] = {"gripper": args.gripper * rise}
        print(json.dumps(hand), flush=True)
        time.sleep(0.01)


if __name__ == "__main__":
    main()
