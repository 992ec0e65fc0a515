// A VRM's spring bones, driven tick by tick as an outside program would.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { avatar, node, openAvatar } from "./support/avatar.js";
import { assertNear, carry, column, distance, turn } from "./support/maths.js";
import { openRoom } from "./support/room.js";
import { CORPUS, needsCorpus } from "./support/server.js";

const actor = "a";
const springs = { actor, solver: "vrm_springs" };
const wave = (size, hertz, time) => size * Math.sin(2 * Math.PI * hertz * time);

/** The motion of the corpus's answers. `yaw` is in degrees. */
function placeAt(time, { scale = 1, yaw = 0, origin = [0, 0, 0] }) {
  const position = [wave(0.3, 0.7, time), wave(0.05, 1.9, time), 0.5 * time].map((x, i) => origin[i] + scale * x);
  return { position, rotation: turn([0, 1, 0], yaw + (wave(0.6, 0.4, time) * 180) / Math.PI) };
}

let roomCount = 0;

/** Moves a new actor for two seconds in a room of its own. Gives its bones at every `stride`th tick, by the tick. */
async function swing(lobby, rig, { rate = 60, stride = 1, space, ...motion } = {}) {
  const room = await lobby.create(`room ${roomCount++}`, { rate });
  await room.call("actor.add", { actor, rig, scale: motion.scale, ...placeAt(0, motion) });
  const poses = [];
  const asked = [];
  let calls = [];
  for (let tick = 1; tick <= 2 * rate; tick++) {
    calls.push(["actor.set", { actor, ...placeAt(tick / rate, motion) }], ["room.step"]);
    if (tick % stride === 0) calls.push(["actor.pose", { actor, space }]);
    if (calls.length < 60 && tick < 2 * rate) continue;
    for (const { result } of await room.batch(calls)) if (result.bones) asked.push(result.bones);
    calls = [];
  }
  for (const [index, bones] of asked.entries()) poses[(index + 1) * stride] = bones;
  return poses;
}

const positions = (bones) => bones.map(({ matrix }) => column(matrix, 3));
const furthest = (a, b) => Math.max(...a.map((point, i) => distance(point, b[i])));

/** How far the points of a run at `rate` get from those of one at 60 Hz, at the times that both have. */
function strayOf(poses, rate, reference, pointsOf = positions) {
  const gaps = poses.flatMap((bones, tick) => {
    const same = reference[(tick * 60) / rate];
    return same ? [furthest(pointsOf(bones), pointsOf(same))] : [];
  });
  assert.ok(gaps.length >= 40);
  return Math.max(...gaps);
}

const OTHER_RATES = [
  { rate: 30, within: 5e-3 },
  { rate: 120, stride: 2, within: 1e-3 },
  { rate: 1000, stride: 50, within: 1e-3 },
];

