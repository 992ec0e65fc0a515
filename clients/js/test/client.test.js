// The JavaScript client against the real server.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { promisify } from "node:util";
import { ConnectionError, connect, ErrorCode, readMatrix, readTrs } from "sinew-client";
import { within } from "../../../tests/e2e/support/inbox.js";
import { ROOT, serve } from "../../../tests/e2e/support/server.js";

const room = "lab";

/** The next value of an event that `matches`. */
function next(emitter, event, matches = () => true) {
  const value = new Promise((resolve) => emitter.on(event, (value) => matches(value) && resolve(value)));
  return within(value, `the event ${event}`);
}

/** A manual room with an arm of three bones, one metre apart. */
async function setUp(t) {
  const server = await serve(t);
  const client = await connect(server.url);
  t.after(() => client.close());
  const bones = [
    { name: "root" },
    { name: "mid", parent: "root", translation: [1, 0, 0], rotation: [0, 0, Math.SQRT1_2, Math.SQRT1_2] },
    { name: "tip", parent: "mid", translation: [1, 0, 0] },
  ];
  await client.call("rig.define", { rig: "arm", bones });
  await client.call("room.create", { room, clock: "manual" });
  await client.call("actor.add", { room, actor: "a", rig: "arm", position: [0, 0, 5] });
  return { server, client };
}

/** Steps once, and gives the stream's frame of that tick. */
async function step(client, stream) {
  const { tick } = await client.call("room.step", { room });
  return stream.latest?.tick === tick ? stream.latest : next(stream, "frame", (frame) => frame.tick === tick);
}

function assertNear(actual, expected) {
  assert.equal(actual.length, expected.length);
  assert.ok(
    expected.every((value, index) => Math.abs(value - actual[index]) < 1e-5),
    `${actual} is not ${expected}`,
  );
}

