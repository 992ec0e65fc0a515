import assert from "node:assert/strict";
import { once } from "node:events";
import { after, before, describe, test } from "node:test";
import WebSocket from "ws";
import { request } from "./support/client.js";
import { http } from "./support/http.js";
import { within } from "./support/inbox.js";
import { startServer } from "./support/server.js";
import { connectWebSocket, encodeFrame, OPCODE, UPGRADE_HEADERS } from "./support/websocket.js";

const { continuation, text, binary, close, ping, pong } = OPCODE;
const LIMIT = 16 << 20;
const MORE = { fin: false };

const closeWith = (code, reason = []) => encodeFrame(close, [code >> 8, code & 255, ...Buffer.from(reason)]);

const FAULTS = {
  1002: {
    "an unmasked frame": [encodeFrame(text, "{}", { masked: false })],
    "a continuation of nothing": [encodeFrame(continuation, "{}")],
    "a message inside another": [encodeFrame(text, "{", MORE), encodeFrame(text, "}")],
    "a ping of 126 bytes": [encodeFrame(ping, Buffer.alloc(126))],
    "a fragmented ping": [encodeFrame(ping, "a", MORE), encodeFrame(continuation, "b")],
    "a close of one byte": [encodeFrame(close, [3])],
    "a length with its top bit set": [encodeFrame(text, "", { length: 2 ** 63 })],
    ...Object.fromEntries([1, 2, 4].map((rsv) => [`reserved bits ${rsv}`, [encodeFrame(text, "{}", { rsv })]])),
    ...Object.fromEntries([3, 7, 11, 15].map((opcode) => [`opcode ${opcode}`, [encodeFrame(opcode)]])),
    ...Object.fromEntries(
      [0, 999, 1004, 1005, 1006, 1015, 2999, 5000].map((code) => [`close code ${code}`, [closeWith(code)]]),
    ),
  },
  1003: { "a binary message": [encodeFrame(binary, "{}")] },
  1007: {
    "an overlong character": [encodeFrame(text, [0x22, 0xc0, 0xaf, 0x22])],
    "a surrogate": [encodeFrame(text, [0xed, 0xa0, 0x80])],
    "a character past U+10FFFF": [encodeFrame(text, [0xf4, 0x90, 0x80, 0x80])],
    "a message that ends inside a character": [encodeFrame(text, [0xe2, 0x82], MORE), encodeFrame(continuation)],
    "bad text in an unfinished message": [encodeFrame(text, [0xff, 32, 32, 32], MORE)],
    "a bad close reason": [closeWith(1000, [0xff])],
  },
  1009: {
    "the header alone of a message one byte too long": [encodeFrame(text, "", { length: LIMIT + 1 })],
    "the header alone of a huge message": [encodeFrame(text, "", { length: 2 ** 62 })],
    "a long message sent whole": [encodeFrame(text, Buffer.alloc(LIMIT + 1, " "))],
    "fragments that add up to too much": [
      encodeFrame(text, Buffer.alloc(LIMIT, " "), MORE),
      encodeFrame(continuation, " "),
    ],
  },
};

