"""The client against a socket that misbehaves."""

from __future__ import annotations

import socket
import unittest

import sinew_client as sinew
from support import PATIENCE


class WireTest(unittest.TestCase):
    def connect(self, timeout: float = PATIENCE) -> tuple[sinew.Client, socket.socket]:
        with socket.create_server(("127.0.0.1", 0)) as listener:
            client = sinew.connect(f"127.0.0.1:{listener.getsockname()[1]}", timeout=timeout)
            other = listener.accept()[0]
        self.addCleanup(client.close)
        self.addCleanup(other.close)
        return client, other

    def test_bad_addresses(self) -> None:
        for address in ("", "127.0.0.1", "127.0.0.1:x", "127.0.0.1:99999", "wss://127.0.0.1:1"):
            self.assertRaises(ValueError, sinew.connect, address)

    def test_what_cannot_be_read_ends_the_connection(self) -> None:
        for data in (b"HTTP/1.1 400\n", b"[]\n", b"{}\n", b'{"id":1}\n', b"\xff\n", b'{"method":"server.error"}\n'):
            client, other = self.connect()
            other.sendall(data)
            self.assertRaisesRegex(sinew.Disconnected, "cannot be read", client.call, "room.list")

    def test_a_late_answer_is_not_taken_for_the_next(self) -> None:
        client, other = self.connect()
        client.timeout = 0.01
        self.assertRaises(sinew.TimedOut, client.call, "first")
        client.timeout = PATIENCE
        other.sendall(b'{"id":1,"result":"late"}\n{"id":2,')
        other.sendall(b'"result":"due"}\n')
        self.assertEqual(client.call("second"), "due")

    def test_a_server_that_does_not_read_never_blocks_the_sender(self) -> None:
        client, _other = self.connect()
        with self.assertRaisesRegex(sinew.TimedOut, "not sent"):
            for _ in range(10000):
                client.notify("actor.set", data="x" * 10000)
