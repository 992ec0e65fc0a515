import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { after, before, describe, test } from "node:test";
import { runSinew, startServer } from "./support/server.js";

describe("sinew call", () => {
  let server;
  before(async () => {
    server = await startServer();
  });
  after(() => server.stop());

  const call = (args, url = server.url, input = "") => runSinew(["call", ...args, "--server", url], { input });

  async function assertFails(run, status, cause) {
    const result = await run;
    assert.deepEqual([result.status, result.stdout], [status, ""], result.stderr);
    assert.match(result.stderr, cause);
  }

  test("the result alone goes to standard output, by any form of address", async () => {
    const address = `${server.host}:${server.port}`;
    for (const url of [
      server.url,
      `${server.url}/`,
      `${server.url}/rpc`,
      `ws://${address}/ws`,
      `tcp://${address}`,
      address,
    ]) {
      const { status, stdout, stderr } = await call(["room.describe"], url);
      assert.deepEqual([status, stderr], [0, ""], url);
      assert.equal(JSON.parse(stdout).room, "main");
    }
  });

  test("parameters come from the argument or from standard input, on any number of lines", async () => {
    const params = '\uFEFF{\r\n  "room": "piped",\r\n  "rate": 30\r\n}\r\n';
    assert.equal((await call(["room.create", "-"], `${server.host}:${server.port}`, params)).status, 0);
    assert.equal(JSON.parse((await call(["room.describe", '{"room": "piped"}'])).stdout).rate, 30);
  });

  test("the server's error goes to standard error, with status 1", async () => {
    await assertFails(call(['no"such']), 1, /no.*such.*-32601/);
    await assertFails(call(["room.describe", '{"room": "attic"}']), 1, /attic/);
    await assertFails(call(["room.create", '{"room": "fast", "rate": 1e999}']), 1, /rate/);
  });

  test("bad parameters are named before anything is sent", async () => {
    await assertFails(call(["room.list", "{'a': 1}"]), 1, /column 2: single quotes/);
    await assertFails(call(["room.list", "[]"]), 1, /must be a JSON object/);
  });

  test("bad usage has status 2", async () => {
    await assertFails(call([]), 2, /METHOD/);
    await assertFails(call(["room.list", "{}", "{}"]), 2, /./);
    await assertFails(call(["room.list"], server.url.replace("http", "ftp")), 2, /HOST:PORT/);
  });

  test("TLS with a server that has none fails, and says so", async () => {
    await assertFails(call(["room.list"], server.url.replace("http", "https")), 1, /does the server speak TLS/);
  });

  test("another kind of server, and then none at all, is reported as such", async () => {
    const other = createServer((request, response) => {
      response.statusCode = request.url === "/stage/rpc" ? 200 : 502;
      response.end("some page\n");
    });
    await once(other.listen(0, "127.0.0.1"), "listening");
    const url = `http://127.0.0.1:${other.address().port}`;
    try {
      await assertFails(call(["room.list"], url), 1, /HTTP status 502: some page/);
      await assertFails(call(["room.list"], `${url}/stage/`), 1, /not JSON-RPC/);
    } finally {
      await new Promise((closed) => other.close(closed));
    }
    await assertFails(call(["room.list"], url), 1, /nothing is listening.*sinew serve/);
  });
});
