// Where tokens come from, how they are withdrawn, and what a stranger can make the server do.
import assert from "node:assert/strict";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { request } from "./support/client.js";
import { scratchFolder } from "./support/folder.js";
import { exchange, http, postRpc } from "./support/http.js";
import { eventually } from "./support/room.js";
import { runSinew, serve } from "./support/server.js";
import { connectTcp } from "./support/tcp.js";
import { logged } from "./support/tls.js";
import { bearer, connectWith, serveGuarded, TOKEN_LINES, TOKENS, UNAUTHORIZED, WRONG } from "./support/tokens.js";
import { connectWebSocket, OPCODE } from "./support/websocket.js";

const DESCRIBE = request("client.describe", {}, 1);
const withEnv = (more) => ({ env: { ...process.env, ...more } });

async function grantOf(server, token) {
  const { status, text } = await postRpc(server, DESCRIBE, bearer(token));
  if (status !== 200) return status;
  const { role, rooms } = JSON.parse(text).result;
  return [role, rooms];
}

async function reload(server, content, expected = /read again/) {
  if (content === null) rmSync(server.tokenFile);
  else writeFileSync(server.tokenFile, content);
  server.output.stderr = "";
  server.process.kill("SIGHUP");
  await logged(server, expected);
}

test("a file is read as editors save it", async (t) => {
  const server = await serveGuarded(t);
  const lines = [
    "# who may come",
    "",
    `\t${TOKENS.view}\tVIEW  # Zoë; hers`,
    `"${TOKENS.play}"\u00a0play a, "b #;c"  `,
  ];
  const utf16 = Buffer.from(`\ufeff${lines.join("\r\n")}`, "utf16le");
  const forms = [
    lines.join("\n"),
    `\ufeff${lines.join("\r\n")}\r\n`,
    lines.join("\r"),
    utf16,
    Buffer.from(utf16).swap16(),
  ];
  for (const content of forms) {
    await reload(server, content);
    assert.deepEqual(await grantOf(server, TOKENS.view), ["view", null]);
    assert.deepEqual(await grantOf(server, TOKENS.play), ["play", ["a", "b #;c"]]);
    assert.equal(await grantOf(server, TOKENS.admin), 401);
  }
});

test("a bad list stops the start, names its line, and repeats none of it", async (t) => {
  const file = join(scratchFolder(t), "tokens");
  const { admin, view } = TOKENS;
  const cases = [
    [admin, /line 1: write the token, then its role/],
    [`\n\r\nadmin ${admin}`, /line 3: write the token, then its role/],
    ["SeCrEt admin", /16 to 255 characters/],
    [`“${admin}” admin`, /only letters, digits/],
    [`${admin} admin\n${admin} view`, /line 2: a token is listed twice/],
    [`${view} view ${admin} admin`, /two tokens seem to share it/],
    [`${admin} admin "open`, /a quote is not closed/],
    ["anyone admin", /cannot be admin/],
    [`${admin} admin\0\0\0`, /is not text/],
  ];
  for (const [content, cause] of cases) {
    writeFileSync(file, content);
    const { status, stderr } = await runSinew(["serve", "--listen", "127.0.0.1:0", "--tokens", file]);
    assert.equal(status, 1);
    assert.match(stderr, cause);
    assert.doesNotMatch(stderr, /SeCrEt/);
  }
  const { stderr } = await runSinew(["serve", "--listen", "127.0.0.1:0"], withEnv({ SINEW_TOKENS: `${admin} admin` }));
  assert.match(stderr, /the file that --tokens names: no such file.*SINEW_TOKEN_LIST/);
  assert.doesNotMatch(stderr, /SeCrEt/);
});

test("sinew token makes lines that the environment can hold, which is then wiped", async (t) => {
  const room = 'a "b"; \\c';
  const lines = [
    (await runSinew(["token", "admin"])).stdout,
    (await runSinew(["token", "play", "plaza", room])).stdout,
  ];
  const [first, second] = lines.map((line) => /^([0-9a-f]{48}) /.exec(line)[1]);
  const server = await serve(t, [], withEnv({ SINEW_TOKEN_LIST: lines.map((line) => line.trim()).join(";") }));
  assert.deepEqual(await grantOf(server, first), ["admin", null]);
  assert.deepEqual(await grantOf(server, second), ["play", ["plaza", room]]);
  assert.equal(await grantOf(server), 401);
  const environment = readFileSync(`/proc/${server.process.pid}/environ`, "latin1");
  assert.ok(environment.includes("SINEW_TOKEN_LIST=") && !environment.includes(first));
  assert.equal((await runSinew(["token", "root"])).status, 2);
});

test("an address beyond loopback is refused before it is bound, and --open goes with no tokens", async () => {
  for (const address of ["0.0.0.0:0", "[::]:0"]) {
    const { status, stdout, stderr } = await runSinew(["serve", "--listen", address]);
    assert.deepEqual([status, stdout], [2, ""]);
    assert.match(stderr, /needs tokens.*or --open/);
  }
  const both = await runSinew(
    ["serve", "--listen", "127.0.0.1:0", "--open"],
    withEnv({ SINEW_TOKEN_LIST: TOKEN_LINES[0] }),
  );
  assert.equal(both.status, 2);
});

