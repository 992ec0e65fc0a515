// The limits on how much a client may send, and leave unread.
import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { openSocket, request } from "./support/client.js";
import { exchange, http, postRpc } from "./support/http.js";
import { within } from "./support/inbox.js";
import { assertTurnedOut, lastWords, postHead, STREAMS } from "./support/refusals.js";
import { eventually, openRoom } from "./support/room.js";
import { serve } from "./support/server.js";
import { connectTcp } from "./support/tcp.js";
import { logged } from "./support/tls.js";
import { connectWebSocket, encodeFrame, OPCODE } from "./support/websocket.js";

const LIST = request("room.list", {}, 1);
const MIB = 1 << 20;
const serveWith = (t, ...args) => serve(t, ["builtin:club", ...args]);

/** The parsed answer to one message, on each transport. */
async function answers(server, text) {
  const all = [JSON.parse((await postRpc(server, text)).text)];
  for (const connect of Object.values(STREAMS)) {
    const client = await connect(server);
    client.send(text);
    all.push(JSON.parse(await client.response()));
  }
  return all;
}

test("--max-message takes a message of just that size, and refuses one byte more", async (t) => {
  const server = await serveWith(t, "--max-message", "2K");
  const words = /at most 2 KiB \(--max-message\)/;
  for (const answer of await answers(server, LIST.padEnd(2048))) assert.ok(answer.result);

  const long = LIST.padEnd(2049);
  const chunked = { "Transfer-Encoding": "chunked" };
  for (const { status, text } of [await postRpc(server, long), await postRpc(server, long, chunked)]) {
    assert.deepEqual([status, words.test(text)], [413, true]);
  }
  const [refusal, next] = (await exchange(server, `${long}\n${LIST}\n`)).split("\n");
  assert.match(refusal, words);
  assert.match(next, /"result"/);
  const client = await connectWebSocket(server);
  client.send(long);
  await assertTurnedOut(client, words, 1009);
});

test("--max-message can be raised", async (t) => {
  const client = await connectTcp(await serveWith(t, "--max-message", "20M"));
  client.send(LIST.padEnd(17 * MIB));
  assert.match(await client.response(), /"result"/);
});

test("--max-nesting and --max-batch hold on each transport", async (t) => {
  const server = await serveWith(t, "--max-nesting", "6", "--max-batch", "3");
  const nested = (levels) => `${LIST.slice(0, -1)},"more":${"[".repeat(levels - 1)}${"]".repeat(levels - 1)}}`;
  for (const answer of await answers(server, nested(6))) assert.ok(answer.result);
  for (const levels of [7, 1000]) {
    for (const { error } of await answers(server, nested(levels))) {
      assert.match(error.message, /deeper than 6 levels \(--max-nesting\)/);
    }
  }
  for (const answer of await answers(server, `[${Array(3).fill(LIST)}]`)) assert.equal(answer.length, 3);
  for (const { error } of await answers(server, `[${Array(4).fill(LIST)}]`)) {
    assert.deepEqual(error, { code: -32007, message: "a batch may hold 3 requests (--max-batch)" });
  }
});

test("--max-calls-per-second refuses the excess but no stop, for a moment, and only of that client", async (t) => {
  const server = await serveWith(t, "--max-calls-per-second", "10");
  const burst = `[${[...Array(60).fill(LIST), request("robot.stop", {}, "stop")]}]`;
  for (const batch of await answers(server, burst)) {
    assert.ok(batch.slice(0, 10).every(({ result }) => result));
    const refused = batch.filter(({ error }) => /10 calls a second \(--max-calls-per-second\)/.test(error?.message));
    assert.ok(refused.length > 30 && refused.every(({ id, error }) => id === 1 && error.code === -32007));
  }
  // Over HTTP a new connection brings no new allowance.
  await eventually(async () => {
    const calls = await Promise.all(Array.from({ length: 30 }, () => postRpc(server, LIST)));
    return calls.some(({ text }) => text.includes("--max-calls-per-second"));
  }, "a refusal over HTTP");
  await eventually(async () => (await postRpc(server, LIST)).text.includes("result"), "the allowance to return");
});

test("by default a client may send thousands of target.set at once", async (t) => {
  const room = await openRoom(t, { args: ["builtin:club"] });
  await room.call("target.add", { target: "hand", position: [0, 0, 0] });
  const update = request("target.set", { room: room.room, target: "hand", position: [1, 2, 3] });
  room.client.send(Array(10_000).fill(update).join("\n"));
  await room.call("room.describe");
  assert.deepEqual(room.client.notifications("server.error"), []);
});

test("past --max-total-input, whoever keeps the most is closed, and small calls go on", async (t) => {
  const server = await serveWith(t, "--max-total-input", "1M");
  const words = /1 MiB together \(--max-total-input\)/;
  const modest = await connectTcp(server);
  modest.socket.write(LIST.padEnd(300_000));
  const filler = Buffer.alloc(900_000, " ");

  const line = await connectTcp(server);
  line.socket.write(`[${filler}`);
  await assertTurnedOut(line, words);
  const message = await connectWebSocket(server);
  message.sendFrame(OPCODE.text, filler, { fin: false });
  await assertTurnedOut(message, words, 1013);
  const body = await openSocket(server);
  body.write(postHead(MIB) + filler);
  assert.match(await lastWords(body), /^HTTP\/1.1 503 .*--max-total-input/s);

  modest.send("");
  assert.match(await modest.response(), /"result"/);
  modest.send(LIST.padEnd(900_000));
  assert.match(await modest.response(), /"result"/);
});

