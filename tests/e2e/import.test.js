// FBX, COLLADA and SMD: where their bones and vertices end up.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { scratchFolder } from "./support/folder.js";
import { collada, colladaNode, colladaSlide, Fbx, smd } from "./support/foreign.js";
import { assertNear, column, distance } from "./support/maths.js";
import { CORPUS, needsCorpus, runSinew } from "./support/server.js";

const INCH = 0.0254;
const character = (name) => join(CORPUS, "characters", name);
const inches = (...parts) => parts.map((part) => part * INCH);

function save(t, name, content) {
  const path = join(scratchFolder(t), name);
  writeFileSync(path, Buffer.isBuffer(content) ? content : `${content}`);
  return path;
}

async function json(...args) {
  const { status, stdout, stderr } = await runSinew(args);
  assert.equal(status, 0, stderr);
  return JSON.parse(stdout);
}

const inspect = (path) => json("inspect", path, "--json");

async function pose(path, time, ...more) {
  const playing = time === undefined ? [] : ["--clip", "0", "--time", `${time}`];
  const result = await json("pose", path, "--vertices", ...playing, ...more);
  const matrix = (name) => result.bones.find((bone) => bone.name === name).matrix;
  return { ...result, matrix, at: (name) => column(matrix(name), 3), corners: result.vertices[0]?.positions };
}

test("an FBX comes out in metres, with Y up and Z to the front", async (t) => {
  const zUp = { UpAxis: 2, UpAxisSign: 1, FrontAxis: 1, FrontAxisSign: -1, CoordAxis: 0, CoordAxisSign: 1 };
  const fbx = new Fbx({ ...zUp, UnitScaleFactor: 2.54 });
  fbx.node("nose", { "Lcl Translation": [1, -2, 0] }, fbx.node("head", { "Lcl Translation": [0, 0, 60] }));
  const { at, matrix } = await pose(save(t, "a.fbx", fbx));
  assertNear(at("nose"), inches(1, 60, 2), 1e-6, "the nose");
  assertNear(column(matrix("nose"), 0), [1, 0, 0], 1e-6, "its scale");
});

test("Blender's scale of 100 cancels its centimetres", async (t) => {
  const fbx = new Fbx();
  fbx.node("hips", { "Lcl Translation": [0, 1, 0] }, fbx.node("Armature", { "Lcl Scaling": [100, 100, 100] }));
  const { matrix } = await pose(save(t, "a.fbx", fbx));
  assertNear(matrix("hips"), [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 1, 0, 1], 1e-6, "the hips");
});

test("a pivot is folded away, and the node still swings round it between keys", async (t) => {
  const fbx = new Fbx();
  const door = fbx.node("door", { RotationPivot: [100, 0, 0], GeometricTranslation: [0, 0, 50] });
  fbx.node("handle", { "Lcl Translation": [50, 0, 0] }, door);
  fbx.triangle(door, [
    [0, 0, 0],
    [1, 0, 0],
    [0, 1, 0],
  ]);
  fbx.clip("open");
  fbx.animate(door, "Lcl Rotation", { Z: { 0: 0, 2: 90 } });
  const { bones, at, corners } = await pose(save(t, "a.fbx", fbx), 0.7);
  const [cos, sin] = [Math.cos, Math.sin].map((part) => part((0.35 * Math.PI) / 2));
  assert.deepEqual(
    bones.map(({ name }) => name),
    ["door", "handle"],
  );
  assertNear(at("handle"), [1 - cos / 2, -sin / 2, 0], 1e-4, "the handle");
  assertNear(corners[0], [1 - cos, -sin, 0.5], 1e-4, "the mesh, which alone has the geometric offset");
});

test("pre- and post-rotations hold in a clip as at rest", async (t) => {
  const fbx = new Fbx();
  const arm = fbx.node("arm", { PreRotation: [0, 0, 90], PostRotation: [0, 90, 0], "Lcl Translation": [0, 100, 0] });
  fbx.node("hand", { "Lcl Translation": [100, 0, 0] }, arm);
  fbx.clip("lift");
  fbx.animate(arm, "Lcl Rotation", { X: { 0: 0, 1: 90 } });
  const path = save(t, "a.fbx", fbx);
  assertNear((await pose(path)).at("hand"), [0, 1, 1], 1e-5, "at rest");
  assertNear((await pose(path, 0)).at("hand"), [0, 1, 1], 1e-5, "at the start");
  assertNear((await pose(path, 1)).at("hand"), [1, 1, 0], 1e-4, "at the end");
});