test("the client's types name exactly the methods that the server has", async (t) => {
  const { client } = await setUp(t);
  const source = readFileSync(`${ROOT}/clients/js/src/methods.ts`, "utf8");
  const typed = [...source.matchAll(/^ {2}"(\w+\.\w+)"\(/gm)].map(([, name]) => name);
  const served = (await client.call("rpc.discover")).methods.map(({ name }) => name);
  assert.deepEqual(typed.sort(), [...new Set([...served, "rpc.discover"])].sort());
});

test("a refusal is an RpcError, from a call, a batch or a notification", async (t) => {
  const { client } = await setUp(t);
  const refusal = { name: "RpcError", code: ErrorCode.notFound, method: "actor.remove", message: /nobody/ };
  await assert.rejects(client.call("actor.remove", { actor: "nobody" }), refusal);

  const [failed, listed] = await client.batch([
    ["actor.remove", { actor: "nobody" }],
    ["actor.list", { room }],
  ]);
  await assert.rejects(Promise.reject(failed.reason), refusal);
  assert.equal(listed.value.actors[0].actor, "a");
  assert.deepEqual(await client.batch([]), []);

  client.notify("actor.remove", { actor: "nobody" });
  await assert.rejects(Promise.reject(await next(client, "error")), refusal);
});

test("a number that JSON cannot hold is refused before anything is sent", async (t) => {
  const { client } = await setUp(t);
  const bad = { room, actor: "a", scale: Number.NaN };
  await assert.rejects(client.call("actor.set", bad), { name: "RangeError", message: /"scale" is NaN/ });
  await assert.rejects(
    client.batch([
      ["actor.remove", { room, actor: "a" }],
      ["actor.set", bad],
    ]),
    RangeError,
  );
  assert.equal((await client.call("actor.describe", { room, actor: "a" })).scale, 1);
});

test("every form of address connects, and a closed port is named", async (t) => {
  const server = await serve(t);
  const at = `${server.host}:${server.port}`;
  for (const address of [at, `http://${at}/?room=x`, `ws://${at}/ws`, new URL(server.url)]) {
    const client = await connect(address);
    assert.equal(client.resolve("/rigs/x.glb").href, `${server.url}/rigs/x.glb`);
    client.close();
  }
  await server.stop();
  await assert.rejects(connect(at), { name: "ConnectionError", message: new RegExp(`ws://${at}/ws.*ECONNREFUSED`) });
});

test("calls reject and subscriptions end when the connection does", async (t) => {
  const { server, client } = await setUp(t);
  const [mirror, stream] = [await client.watch(room), await client.openStream({ room })];
  const pending = client.call("room.list");
  client.close();
  await assert.rejects(pending, ConnectionError);
  assert.ok(client.closed && mirror.closed && stream.closed);

  const other = await connect(server.url);
  const [reason] = await Promise.all([next(other, "close"), server.stop()]);
  assert.ok(reason instanceof ConnectionError);
  await assert.rejects(other.call("room.list"), ConnectionError);
});

test("a mirror follows changes, a restore and the room's removal", async (t) => {
  const { client } = await setUp(t);
  const mirror = await client.watch(room);
  const after = (kind, call) => Promise.all([next(mirror, "change", (change) => change.kind === kind), call]);
  const { state } = await client.call("room.save", { room });

  const solver = { room, actor: "a", solver: "reach", type: "two_bone", tip: "tip", target: "goal" };
  await after("actor", client.call("solver.add", solver));
  assert.equal(mirror.actors.get("a").solvers[0].root, "root");
  assertNear(mirror.targets.get("goal").position, [1, 1, 5]);
  await after("actor", client.call("actor.remove", { room, actor: "a" }));
  assert.equal(mirror.actors.size, 0);

  await after("room", client.call("room.restore", { room, state }));
  assert.deepEqual([[...mirror.actors.keys()], mirror.targets.size], [["a"], 0]);
  await Promise.all([next(mirror, "close"), client.call("room.remove", { room })]);
});

test("all three formats give the pose that actor.pose gives, across a change of layout", async (t) => {
  const { client } = await setUp(t);
  const formats = ["matrices", "trs", "json"];
  const [matrices, trs, json] = await Promise.all(formats.map((format) => client.openStream({ room, format })));
  await step(client, matrices);
  await client.call("actor.add", { room, actor: "b", rig: "arm", position: [3, 0, 0], scale: 2 });
  await client.call("target.add", { room, target: "goal", position: [1, 2, 3] });
  const arrived = [matrices, trs, json].map((stream) => next(stream, "frame", ({ tick }) => tick === 2));
  await client.call("room.step", { room });
  const frames = await Promise.all(arrived);

  const { matrix } = (await client.call("actor.pose", { room, actor: "b" })).bones[2];
  assertNear(matrix.slice(12), [5, 2, 0, 1]);
  assertNear(readMatrix(frames[0].actors.get("b").data, 2, []), matrix);
  assertNear(readTrs(frames[1].actors.get("b").data, 2).translation, [5, 2, 0]);
  assertNear(frames[2].actors.get("b").bones[2].matrix, matrix);
  for (const { actors, targets } of frames) {
    assert.deepEqual(actors.get("b").placement, { position: [3, 0, 0], rotation: [0, 0, 0, 1], scale: 2 });
    assert.deepEqual([...targets], [["goal", { position: [1, 2, 3], rotation: null }]]);
  }
});

test("a window is acknowledged by itself, or holds frames back until ack is called", async (t) => {
  const { client } = await setUp(t);
  const automatic = await client.openStream({ room, window: 1 });
  const manual = await client.openStream({ room, window: 1, format: "trs", manualAck: true });
  for (let ticks = 0; ticks < 5; ticks++) await step(client, automatic);
  assert.ok(manual.latest.tick <= 1, `tick ${manual.latest.tick} came unacknowledged`);
  manual.ack(manual.latest);
  assert.equal((await next(manual, "frame")).tick, 5);
});

test("closing one of two equal subscriptions leaves the other, even if that is still being opened", async (t) => {
  const { client } = await setUp(t);
  const first = [await client.watch(room), await client.openStream({ room })];
  const opening = Promise.all([client.watch(room), client.openStream({ room })]);
  for (const subscription of first) subscription.close();
  const [mirror, stream] = await opening;

  await Promise.all([next(mirror, "change"), client.call("target.add", { room, target: "goal" })]);
  assert.ok((await step(client, stream)).targets.has("goal"));
  stream.close();
  // The close goes by way of the room, which stream.list does not wait for.
  await client.call("room.describe", { room });
  assert.deepEqual(await client.call("stream.list"), { streams: [] });
});

test("the examples run against the built-in scene", async (t) => {
  const server = await serve(t);
  const run = (name, ...args) =>
    promisify(execFile)(process.execPath, [`${ROOT}/clients/js/examples/${name}`, server.url, ...args], {
      timeout: 60_000,
    });
  const [follow, wave] = await Promise.all([run("follow.js"), run("wave.js", "leftHand", "0.2")]);
  assert.equal(follow.stdout.match(/ head {2}\S+ 1\.\d+ /g).length, 20);
  assert.equal(wave.stderr, "");
});

test("the types list the methods that the server has", async (t) => {
  const server = await serve(t);
  const client = await connect(server.url);
  const source = (file) => readFileSync(`${ROOT}/clients/js/src/${file}.ts`, "utf8");
  const typed = [...source("methods").matchAll(/^ {2}"([\w.]+)"\(/gm)].map((match) => match[1]);
  const { methods } = await client.call("rpc.discover");
  assert.deepEqual(typed.sort(), methods.map(({ name }) => name).sort());
  client.close();
});

test("a stream goes on after another of its id, which had a window, is closed", async (t) => {
  const client = await connect((await serve(t)).url);
  const plain = await client.openStream();
  const windowed = await client.openStream({ window: 2 });
  windowed.close();
  const { tick } = await next(plain, "frame");
  await next(plain, "frame", (frame) => frame.tick > tick + 10);
  client.close();
});

test("text that the server could not read is refused before it is sent", async (t) => {
  const client = await connect((await serve(t)).url);
  for (const data of ["😀".slice(0, 1), "a\0", { "\0": 1 }]) {
    await assert.rejects(client.call("actor.set", { actor: "mannequin", data }), /U\+0000 or half of a character/);
  }
  await client.call("actor.set", { actor: "mannequin", data: "😀" });
  client.close();
});

test("a joint stream gives the same frames in both formats, and leaves out what has no number", async (t) => {
  const { client } = await setUp(t);
  await client.call("rig.load", { rig: "robot", path: "builtin:arm" });
  await client.call("actor.add", { room, actor: "r", rig: "robot" });
  await client.call("solver.add", { room, actor: "r", solver: "arm", type: "arm", tip: "tool", target: "hand" });
  await client.call("joint.report", { room, actor: "r", joints: { elbow: 0.5 } });
  await client.call("joint.move", { room, actor: "r", joints: { shoulder_pan: 1 } });
  const [binary, json] = [
    await client.openJointStream({ room }),
    await client.openJointStream({ room, format: "json" }),
  ];
  const { actors, wall_time } = await step(client, binary);
  const plain = (map) => JSON.parse(JSON.stringify([...map]));
  assert.deepEqual([plain(actors), wall_time], [plain(json.latest.actors), json.latest.wall_time]);
  const { reason, measured, velocities } = actors.get("r");
  assert.deepEqual([reason, measured, velocities.shoulder_pan > 0], ["joint_move", { elbow: 0.5 }, true]);
});

test("upload shows a model in a room, and rejects with the server's cause", async (t) => {
  const { client } = await setUp(t);
  const model = readFileSync(`${ROOT}/build/club.glb`);
  const { rig, actor, units } = await client.upload("a club #1?.glb", model, { room, units: 2 });
  assert.deepEqual([rig, units], ["a club #1?", 2]);
  assert.equal((await client.call("actor.describe", { room, actor })).scale, 2);
  await assert.rejects(client.upload("a.glb", model.subarray(0, 99)), {
    code: ErrorCode.unreadable,
    message: /cut off/,
  });
});