describe("WebSocket", () => {
  let server;
  before(async () => {
    server = await startServer();
  });
  after(() => server.stop());

  test("a library's client can call, ping and close", async () => {
    const socket = new WebSocket(`ws://${server.host}:${server.port}/ws`);
    const next = (event) => within(once(socket, event), event);
    await next("open");
    socket.send(request("room.list", {}, 1));
    assert.equal(JSON.parse((await next("message"))[0]).result.rooms[0].rate, 60);
    socket.ping("there?");
    assert.equal(String((await next("pong"))[0]), "there?");
    socket.close(4321);
    assert.equal((await next("close"))[0], 4321);
  });

  test("a message may be cut anywhere, with control frames and empty fragments between", async () => {
    const client = await connectWebSocket(server);
    client.sendFrame(text, "", MORE);
    for (const byte of Buffer.from(request("room.list", {}, "é€😀"))) {
      client.sendFrame(continuation, [byte], MORE);
      client.sendFrame(pong, "unasked");
      client.sendFrame(ping, [byte]);
      assert.deepEqual([...(await client.pong())], [byte]);
    }
    client.sendFrame(continuation);
    assert.equal(JSON.parse(await client.response()).id, "é€😀");
  });

  test("pings of 0 to 125 bytes are echoed", async () => {
    const client = await connectWebSocket(server);
    for (const size of [0, 1, 125]) {
      client.sendFrame(ping, Buffer.alloc(size, 0xfe));
      assert.deepEqual(await client.pong(), Buffer.alloc(size, 0xfe));
    }
  });

  test("messages pass both ways at the edges of each length form", async () => {
    const client = await connectWebSocket(server);
    client.send(JSON.stringify({ id: "" }));
    const overhead = (await client.response()).length;
    for (const size of [125, 126, 127, 65535, 65536]) {
      client.send(JSON.stringify({ id: "x".repeat(size - overhead) }).padEnd(size));
      assert.equal((await client.response()).length, size);
    }
    client.send(request("room.list", {}, "largest").padEnd(LIMIT));
    assert.ok(JSON.parse(await client.response()).result);
  });

  test("an empty message is bad JSON, and the connection goes on", async () => {
    const client = await connectWebSocket(server);
    client.send("");
    assert.equal(JSON.parse(await client.response()).error.code, -32700);
    await client.call("room.list");
  });

  test("a close is echoed, and nothing after it is acted on", async () => {
    for (const code of [null, 1000, 1003, 1007, 1011, 3000, 4999]) {
      const client = await connectWebSocket(server);
      const late = encodeFrame(text, request("room.create", { room: "late" }, 1));
      client.socket.write(Buffer.concat([code ? closeWith(code, "bye") : encodeFrame(close), late, encodeFrame(ping)]));
      assert.equal((await client.closeFrame()).code, code);
      assert.deepEqual(client.inbox.items, []);
    }
    const client = await connectWebSocket(server);
    assert.equal((await client.refusal("room.describe", { room: "late" })).code, -32001);
  });

  for (const [code, faults] of Object.entries(FAULTS)) {
    for (const [name, frames] of Object.entries(faults)) {
      test(`${name} closes with ${code}`, async () => {
        const client = await connectWebSocket(server);
        client.socket.write(Buffer.concat(frames));
        const closing = await client.closeFrame();
        assert.equal(closing.code, Number(code));
        assert.notEqual(closing.reason, "");
      });
    }
  }

  test("the close frame arrives though much input follows the fault", async () => {
    const client = await connectWebSocket(server);
    client.socket.write(Buffer.concat([encodeFrame(3), Buffer.alloc(8 << 20)]));
    assert.equal((await client.closeFrame()).code, 1002);
  });

  test("a handshake is read whatever its case and lists", async () => {
    const client = await connectWebSocket(server, { Upgrade: "WebSocket", Connection: "keep-alive, upgrade" });
    await client.call("room.list");
  });

  test("a bad handshake is refused with its cause", async () => {
    const cases = [
      ["/ws", { Upgrade: "h2c" }, 426, /WebSocket upgrade/],
      ["/ws", { Connection: "close" }, 426, /WebSocket upgrade/],
      ["/ws", { "Sec-WebSocket-Version": "8" }, 426, /must be 13/],
      ["/ws", { "Sec-WebSocket-Key": "c2hvcnQ=" }, 400, /16 bytes/],
      ["/", {}, 404, /at \/ws/],
    ];
    for (const [path, change, status, cause] of cases) {
      const response = await http(server, path, { headers: { ...UPGRADE_HEADERS, ...change } });
      assert.equal(response.status, status);
      assert.match(response.text, cause);
      if (status === 426) assert.equal(response.headers["sec-websocket-version"], "13");
    }
    assert.equal((await http(server, "/ws", { method: "POST", headers: UPGRADE_HEADERS })).status, 405);
  });
});