test("a joint that does not inherit scale is moved by it, and keeps its size", async (t) => {
  const fbx = new Fbx();
  const arm = fbx.node("arm", { "Lcl Scaling": [2, 2, 2] });
  fbx.node("hand", { "Lcl Translation": [100, 0, 0], InheritType: 2 }, arm);
  fbx.clip("grow");
  fbx.animate(arm, "Lcl Scaling", { X: { 0: 2, 1: 3 }, Y: { 0: 2, 1: 3 }, Z: { 0: 2, 1: 3 } });
  for (const [time, reach] of [
    [undefined, 2],
    [1, 3],
  ]) {
    const { at, matrix } = await pose(save(t, "a.fbx", fbx), time);
    assertNear([...at("hand"), ...column(matrix("hand"), 0)], [reach, 0, 0, 1, 0, 0], 1e-5, `at ${time}`);
  }
});

test("the eight heaviest weights count, and a vertex with none stays put", async (t) => {
  const fbx = new Fbx();
  const geometry = fbx.triangle(fbx.node("body"), [
    [0, 0, 0],
    [100, 0, 0],
    [0, 100, 0],
  ]);
  fbx.clip("spread");
  const bones = Array.from({ length: 9 }, (_, index) => {
    const node = fbx.node(`bone${index}`, { "Lcl Translation": [0, 50, 0] });
    fbx.animate(node, "Lcl Translation", { Z: { 0: 0, 1: 100 * index } });
    return { node, origin: [0, 50, 0], weights: [index === 0 ? 0.04 : 0.12] };
  });
  fbx.skin(geometry, bones);
  const { corners } = await pose(save(t, "a.fbx", fbx), 1);
  assertNear(corners.flat(), [0, 0, 4.5, 1, 0, 0, 0, 1, 0], 1e-4, "the corners");
});

test("morphs keep their names, and each follows its own keys", async (t) => {
  const fbx = new Fbx();
  const geometry = fbx.triangle(fbx.node("face"), [
    [0, 0, 0],
    [100, 0, 0],
    [0, 100, 0],
  ]);
  const [smile, blink] = fbx.morphs(geometry, { smile: [10, 0, 0], blink: [0, 0, 20] });
  fbx.clip("talk");
  fbx.animate(smile, "DeformPercent", { DeformPercent: { 0: 0, 4: 100 } });
  fbx.animate(blink, "DeformPercent", { DeformPercent: { 0: 0, 1: 100, 2: 0 } });
  const { morphs, corners } = await pose(save(t, "a.fbx", fbx), 1);
  assertNear([morphs.smile, morphs.blink], [0.25, 1], 1e-5, "the weights");
  assertNear(corners[0], [0.025, 0, 0.2], 1e-5, "the corner");
});

test("a clip that nobody named takes the file's name", async (t) => {
  const fbx = new Fbx();
  const hips = fbx.node("hips");
  for (const name of ["mixamo.com", "Armature|Jump"]) {
    fbx.clip(name);
    fbx.animate(hips, "Lcl Translation", { Y: { 0: 0, 2: 1 } });
  }
  const [walk, run] = await Promise.all(["Slow Walk.FBX", "run"].map((name) => inspect(save(t, name, fbx))));
  assert.deepEqual(
    walk.clips.map(({ name, duration }) => [name, duration]),
    [
      ["Slow Walk", 2],
      ["Jump", 2],
    ],
  );
  assert.equal(run.clips[0].name, "run");
  assert.notEqual(walk.hash, run.hash);
});

test("an SMD has Z up, inches and 30 frames a second, and its vertices follow their bones", async (t) => {
  const { at, corners } = await pose(save(t, "arm.smd", smd()), 1);
  assertNear(at("Unterärmel"), inches(0, 10, 0), 1e-6, "the elbow");
  assertNear(corners[0], inches(0, 10, 10), 1e-5, "the corner with a parent alone");
  assertNear(corners[1], inches(0, 15, 0), 1e-5, "the corner with one link");
  assertNear(corners[2], inches(0, 20, 10), 1e-5, "the corner that is shared");
});

test("an SMD with no mesh has the bones of its model", async (t) => {
  const model = await pose(save(t, "arm.smd", smd({ frames: [0] })), undefined, "--space", "local");
  const motion = await pose(save(t, "bend.smd", smd({ mesh: false })), 0, "--space", "local");
  for (const { name, matrix } of motion.bones) assertNear(matrix, model.matrix(name), 1e-6, name);
  assert.equal(motion.bones.length, 2);
});

