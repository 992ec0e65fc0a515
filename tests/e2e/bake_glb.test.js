// A baked GLB, as Khronos's validator and three.js read it, against a live room.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { bake, complaintsOf, glbJson, liveRoom, playGlb, writeScratch } from "./support/baked.js";
import { assertNear, carry, compose, turn } from "./support/maths.js";
import { CORPUS, needsCorpus, ROOT } from "./support/server.js";

const MILLIMETRE = 1e-3;
const CHARACTERS = join(CORPUS, "characters");

function sceneOf(t, actor, { rig = { path: "builtin:mannequin" }, ...rest } = {}) {
  const scene = { version: 1, rigs: [{ rig: "rig", ...rig }], actors: [{ actor: "a", rig: "rig", ...actor }], ...rest };
  return writeScratch(t, "scene.json", scene);
}

/** Compares every `ticks` ticks from `from` on, up to the clip's end. A point off each bone's origin shows its turn. */
async function assertPlaysAsLive(t, scene, actor, baked, { ticks = 7, from = 0, probe = 0.1 } = {}) {
  const [room, { clip, nodes, pose }] = await Promise.all([liveRoom(t, scene), playGlb(baked)]);
  const { rate } = await room.call("room.describe");
  const json = glbJson(baked);
  const hasModel = json.meshes !== undefined;
  const asPlayed = ([x, y, z]) => (json.extensions?.VRM ? [-x, y, -z] : [x, y, z]); // players turn VRM 0.x round
  if (from > 0) await room.step(Math.round(from * rate));
  let compared = 0;
  for (let tick = 0; tick / rate < clip.duration - 1e-4; tick += ticks) {
    pose(tick / rate);
    const { bones, morphs = {} } = await room.call("actor.pose", { actor, space: "world" });
    for (const [index, { name, node, matrix }] of bones.entries()) {
      if (hasModel && json.nodes[node].skin !== undefined) continue;
      const size = probe / Math.hypot(...matrix.slice(0, 3));
      const { elements } = nodes[hasModel ? node : index].matrixWorld;
      for (const point of [
        [0, 0, 0],
        [size, 0, 0],
        [0, size, 0],
      ]) {
        assertNear(asPlayed(carry(elements, point)), carry(matrix, point), MILLIMETRE, `${name} at tick ${tick}`);
      }
      compared++;
    }
    const [mesh] = nodes
      .flatMap((node) => node.getObjectsByProperty("isMesh", true))
      .filter((m) => m.morphTargetDictionary);
    for (const [name, target] of Object.entries(mesh?.morphTargetDictionary ?? {})) {
      if (name in morphs) assertNear([mesh.morphTargetInfluences[target]], [morphs[name]], 1e-5, `${name} at ${tick}`);
    }
    await room.step(ticks);
  }
  assert.ok(compared > 10);
}

const BUILT_IN = [
  ["main", "mannequin"],
  ["tail", "walker"],
  ["props", "club"],
  ["locomotion", "runner"],
  ["morphs", "blended"],
  ["arm", "robot"],
];
for (const [name, actor] of BUILT_IN) {
  test(`the scene ${name} bakes to a valid GLB with the live poses`, async (t) => {
    const baked = await bake(t, [`builtin:${name}`, "--actor", actor, "--to", "5"], "out.glb");
    assert.deepEqual(await complaintsOf(baked), []);
    await assertPlaysAsLive(t, `builtin:${name}`, actor, baked, { ticks: name === "arm" ? 97 : 23 });
  });
}

test("a range that starts late, at a rate that does not divide the room's, has the live poses", async (t) => {
  const baked = await bake(
    t,
    ["builtin:tail", "--actor", "walker", "--from", "1.5", "--to", "3.5", "--fps", "24"],
    "o.glb",
  );
  const { clip } = await playGlb(baked);
  assert.equal(Math.max(...clip.tracks.map(({ times }) => times.length)), 49);
  await assertPlaysAsLive(t, "builtin:tail", "walker", baked, { from: 1.5, ticks: 5 });
});

test("frames between ticks are at their own times", async (t) => {
  const scene = sceneOf(t, { velocity: [3, 0, 0] });
  const { positionsAt } = await playGlb(
    await bake(t, [scene, "--from", "0.01", "--to", "1.01", "--fps", "25"], "o.glb"),
  );
  for (let frame = 0; frame <= 25; frame++) {
    assertNear([positionsAt(frame / 25)[0].x], [3 * (0.01 + frame / 25)], 1e-5, `frame ${frame}`);
  }
});

