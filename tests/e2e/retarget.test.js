// Clips from other files: `from`, `clips`, and a file of motion on the command line.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { scratchFolder } from "./support/folder.js";
import { openRoom, Visitor } from "./support/room.js";
import { CORPUS, needsCorpus, runSinew, serve } from "./support/server.js";
import { connectTcp } from "./support/tcp.js";

const joint = (name, offset, below = "") => `JOINT ${name} { OFFSET ${offset} CHANNELS 1 Zrotation ${below} }\n`;
const leg = (side, x) =>
  joint(`${side}UpLeg`, `${x} 0 0`, joint(`${side}Leg`, "0 -45 0", joint(`${side}Foot`, "0 -45 0")));
const arm = (side, x) =>
  joint(`${side}Arm`, `${x} 40 0`, joint(`${side}ForeArm`, `${x} 0 0`, joint(`${side}Hand`, `${x} 0 0`)));

/** In centimetres. In one second it glides 90 ahead, and raises its left arm from level to straight up. */
const SALUTE = `HIERARCHY
ROOT Hips { OFFSET 0 0 0 CHANNELS 3 Xposition Yposition Zposition
${joint("Spine", "0 10 0", arm("Left", 25) + arm("Right", -25) + joint("Head", "0 55 0"))}${leg("Left", 9)}${leg("Right", -9)}}
MOTION
Frames: 2
Frame Time: 1
0 98 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0
0 98 90 0 90 0 0 0 0 0 0 0 0 0 0 0 0
`;

function saluteFolder(t) {
  const folder = scratchFolder(t);
  writeFileSync(join(folder, "salute.bvh"), SALUTE);
  return folder;
}

async function openWithSalute(t) {
  const room = await openRoom(t, { args: ["--assets", saluteFolder(t)] });
  await room.client.call("rig.load", { rig: "mocap", path: "salute.bvh" });
  await room.call("actor.add", { actor: "a", rig: "figure" });
  return room;
}

/** Radians of the left upper arm above the level. */
function raise(matrices) {
  const [x, y, z] = [12, 13, 14].map((i) => matrices.leftLowerArm[i] - matrices.leftUpperArm[i]);
  return Math.atan2(y, Math.hypot(x, z));
}

const near = (got, wanted, slack) => assert.ok(Math.abs(got - wanted) <= slack, `${got} is not ${wanted}`);

function assertSamePose(got, wanted, slack) {
  for (const [name, matrix] of Object.entries(wanted)) {
    for (const [i, value] of matrix.entries()) near(got[name][i], value, slack);
  }
}

test("an actor plays another rig's clip, and is told what matched", async (t) => {
  const room = await openWithSalute(t);
  const report = await room.call("actor.play", { actor: "a", from: "mocap" });
  assert.equal(report.match, "role");
  assert.deepEqual(report.unmatched, []);
  assert.ok(report.unmoved.includes("tail1"));
  await room.step(30);
  near(raise(await room.matrices("a")), Math.PI / 4, 1e-3);
  const [layer] = (await room.call("actor.describe", { actor: "a" })).layers;
  assert.deepEqual([layer.from, layer.clip], ["mocap", "salute"]);
});

test("it fades to the actor's own clip without a jump, and leaves nothing behind", async (t) => {
  const room = await openWithSalute(t);
  await room.call("actor.add", { actor: "b", rig: "figure" });
  await room.call("actor.play", { actor: "a", from: "mocap", time: 0.5, speed: 0 });
  await room.step();
  await room.call("actor.play", { actor: "a", clip: "walk", fade: 0.5 });
  await room.call("actor.play", { actor: "b", clip: "walk" });
  let last = raise(await room.matrices("a"));
  for (let tick = 0; tick < 32; tick++) {
    await room.step();
    const now = raise(await room.matrices("a"));
    near(now, last, 0.15);
    last = now;
  }
  assertSamePose(await room.matrices("a"), await room.matrices("b"), 1e-6);
});

