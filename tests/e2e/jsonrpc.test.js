// The examples of the JSON-RPC 2.0 specification, with this server's methods, on every transport.
import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { request } from "./support/client.js";
import { postRpc } from "./support/http.js";
import { startServer } from "./support/server.js";
import { connectTcp } from "./support/tcp.js";
import { connectWebSocket } from "./support/websocket.js";

/** Calls to one room keep their order, so an answer that a message should not have would come before the marker's. */
async function overStream(connect, server, text, answered) {
  const client = await connect(server);
  client.send(text);
  const answer = answered ? await client.response() : undefined;
  client.send(request("room.describe", {}, "marker"));
  assert.equal(JSON.parse(await client.response()).id, "marker");
  client.close();
  return answer;
}

async function overHttp(server, text, answered) {
  const response = await postRpc(server, text);
  assert.equal(response.status, answered ? 200 : 204);
  return response.text;
}

const TRANSPORTS = {
  TCP: (...rest) => overStream(connectTcp, ...rest),
  WebSocket: (...rest) => overStream(connectWebSocket, ...rest),
  HTTP: overHttp,
};

function summarise(response) {
  if (Array.isArray(response)) return response.map(summarise).sort();
  assert.deepEqual(Object.keys(response).sort(), [response.error ? "error" : "result", "id", "jsonrpc"].sort());
  assert.equal(response.jsonrpc, "2.0");
  return `${JSON.stringify(response.id)} ${response.error?.code ?? "ok"}`;
}

const NOTIFICATION = request("room.describe", { room: "main" });
const MIXED_BATCH = [
  request("room.describe", {}, "1"),
  NOTIFICATION,
  request("room.list", {}, "2"),
  '{"foo": "boo"}',
  request("foo.get", { name: "myself" }, "5"),
  request("rig.list", undefined, "9"),
];

const EXAMPLES = {
  "named parameters": [request("room.describe", { room: "main" }, 3), "3 ok"],
  "positional parameters, which no method takes": [request("room.describe", ["main"], 1), "1 -32602"],
  "a null id": [request("room.list", {}, null), "null ok"],
  "an unknown method": [request("foobar", undefined, "1"), '"1" -32601'],
  "bad JSON": ['{"jsonrpc": "2.0", "method": "foobar, "params": "bar", "baz]', "null -32700"],
  "an invalid request": ['{"jsonrpc": "2.0", "method": 1, "params": "bar"}', "null -32600"],
  "a batch of bad JSON": [`[${request("room.list", {}, "1")}, {"jsonrpc": "2.0", "method"]`, "null -32700"],
  "an empty batch": ["[]", "null -32600"],
  "a batch of one invalid request": ["[1]", ["null -32600"]],
  "a batch of three": ["[1,2,3]", ["null -32600", "null -32600", "null -32600"]],
  "a mixed batch": [`[${MIXED_BATCH}]`, ['"1" ok', '"2" ok', '"5" -32601', '"9" ok', "null -32600"]],
};

const IDS = ["9007199254740993", "-12345678901234567890123", "1.0", "-0", "1e999", '""', '"\\u0041\\/\\"é"'];

const CAUSES = [
  ['{"jsonrpc": "2.0", "id": NaN}', /column 26: NaN/],
  ['{"jsonrpc": "2.0",}', /trailing comma/],
  [`${request("room.list", {}, 1)} x`, /nothing after the value/],
  ["[".repeat(100_000), /deeper than 64/],
];

for (const [transport, exchange] of Object.entries(TRANSPORTS)) {
  describe(`JSON-RPC over ${transport}`, () => {
    let server;
    before(async () => {
      server = await startServer();
    });
    after(() => server.stop());

    for (const [name, [text, wanted]] of Object.entries(EXAMPLES)) {
      test(name, async () => {
        assert.deepEqual(summarise(JSON.parse(await exchange(server, text, true))), wanted);
      });
    }

    test("notifications get no answer, even in a batch or on failure", async () => {
      for (const text of [NOTIFICATION, request("foobar"), `[${NOTIFICATION},${NOTIFICATION}]`]) {
        assert.ok(!(await exchange(server, text, false)));
      }
    });

    test("ids come back exactly", async () => {
      for (const id of IDS) {
        const call = (method) => `{"id": ${id} , "jsonrpc": "2.0", "method": "${method}"}`;
        for (const text of [call("room.describe"), call("foobar"), `[1, ${call("room.list")}]`]) {
          const answer = await exchange(server, text, true);
          assert.ok(answer.includes(`"id":${id},`), `${text} got ${answer.slice(0, 200)}`);
        }
      }
    });

    test("bad JSON is refused with its cause", async () => {
      for (const [text, cause] of CAUSES) {
        assert.match(JSON.parse(await exchange(server, text, true)).error.message, cause);
      }
    });
  });
}