/** All that the original has is still there, with the same indices and bytes. */
function assertKeeps(original, baked) {
  const [before, after] = [glbJson(original), glbJson(baked)];
  for (const [key, value] of Object.entries(before)) {
    const grows = ["accessors", "bufferViews", "animations"].includes(key);
    if (key !== "buffers") assert.deepEqual(grows ? after[key].slice(0, value.length) : after[key], value, key);
  }
  const binaryOf = (bytes) => bytes.subarray(28 + bytes.readUInt32LE(12)).subarray(0, before.buffers[0].byteLength);
  assert.ok(binaryOf(readFileSync(baked)).equals(binaryOf(readFileSync(original))));
}

test("the model keeps all that it had, and a second bake gets a name of its own", async (t) => {
  const original = join(ROOT, "build/mannequin.glb");
  const once = await bake(t, [original], "once.glb");
  assertKeeps(original, once);
  const { animations } = glbJson(await bake(t, [once], "twice.glb"));
  assert.deepEqual(
    animations.slice(-2).map(({ name }) => name),
    ["baked", "baked_2"],
  );
});

test("a node with a matrix is animated as TRS, and one that stays keeps its matrix", async (t) => {
  const matrix = compose([0, 1, 0], turn([1, 2, 3], 50), [2, 2, 2]);
  const nodes = [
    { name: "top", matrix, children: [1] },
    { name: "below", matrix },
  ];
  const model = writeScratch(t, "model.gltf", { asset: { version: "2.0" }, nodes, scenes: [{ nodes: [0] }] });
  const scene = sceneOf(t, { velocity: [1, 0, 0] }, { rig: { path: model } });
  const baked = await bake(t, [scene, "--to", "1"], "out.glb");
  assert.deepEqual(await complaintsOf(baked), []);
  assert.deepEqual(
    glbJson(baked).nodes.map((node) => node.matrix),
    [undefined, matrix],
  );
  const { positionsAt } = await playGlb(baked);
  const [x, y, z] = carry(matrix, [0, 1, 0]);
  assertNear(positionsAt(1)[1].toArray(), [x + 1, y, z], 1e-5, "the lower node");
});

test("what stays at rest has no channel, what stays elsewhere has one key, and the clip keeps its length", async (t) => {
  const bones = [{ name: "a" }, { name: "b", parent: "a", translation: [0, 1, 0] }, { name: "other root" }];
  const scene = sceneOf(t, { bones: [{ bone: "b", rotation: turn([1, 0, 0], 30) }] }, { rig: { bones } });
  const baked = await bake(t, [scene, "--to", "2", "--fps", "10"], "out.glb");
  assert.deepEqual(await complaintsOf(baked), []);
  const { clip } = await playGlb(baked);
  assert.equal(clip.duration, 2);
  const keys = clip.tracks.map(({ name, times }) => [name, times.length]);
  assert.deepEqual(keys, [
    ["b.quaternion", 1],
    ["other_root.scale", 21],
  ]);
});

test("rotations keep to one side, though the actor goes round and round", async (t) => {
  const scene = sceneOf(t, { layers: [{ clip: "run_circle", root_motion: true }] });
  const { clip } = await playGlb(await bake(t, [scene, "--to", "15", "--fps", "10"], "out.glb"));
  const turns = clip.tracks.filter(({ name }) => name.endsWith(".quaternion"));
  assert.ok(turns.some(({ values }) => values.some((value, index) => index % 4 === 3 && value < -0.9)));
  for (const { name, values } of turns) {
    for (let at = 4; at < values.length; at += 4) {
      const dot = [0, 1, 2, 3].reduce((sum, i) => sum + values[at + i] * values[at + i - 4], 0);
      assert.ok(dot > 0, `${name} flips at key ${at / 4}`);
    }
  }
});

const furthest = (a, b) => Math.max(...a.map((point, index) => point.distanceTo(b[index])));
const stepsBetween = (from, to) => to.map((point, index) => point.clone().sub(from[index]));
const SPRING = { solver: "tail", type: "spring", root: "tail1", tip: "tail6" };

