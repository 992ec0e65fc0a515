"""A server of the test's own, on loopback."""

from __future__ import annotations

import os
import subprocess
import time
import unittest
from collections.abc import Callable
from pathlib import Path
from typing import Any

import sinew_client as sinew

PACKAGE = Path(__file__).resolve().parents[1]
ROOT = PACKAGE.parents[1]
SINEW = ROOT / os.environ.get("SINEW", "build/sinew")
CORPUS = ROOT / os.environ.get("SINEW_CORPUS", "../shared/corpus")
PATIENCE = 30.0


class ServerTest(unittest.TestCase):
    def start(self, *command: str | Path, **options: Any) -> subprocess.Popen[str]:
        """A process that ends with the test."""
        process: subprocess.Popen[str] = subprocess.Popen(command, text=True, **options)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def serve(self, scene: str | Path) -> None:
        self.server = self.start(SINEW, "serve", scene, "--listen", "127.0.0.1:0", stdout=subprocess.PIPE)
        assert self.server.stdout
        self.address = self.server.stdout.readline().split()[-1]

    def connect(self, room: str = "main") -> sinew.Client:
        client = sinew.connect(self.address, room, PATIENCE)
        self.addCleanup(client.close)
        return client

    def eventually(self, holds: Callable[[], object], what: str) -> None:
        deadline = time.monotonic() + PATIENCE
        while not holds():
            self.assertLess(time.monotonic(), deadline, f"timed out waiting for {what}")
            time.sleep(0.005)
