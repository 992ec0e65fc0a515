// What clients see of TLS. delivery.test.js runs its tests of flow control over it too.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { buffer } from "node:stream/consumers";
import { describe, test } from "node:test";
import { connect } from "node:tls";
import WebSocket from "ws";
import { openSocket, request } from "./support/client.js";
import { exchange, http, postRpc } from "./support/http.js";
import { within } from "./support/inbox.js";
import { eventually } from "./support/room.js";
import { connectTcp } from "./support/tcp.js";
import { clientHello, logged, plain, serveTls } from "./support/tls.js";
import { connectWebSocket, UPGRADE_HEADERS } from "./support/websocket.js";

const LIST = request("room.list", {}, 1);
const serveSmall = (t, args = []) => serveTls(t, ["builtin:club", ...args]);

async function handshake({ host, port, ca }, options) {
  const socket = connect({ host, port, ca, ...options }).unref();
  await within(once(socket, "secureConnect"), "a handshake");
  return socket;
}

test("one port carries HTTP, WebSocket, rosbridge and TCP lines, with TLS and from loopback without", async (t) => {
  const secure = await serveTls(t);
  assert.match(secure.output.stdout, /^listening on https:\/\/127\.0\.0\.1:\d+\n$/);
  for (const server of [secure, plain(secure)]) {
    assert.ok(JSON.parse((await postRpc(server, LIST)).text).result.rooms);
    assert.match((await http(server, "/")).text, /<canvas|<script/);
    for (const client of [await connectTcp(server), await connectWebSocket(server, { Origin: server.url })]) {
      await client.call("stream.open");
      const first = await client.frame();
      assert.ok((await client.frame()).tick > first.tick);
    }
    const bridge = new WebSocket(`${server.url.replace("http", "ws")}/rosbridge?room=arm`, { ca: server.ca });
    await within(once(bridge, "open"), "rosbridge");
    bridge.send(JSON.stringify({ op: "subscribe", topic: "/joint_states" }));
    assert.equal(JSON.parse(await within(once(bridge, "message"), "joints").then(([text]) => text)).op, "publish");
    bridge.terminate();
  }
});

test("megabytes cross whole in both directions, to a reader who starts late", async (t) => {
  const client = await connectTcp(await serveSmall(t));
  const data = Array.from({ length: 400_000 }, (_, i) => i.toString(36)).join(" é");
  await client.call("actor.add", { actor: "a", rig: (await client.call("rig.list")).rigs[0].rig, data });
  client.socket.pause();
  const answers = [1, 2, 3].map(() => client.call("actor.describe", { actor: "a" }));
  setTimeout(() => client.socket.resume(), 200);
  for (const answer of await Promise.all(answers)) assert.ok(answer.data === data);
});

test("a client that ends its side with its last calls still gets every answer, and a clean end", async (t) => {
  const server = await serveSmall(t);
  const answers = await exchange(server, Array(2000).fill(LIST).join("\n"));
  assert.equal(answers.match(/"result"/g).length, 2000);
});

test("TLS 1.2 and 1.3 work and resume; older versions and renegotiation are refused", async (t) => {
  const server = await serveSmall(t);
  for (const maxVersion of ["TLSv1.2", "TLSv1.3"]) {
    const first = connect({ ...server, maxVersion });
    const [session] = await within(once(first, "session"), "a ticket");
    const second = await handshake(server, { maxVersion, session });
    assert.deepEqual([second.getProtocol(), second.isSessionReused()], [maxVersion, true]);
    first.destroy();
    second.destroy();
  }
  const old = { minVersion: "TLSv1", maxVersion: "TLSv1.1", ciphers: "ALL:@SECLEVEL=0" };
  await assert.rejects(handshake(server, old), /protocol version/);
  const socket = await handshake(server, { maxVersion: "TLSv1.2" });
  socket.resume().renegotiate({}, () => assert.fail("it renegotiated"));
  assert.match((await within(once(socket, "error"), "a refusal"))[0].message, /no renegotiation/);
});