test("--in-place leaves out travel, whether the room or the clip makes it", async (t) => {
  const baked = async (actor, ...args) => playGlb(await bake(t, [sceneOf(t, actor), "--to", "1", ...args], "out.glb"));
  const layers = [{ clip: "walk" }];
  const still = await baked({ layers });
  const moved = await baked({ layers, position: [5, 0, 1], velocity: [1, 0, 0], scale: 2 }, "--in-place");
  assert.ok(furthest(still.positionsAt(0.5), moved.positionsAt(0.5)) < 1e-5);

  const circling = { layers: [{ clip: "walk_circle" }] };
  const [going, held] = [await baked(circling), await baked(circling, "--in-place")];
  assert.ok(going.positionsAt(1)[0].distanceTo(going.positionsAt(0)[0]) > 1);
  for (let time = 0; time <= 1; time += 0.125) assert.ok(held.positionsAt(time)[0].length() < 0.05, `at ${time} s`);
});

/** How far the bones are from where they start, and how much their steps change, as the clip goes round. */
function seamOf({ clip, positionsAt }, step) {
  const [first, second] = [positionsAt(0), positionsAt(step)];
  const [before, last] = [positionsAt(clip.duration - step), positionsAt(clip.duration)];
  return { gap: furthest(first, last), corner: furthest(stepsBetween(first, second), stepsBetween(before, last)) };
}

test("--loop closes the gap and the corner of a range that is no cycle", async (t) => {
  const args = [sceneOf(t, { layers: [{ clip: "walk" }] }), "--from", "0.2", "--to", "1.75", "--fps", "240"];
  const plain = await playGlb(await bake(t, args, "open.glb"));
  const open = seamOf(plain, 1 / 240);
  const closed = seamOf(await playGlb(await bake(t, [...args, "--loop"], "closed.glb")), 1 / 240);
  // The walk has corners of its own, at its keys.
  const frames = Array.from({ length: 240 }, (_, frame) => plain.positionsAt(frame / 240));
  const steps = frames.slice(1).map((points, frame) => stepsBetween(frames[frame], points));
  const sharpest = Math.max(...steps.slice(1).map((step, frame) => furthest(step, steps[frame])));
  assert.ok(open.gap > 0.1 && open.corner > 2 * sharpest, JSON.stringify({ open, sharpest }));
  assert.ok(closed.gap < 1e-5 && closed.corner < sharpest, JSON.stringify({ closed, sharpest }));
});

test("--loop leaves a cycle as it is, and keeps its travel", async (t) => {
  const scene = sceneOf(t, { layers: [{ clip: "walk" }], velocity: [0, 0, 1.4] });
  const plain = await playGlb(await bake(t, [scene], "plain.glb"));
  const looped = await playGlb(await bake(t, [scene, "--loop"], "looped.glb"));
  assert.equal(looped.clip.duration, plain.clip.duration);
  for (let time = 0; time <= plain.clip.duration; time += 1 / 60) {
    assert.ok(furthest(plain.positionsAt(time), looped.positionsAt(time)) < 2 * MILLIMETRE, `at ${time} s`);
  }
});

test("--preroll starts a cycle's springs in their swing, at the actor's own place", async (t) => {
  const scene = sceneOf(t, { layers: [{ clip: "run" }], solvers: [SPRING], velocity: [0, 0, 3] });
  const baked = async (...args) => playGlb(await bake(t, [scene, ...args], "out.glb"));
  const [cold, warm] = [await baked("--in-place"), await baked("--in-place", "--preroll", "5")];
  assert.ok(seamOf(cold, 1 / 60).gap > 0.05);
  assert.ok(seamOf(warm, 1 / 60).gap < MILLIMETRE, `${seamOf(warm, 1 / 60).gap}`);
  assert.ok((await baked("--preroll", "5")).positionsAt(0)[0].length() < 1e-6);
});

for (const name of ["Mannequin-cm.glb", "RobotExpressive.glb", "CesiumMan.glb", "Godette.vrm", "Godette-vrm1.vrm"]) {
  test(`${name} bakes with the live poses, and no new complaint`, needsCorpus, async (t) => {
    const path = join(CHARACTERS, name);
    const layers = name.endsWith(".vrm") ? [] : [{ clip: 0 }];
    const placed = { position: [1, 0, 2], rotation: turn([0, 1, 0], 70), velocity: [1, 0, 0], scale: 0.8 };
    const scene = sceneOf(t, { layers, ...placed }, { rig: { path } });
    const baked = await bake(t, [scene, "--to", "1.5"], "out.glb");
    const known = await complaintsOf(path);
    assert.deepEqual(
      (await complaintsOf(baked)).filter((code) => !known.includes(code)),
      [],
    );
    assert.deepEqual(glbJson(baked).extensions, glbJson(path).extensions);
    await assertPlaysAsLive(t, scene, "a", baked, { ticks: 13 });
  });
}
