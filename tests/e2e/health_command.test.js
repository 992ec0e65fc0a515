import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { test } from "node:test";
import { within } from "./support/inbox.js";
import { runSinew, SINEW, serve } from "./support/server.js";

const WELL = { status: 0, stdout: "ok\n", stderr: "" };
const health = (listen, ...args) => runSinew(["health", ...args], { env: { ...process.env, SINEW_LISTEN: listen } });

/** The address of a stand-in that gives each connection to `treat`. */
async function standIn(t, treat) {
  const server = createServer((socket) => treat(socket.on("error", () => {}).resume())).listen(0, "127.0.0.1");
  t.after(() => server.close());
  await once(server, "listening");
  return `127.0.0.1:${server.address().port}`;
}

test("it follows SINEW_LISTEN, and needs no token even where TLS is a must", async (t) => {
  const env = { ...process.env, SINEW_TOKEN_LIST: `${"a".repeat(32)} admin` };
  const plain = await serve(t, ["builtin:club"], { env });
  assert.deepEqual(await health(`0.0.0.0:${plain.port}`), WELL);
  assert.deepEqual(await health("nonsense:", "--server", plain.url), WELL);

  // startServer would fetch the certificate without TLS.
  const args = ["serve", "builtin:club", "--listen", "127.0.0.1:0", "--tls-self-signed", "--plain-from", "none"];
  const child = spawn(SINEW, args, { env, stdio: ["ignore", "pipe", "ignore"] });
  t.after(() => child.kill());
  const secure = new URL(/https:\S+/.exec(await within(once(child.stdout, "data"), "the server to listen")));
  assert.deepEqual(await health(`127.0.0.1:${secure.port}`), WELL);
  assert.deepEqual(await health("", "--server", secure.origin), WELL);
});

test("a server that is unwell, strange, silent or gone gives status 1 and the cause", async (t) => {
  const unwell = await standIn(t, (socket) => socket.end("HTTP/1.1 503 No\r\n\r\none\x1b\ntwo\n"));
  assert.deepEqual(await health(unwell), { status: 1, stdout: "one\\x1b\ntwo\n", stderr: "" });

  const gone = await serve(t, ["builtin:club"]);
  const cases = [
    [await standIn(t, (socket) => socket.end("hello\r\n\r\n")), /not HTTP/],
    [await standIn(t, () => {}), /did not answer in time/],
    [`${gone.host}:${gone.port}`, /no server answers on 127\.0\.0\.1:/],
  ];
  await gone.stop();
  for (const [address, cause] of cases.reverse()) {
    const { status, stderr } = await health(address);
    assert.equal(status, 1);
    assert.match(stderr, cause);
  }
  assert.equal((await health("ftp://127.0.0.1")).status, 2);
});