const slides = collada({
  asset: '<unit meter="0.01"/><up_axis>Z_UP</up_axis>',
  nodes: colladaNode("a", "Hüfte", colladaNode("b", "knee")),
  animations: colladaSlide("a", 1, [0, 0, 100]) + colladaSlide("b", 2, [0, -100, 0]),
});

test("COLLADA's units and axes are followed, and its animations play as one clip", async (t) => {
  const path = save(t, "rise.dae", slides);
  assert.deepEqual(
    (await inspect(path)).clips.map(({ name, duration }) => [name, duration]),
    [["rise", 2]],
  );
  assertNear((await pose(path, 1)).at("knee"), [0, 1, 0.5], 1e-5, "the knee");
});

test("COLLADA nodes that share a name go by their ids", async (t) => {
  const nodes = colladaNode("a", "twin") + colladaNode("b", "twin");
  const { at } = await pose(save(t, "a.dae", collada({ nodes, animations: colladaSlide("b", 1, [1, 0, 0]) })), 1);
  assertNear([...at("a"), ...at("b")], [0, 0, 0, 1, 0, 0], 1e-6, "the twins");
});

test("text gives the same rig however it was saved", async (t) => {
  const fbx = new Fbx();
  fbx.node("Hüfte", { "Lcl Translation": [0, 100, 0] });
  for (const text of [`${fbx}`, slides, smd()]) {
    const variants = [
      `\uFEFF${text}`,
      Buffer.from(`\uFEFF${text}`, "utf16le"),
      text.replaceAll("\n", "\r\n"),
      `\n${text.replaceAll("\n", "\n\n\t").trimEnd()}`,
    ];
    if (text === smd()) variants.push(text.replaceAll("\n", "\r"));
    const { hash } = await inspect(save(t, "model.txt", text));
    for (const variant of variants) assert.equal((await inspect(save(t, "model.TXT", variant))).hash, hash, variant);
  }
});

test("a damaged file is refused with the cause", async (t) => {
  const faults = [
    [smd().slice(0, -4), /cut off: its "triangles" have no "end"/],
    [smd().replace("1 0 0 20", "1 0 0 1e99"), /has a vertex that is not finite/],
    [smd().replace("0 0 0 0 0 0 0", "0 0 0"), /line 8 of the SMD must hold a bone's number, position and rotation/],
    [smd().replace('1 "Unter', '2000000000 "Unter'), /line 4 of the SMD is past the limit of \d+ bones/],
  ];
  for (const [text, cause] of faults) assert.match((await runSinew(["inspect", save(t, "a.smd", text)])).stderr, cause);
});

test("RiggedFigure.dae poses as its GLB does", needsCorpus, async () => {
  const { nodes, samples } = JSON.parse(readFileSync(character("RiggedFigure.pose.json"), "utf8"));
  // The GLB's nodes have no names, so the two are paired by role.
  const [glb, dae] = await Promise.all(["glb", "dae"].map((kind) => inspect(character(`RiggedFigure.${kind}`))));
  const roleOf = (node) => glb.bones.find((bone) => bone.node === node.index).role;
  const names = nodes.map((node) => dae.bones.find(({ role }) => role === roleOf(node)).name);
  assert.equal(new Set(names).size, 19);
  for (const { clip, time, world, vertices = [] } of samples) {
    const { matrix, corners } = await pose(character("RiggedFigure.dae"), clip === null ? undefined : time);
    for (const [index, name] of names.entries()) assertNear(matrix(name), world[index], 1e-3, `${name} at ${time}`);
    for (const { position } of vertices) {
      const miss = Math.min(...corners.map((corner) => distance(corner, position)));
      assert.ok(miss < 2e-4, `no vertex within ${miss} of ${position} at ${time}`);
    }
  }
});

test("the corpus's clips have the names and bone lengths of their models", needsCorpus, async () => {
  const pairs = [
    ["pab_arnaud.fbx", "pab_walk.fbx", ["LeftForeArm", "Lefthand", "LeftLeg", "LeftFoot"]],
    ["player_ref.smd", "player_walk.smd", ["Bip01 Pelvis", "Bip01 L Leg1", "Bip01 L Foot"]],
  ];
  for (const [modelFile, clipFile, names] of pairs) {
    const model = await pose(character(modelFile), undefined, "--space", "local");
    const clip = await pose(character(clipFile), 0.5, "--space", "local");
    for (const name of names) assertNear(clip.at(name), model.at(name), 1e-3, name);
  }
});