test("with no tokens, everyone is admin, whatever they show", async (t) => {
  const server = await serve(t);
  assert.deepEqual(await grantOf(server, WRONG), ["admin", null]);
  assert.equal((await (await connectWith(server, WRONG)).call("client.describe")).role, "admin");
});

test("SIGHUP closes the connections of tokens that are gone or changed, and no other", async (t) => {
  const server = await serveGuarded(t);
  const [player, confined, admin] = await Promise.all(
    ["play", "confined", "admin"].map((name) => connectWith(server, TOKENS[name])),
  );
  const silent = await connectWebSocket(server, bearer(TOKENS.view));
  await player.call("actor.add", { actor: "mine", rig: "mannequin", owned: true });

  await reload(server, `${TOKENS.admin} admin\nSeCrEt`, /the tokens stay as they were: .*line 2/);
  await reload(server, null, /the tokens stay as they were/);
  assert.doesNotMatch(server.output.stderr, /SeCrEt/);
  await player.call("actor.set", { actor: "mine", scale: 2 });

  await reload(server, `${TOKENS.admin} admin\n${TOKENS.confined} admin pose\n${WRONG} view`);
  for (const client of [player, confined, silent])
    assert.deepEqual(JSON.parse(await client.response()).error, {
      code: UNAUTHORIZED,
      message: "the token was withdrawn",
    });
  await Promise.all([player.closed(), confined.closed()]);
  assert.equal((await silent.closeFrame()).code, 1008);
  await eventually(async () => (await admin.ask("actor.describe", { actor: "mine" })).error, "its actor to leave");
  assert.deepEqual([await grantOf(server, TOKENS.play), await grantOf(server, WRONG)], [401, ["view", null]]);
});

test("a stranger is refused at the head of anything large, and does not stay", async (t) => {
  const server = await serveGuarded(t, ["--max-handshake-time", "1"]);
  for (const line of ["POST /rpc", "PUT /rigs/a.glb", "GET /"]) {
    const head = `${line} HTTP/1.1\r\nHost: localhost\r\nContent-Length: 1000000\r\nExpect: 100-continue\r\n\r\n`;
    assert.match(await exchange(server, head), /^HTTP\/1.1 401 .*Connection: close/s, line);
  }
  const [long, dripping] = [await connectTcp(server), await connectTcp(server)];
  long.socket.write(`{"a": "${"x".repeat(2000)}`);
  dripping.socket.write("\t\n{");
  const [huge, idle] = [await connectWebSocket(server), await connectWebSocket(server)];
  huge.sendFrame(OPCODE.text, "", { length: 1 << 20 });
  const member = await connectWith(server, TOKENS.view);

  for (const client of [long, huge]) assert.match(await client.response(), /without a token.* at most 1 KiB/);
  for (const client of [dripping, idle]) assert.match(await client.response(), /--max-handshake-time/);
  await Promise.all([long, huge, dripping, idle].map((client) => client.closed()));
  assert.match((await member.refusal("rig.describe", { rig: "x".repeat(100000) })).message, /"rig"/);
});

test("a guest sends nothing large and uploads nothing, and may show a token first", async (t) => {
  const server = await serveGuarded(t, [], { more: ["anyone control"] });
  assert.equal((await http(server, "/rigs/a.glb", { method: "PUT", body: "x" })).status, 401);
  assert.equal((await http(server, "/metrics")).status, 401);
  assert.equal((await postRpc(server, DESCRIBE.padEnd(70000))).status, 401);
  assert.equal(await grantOf(server, WRONG), 401);

  const guest = await connectTcp(server);
  assert.equal((await guest.call("client.describe")).guest, true);
  assert.equal((await guest.refusal("client.authenticate", { token: WRONG })).code, UNAUTHORIZED);
  assert.equal((await guest.call("client.authenticate", { token: TOKENS.view })).role, "view");
  assert.match((await guest.refusal("client.authenticate", { token: TOKENS.admin })).message, /one token/);
});

test("requests that share a connection, as through a proxy, share no token and no actors", async (t) => {
  const server = await serveGuarded(t);
  const post = (token, text) =>
    `POST /rpc HTTP/1.1\r\nHost: localhost\r\n${token ? `Authorization: bearer ${token}\r\n` : ""}` +
    `Content-Length: ${text.length}\r\n\r\n${text}`;
  const tokens = [TOKENS.admin, TOKENS.admin, TOKENS.view, undefined];
  const answers = await exchange(server, tokens.map((token) => post(token, DESCRIBE)).join(""));
  const [first, second, third] = [...answers.matchAll(/"client":(\d+),"role":"(\w+)"/g)].map((match) => match.slice(1));
  assert.deepEqual(second, first);
  assert.ok(third[0] !== first[0] && third[1] === "view");
  assert.match(answers, /HTTP\/1.1 401 /);
});

test("any Host will do where a token is needed, but no other site's page", async (t) => {
  const ask = (server, Origin) => postRpc(server, DESCRIBE, { Host: "sinew.example", Origin, ...bearer(TOKENS.view) });
  const server = await serveGuarded(t);
  assert.equal((await ask(server, "https://sinew.example")).status, 200);
  assert.equal((await ask(server, "https://other.example")).status, 403);
  await reload(server, `${TOKENS.view} view\nanyone view`);
  assert.equal((await ask(server, "https://sinew.example")).status, 403);
});