test("it moves bones that the rig's own clips never do, under a mask and as root motion", async (t) => {
  const room = await openWithSalute(t);
  const bones = (await room.client.call("rig.describe", { rig: "figure" })).bones;
  const rest = await room.matrices("a");
  const offset = (name, above) => [12, 13, 14].map((i) => rest[name][i] - (above ? rest[above.name][i] : 0));
  await room.client.call("rig.define", {
    rig: "still",
    bones: bones.map(({ name, parent }) => ({
      name,
      parent: bones[parent]?.name,
      translation: offset(name, bones[parent]),
    })),
  });
  await room.call("actor.add", { actor: "masked", rig: "still" });
  await room.call("actor.add", { actor: "walker", rig: "figure" });
  const before = await room.matrices("masked");
  await room.call("actor.play", { actor: "masked", from: "mocap", mask: "leftUpperArm" });
  await room.call("actor.play", { actor: "walker", from: "mocap", root_motion: true });
  await room.call("actor.play", { actor: "a", from: "mocap" });
  await room.step(30);
  const masked = await room.matrices("masked");
  near(raise(masked), Math.PI / 4, 1e-3);
  assert.deepEqual(masked.hips, before.hips);
  const { hips, leftHand, rightFoot } = await room.matrices("a");
  assertSamePose(await room.matrices("walker"), { hips, leftHand, rightFoot }, 1e-5);
  const half = (await room.call("actor.describe", { actor: "walker" })).position[2];
  near(half, 0.43, 0.03);
  await room.step(120);
  near((await room.call("actor.describe", { actor: "walker" })).position[2], 5 * half, 1e-4);
});

test("a play that cannot be matched says why, and changes nothing", async (t) => {
  const room = await openWithSalute(t);
  await room.client.call("rig.load", { rig: "club", path: "builtin:club" });
  await room.call("actor.add", { actor: "club", rig: "club" });
  const hash = await room.hash();
  const refusals = [
    [{ from: "nobody" }, /"from".*"nobody"/],
    [{ from: "mocap", clip: "walk" }, /rig "mocap".*"walk"/],
    [{ actor: "club", from: "mocap" }, /no bone of the same name.*no humanoid/],
    [{ clip: "walk", match: "role" }, /"match" needs "from"/],
  ];
  for (const [params, cause] of refusals) {
    assert.match((await room.refusal("actor.play", { actor: "a", ...params })).message, cause);
  }
  assert.equal(await room.hash(), hash);
});

test("it is saved, exported and sought back to, even once the other rig's name is gone", async (t) => {
  const room = await openWithSalute(t);
  await room.call("actor.play", { actor: "a", from: "mocap" });
  await room.call("room.schedule", { time: 1, method: "actor.play", params: { actor: "a", clip: "walk" } });
  await room.call("room.schedule", { time: 2, method: "actor.play", params: { actor: "a", from: "mocap", speed: 2 } });
  await room.step(30);
  const early = await room.matrices("a");
  await room.step(60);
  await room.client.call("rig.remove", { rig: "mocap" });

  const copy = await room.create("copy");
  await copy.call("room.restore", { state: (await room.call("room.save")).state });
  for (const each of [room, copy]) await each.step(45);
  assert.equal(await copy.hash(), await room.hash());
  const late = await room.matrices("a");
  near(raise(late), Math.PI / 4, 1e-3);

  const loaded = await room.create("loaded");
  await loaded.call("room.load", { scene: await room.call("room.export") });
  for (const each of [room, copy, loaded]) {
    await each.call("room.seek", { time: 0.5 });
    assertSamePose(await each.matrices("a"), early, 1e-6);
    await each.call("room.seek", { time: 2.25 });
    assertSamePose(await each.matrices("a"), late, 1e-6);
  }
});

