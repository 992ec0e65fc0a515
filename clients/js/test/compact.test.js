// The compact format: its test vectors, and a real server's frames against `trs`.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { CompactDecoder, connect, ProtocolError, readTrs, streamOf } from "sinew-client";
import { eventually } from "../../../tests/browser/support/viewer-page.js";
import { within } from "../../../tests/e2e/support/inbox.js";
import { ROOT, serve } from "../../../tests/e2e/support/server.js";

const { layout, frames, malformed } = JSON.parse(readFileSync(`${ROOT}/tests/vectors/compact.json`, "utf8"));
const bytesOf = ({ hex }) => Buffer.from(hex, "hex");
const room = "lab";

function assertNear(actual, expected, limit, what) {
  assert.equal(actual.length, expected.length, what);
  const worst = Math.max(0, ...expected.map((value, index) => Math.abs(actual[index] - value)));
  assert.ok(worst <= limit, `${what} is off by ${worst}`);
}

function checkVector(decoder, vector) {
  const { layout: _, actors, targets, ...header } = decoder.decode(bytesOf(vector), layout);
  assert.deepEqual({ ...header, age: vector.header.age }, vector.header);
  assert.equal(streamOf(bytesOf(vector)), layout.stream);
  const numbersOf = ({ position, rotation, scale }) => [position, rotation ?? [], scale ?? []].flat();
  for (const [index, { tick, jumps, placement, data, weights }] of [...actors.values()].entries()) {
    const wanted = vector.actors[index];
    assert.equal(tick === header.tick, wanted !== null, vector.name);
    if (!wanted) continue;
    assert.equal(jumps, wanted.jumps, vector.name);
    assertNear(numbersOf(placement), numbersOf(wanted), 1e-9, vector.name);
    assertNear([...data, ...weights], wanted.pose, 1e-6, vector.name);
  }
  assertNear([...targets.values()].flatMap(numbersOf), vector.targets.flatMap(numbersOf), 1e-9, vector.name);
}

test("the vectors decode, also with any frame but a key frame left out", () => {
  for (const leftOut of [null, ...frames.filter(({ header }) => header.age > 0)]) {
    const decoder = new CompactDecoder();
    for (const vector of frames) if (vector !== leftOut) checkVector(decoder, vector);
  }
});

test("a malformed frame is refused, and the next decodes", () => {
  const first = frames[0].hex;
  const cut = Array.from({ length: first.length / 2 }, (_, size) => ({ name: size, hex: first.slice(0, 2 * size) }));
  const decoder = new CompactDecoder();
  assert.throws(() => decoder.decode(bytesOf(frames[1]), layout), /needs key frame 120/);
  assert.throws(() => decoder.decode(bytesOf(frames[0]), { ...layout, format: "trs" }), /misfits/);
  checkVector(decoder, frames[0]);
  for (const vector of [...malformed, ...cut]) {
    assert.throws(() => decoder.decode(bytesOf(vector), layout), ProtocolError, `${vector.name}`);
    checkVector(decoder, frames[1]);
  }
});

/** Two running mannequins, 100 m apart. */
async function setUp(t, clock) {
  const { url } = await serve(t, ["builtin:pose"]);
  async function join() {
    const client = await connect(url);
    t.after(() => client.close());
    return client;
  }
  const client = await join();
  const call = (method, params) => client.call(method, { room, ...params });
  const [{ rig }] = (await client.call("actor.list")).actors;
  await call("room.create", { clock });
  await call("target.add", { target: "cup", position: [1, 2, 3] });
  for (const [actor, x] of Object.entries({ near: 0, far: 100 })) {
    await call("actor.add", { actor, rig, position: [x, 0, 0] });
    await call("actor.set", { actor, velocity: [0, 0, 2] });
    await call("actor.play", { actor, clip: "run" });
  }
  return { client, call, join };
}

