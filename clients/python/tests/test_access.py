"""Tokens and TLS."""

from __future__ import annotations

import os
import ssl
import subprocess
import tempfile
from pathlib import Path
from unittest import mock

import sinew_client as sinew
from support import PATIENCE, SINEW, ServerTest

TOKEN = "0123456789abcdef"


class AccessTest(ServerTest):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        command = (SINEW, "serve", "builtin:pose", "--listen", "127.0.0.1:0", "--tls-self-signed")
        server = self.start(*command, stdout=subprocess.PIPE, env={"SINEW_TOKEN_LIST": f"{TOKEN} view"})
        assert server.stdout
        self.address = server.stdout.readline().split()[-1]
        self.ca = Path(folder.name, "server.crt")
        self.ca.write_text(ssl.get_server_certificate(("127.0.0.1", int(self.address.rpartition(":")[2]))))

    def test_frames_and_large_calls_pass(self) -> None:
        with sinew.connect(self.address, timeout=PATIENCE, token=f"{TOKEN}\n", ca=self.ca) as client:
            poses = client.open_poses()
            first = poses.read(PATIENCE).tick
            self.assertGreater(poses.read(PATIENCE).tick, first)
            self.assertRaisesRegex(sinew.Refused, "needs the role play", client.call, "actor.set", data="x" * 4_000_000)

    def test_both_come_from_the_environment(self) -> None:
        with mock.patch.dict(os.environ, SINEW_TOKEN=TOKEN, SINEW_CA=str(self.ca)):
            self.assertEqual(self.connect().call("client.describe")["role"], "view")

    def test_a_token_that_is_wrong_or_missing_is_a_refusal(self) -> None:
        self.assertRaisesRegex(sinew.Refused, "token is wrong", sinew.connect, self.address, token="x", ca=self.ca)
        with self.assertRaises(sinew.Refused) as caught, sinew.connect(self.address, ca=self.ca) as client:
            client.call("room.list")
        self.assertEqual(caught.exception.code, sinew.ErrorCode.UNAUTHORIZED)

    def test_the_certificate_is_checked(self) -> None:
        self.assertRaisesRegex(sinew.Disconnected, "self.signed", sinew.connect, self.address, token=TOKEN)
        self.assertRaisesRegex(ValueError, "no certificate", sinew.connect, self.address, ca=__file__)