test("`clips` makes a file's clip the rig's own, and an export says so", async (t) => {
  const room = await openWithSalute(t);
  const clips = ["salute.bvh", { path: "salute.bvh", name: "hail" }];
  const rig = await room.client.call("rig.load", { rig: "both", path: "builtin:mannequin", clips });
  assert.deepEqual(rig.clips.slice(-2), [
    { name: "salute", duration: 1 },
    { name: "hail", duration: 1 },
  ]);
  await room.call("actor.add", { actor: "b", rig: "both" });
  await room.call("actor.play", { actor: "b", clip: "hail" });
  await room.call("actor.play", { actor: "a", from: "mocap" });
  await room.step(20);
  assertSamePose(await room.matrices("b"), await room.matrices("a"), 1e-4);
  const scene = await room.call("room.export");
  assert.deepEqual(scene.rigs.at(-1), { rig: "both", path: "builtin:mannequin", clips });

  const load = (item) => room.client.refusal("rig.load", { rig: "c", path: "builtin:mannequin", clips: [item] });
  assert.match((await load("gone.bvh")).message, /clips\[0\].*gone\.bvh/);
  assert.equal((await load("../salute.bvh")).code, -32004);
  assert.match((await load("builtin:club")).message, /builtin:club: it has no clips/);
});

test("a file of motion on the command line plays on the model, in either order", async (t) => {
  const motion = join(saluteFolder(t), "salute.bvh");
  for (const files of [
    ["builtin:mannequin", motion],
    [motion, "builtin:mannequin"],
  ]) {
    const server = await serve(t, files);
    const room = new Visitor(server, await connectTcp(server), "main");
    const { actors } = await room.call("actor.list");
    assert.equal(actors.length, 1);
    const { layers } = await room.call("actor.describe", { actor: actors[0].actor });
    assert.equal(layers[0].clip, "salute");
    await room.call("room.load", { scene: await room.call("room.export") });
  }
  const { stdout } = await runSinew([
    "pose",
    "builtin:mannequin",
    "--clips",
    motion,
    "--clip",
    "salute",
    "--time",
    "1",
  ]);
  near(
    raise(Object.fromEntries(JSON.parse(stdout).bones.map(({ name, matrix }) => [name, matrix]))),
    Math.PI / 2,
    1e-3,
  );
});

const outside = (file) => join(CORPUS, "characters", file);

test("a captured walk becomes a gait, whether or not the model has a root of its own", needsCorpus, async (t) => {
  const room = await openRoom(t, { args: ["--assets", outside("")] });
  for (const rig of ["Godette.vrm", "Mannequin.glb"]) {
    await room.client.call("rig.load", { rig, path: rig, clips: ["cmu_12_01_walk.bvh"] });
    await room.call("actor.add", { actor: rig, rig });
    await room.call("actor.steer", { actor: rig, walk: "cmu_12_01_walk", to: [0, 0, 20] });
    await room.step(200);
    const { steer, position } = await room.call("actor.describe", { actor: rig });
    assert.ok(steer.gaits.some(({ clip, speed }) => clip === "cmu_12_01_walk" && speed > 0.3));
    assert.ok(position[2] > 1, `${rig} is at ${position}`);
    const { bones } = await room.call("actor.pose", { actor: rig });
    const hips = (await room.client.call("rig.describe", { rig })).bones.findIndex(({ role }) => role === "hips");
    const lead = bones[hips].matrix[14] - position[2];
    await room.step(150);
    const later = await room.call("actor.pose", { actor: rig });
    near(later.bones[hips].matrix[14] - (await room.call("actor.describe", { actor: rig })).position[2], lead, 0.15);
  }
});

test("motion keeps its feet and its way up through another format", needsCorpus, async (t) => {
  const folder = scratchFolder(t);
  async function heights(motion, clip, time) {
    const { stdout } = await runSinew(["pose", "builtin:mannequin", "--clips", motion, "--clip", clip, "--time", time]);
    const wanted = JSON.parse(stdout).bones.filter(({ name }) => /^(head|leftToes|rightToes)$/.test(name));
    return wanted.map(({ matrix }) => matrix[13]);
  }
  for (const name of ["mixed_orders", "walk01"]) {
    const baked = join(folder, `${name}.glb`);
    await runSinew(["bake", outside(`${name}.bvh`), "-o", baked]);
    const [got, wanted] = [await heights(baked, name, "1"), await heights(outside(`${name}.bvh`), name, "1")];
    for (const [index, height] of wanted.entries()) near(got[index], height, 0.005);
  }
});