for (const name of ["Godette", "Godette-vrm1", ...["sphere", "plane", "inside"].map((x) => `spring-${x}-collider`)]) {
  test(`${name} swings as the specification's pseudocode does, at any rate and scale`, needsCorpus, async (t) => {
    const folder = join(CORPUS, "characters");
    const answer = JSON.parse(readFileSync(join(folder, `${name}.spring.json`)));
    const lobby = await openRoom(t, { args: ["--assets", folder] });
    await lobby.client.call("rig.load", { rig: name, path: answer.file });
    const { faces_back } = await lobby.client.call("rig.describe", { rig: name });
    await lobby.call("actor.add", { actor, rig: name });
    const rest = (await lobby.call("actor.pose", { actor, space: "local" })).bones;
    const matrixOf = (bones, index) => bones.find((bone) => bone.node === index).matrix;
    const tailsOf = (bones) =>
      answer.nodes.map(({ index, tail }) => {
        if (tail !== null) return column(matrixOf(bones, tail), 3);
        const offset = column(matrixOf(rest, index), 3);
        const leaf = offset.map((x) => (0.07 * x) / Math.hypot(...offset));
        return carry(matrixOf(bones, index), leaf);
      });

    // The answers move the file's own space, so the placement's half turn is undone.
    const yaw = faces_back ? 180 : 0;
    const reference = await swing(lobby, name, { yaw });
    const misses = answer.fixedLength.map(({ step, tails, positions: joints }) => {
      const heads = answer.nodes.map(({ index }) => column(matrixOf(reference[step], index), 3));
      return Math.max(furthest(tailsOf(reference[step]), tails), furthest(heads, joints));
    });
    t.diagnostic(`60 Hz: ${Math.max(...misses)} m`);
    assert.ok(Math.max(...misses) < 1e-4, `${misses}`);

    for (const { within, ...settings } of OTHER_RATES) {
      const stray = strayOf(await swing(lobby, name, { yaw, ...settings }), settings.rate, reference, tailsOf);
      t.diagnostic(`${settings.rate} Hz: ${stray} m`);
      assert.ok(stray < within, `${settings.rate} Hz: ${stray} m`);
    }
    for (const scale of [0.2, 10]) {
      const last = (await swing(lobby, name, { yaw, scale, stride: 120 }))[120];
      const tails = tailsOf(last).map((tail) => tail.map((x) => x / scale));
      assert.ok(furthest(tails, tailsOf(reference[120])) < 1e-5, `scale ${scale}`);
    }
  });
}

test("springs swing alike at any rate, scale and distance from the origin", async (t) => {
  const lobby = await openAvatar(t);
  const run = (settings) => swing(lobby, "avatar", { space: "model", ...settings });
  const reference = await run();
  assert.ok(furthest(positions(reference[30]), positions(reference[60])) > 0.05);
  for (const { within, ...settings } of OTHER_RATES) {
    assert.ok(strayOf(await run(settings), settings.rate, reference) < within, `${settings.rate} Hz`);
  }
  for (const settings of [{ scale: 0.2 }, { scale: 10 }, { origin: [1e6, 0, -1e6] }]) {
    assert.ok(strayOf(await run(settings), 60, reference) < 1e-5, JSON.stringify(settings));
  }
});

test("between two steps of 1/60 s a tail moves evenly", async (t) => {
  const poses = await swing(await openAvatar(t), "avatar", { rate: 1000, space: "model" });
  const path = poses.flatMap((bones) => [positions(bones)[node("braid3")]]);
  const moves = path.slice(1).map((point, i) => distance(point, path[i]));
  const fastestStep = Math.max(...path.slice(17).map((point, i) => distance(point, path[i])));
  assert.ok(Math.max(...moves) < (2 * fastestStep) / 17, `${Math.max(...moves)} m in a tick, ${fastestStep} m in 17`);
});

test("a spring follows a clip or a held bone between ticks too", async (t) => {
  const lobby = await openAvatar(t);
  async function nod(rate) {
    const room = await lobby.create(`at ${rate}`, { rate });
    await room.call("actor.add", { actor, rig: "avatar" });
    await room.call("room.seek", { time: 0 });
    for (let tick = 1; tick <= rate / 5; tick++) {
      await room.call("bone.set", { actor, bone: "spine", rotation: turn([0, 0, 1], (200 * tick) / rate) });
      await room.step();
    }
    return (await room.matrices(actor)).braid3;
  }
  assertNear(await nod(20), await nod(60), 1e-5, "the braid's end");
});

test("a move swings a chain, but not one whose center moves with it, and a teleport swings neither", async (t) => {
  const room = await openAvatar(t);
  await room.step(300);
  const still = await room.matrices(actor, "model");
  await room.call("actor.set", { actor, position: [5e5, 3, 0], rotation: turn([0, 1, 0], 100), teleport: true });
  await room.step();
  assertNear((await room.matrices(actor, "model")).braid3, still.braid3, 1e-6, "after a teleport");

  await room.call("actor.set", { actor, velocity: [2, 0, 0] });
  await room.step(10);
  const moving = await room.matrices(actor, "model");
  assert.ok(distance(moving.braid3, still.braid3) > 0.1);
  assertNear(moving.clapper, still.clapper, 1e-6, "the centred chain");
});