function assertSamePoses(compact, exact) {
  for (const [name, { placement, bones, data }] of exact.actors) {
    const actor = compact.actors.get(name);
    assertNear(actor.placement.position, placement.position, 1e-3, name);
    for (const index of bones.keys()) {
      const [got, wanted] = [readTrs(actor.data, index), readTrs(data, index)];
      const sign = Math.sign(got.rotation.reduce((sum, part, axis) => sum + part * wanted.rotation[axis], 0));
      const rotation = [...got.rotation].map((part) => sign * part);
      assertNear(rotation, [...wanted.rotation], 0.0087 / 2, bones[index].name);
      assertNear([...got.translation, ...got.scale], [...wanted.translation, ...wanted.scale], 1e-3, bones[index].name);
    }
  }
  assertNear(compact.targets.get("cup").position, exact.targets.get("cup").position, 1e-3, "the cup");
}

test("compact streams agree with trs: one that skips frames, one that joins late, and a twin", async (t) => {
  const { client, call, join } = await setUp(t, "manual");
  const exact = await client.openStream({ room, format: "trs", space: "local" });
  const open = async (on, more) => on.openStream({ room, format: "compact", ...more });
  const slow = await open(await join(), { window: 1, manualAck: true });
  const streams = [await open(client)];
  let seen = 0;
  slow.on("frame", () => seen++);
  for (let round = 0; round < 30; round++) {
    if (round === 7) streams.push(await open(await join()));
    if (round === 11) streams.push(await open(client));
    const { tick } = await call("room.step", { ticks: 1 + (round % 4) });
    const looks = round % 10 === 9;
    for (const stream of [exact, ...streams, ...(looks ? [slow] : [])]) {
      await eventually(() => {
        if (stream.latest) stream.ack(stream.latest);
        assert.equal(stream.latest?.tick, tick);
      });
      assertSamePoses(stream.latest, exact.latest);
    }
  }
  assert.ok(seen < 15, `the slow reader got ${seen} frames`);
});

/** Samples until `count` more ticks have been shown, and gives each sample's tick and the actors' places along Z. */
async function watch(playback, count) {
  const samples = [];
  let timer;
  const done = new Promise((resolve) => {
    timer = setInterval(() => {
      const frame = playback.sample();
      if (!frame || frame.tick === samples.at(-1)?.tick) return;
      const [near, far] = [...frame.actors.values()].map(({ placement }) => placement.position[2]);
      samples.push({ tick: frame.tick, near, far });
      if (frame.tick > samples[0].tick + count) resolve(samples);
    }, 4);
  });
  return within(done, "the samples").finally(() => clearInterval(timer));
}

test("a playback carries on through a new tuning, and moves a far actor between its frames", async (t) => {
  const { client } = await setUp(t, "live");
  const playback = await client.play({ room });
  assert.throws(() => playback.moveTo([0, 0, 0]), /movable/);
  await assert.rejects(playback.tune({ far: 10 }), /around/);
  const before = await watch(playback, 10);
  await playback.tune({ around: { position: [0, 0, 0], movable: true }, far: 10 });
  const after = await watch(playback, 150);
  const all = [...before, ...after];
  assert.ok(all.slice(1).every(({ tick, far }, index) => tick > all[index].tick && far >= all[index].far - 2e-3));
  const behind = (samples, name) => samples.map(({ near, far }) => (name === "far" ? near - far : far - near));
  const lag = behind(after.slice(-30), "far");
  assert.ok(Math.max(...lag) > 0.05 && Math.max(...lag) < 2.1, `the far actor is ${lag} m behind`);
  // At five frames a second and a key frame now and then, it would stand in few places.
  assert.ok(new Set(after.map(({ far }) => far)).size > after.length / 2);

  playback.moveTo([100, 0, 0]);
  await eventually(async () => assert.ok(Math.min(...behind(await watch(playback, 20), "near")) > 0.05));
  assert.equal((await client.call("stream.list")).streams.length, 1);
});

test("acknowledgements are few, and none is left owing", async (t) => {
  const { client, call } = await setUp(t, "manual");
  const stream = await client.openStream({ room, format: "compact", window: 8, manualAck: true });
  const received = [];
  stream.on("frame", (frame) => received.push(frame));
  for (let step = 0; step < 6; step++) await call("room.step");
  await eventually(() => assert.equal(received.length, 6));
  const acknowledged = [];
  client.on("call", ({ method, params }) => method === "stream.ack" && acknowledged.push(params.tick));
  for (const frame of received) stream.ack(frame);
  assert.deepEqual(acknowledged, [received[3].tick]);
  await eventually(() => assert.deepEqual(acknowledged, [received[3].tick, received[5].tick]));
});