test("broken handshakes and records end their own connection and no other", async (t) => {
  const server = await serveSmall(t);
  const good = await connectTcp(server);
  const hello = await clientHello();
  for (let cut = 1; cut < hello.length; cut += 17) {
    const spoilt = Buffer.from(hello);
    spoilt[cut] ^= 0xff;
    for (const bytes of [hello.subarray(0, cut), spoilt, Buffer.concat([hello, Buffer.alloc(cut, cut)])]) {
      const socket = (await openSocket(plain(server))).on("error", () => {});
      socket.write(bytes, () => (cut % 2 ? socket.resetAndDestroy() : socket.end().resume()));
    }
  }
  const under = await openSocket(plain(server));
  const over = await handshake(server, { socket: under });
  over.on("error", () => {}).write(`${LIST}\n`);
  await within(once(over, "data"), "an answer");
  under.write(Buffer.from([23, 3, 3, 0, 32, ...Array(32).fill(7)]));
  await within(new Promise((resolve) => over.on("close", resolve)), "the close");
  assert.ok((await good.call("room.list")).rooms);
  assert.match(await exchange(server, hello), /binary data is not JSON"/);
});

test("a few key updates are followed, and a flood of them is cut off", async (t) => {
  const server = await serveSmall(t);
  const client = spawn("openssl", ["s_client", "-connect", `${server.host}:${server.port}`]);
  t.after(() => client.kill());
  let heard = "";
  for (const stream of [client.stdout, client.stderr]) {
    stream.on("data", (text) => {
      heard += text;
    });
  }
  const say = async (line, pattern, count) => {
    client.stdin.write(`${line}\n`);
    await eventually(() => heard.match(pattern)?.length >= count, `${count} of ${pattern}`);
  };
  await say("K", /KEYUPDATE/g, 1);
  await say(LIST, /"result"/g, 1);
  // While the server is frozen they gather, and so come in one read.
  server.process.kill("SIGSTOP");
  try {
    for (let count = 2; count < 30; count++) await say("k", /KEYUPDATE/g, count);
  } finally {
    server.process.kill("SIGCONT");
  }
  await within(once(client, "close"), "the server to close");
});

test("past --max-handshakes a client gets an alert, and room returns as they end", async (t) => {
  const server = await serveSmall(t, ["--max-handshakes", "2"]);
  const early = await connectTcp(server);
  await early.call("room.list");
  const stuck = [await openSocket(plain(server)), await openSocket(plain(server))];
  for (const socket of stuck) socket.write(await clientHello());
  await within(Promise.all(stuck.map((socket) => once(socket, "readable"))), "the server's hello");
  await assert.rejects(connectTcp(server), /internal error/);
  await logged(server, /2 TLS handshakes at once \(--max-handshakes\)/);
  await early.call("room.list");
  stuck[0].destroy();
  await eventually(() => connectTcp(server).catch(() => false), "a handshake to pass");
});

test("a stop in the middle of handshakes is clean", async (t) => {
  const server = await serveSmall(t);
  const hello = await clientHello();
  const sockets = await Promise.all(Array.from({ length: 200 }, () => openSocket(plain(server))));
  for (const socket of sockets) socket.on("error", () => {}).write(hello);
  await server.stop();
});

describe("without TLS, from an address that needs it", () => {
  const outsider = async (t) => ({
    ...(await serveSmall(t, ["--plain-from", "127.0.0.0/31"])),
    localAddress: "127.0.0.2",
  });

  test("no call is made, on any transport, and the log tells of a token in the clear", async (t) => {
    const server = await outsider(t);
    const create = request("room.create", { room: "sneaked" }, 1);
    const refusals = [
      await postRpc(plain(server), create),
      await http(plain(server), "/ws", { headers: UPGRADE_HEADERS }),
      await http(plain(server), "/rigs/a.glb", { method: "PUT", body: "glTF" }),
      await http(plain(server), "/?token=hunter2"),
      await http(plain(server), "/healthz", { headers: { Authorization: "Bearer hunter2" } }),
    ];
    for (const { status, text } of refusals) {
      assert.equal(status, 403);
      assert.match(text, /needs TLS from 127\.0\.0\.2.*--plain-from/);
    }
    const { error } = JSON.parse(await exchange(plain(server), `${create}\n`));
    assert.deepEqual([error.code, /needs TLS/.test(error.message)], [-32004, true]);
    await logged(server, /token came in the clear/);
    assert.doesNotMatch(server.output.stderr, /hunter2/);
    assert.doesNotMatch((await postRpc(server, LIST)).text, /sneaked/);
    assert.equal((await postRpc({ ...plain(server), localAddress: "127.0.0.1" }, LIST)).status, 200);
  });

  test("a page is redirected, and the certificate and the health check are served", async (t) => {
    const server = await outsider(t);
    const { status, headers } = await http(plain(server), "/?room=plaza");
    assert.deepEqual([status, headers.location], [307, `${server.url}/?room=plaza`]);
    assert.equal((await http(plain(server), "/sinew.crt")).text, server.ca);
    assert.equal((await http(plain(server), "/healthz")).status, 200);
    const socket = await openSocket(plain(server));
    const call = `POST /rpc HTTP/1.1\r\nHost: localhost\r\nContent-Length: ${LIST.length}\r\n\r\n${LIST}`;
    socket.write(`GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n${call}`);
    assert.doesNotMatch((await within(buffer(socket), "the close")).toString(), /jsonrpc/);
  });

  test("--plain-from none holds loopback to it too", async (t) => {
    const server = await serveSmall(t, ["--plain-from", "none"]);
    assert.equal((await postRpc(plain(server), LIST)).status, 403);
    assert.equal((await postRpc(server, LIST)).status, 200);
  });
});
