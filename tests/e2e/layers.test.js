// Layers as a client meets them, and the built-in scenes that show them.
import assert from "node:assert/strict";
import { test } from "node:test";
import { openRoom } from "./support/room.js";

const GAITS = [
  { clip: "idle", at: 0, in_phase: false },
  { clip: "walk", at: 1.2 },
  { clip: "run", at: 3.2 },
];

const apart = (a, b) => Math.hypot(...a.map((value, index) => value - b[index]));
const origin = (matrix) => matrix.slice(12, 15);

async function openActor(t) {
  const room = await openRoom(t);
  await room.call("actor.add", { actor: "a", rig: "figure" });
  return { room, play: (params) => room.call("actor.play", { actor: "a", ...params }) };
}

/** A built-in scene from its start, in a manual room. */
async function openScene(t, name) {
  const room = await openRoom(t, { args: [] });
  const { state } = await room.client.call("room.save", { room: name });
  await room.call("room.restore", { state });
  await room.call("room.seek", { time: 0 });
  return room;
}

test("a layer is described by the parameters that play it", async (t) => {
  const { room, play } = await openActor(t);
  await play({ blend: GAITS, at: 1.2 });
  await play({ layer: 2, clip: "lean", additive: true, mask: "spine", feather: 2, weight: 0.5 });
  await play({ at: 2, fade: 0.2 });
  await room.step(30);
  const { layers } = await room.call("actor.describe", { actor: "a" });
  const { phase, ...base } = layers[0];
  const running = { time: 0.5, speed: 1, loop: true };
  assert.deepEqual(base, { layer: 0, blend: GAITS, at: 2, weight: 1, ...running });
  assert.ok(phase > 0.5 / (32 / 30) && phase < 0.5 / (22 / 30), `${phase}`);
  const style = { additive: true, mask: "spine", feather: 2 };
  assert.deepEqual(layers[1], { layer: 2, clip: "lean", ...style, weight: 0.5, ...running });

  await room.call("actor.add", { actor: "b", rig: "figure" });
  for (const layer of layers) await room.call("actor.play", { actor: "b", ...layer });
  await room.step(20);
  const [a, b] = [await room.matrices("a"), await room.matrices("b")];
  for (const bone in a) assert.ok(apart(a[bone], b[bone]) < 1e-5, bone);
});

test("watchers alone hear of loops and ends, on the tick that they are due", async (t) => {
  const { room, play } = await openActor(t);
  const watcher = await room.another();
  await watcher.call("room.watch");
  await play({ clip: "walk" });
  await play({ layer: 1, clip: "run", loop: false });
  await room.step(200);
  await watcher.call("room.seek", { time: 10, preroll: 5 });

  const common = { room: "lab", actor: "a" };
  const looped = (tick) => ({ ...common, layer: 0, clip: "walk", loops: 1, tick, time: tick / 60 });
  assert.deepEqual(watcher.client.notifications("clip.looped"), [64, 128, 192].map(looped));
  assert.deepEqual(watcher.client.notifications("clip.ended"), [
    { ...common, layer: 1, clip: "run", tick: 44, time: 44 / 60 },
  ]);
  assert.deepEqual(room.client.notifications("clip.looped"), []);
});

test("watchers follow what a layer plays as the playhead crosses earlier calls", async (t) => {
  const { room, play } = await openActor(t);
  await room.call("room.watch");
  const announced = () => room.client.notifications("room.changed").filter(({ kind }) => kind === "actor");
  const clips = () => announced().map(({ value }) => value.layers[0].clip);
  await play({ clip: "walk" });
  await room.step(30);
  await play({ clip: "run" });
  await room.step(30);
  assert.deepEqual(clips(), ["walk", "run"]);
  await room.call("room.seek", { time: 0.25 });
  assert.deepEqual(clips(), ["walk"]);
  await room.step(60);
  assert.deepEqual(clips(), ["run"]);
});

test("a missing clip or bone is refused by name, and changes nothing", async (t) => {
  const { room, play } = await openActor(t);
  await play({ clip: "walk" });
  const before = await room.hash();
  const refuse = async (params) => (await room.refusal("actor.play", { actor: "a", layer: 1, ...params })).message;
  assert.match(await refuse({ clip: "fly" }), /no clip is called "fly"/);
  assert.match(await refuse({ clip: "wave", mask: "wing" }), /"mask".*no bone is called "wing"/);
  assert.match(await refuse({ blend: [...GAITS, { clip: "fly", at: 9 }] }), /item 3.*no clip is called "fly"/);
  assert.equal(await room.hash(), before);
});

test("in the scene `layers`, all walk on the same legs under different trunks", async (t) => {
  const room = await openScene(t, "layers");
  const poses = () => Promise.all(["alone", "masked", "feathered", "additive"].map((a) => room.matrices(a, "local")));
  await room.step(30);
  const [alone, masked, feathered, additive] = await poses();
  assert.deepEqual(masked.leftLowerLeg, feathered.leftLowerLeg);
  assert.ok(apart(masked.leftLowerLeg, additive.leftLowerLeg) < 1e-5);
  assert.ok(apart(masked.leftUpperLeg, alone.leftUpperLeg) > 0.1);
  assert.deepEqual(masked.spine, alone.spine);
  assert.deepEqual(feathered.rightUpperArm, alone.rightUpperArm);
  assert.ok(apart(feathered.spine, alone.spine) > apart(feathered.upperChest, alone.upperChest));
  assert.ok(apart(feathered.upperChest, alone.upperChest) > 0.01);

  await room.step(330);
  const [, ...walkers] = await poses();
  for (const walker of walkers) assert.deepEqual(walker, walkers[0]);
});

test("in the scene `locomotion`, the runner keeps to its circle on planted feet, round after round", async (t) => {
  const room = await openScene(t, "locomotion");
  await room.step(3 * 14 * 60);
  let before = await room.matrices("runner");
  let distance = 0;
  const slips = [];
  for (let tick = 0; tick < 14 * 60; tick += 2) {
    await room.step(2);
    const now = await room.matrices("runner");
    assert.ok(Math.abs(Math.hypot(...origin(now.root)) - 2.4) < 0.01, `${origin(now.root)}`);
    distance += apart(origin(now.root), origin(before.root));
    if (tick > 3.5 * 60 && tick < 11 * 60) {
      const moves = ["leftToes", "rightToes"].map((toes) => apart(origin(now[toes]), origin(before[toes])));
      slips.push(Math.min(...moves) * 30);
    }
    before = now;
  }
  assert.ok(distance > 20, `${distance} m`);
  // From walk to run and back, the ball of one foot all but stands still at some moment of every half second.
  for (let from = 0; from + 15 <= slips.length; from++) {
    const slowest = Math.min(...slips.slice(from, from + 15));
    assert.ok(slowest < 0.2, `${slowest} m/s`);
  }
});
