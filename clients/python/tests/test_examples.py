"""The examples, run as docs/teleoperation.md runs them."""

from __future__ import annotations

import json
import math
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

import sinew_client as sinew
from servos import Servos
from support import CORPUS, PACKAGE, PATIENCE, ServerTest

EXAMPLES = PACKAGE / "examples"
SO101 = CORPUS / "robots/so101.urdf"
JOINTS = ("shoulder_pan", "shoulder_lift", "elbow_flex", "wrist_flex", "wrist_roll", "gripper")


class ExampleTest(ServerTest):
    def example(self, name: str, *args: str | Path, **options: Any) -> subprocess.Popen[str]:
        return self.start(sys.executable, "-B", EXAMPLES / name, "--server", self.address, *args, **options)

    def watch(self) -> None:
        self.stream = self.connect().open_joints("robot")

    def frame(self) -> sinew.Frame:
        return self.stream.read(PATIENCE)

    def operate(self, *args: str) -> subprocess.Popen[str]:
        self.eventually(lambda: self.frame().commanded, "the first command")
        hand = self.start(sys.executable, EXAMPLES / "hand.py", "--seconds", "3", *args, stdout=subprocess.PIPE)
        return self.example("teleop.py", stdin=hand.stdout)

    def check_lap(self, radius: float, gripper: float) -> None:
        operator = self.operate("--radius", str(radius), "--gripper", str(gripper))
        frames = []
        while operator.poll() is None:
            frames.append(self.frame())
        self.assertEqual(operator.returncode, 0)
        # A busy machine halts the arm now and then, and the clutch starts anew from where it stopped.
        heights = [frame.tools["arm"].position[1] for frame in frames]
        self.assertTrue(0.6 * radius < max(heights) - min(heights) < 3 * radius, (min(heights), max(heights)))
        self.assertGreater(max(frame.measured["gripper"] for frame in frames), 0.6 * gripper)
        self.assertTrue(any(frame.measured != frame.commanded for frame in frames if frame.status != "halted"))
        self.eventually(lambda: self.frame().status == "halted", "the halt")


class ArmTest(ExampleTest):
    def setUp(self) -> None:
        self.serve(EXAMPLES / "arm.json")
        self.watch()
        self.assertEqual(self.frame().commanded, {})
        self.controller = self.example("controller.py", stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)

    def test_the_lagging_arm_follows_the_hand(self) -> None:
        self.check_lap(0.05, 0.03)

    def test_killing_the_controller_halts_the_arm(self) -> None:
        self.operate()
        self.eventually(lambda: self.frame().status != "halted", "motion")
        self.controller.kill()
        self.eventually(lambda: self.frame().tools["arm"].reason == "controller_left", "the halt")

    def test_the_controller_stops_with_the_server(self) -> None:
        self.eventually(lambda: self.frame().commanded, "the first command")
        self.server.kill()
        self.assertRegex(self.controller.communicate(timeout=PATIENCE)[1], "^stopped: .*server")


@unittest.skipUnless(SO101.exists(), f"no corpus at {CORPUS}")
class So101Test(ExampleTest):
    def setUp(self) -> None:
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)
        shutil.copy(SO101, self.folder / "so101_new_calib.urdf")
        self.serve(shutil.copy(EXAMPLES / "so101.json", self.folder))
        self.watch()

    def start_on_servos(self, *args: str) -> tuple[Servos, subprocess.Popen[str]]:
        servos = Servos({1: 2256, 2: 2000, 3: 2100, 4: 2200, 5: 2000, 6: 1114})
        self.addCleanup(servos.close)
        rows = {
            name: {"id": index + 1, "drive_mode": int(name == "elbow_flex"), "range_min": 1000, "range_max": 3000}
            for index, name in enumerate(JOINTS)
        }
        calibration = self.folder / "calibration.json"
        calibration.write_text(json.dumps(rows))
        args = ("--port", servos.port, "--calibration", str(calibration), *args)
        return servos, self.example("so101.py", *args, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)

    def test_the_simulated_arm_follows_the_hand(self) -> None:
        self.example("so101.py", stdout=subprocess.DEVNULL)
        self.check_lap(0.02, 1)

    def test_without_power_counts_are_only_read(self) -> None:
        servos, _ = self.start_on_servos()
        self.eventually(lambda: self.frame().measured, "a report")
        measured = self.frame().measured
        self.assertAlmostEqual(measured["shoulder_pan"], math.pi / 8)
        self.assertAlmostEqual(measured["elbow_flex"], -100 * math.tau / 4096)
        self.assertAlmostEqual(measured["gripper"], 0, delta=0.001)
        self.assertEqual((servos.powered, set(servos.goals.values())), (set(), {0}))

    def test_servos_are_driven_without_a_jump_until_one_is_lost(self) -> None:
        servos, controller = self.start_on_servos("--power")
        self.check_lap(0.02, 0.5)
        self.assertTrue(0 < servos.longest_step < 300, servos.longest_step)
        servos.silent = 3
        self.assertIn("servo 3 does not answer", controller.communicate(timeout=PATIENCE)[1])
