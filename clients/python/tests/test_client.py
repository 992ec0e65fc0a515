"""The client against the real server, in a room that is stepped by hand."""

from __future__ import annotations

import math
import re
import select
from fractions import Fraction
from typing import Any

import sinew_client as sinew
from sinew_client.frame import REASONS, STATUSES
from support import PATIENCE, ROOT, ServerTest


class ClientTest(ServerTest):
    def setUp(self) -> None:
        self.serve("builtin:club")
        self.client = self.connect("cell")
        self.client.call("rig.load", rig="arm", path="builtin:arm")
        self.call("room.create", clock="manual", rate=100)
        self.call("actor.add", actor="robot", rig="arm")
        self.call("solver.add", actor="robot", solver="arm", type="arm", tip="tool", target="hand")
        self.call("solver.set", actor="robot", solver="arm", timeout=10, max_age=20)

    def call(self, method: str, **params: Any) -> Any:
        return self.client.call(method, room="cell", **params)

    def step(self, stream: sinew.JointStream, ticks: int = 1) -> sinew.Frame:
        self.call("room.step", ticks=ticks)
        frame = stream.read(PATIENCE)
        self.assertEqual(self.client.refusals(), [])
        return frame

    def test_a_frame_says_what_the_pose_does(self) -> None:
        stream = self.client.open_joints("robot")
        self.client.set_target("hand", (0.4, 0.1, 0.3), frame=("robot", "base"))
        frame = self.step(stream, 10)
        pose = self.call("actor.pose", actor="robot", space="joint")
        self.assertEqual((frame.tick, frame.commanded, frame.measured), (10, pose["joints"], {}))
        tool, described = frame.tools["arm"], pose["solvers"]["arm"]
        self.assertEqual((tool.status, tool.reason), (described["status"], described["reason"]))
        self.assertEqual(list(tool.rotation), described["rotation"])
        self.assertLess(math.dist(self.step(stream, 300).tools["arm"].position, (0.4, 0.3, -0.1)), 1e-4)
        self.assertEqual(stream.joints[-1].leader, "gripper")

    def test_the_clutch_moves_by_the_hands_motion(self) -> None:
        stream = self.client.open_joints("robot")
        x, y, z = self.step(stream).tools["arm"].position
        for height in (5, 5.1):
            self.client.clutch("hand", (1, 2, height), (0, 0, 0, 1), scale=0.5, up="z")
        self.assertLess(math.dist(self.step(stream, 200).tools["arm"].position, (x, y + 0.05, z)), 1e-4)

    def test_units_and_feedback(self) -> None:
        self.call("solver.set", actor="robot", solver="arm", feedback=True)
        stream = self.client.open_joints("robot", joints=["gripper", "elbow"], units={"elbow": sinew.Unit(-100, 7)})
        self.assertEqual(self.step(stream).commanded, {})
        unusual_number: Any = Fraction(57)
        stream.report({"elbow": unusual_number})
        self.assertEqual(self.step(stream).commanded, {"elbow": 57})
        self.assertEqual(self.call("actor.describe", actor="robot")["robot"]["measured"], {"elbow": -0.5})

    def test_a_slow_reader_gets_the_newest_frame(self) -> None:
        reader = self.connect("cell")
        stream = reader.open_joints("robot")
        for absence in (1, 64, 65, 20000, 64, 128):
            self.call("room.step", ticks=absence)
            tick = self.call("room.describe")["tick"]
            self.assertTrue(select.select([reader], [], [], PATIENCE)[0])
            self.assertEqual(stream.read(PATIENCE).tick, tick)
            self.assertRaises(sinew.TimedOut, stream.read, 0)
            reader.call("room.list")

    def test_refusals_have_the_servers_codes(self) -> None:
        with self.assertRaises(sinew.Refused) as caught:
            self.call("actor.describe", actor="é\n")
        self.assertEqual(caught.exception.code, sinew.ErrorCode.NOT_FOUND)
        self.client.move_joints("robot", {"elbow": 1}, sent=1e9)
        self.client.stop()
        self.client.move_joints("robot", {"elbow": 1})
        self.client.reset("robot")
        self.client.move_joints("robot", {"elbow": 1})
        self.call("room.step")
        refusals = [(it.method, it.code) for it in self.client.refusals()]
        self.assertEqual(refusals, [("joint.move", sinew.ErrorCode.STALE), ("joint.move", sinew.ErrorCode.BAD_STATE)])
        self.assertRaises(ValueError, self.client.set_target, "hand", (0, math.nan, 0))

    def test_a_stream_tells_when_it_has_ended(self) -> None:
        self.call("room.watch")
        replaced = self.client.open_joints("robot")
        stream = self.client.open_joints("robot")
        closed = self.client.open_joints("robot", rate=10)
        closed.close()
        self.step(stream)
        self.call("actor.remove", actor="robot")
        self.call("room.step")
        for each in (replaced, stream, closed):
            self.assertRaises(sinew.NoRobot, each.read, PATIENCE)
        self.assertIn("room.changed", dict(self.client.notifications()))

    def test_a_server_that_dies_is_told_of_by_every_method(self) -> None:
        stream = self.client.open_joints("robot")
        self.server.kill()
        self.assertRaises(sinew.Disconnected, stream.read, PATIENCE)
        self.assertRaises(sinew.Disconnected, stream.report, {"elbow": 0})
        self.assertRaises(sinew.Disconnected, self.client.stop)

    def test_the_names_are_the_servers(self) -> None:
        header = (ROOT / "protocol/joint_frame.h").read_text()
        for prefix, names in (("STATUS", STATUSES), ("REASON", REASONS)):
            self.assertEqual(re.findall(rf"SINEW_{prefix}_(\w+),", header), [name.upper() for name in names])
