"""Drives an arm from hand poses on standard input, one JSON object to a line.

{"position": [x, y, z], "rotation": [x, y, z, w], "engaged": true, "joints": {"gripper": 0.02}, "sent": 1798200000.25}

Only "position" is required.
"""

import argparse
import json
import sys

import sinew_client as sinew


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--server", default="127.0.0.1:7420")
    parser.add_argument("--actor", default="robot")
    parser.add_argument("--target", default="hand")
    parser.add_argument("--scale", type=float, default=1, help="metres of the tool for each metre of the hand")
    parser.add_argument("--heading", type=float, default=0, help="radians about the vertical")
    parser.add_argument("--up", choices=["y", "z"], default="y", help="the hand's vertical axis")
    args = parser.parse_args()
    how = {"scale": args.scale, "heading": args.heading, "up": args.up}

    with sinew.connect(args.server) as client:
        for line in filter(str.strip, sys.stdin):
            hand = json.loads(line)
            engaged, sent = hand.get("engaged", True), hand.get("sent")
            client.clutch(args.target, hand["position"], hand.get("rotation"), engaged=engaged, sent=sent, **how)
            if engaged and "joints" in hand:
                client.move_joints(args.actor, hand["joints"], sent=sent)
            for refusal in client.refusals():
                print(refusal, file=sys.stderr)


if __name__ == "__main__":
    try:
        main()
    except (sinew.SinewError, KeyboardInterrupt) as error:
        sys.exit(f"stopped: {error}")
