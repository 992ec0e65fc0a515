"""The compact format: its test vectors, and a real server's frames."""

from __future__ import annotations

import json
import math
import unittest
from collections.abc import Sequence
from typing import Any

import sinew_client as sinew
from support import PATIENCE, ROOT, ServerTest

VECTORS = json.loads((ROOT / "tests/vectors/compact.json").read_text())


def floats_of(actor: sinew.ActorPose) -> list[float]:
    return [number for bone in actor.bones.values() for part in bone for number in part] + [*actor.morphs.values()]


class VectorTest(unittest.TestCase):
    def assert_near(self, actual: Sequence[float], expected: Sequence[float], limit: float) -> None:
        self.assertEqual(len(actual), len(expected))
        self.assertLessEqual(max(abs(a - b) for a, b in zip(actual, expected)), limit, f"{actual} is not {expected}")

    def check(self, decoder: sinew.CompactDecoder, vector: dict[str, Any]) -> None:
        frame = decoder.decode(bytes.fromhex(vector["hex"]))
        header = vector["header"]
        self.assertEqual([frame.tick, frame.time, frame.epoch], [header["tick"], header["time"], header["epoch"]])
        for actor, wanted in zip(frame.actors.values(), vector["actors"]):
            self.assertEqual(actor.tick == frame.tick, wanted is not None)
            if wanted:
                self.assertEqual(actor.jumps, wanted["jumps"])
                placement = [*wanted["position"], *wanted["rotation"], wanted["scale"]]
                self.assert_near([*actor.position, *actor.rotation, actor.scale], placement, 1e-9)
                self.assert_near(floats_of(actor), wanted["pose"], 1e-6)
        for target, wanted in zip(frame.targets.values(), vector["targets"]):
            place = [*wanted["position"], *(wanted["rotation"] or [])]
            self.assert_near([*target.position, *(target.rotation or [])], place, 1e-9)

    def test_the_vectors_decode_with_any_frame_but_a_key_frame_left_out(self) -> None:
        for left_out in [None, *(it for it in VECTORS["frames"] if it["header"]["age"])]:
            decoder = sinew.CompactDecoder(VECTORS["layout"])
            for vector in VECTORS["frames"]:
                if vector is not left_out:
                    with self.subTest(vector["name"]):
                        self.check(decoder, vector)

    def test_malformed_frames_are_refused(self) -> None:
        first = bytes.fromhex(VECTORS["frames"][0]["hex"])
        cut = [{"name": f"{length} bytes", "hex": first[:length].hex()} for length in range(len(first))]
        for vector in VECTORS["malformed"] + cut:
            decoder = sinew.CompactDecoder(VECTORS["layout"])
            decoder.decode(first)
            with self.subTest(vector["name"]):
                self.assertRaisesRegex(ValueError, "frame", decoder.decode, bytes.fromhex(vector["hex"]))


def matrix_of(bone: sinew.Transform) -> list[float]:
    """Column-major, as actor.pose gives it."""
    x, y, z, w = bone.rotation
    axes = [
        (1 - 2 * (y * y + z * z), 2 * (x * y + w * z), 2 * (x * z - w * y)),
        (2 * (x * y - w * z), 1 - 2 * (x * x + z * z), 2 * (y * z + w * x)),
        (2 * (x * z + w * y), 2 * (y * z - w * x), 1 - 2 * (x * x + y * y)),
    ]
    return [scale * part for axis, scale in zip(axes, bone.scale) for part in (*axis, 0)] + [*bone.translation, 1]


class PoseStreamTest(ServerTest):
    def setUp(self) -> None:
        self.serve("builtin:pose")
        self.client = self.connect("r")
        rig = self.client.call("actor.list")["actors"][0]["rig"]
        self.call("room.create", clock="manual")
        self.call("target.add", target="cup", position=[1, 2, 3])
        for name, x in (("near", 0), ("far", 100)):
            self.call("actor.add", actor=name, rig=rig, position=[x, 0, 0])
            self.call("actor.play", actor=name, clip="run")

    def call(self, method: str, **params: Any) -> Any:
        return self.client.call(method, room="r", **params)

    def step(self, stream: sinew.PoseStream, ticks: int = 1) -> sinew.PoseFrame:
        tick = self.call("room.step", ticks=ticks)["tick"]
        while (frame := stream.read(PATIENCE)).tick != tick:
            pass
        return frame

    def assert_is_the_servers(self, frame: sinew.PoseFrame, actor: str) -> None:
        bones = self.call("actor.pose", actor=actor, space="local")["bones"]
        self.assertEqual(list(frame.actors[actor].bones), [bone["name"] for bone in bones])
        for bone in bones:
            self.assertLess(math.dist(matrix_of(frame.actors[actor].bones[bone["name"]]), bone["matrix"]), 2e-4)

    def test_poses_are_the_servers_with_skipped_frames_and_a_late_join(self) -> None:
        fine = {"accuracy": 1e-5, "angle_accuracy": 1e-4}
        stream = self.connect("r").open_poses(**fine)
        for ticks in (1, 1, 7, 300, 1):
            self.assert_is_the_servers(self.step(stream, ticks), "near")
        frame = self.step(self.connect("r").open_poses(**fine))
        self.assert_is_the_servers(frame, "far")
        self.assertLess(math.dist(frame.targets["cup"].position, (1, 2, 3)), 1e-5)
        stream.close()
        self.assertRaises(sinew.StreamEnded, stream.read)

    def test_a_far_actor_keeps_its_last_pose_until_the_centre_comes_near(self) -> None:
        stream = self.client.open_poses(around={"position": [0, 0, 0], "movable": True}, far=10)

        def fresh_counts() -> list[int]:
            frames = [self.step(stream) for _ in range(40)][20:]
            return [sum(frame.actors[name].tick == frame.tick for frame in frames) for name in ("near", "far")]

        near, far = fresh_counts()
        self.assertTrue(near == 20 and 0 < far < 12, (near, far))
        stream.move((100, 0, 0))
        near, far = fresh_counts()
        self.assertTrue(far == 20 and 0 < near < 12, (near, far))