test("a pause holds the swing, wherever the actor is put meanwhile", async (t) => {
  const room = await openAvatar(t);
  await room.call("actor.set", { actor, velocity: [1, 0, 0] });
  await room.step(10);
  const { state } = await room.call("room.save");
  const before = (await room.matrices(actor, "model")).braid3;
  await room.step(5);
  const after = (await room.matrices(actor, "model")).braid3;

  await room.call("room.restore", { state });
  await room.call("room.pause");
  await room.call("actor.set", { actor, position: [0, 0, 9] });
  await room.step(3);
  assertNear((await room.matrices(actor, "model")).braid3, before, 1e-6, "paused");
  await room.call("room.resume");
  await room.step(5);
  assertNear((await room.matrices(actor, "model")).braid3, after, 1e-6, "going on");
});

test("settings go over the file's, for all chains or for one, and null takes them back", async (t) => {
  const room = await openAvatar(t);
  async function settle(settings) {
    await room.call("solver.set", { ...springs, ...settings });
    await room.step(400);
    const { braid3, clapper } = await room.matrices(actor);
    return { braid: column(braid3, 3), bell: column(clapper, 3) };
  }
  const hanging = await settle({});
  const sideways = { stiffness: 0, gravity: 1, gravity_direction: [1, 0, 0] };
  let ends = await settle(sideways);
  assertNear([...ends.braid, ...ends.bell], [0.3, 1.5, -0.15, 0.1, 1, 0.15], 1e-4, "both");
  ends = await settle({ chains: { bell: { gravity_direction: [0, 0, 1] }, braid: { moves: false } } });
  assertNear([...ends.braid, ...ends.bell], [...hanging.braid, 0, 1, 0.25], 1e-4, "each its own way");
  assert.deepEqual((await room.call("solver.describe", springs)).chains.bell, { gravity_direction: [0, 0, 1] });

  const none = { stiffness: null, gravity: null, gravity_direction: null, chains: null };
  assert.deepEqual(Object.keys(await room.call("solver.set", { ...springs, ...none })), [
    "solver",
    "type",
    "weight",
    "wind",
  ]);
  assertNear([(await settle({ wind: [0, 0, 3] })).braid[2]], [-0.12], 0.01, "blown against the back");
  assertNear([(await settle({ hit_radius: 0.04 })).braid[2]], [-0.14], 0.01, "with more clearance");
  assert.ok((await settle({ collides: false })).braid[2] > 0.1);

  const refusal = (settings) => room.refusal("solver.set", { ...springs, ...settings });
  assert.match((await refusal({ chains: { plait: {} } })).message, /no chain is called "plait".*"braid"/);
  assert.match((await refusal({ chains: { bell: { drag: 2 } } })).message, /drag/);
});

test("a joint may skip bones, and planes and inside shapes bound its tail", async (t) => {
  const bounds = [
    { plane: { offset: [0.1, 0, 0], normal: [-1, 0, 0] } },
    { capsule: { offset: [0, 0, -0.15], tail: [0, 1, -0.15], radius: 0.1, inside: true } },
  ];
  for (const shape of bounds) {
    const file = avatar();
    const { colliders, springs: chains } = file.extensions.VRMC_springBone;
    colliders[0].extensions = { VRMC_springBone_extended_collider: { specVersion: "1.0", shape } };
    chains[0].joints.splice(1, 1);
    const room = await openAvatar(t, file);
    await room.call("solver.set", { ...springs, wind: [0.5, 0, 0] });
    await room.step(200);
    assertNear([column((await room.matrices(actor)).braid3, 3)[0]], [0.08], 2e-3, Object.keys(shape)[0]);
  }
});
