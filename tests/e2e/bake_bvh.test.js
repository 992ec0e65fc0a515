// A baked BVH, as assimp, three.js and our own reader take it.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Euler, MathUtils, Quaternion } from "three";
import { BVHLoader } from "three/addons/loaders/BVHLoader.js";
import { bake, complaintsOf, liveRoom, playGlb, rowsOf, writeScratch } from "./support/baked.js";
import { assertNear, column, turn } from "./support/maths.js";
import { CORPUS, needsCorpus, runSinew } from "./support/server.js";

const framesOf = (path) => rowsOf(path, "Frame Time:", " ");

async function bonesAt(path, time) {
  const { status, stdout, stderr } = await runSinew(["pose", path, "--clip", "0", "--time", `${time}`]);
  assert.equal(status, 0, stderr);
  return JSON.parse(stdout).bones;
}

/** assimp turns it into a GLB, which three.js plays. */
async function readByAssimp(path) {
  execFileSync("assimp", ["export", path, `${path}.glb`, "-fglb2"], { stdio: "pipe" });
  return playGlb(`${path}.glb`);
}

async function assertReadsAsLive(t, scene, actor, tolerance = 2e-4) {
  const baked = await bake(t, [scene, "--actor", actor, "--to", "1.5"], "out.bvh");
  const [room, assimp] = await Promise.all([liveRoom(t, scene), readByAssimp(baked)]);
  const { rate } = await room.call("room.describe");
  for (const time of [0, 0.5, 1]) {
    const live = Object.entries(await room.matrices(actor, "world"));
    const byWord = new Map(live.map(([name, matrix]) => [name.replaceAll(" ", "_"), column(matrix, 3)]));
    const theirs = assimp.positionsAt(time);
    const joints = (await bonesAt(baked, time)).filter(({ name }) => byWord.has(name));
    assert.ok(joints.length > live.length / 2);
    for (const { name, matrix } of joints) {
      assertNear(column(matrix, 3), byWord.get(name), tolerance, `${name} at ${time} s`);
      const node = assimp.nodes.findIndex(({ userData }) => userData.name === name);
      assertNear(theirs[node].toArray(), byWord.get(name), tolerance, `${name} at ${time} s in assimp`);
    }
    await room.step(rate / 2);
  }
}

for (const [name, actor] of [
  ["main", "mannequin"],
  ["arm", "robot"],
]) {
  test(`the scene ${name} as BVH has the live positions`, (t) => assertReadsAsLive(t, `builtin:${name}`, actor));
}

function sceneOf(t, rig, actor) {
  const actors = [{ actor: "a", rig: "rig", ...actor }];
  return writeScratch(t, "scene.json", { version: 1, rigs: [{ rig: "rig", ...rig }], actors });
}

test("scaled, mirrored and turned bones under several roots are at their places", async (t) => {
  const bones = [
    { name: "top", scale: [0.01, 0.02, -0.01], rotation: turn([1, 0, 0], -90) },
    { name: "middle", parent: "top", translation: [10, 50, 20], rotation: turn([1, 1, 0], 40) },
    { name: "tip", parent: "middle", translation: [30, 10, 0] },
    { name: "second", translation: [1, 0, 0] },
  ];
  const held = [{ bone: "middle", rotation: turn([0, 1, 1], 100), scale: [2, 1, 1] }];
  await assertReadsAsLive(t, sceneOf(t, { bones }, { bones: held, scale: 1.5, velocity: [0, 0, 1] }), "a");
});

for (const name of ["Mannequin-cm.glb", "RobotExpressive.glb"]) {
  test(`${name} as BVH has the live positions`, needsCorpus, async (t) => {
    const scene = sceneOf(t, { path: join(CORPUS, "characters", name) }, { layers: [{ clip: 0 }] });
    await assertReadsAsLive(t, scene, "a", 5e-4);
  });
}