/** A room with an actor that takes 20 kB to describe. Gives it, and calls that ask for `bytes` of answers. */
async function openWordyRoom(t, ...args) {
  const room = await openRoom(t, { args: ["builtin:club", ...args] });
  await room.call("actor.add", { actor: "a", rig: "figure", data: "x".repeat(20_000) });
  const call = request("actor.describe", { room: room.room, actor: "a" }, 1);
  return [room, (bytes) => Array(Math.ceil(bytes / 20_000)).fill(call)];
}

for (const [transport, connect] of Object.entries(STREAMS)) {
  for (const [flag, closeCode] of [
    ["--max-output", 1008],
    ["--max-total-output", 1013],
  ]) {
    test(`${flag} closes a ${transport} client that does not read, and no other`, async (t) => {
      const [room, callsFor] = await openWordyRoom(t, flag, "2M");
      const deaf = await connect(room.server);
      deaf.socket.pause();
      for (const call of callsFor(16 * MIB)) deaf.send(call);
      await logged(room.server, new RegExp(`closing a client at 127.0.0.1: .*\\(${flag}\\)`));
      deaf.socket.resume();
      await assertTurnedOut(deaf, new RegExp(`2 MiB .*\\(${flag}\\)`), closeCode);
      await room.call("actor.describe", { actor: "a" });
    });
  }
}

test("--max-total-output counts what clients share once, and cuts off an HTTP answer that is not read", async (t) => {
  const [room, callsFor] = await openWordyRoom(t, "--max-total-output", "4M");
  const { length } = (await http(room.server, "/viewer.js")).bytes;
  const fetchers = await Promise.all(Array.from({ length: 30 }, () => openSocket(room.server)));
  for (const socket of fetchers) socket.write("GET /viewer.js HTTP/1.0\r\n\r\n");
  await sleep(200);
  for (const socket of fetchers) assert.ok(Buffer.byteLength(await lastWords(socket)) > length);

  const deaf = await openSocket(room.server);
  const batch = `[${callsFor(16 * MIB)}]`;
  deaf.write(postHead(batch.length) + batch);
  await logged(room.server, /--max-total-output/);
  assert.ok((await lastWords(deaf)).length < 16 * MIB);
});

test("pongs pass the answers that wait for a congested client, and keep their order", async (t) => {
  for (const args of [[], ["--tls-self-signed"]]) {
    const [room, callsFor] = await openWordyRoom(t, ...args);
    const client = await connectWebSocket(room.server);
    const mark = async (name) => {
      client.notify("target.add", { room: room.room, target: name, position: [0, 0, 0] });
      await eventually(
        async () => (await room.client.ask("target.describe", { room: room.room, target: name })).result,
      );
    };
    client.socket.pause();
    const calls = callsFor(16 * MIB);
    for (const call of calls) client.send(call);
    await mark("asked");
    client.socket.write(Buffer.concat(["1", "2", "3"].map((payload) => encodeFrame(OPCODE.ping, payload))));
    await mark("pinged");
    client.socket.resume();
    await eventually(() => client.inbox.items.length === calls.length + 3, "every answer and pong");
    const at = client.inbox.items.findIndex(({ opcode }) => opcode === OPCODE.pong);
    assert.ok(at < calls.length / 2, `the first pong came after ${at} of ${calls.length} answers`);
    assert.equal(`${await client.pong()}${await client.pong()}${await client.pong()}`, "123");
  }
});

test("pongs flow to a viewer that reads more slowly than its frames come", async (t) => {
  const room = await openRoom(t, { args: ["builtin:club"], clock: "live" });
  for (let i = 0; i < 40; i++) await room.call("actor.add", { actor: `a${i}`, rig: "figure" });
  const viewer = await connectWebSocket(room.server);
  await viewer.call("stream.open", { room: room.room });
  viewer.socket.pause();
  const skipped = async () => /^sinew_frames_skipped_total [1-9]/m.test((await http(room.server, "/metrics")).text);
  await eventually(skipped, "frames to be skipped");
  const sip = setInterval(() => viewer.socket.read(), 20);
  t.after(() => clearInterval(sip));
  for (const payload of ["one", "two"]) {
    viewer.sendFrame(OPCODE.ping, payload);
    assert.equal(`${await viewer.pong()}`, payload);
  }
});

test("the limits on uploads are named", async (t) => {
  const server = await serveWith(t, "--max-upload", "8K", "--max-uploads", "2", "--max-total-upload", "10K");
  const put = (size) => http(server, "/rigs/a.glb", { method: "PUT", body: Buffer.alloc(size) });
  async function begin(size) {
    const socket = await openSocket(server);
    socket.write(postHead(size, "/rigs/a.glb").replace("\r\n", "\r\nExpect: 100-continue\r\n"));
    await within(once(socket, "data"), "100 Continue");
  }
  const assertRefused = ({ status, text }, wanted, words) => assert.ok(status === wanted && words.test(text), text);
  assertRefused(await put(8193), 413, /at most 8 KiB \(--max-upload\)/);
  await begin(8192);
  assertRefused(await put(2049), 503, /10 KiB together \(--max-total-upload\); try again/);
  await begin(1000);
  assertRefused(await put(1000), 503, /2 uploads are under way \(--max-uploads\); try again/);
});
