// Other people's WebSocket clients, plain and over TLS. tests/browser/tls.test.js has Chromium.
// Each stays quiet for longer than --max-idle-time, so it must answer the server's pings.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import WebSocket from "ws";
import { request } from "./support/client.js";
import { scratchFolder } from "./support/folder.js";
import { decodeHeader } from "./support/frame.js";
import { Inbox, PATIENCE_MS, within } from "./support/inbox.js";
import { ROOT, serve } from "./support/server.js";

const PYTHON = process.env.WEBSOCKETS_PYTHON ?? "/usr/bin/python3";
const socketUrl = (server) => `${server.url.replace("http", "ws")}/ws`;

function assertSession({ ticks, code }) {
  assert.deepEqual(
    ticks,
    [0, 1, 2, 3, 4].map((i) => ticks[0] + i),
  );
  assert.equal(code, 1000);
}

describe("a library's client", { concurrency: true }, () => {
  for (const [way, flags] of Object.entries({ plain: [], TLS: ["--tls-self-signed"] })) {
    const args = ["builtin:club", "--max-idle-time", "2", ...flags];

    test(`node's ws, ${way}`, async (t) => {
      const server = await serve(t, args);
      const socket = new WebSocket(socketUrl(server), { ca: server.ca });
      const frames = new Inbox();
      socket.on("message", (bytes, binary) => binary && frames.put(decodeHeader(bytes)));
      await within(once(socket, "open"), "the handshake");
      socket.send(request("room.watch", {}, 1));
      await sleep(3000);
      socket.ping("hello");
      assert.equal(`${await within(once(socket, "pong"), "a pong")}`, "hello");
      socket.send(" ".repeat(100_000), { fin: false });
      socket.send(request("stream.open", {}, 2));
      const ticks = [];
      while (ticks.length < 5) ticks.push((await frames.take(() => true, "a frame")).tick);
      socket.close(1000);
      assertSession({ ticks, code: (await within(once(socket, "close"), "the close"))[0] });
    });

    test(`Python's websockets, ${way}`, async (t) => {
      const server = await serve(t, args);
      const words = [join(ROOT, "tests/e2e/support/websockets_client.py"), socketUrl(server)];
      if (server.ca) {
        words.push(join(scratchFolder(t), "sinew.crt"));
        writeFileSync(words.at(-1), server.ca);
      }
      assertSession(JSON.parse((await promisify(execFile)(PYTHON, words, { timeout: PATIENCE_MS })).stdout));
    });
  }
});
