// A room's clock, the order of its calls, and its saved state.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { addPerformer, eventually, openRoom } from "./support/room.js";
import { ownerOf } from "./support/server.js";

test("a manual room stands still until it is stepped, by 1 / rate", async (t) => {
  const room = await openRoom(t, { rate: 50 });
  const live = await room.create("live", { clock: "live", rate: 200 });
  await eventually(async () => (await live.call("room.describe")).tick >= 10, "the live room to tick");
  assert.deepEqual(await room.step(), { tick: 1, time: 0.02 });
  assert.deepEqual(await room.step(49999), { tick: 50000, time: 1000 });
  assert.match((await live.refusal("room.step")).message, /live clock/);
});

test("a batch lands in one tick, though some of its calls fail", async (t) => {
  const room = await openRoom(t, { clock: "live", rate: 1000 });
  await room.call("room.watch");
  const adds = Array.from({ length: 300 }, (_, i) => ["actor.add", { actor: `a${i}`, rig: "figure" }]);
  const responses = await room.batch([...adds.slice(0, 100), adds[0], ...adds.slice(100)]);
  assert.deepEqual(
    responses.flatMap(({ error }, index) => (error ? [[index, error.code]] : [])),
    [[100, -32002]],
  );
  const ticks = room.client.notifications("room.changed").map(({ tick }) => tick);
  assert.deepEqual(ticks, Array(300).fill(ticks[0]));
});

test("a step in a batch parts the calls before it from those after", async (t) => {
  const room = await openRoom(t);
  const responses = await room.batch([["room.describe"], ["room.step", { ticks: 5000 }], ["room.describe"]]);
  assert.deepEqual(
    responses.map(({ result }) => result.tick),
    [0, 5000, 5000],
  );
});

test("calls that are sent without waiting keep their order, behind a rig.load too", async (t) => {
  const room = await openRoom(t);
  const actor = "a";
  const answers = await Promise.all([
    room.client.call("rig.load", { rig: "late", path: "builtin:mannequin", units: 2 }),
    room.call("actor.add", { actor, rig: "late" }),
    room.client.refusal("rig.load", { rig: "lost", path: "no such file.glb" }),
    room.call("actor.set", { actor, velocity: [1, 0, 0] }),
    room.step(120),
    room.call("actor.describe", { actor }),
  ]);
  const { scale, position } = answers.at(-1);
  assert.equal(scale, 2);
  assert.ok(Math.abs(position[0] - 2) < 1e-12, `it travelled ${position[0]} m`);
});

test("a restored room goes on exactly as the one that was saved, on another server too", async (t) => {
  const room = await openRoom(t);
  await addPerformer(room, "a");
  await room.call("actor.set", { actor: "a", velocity: [0.3, 0, 1.1] });
  await room.call("target.set", { target: "a's hand", position: [0.1, 0, 0.3], frame: { actor: "a", bone: "chest" } });
  await room.step(20);
  await room.call("actor.play", { actor: "a", clip: "run", fade: 1 });
  await room.step(7);
  const { state } = await room.call("room.save");
  const saved = await room.hash();

  const copy = await openRoom(t);
  await copy.call("actor.add", { actor: "replaced", rig: "figure" });
  await copy.call("room.restore", { state });
  assert.equal(await copy.hash(), saved);
  await Promise.all([room.step(40), copy.step(40)]);
  const later = await room.hash();
  assert.notEqual(later, saved);
  assert.equal(await copy.hash(), later);
  assert.deepEqual(await copy.matrices("a"), await room.matrices("a"));
});

test("a restore takes time back, while the tick and the epoch grow and streams go on", async (t) => {
  const room = await openRoom(t);
  await addPerformer(room, "a");
  await room.step(30);
  const { state } = await room.call("room.save");
  await room.call("stream.open");
  await room.step(30);
  await room.call("room.restore", { state });
  await room.step();

  const before = await room.client.frame(({ tick }) => tick === 31);
  const after = await room.client.frame(({ tick }) => tick === 61);
  assert.deepEqual([before.epoch, after.epoch, after.time], [0, 1, before.time]);
  const body = ({ bytes }) => bytes.subarray(bytes.readUInt32LE(44));
  assert.deepEqual(body(after), body(before));
});

test("after a stall a live room catches up a little, gives up the rest, and says so", async (t) => {
  const started = performance.now();
  const room = await openRoom(t, { clock: "live", rate: 100 });
  const { process: child, output } = ownerOf(room.server);
  await eventually(async () => (await room.call("room.describe")).tick > 0, "the room's clock to start");
  child.kill("SIGSTOP");
  await sleep(1200);
  child.kill("SIGCONT");

  // Both bounds hold however slow the machine is: a longer stall only loses more.
  await eventually(async () => (await room.call("room.describe")).lost_time > 0.9, "the lost time");
  await eventually(() => /room "lab" could not keep up/.test(output.stderr), "the warning");
  const { tick } = await room.call("room.describe");
  const later = await eventually(async () => {
    const described = await room.call("room.describe");
    return described.tick > tick + 20 && described;
  }, "more ticks");
  const elapsed = (performance.now() - started) / 1000;
  assert.ok(later.time + later.lost_time <= elapsed, `${later.time} s run and ${later.lost_time} s lost in ${elapsed}`);
});
