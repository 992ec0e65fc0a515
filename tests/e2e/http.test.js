import assert from "node:assert/strict";
import { once } from "node:events";
import { request as httpRequest } from "node:http";
import { json } from "node:stream/consumers";
import { after, before, describe, test } from "node:test";
import { request } from "./support/client.js";
import { exchange, http, postRpc } from "./support/http.js";
import { within } from "./support/inbox.js";
import { runSinew, startServer } from "./support/server.js";
import { connectWebSocket, UPGRADE_HEADERS } from "./support/websocket.js";

const LIMIT = 16 << 20;
const CALL = request("room.list", {}, 1);
const POST = "POST /rpc HTTP/1.1\r\nHost: localhost\r\n";

const post = (body, headers = "") => `${POST}${headers}Content-Length: ${body.length}\r\n\r\n${body}`;
const chunk = (text) => `${text.length.toString(16)}\r\n${text}\r\n`;
const statuses = (text) => [...text.matchAll(/HTTP\/1\.1 (\d+) /g)].map((match) => Number(match[1]));

describe("HTTP", () => {
  let server;
  before(async () => {
    server = await startServer();
  });
  after(() => server.stop());

  test("the viewer is served under a policy that allows only itself", async () => {
    const page = await http(server, "/?room=main");
    assert.equal(page.status, 200);
    assert.match(page.headers["content-type"], /^text\/html/);
    assert.deepEqual(page.headers["content-security-policy"].split("; "), [
      "default-src 'none'",
      "script-src 'self'",
      "style-src 'self'",
      "img-src 'self' blob: data:",
      "connect-src 'self' blob: data:",
      "base-uri 'none'",
      "form-action 'none'",
      "frame-ancestors 'self'",
    ]);
    assert.equal(page.headers["x-content-type-options"], "nosniff");
    const head = await exchange(server, "HEAD / HTTP/1.1\r\nHost: localhost\r\n\r\n");
    assert.ok(head.includes(`Content-Length: ${page.bytes.length}\r\n`) && head.endsWith("\r\n\r\n"), head);
  });

  test("a rig's model is served whole, to be cached for good", async () => {
    const { rigs } = JSON.parse((await postRpc(server, request("rig.list", {}, 1))).text).result;
    const { bytes, headers } = await http(server, rigs.find(({ url }) => url).url);
    assert.deepEqual([bytes.toString("latin1", 0, 4), bytes.readUInt32LE(8)], ["glTF", bytes.length]);
    assert.match(headers["cache-control"], /immutable/);
  });

  test("a call may have any content type, and the largest size", async () => {
    const response = await postRpc(server, CALL.padEnd(LIMIT), { "Content-Type": "application/x-www-form-urlencoded" });
    assert.equal(response.headers["content-type"], "application/json");
    assert.ok(JSON.parse(response.text).result);
  });

  test("pipelined requests are answered in order", async () => {
    const chunked = request("room.list", {}, "c");
    const text = await exchange(
      server,
      [
        post(request("room.describe", {}, "a")),
        "GET /missing HTTP/1.1\r\nHost: localhost\r\n\r\n",
        post(request("room.describe")),
        post(request("room.list", {}, "b"), "Connection: Upgrade\r\nUpgrade: h2c\r\n"),
        `${POST}Transfer-Encoding: chunked\r\n\r\n${chunk(chunked.slice(0, 9))}${chunk(chunked.slice(9))}${chunk("")}`,
        post("", "Connection: close\r\n"),
        post(request("room.list", {}, "unheard")),
      ].join(""),
    );
    assert.deepEqual(statuses(text), [200, 404, 204, 200, 200, 200]);
    assert.deepEqual(text.match(/(?<="id":)[^,]+/g), ['"a"', '"b"', '"c"', "null"]);
  });

  test("a client that expects 100 Continue gets it before it sends the body", async () => {
    const outgoing = httpRequest(`${server.url}/rpc`, { method: "POST", headers: { Expect: "100-continue" } });
    await within(once(outgoing, "continue"), "100 Continue");
    outgoing.end(CALL);
    const [response] = await within(once(outgoing, "response"), "the response");
    assert.ok((await json(response)).result);
  });

  const REFUSALS = {
    "an unknown path": ["GET /rigs/../Makefile HTTP/1.1\r\nHost: localhost\r\n\r\n", 404, /nothing is served/],
    "GET of /rpc": ["GET /rpc HTTP/1.1\r\nHost: localhost\r\n\r\n", 405, /Allow: POST/],
    "DELETE of the viewer": ["DELETE / HTTP/1.1\r\nHost: localhost\r\n\r\n", 405, /Allow: GET/],
    "no Host": ["GET / HTTP/1.1\r\n\r\n", 400, /Host header/],
    "a whole URL as the target": ["GET http://localhost/ HTTP/1.1\r\nHost: localhost\r\n\r\n", 400, /no proxy/],
    "a bad header": [`${POST}no colon\r\n\r\n`, 400, /bad HTTP request/],
    "two lengths": [post(CALL, "Transfer-Encoding: chunked\r\n"), 400, /Content-Length/],
    "a cut-off body": [post(CALL).slice(0, -1), 400, /cut off/],
    "an unknown expectation": [post(CALL, "Expect: more\r\n"), 417, /100-continue/],
    "long headers": [post(CALL, `Cookie: ${"a".repeat(40_000)}\r\n`), 431, /32 KiB/],
    "a long body, by its header": [
      `${POST}Expect: 100-continue\r\nContent-Length: ${LIMIT + 1}\r\n\r\n`,
      413,
      /16 MiB/,
    ],
    "a long body, sent whole": [post(CALL.padEnd(LIMIT + 1)), 413, /16 MiB/],
    "a long chunked body": [`${POST}Transfer-Encoding: chunked\r\n\r\n${chunk(" ".repeat(LIMIT + 1))}`, 413, /16 MiB/],
  };
  for (const [name, [bytes, status, cause]] of Object.entries(REFUSALS)) {
    test(`${name} gets ${status}`, async () => {
      const text = await exchange(server, bytes);
      assert.deepEqual(statuses(text.split("\r\n\r\n")[0]), [status]);
      assert.match(text, cause);
    });
  }
});

