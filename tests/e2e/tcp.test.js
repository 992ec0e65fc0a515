import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { request } from "./support/client.js";
import { exchange } from "./support/http.js";
import { startServer } from "./support/server.js";

const LIMIT = 16 << 20;

describe("TCP lines", () => {
  let server;
  before(async () => {
    server = await startServer();
  });
  after(() => server.stop());

  /** Each answer's error code, or else its id, up to the server's close after ours. */
  async function outcomes(bytes) {
    const lines = (await exchange(server, bytes)).split("\n");
    assert.equal(lines.pop(), "");
    return lines.map((line) => JSON.parse(line)).map(({ id, error }) => error?.code ?? id);
  }
  const list = (id) => request("room.list", {}, id);

  test("a file as an editor saves it reads like a clean one", async () => {
    assert.deepEqual(await outcomes(`\uFEFF${list(1)}\r\n\r\n \t\n  ${list(2)}\n${list(3)}`), [1, 2, 3]);
  });

  test("a bad line gets an error, and the next is served", async () => {
    const bad = ["hello there", "GET", '{"a": ', '"\xff"'];
    for (const line of bad) {
      assert.deepEqual(await outcomes(Buffer.from(`${line}\n${list(1)}\n`, "latin1")), [-32700, 1], line);
    }
  });

  test("a line of the largest size is served, and a longer one skipped with an error", async () => {
    const lines = [`${list(1).padEnd(LIMIT)}\r`, list(2).padEnd(LIMIT + 1), list(3)];
    assert.deepEqual(await outcomes(lines.join("\n")), [1, -32007, 3]);
  });

  test("a client that closes its sending side still gets every answer, in order", async () => {
    const steps = Array.from({ length: 2000 }, (_, id) => request("room.step", { room: "lab" }, id + 1));
    const lines = [request("room.create", { room: "lab", clock: "manual" }, 0), ...steps];
    assert.deepEqual(await outcomes(lines.join("\n")), [...lines.keys()]);
  });

  test("a client that says nothing is closed without a word", async () => {
    assert.deepEqual(await outcomes(""), []);
  });
});