test("any names become single words that differ", async (t) => {
  const names = ["a b", "a_b", "a\tb", "{", "}", "line\nbreak", "左\u3000腕", "End Site", ":x", "ROOT"];
  const bones = names.map((name, i) => ({ name, parent: names[i - 1], translation: [0, 1, 0] }));
  const baked = await bake(t, [sceneOf(t, { bones }), "--to", "0.1"], "out.bvh");
  const words = ["a_b_0", "a_b", "a_b_2", "_", "__4", "line_break", "左_腕", "End_Site", ":x", "ROOT"];
  assert.deepEqual(
    (await bonesAt(baked, 0)).map(({ name }) => name),
    words,
  );
  const { skeleton } = new BVHLoader().parse(readFileSync(baked, "utf8"));
  assert.deepEqual(
    skeleton.bones.map(({ name }) => name),
    [...words, "ENDSITE"],
  );
  const { nodes } = await readByAssimp(baked);
  assert.deepEqual(
    nodes
      .map(({ userData }) => userData.name)
      .filter((name) => words.includes(name))
      .sort(),
    words.sort(),
  );
});

/** One joint, at 60 frames a second. */
function spinner(t, channels, frames) {
  const head = `HIERARCHY\nROOT a\n{\nOFFSET 0 0 0\nCHANNELS 3 ${channels}\nEnd Site\n{\nOFFSET 0 1 0\n}\n}\n`;
  const rows = frames.map((frame) => frame.join(" ")).join("\n");
  return writeScratch(t, "spin.bvh", `${head}MOTION\nFrames: ${frames.length}\nFrame Time: ${1 / 60}\n${rows}\n`);
}

const rotationOf = (order, degrees) => {
  const angles = Object.fromEntries([...order].map((axis, place) => [axis, MathUtils.degToRad(degrees[place])]));
  return new Quaternion().setFromEuler(new Euler(angles.X, angles.Y, angles.Z, order));
};

test("angles go through gimbal lock and past whole turns with no jump, to the clip's very end", async (t) => {
  // Two turns about each axis pass through the lock of every order.
  const sweep = Array.from({ length: 144 }, (_, step) => 5 * step);
  const frames = [0, 1, 2].flatMap((axis) => sweep.map((angle) => [0, 1, 2].map((at) => (at === axis ? angle : 0))));
  const baked = await bake(t, [spinner(t, "Xrotation Yrotation Zrotation", frames)], "out.bvh");
  const order = [...readFileSync(baked, "utf8").matchAll(/(\w)rotation/g)].map((match) => match[1]).join("");
  const written = framesOf(baked).map((row) => row.slice(3));
  assert.equal(written.length, frames.length);
  for (const [frame, angles] of written.entries()) {
    assert.ok(rotationOf(order, angles).angleTo(rotationOf("XYZ", frames[frame])) < 1e-4, `frame ${frame}`);
    assertNear(angles, written[frame - 1] ?? angles, 5.1, `the step to frame ${frame}`);
  }
});

test("a joint that passes near the lock of ZXY gets another order", async (t) => {
  const frames = Array.from({ length: 60 }, (_, step) => [2 * step, 1, 0]);
  const written = framesOf(await bake(t, [spinner(t, "Xrotation Yrotation Zrotation", frames)], "out.bvh"));
  for (const [frame, row] of written.entries()) assertNear(row, written[frame - 1] ?? row, 2.2, `frame ${frame}`);
});

test("a BVH becomes a valid GLB that ends on its last frame, between two ticks", async (t) => {
  const frames = Array.from({ length: 6 }, (_, step) => [10 * step, 0, 0]);
  const source = spinner(t, "Xrotation Yrotation Zrotation", frames);
  const slower = writeScratch(t, "slow.bvh", readFileSync(source, "utf8").replace(/Time: .*/, "Time: 0.022"));
  const baked = await bake(t, [slower, "--fps", `${1 / 0.022}`], "out.glb");
  assert.deepEqual(await complaintsOf(baked), []);
  const { clip, nodes, pose } = await playGlb(baked);
  pose(clip.duration);
  assertNear(nodes[0].quaternion.toArray(), turn([1, 0, 0], 50), 1e-5, "the last key");
});

test("--scale multiplies lengths", async (t) => {
  const metres = await bonesAt(await bake(t, ["builtin:main", "--to", "1"], "m.bvh"), 1);
  const centimetres = await bonesAt(await bake(t, ["builtin:main", "--to", "1", "--scale", "100"], "cm.bvh"), 1);
  for (const [index, { name, matrix }] of metres.entries()) {
    const wanted = column(matrix, 3).map((value) => 100 * value);
    assertNear(column(centimetres[index].matrix, 3), wanted, 0.01, name);
  }
});