// The other sites exist only as header text; every request goes to the test's own server.
describe("the Host and Origin guard", () => {
  const ALLOWED = "https://app.example";
  let server;
  before(async () => {
    server = await startServer(["--allow-origin", "HTTPS://App.Example:443/"]);
  });
  after(() => server.stop());

  test("a foreign page gets 403 at every door, is told the cure, and changes nothing", async () => {
    const foreign = [
      { Host: "other.example" },
      { Host: `other.example:${server.port}`, Origin: `http://other.example:${server.port}` },
      { Origin: "https://other.example" },
      { Origin: "null" },
      { Origin: `http://${server.host}:${server.port - 1}` },
      { Origin: "http://app.example" },
    ];
    for (const headers of foreign) {
      const responses = [
        await postRpc(server, request("room.create", { room: "theirs" }, 1), headers),
        await http(server, "/", { headers }),
        await http(server, "/rpc", { method: "OPTIONS", headers }),
        await http(server, "/ws", { headers: { ...UPGRADE_HEADERS, ...headers } }),
      ];
      for (const response of responses) {
        assert.equal(response.status, 403, JSON.stringify(headers));
        assert.match(response.text, /--allow-origin/);
        assert.equal(response.headers["access-control-allow-origin"], undefined);
      }
    }
    assert.doesNotMatch((await postRpc(server, CALL)).text, /theirs/);
  });

  test("each request of a connection is judged, and a repeated header does not pass", async () => {
    const own = "Origin: http://localhost \r\n";
    for (const headers of ["Origin: null\r\n", `${own}Origin: null\r\n`, `Origin:\r\n${own}`, "Host: localhost\r\n"]) {
      assert.deepEqual(statuses(await exchange(server, post(CALL, own) + post(CALL, headers))), [200, 403], headers);
    }
  });

  test("the server's own page passes, also through a mapped port", async () => {
    for (const host of [`${server.host}:${server.port}`, "localhost:8080", "[::1]:8080"]) {
      const headers = { Host: host, Origin: `http://${host}` };
      assert.equal((await postRpc(server, CALL, headers)).status, 200);
      await (await connectWebSocket(server, headers)).call("room.list");
    }
  });

  test("an allowed origin gets CORS, a preflight and a WebSocket", async () => {
    const headers = { Origin: ALLOWED };
    const preflight = await http(server, "/rpc", { method: "OPTIONS", headers });
    assert.equal(preflight.status, 204);
    assert.match(preflight.headers["access-control-allow-methods"], /POST/);
    assert.match(preflight.headers["access-control-allow-headers"], /Content-Type/);
    for (const response of [preflight, await postRpc(server, CALL, headers), await http(server, "/no", { headers })]) {
      assert.equal(response.headers["access-control-allow-origin"], ALLOWED);
      assert.equal(response.headers.vary, "Origin");
    }
    await (await connectWebSocket(server, { ...headers, Host: "app.example" })).call("room.list");
  });

  test("what is no origin stops the server from starting", async () => {
    const { status, stdout, stderr } = await runSinew(["serve", "--listen", "127.0.0.1:0", "--allow-origin", "*"]);
    assert.notEqual(status, 0);
    assert.equal(stdout, "");
    assert.match(stderr, /--allow-origin "\*": name one site/);
  });
});
