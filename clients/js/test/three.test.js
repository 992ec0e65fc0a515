import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { VRMUtils } from "@pixiv/three-vrm";
import { connect } from "sinew-client";
import { bindActor, ModelMismatchError } from "sinew-client/three";
import { DefaultLoadingManager, Scene } from "three";
import * as avatars from "../../../tests/e2e/support/avatar.js";
import { scratchFolder } from "../../../tests/e2e/support/folder.js";
import { eventually } from "../../../tests/e2e/support/room.js";
import { CORPUS, needsCorpus, ROOT, SINEW, serve } from "../../../tests/e2e/support/server.js";
import { boneError, parse, vertexError } from "./support/three.js";

const MILLIMETRE = 1e-3;
const PLACEMENT = { position: [2, 0.5, -3], rotation: [0.1, 0.6, 0, 0.8], scale: 1.5 };
const { node } = avatars;

// three-vrm makes no avatar of a file without `meta`.
function avatar() {
  const file = avatars.avatar();
  file.extensions.VRMC_vrm.meta = { name: "a", authors: ["a"], licenseUrl: "https://vrm.dev/licenses/1.0/" };
  return file;
}

function oldAvatar() {
  const file = avatars.oldAvatar();
  file.extensions.VRM.meta = {};
  return file;
}

/** A manual room with a playback, and `file` as the rig "rig". That is a built-in model's name, bytes, or JSON. */
async function setUp(t, file, format = "compact") {
  const server = await serve(t, ["builtin:forearm"]);
  const client = await connect(server.url);
  t.after(() => client.close());
  const room = "lab";
  const call = (method, params) => client.call(method, { room, ...params });
  await call("room.create", { clock: "manual" });
  const rig = await load(client, file);
  const playback = await client.play({ room, space: "local", format });

  /** Steps the room, and gives its last frame as the playback shows it. */
  async function step(ticks = 1) {
    await call("room.step", { ticks });
    const { tick } = await call("room.describe");
    await eventually(() => playback.sample()?.tick === tick, `tick ${tick} to show`);
    return playback.shown;
  }
  const served = async () => parse(Buffer.from(await (await fetch(client.resolve(rig.url))).arrayBuffer()));
  const add = (actor, settings = PLACEMENT) => call("actor.add", { actor, rig: rig.rig, ...settings });
  return { client, rig, call, step, add, gltf: await (typeof file === "string" ? served() : parse(file)) };
}

async function load(client, file) {
  if (typeof file === "string") return client.call("rig.load", { rig: "rig", path: file });
  const { rig } = await client.upload("rig", Buffer.isBuffer(file) ? file : Buffer.from(JSON.stringify(file)));
  return client.call("rig.describe", { rig });
}

async function assertFollows(t, call, model, { vertices = true } = {}) {
  const pose = await call("actor.pose", { actor: model.actor, vertices });
  const errors = [boneError(model, pose), vertices ? vertexError(model, pose) : 0];
  t.diagnostic(`bones and vertices are off by ${errors.map((error) => (1000 * error).toFixed(4)).join(" and ")} mm`);
  assert.ok(errors.every((error) => error < MILLIMETRE) && model.object.visible, `"${model.actor}": ${errors} m`);
}

/** A model and its clone do different things, with a clip, a reaching hand and morphs where the rig has them. */
async function followsWithClone(t, file, prepare = () => {}) {
  const { rig, call, step, add, gltf } = await setUp(t, file);
  const { vrm } = gltf.userData;
  prepare(vrm);
  const models = [await bindActor(gltf, "a"), await bindActor(gltf, "b", { clone: true })];
  await add("a");
  await add("b", {});
  await call("actor.set", { actor: "b", velocity: [1, 0, 0.5] });
  for (const [index, { actor }] of models.entries()) {
    if (rig.clips.length > 0) await call("actor.play", { actor, clip: rig.clips.length - 1, time: 0.3 * index });
    const morphs = rig.morphs.slice(index, index + 4).map(({ name }) => [name, 0.8 - 0.2 * index]);
    if (morphs.length > 0) await call("morph.set", { actor, morphs: Object.fromEntries(morphs) });
  }
  if (rig.humanoid) {
    await call("solver.add", { actor: "a", solver: "reach", type: "two_bone", tip: "leftHand", target: "cup" });
    await call("target.set", { target: "cup", position: [2.3, 2, -2.8] });
  }
  const frame = await step(20);
  for (const model of models) model.update(frame);
  vrm?.update(1 / 60);
  for (const model of models) await assertFollows(t, call, model);
}

function optimise(vrm) {
  VRMUtils.combineSkeletons(vrm.scene);
  VRMUtils.combineMorphs(vrm);
  VRMUtils.rotateVRM0(vrm);
}

const character = (name) => readFileSync(join(CORPUS, "characters", name));

for (const name of ["builtin:mannequin", "builtin:face"]) {
  test(`${name} and its clone follow their actors`, (t) => followsWithClone(t, name));
}
for (const make of [avatar, oldAvatar]) {
  test(`an ${make.name} follows, whatever three-vrm would do`, (t) => followsWithClone(t, make()));
  test(`an ${make.name} follows after three-vrm's optimisations`, (t) => followsWithClone(t, make(), optimise));
}
for (const name of ["Mannequin-cm.glb", "RobotExpressive.glb", "Fox.glb", "Godette.vrm", "Godette-vrm1.vrm"]) {
  const prepare = name.endsWith(".vrm") ? optimise : undefined;
  test(`${name} and its clone follow their actors`, needsCorpus, (t) => followsWithClone(t, character(name), prepare));
}

test("nodes are told apart when they share a name and a mesh, in a file of several scenes", async (t) => {
  const file = { ...avatar(), extensions: {}, extensionsUsed: ["KHR_materials_unlit"] };
  const nodes = [
    { name: "a.b", mesh: 0, translation: [1, 0, 0] },
    { name: "a.b", mesh: 0, children: [0, 2] },
    { mesh: 0, translation: [0, 1, 0], scale: [1, -2, 1] },
    { name: "elsewhere" },
  ];
  const scenes = [{ nodes: [1] }, { nodes: [3] }];
  file.meshes[0].primitives.push(file.meshes[0].primitives[0]);
  await followsWithClone(t, { ...file, scene: 0, scenes, nodes });
});

test("an expression colours one actor and not its clone", async (t) => {
  const file = avatar();
  const blush = { material: 0, type: "color", targetValue: [1, 0, 0, 1] };
  file.extensions.VRMC_vrm.expressions.preset.happy.materialColorBinds = [blush];
  const { call, step, add, gltf } = await setUp(t, file, "trs");
  for (const actor of ["a", "b"]) await add(actor);
  await call("morph.set", { actor: "a", morphs: { happy: 0.75 } });
  const frame = await step();
  const first = await bindActor(gltf, "a");
  first.update(frame);
  const second = await bindActor(gltf, "b", { clone: true });
  for (const model of [first, second]) model.update(frame);
  const colorOf = (model) => model.bone("face").material.color.toArray();
  assert.deepEqual(colorOf(first), [1, 0.25, 0.25]);
  assert.deepEqual(colorOf(second), [1, 1, 1]);
});

test("a model shows only while its actor is in the room", async (t) => {
  const { call, step, add, gltf } = await setUp(t, "builtin:forearm");
  const model = await bindActor(gltf, "a");
  model.update(null);
  model.update(await step());
  assert.equal(model.object.visible, false);
  await add("a");
  model.update(await step());
  await assertFollows(t, call, model);
  await call("actor.remove", { actor: "a" });
  model.update(await step());
  assert.equal(model.object.visible, false);
});

test("another model is refused with the first difference, once", async (t) => {
  const { step, add } = await setUp(t, avatar());
  await add("a");
  const frame = await step();
  const changes = [
    [(file) => Object.assign(file.nodes[node("spine")], { name: "chest" }), /"spine" is node 1, .* calls "chest"/],
    [({ nodes }) => nodes[0].children.push(nodes[node("bell")].children.pop()), /"clapper" is a child of "bell"/],
    [
      ({ meshes }) => meshes[0].primitives[0].targets.pop(),
      /morph "up" is target 4 of node \d+, which the model lacks/,
    ],
    [(file) => Object.assign(file, { nodes: [{ name: "hips" }] }), /is node \d+, and the model has 1 nodes/],
  ];
  for (const [change, message] of changes) {
    const file = { ...avatar(), extensionsUsed: ["KHR_materials_unlit"] };
    delete file.meshes[0].extras;
    change(file);
    const model = await bindActor(await parse(file), "a");
    assert.throws(() => model.update(frame), { constructor: ModelMismatchError, message });
    model.update(frame);
    assert.equal(model.object.visible, false);
  }
});

test("a wrong use is named", async (t) => {
  const { client, gltf } = await setUp(t, "builtin:forearm");
  await assert.rejects(bindActor(gltf.scene, "a"), /all that GLTFLoader gave/);
  const model = await bindActor(gltf, "a");
  await assert.rejects(bindActor(gltf, "b"), /bind "b" with \{ clone: true \}/);
  const world = await client.play();
  const frame = await eventually(() => world.sample(), "a frame");
  assert.throws(() => model.update(frame), /play\(\{ space: "local" \}\)/);
});

test("disposal gives the model back", async (t) => {
  const { call, step, add, gltf } = await setUp(t, avatar());
  const { update } = gltf.userData.vrm;
  await add("a");
  const frame = await step();
  const model = await bindActor(gltf, "a");
  const scene = new Scene().add(model.object);
  model.dispose();
  model.update(frame);
  assert.deepEqual([scene.children, gltf.scene.parent, gltf.scene.matrixAutoUpdate], [[], null, true]);
  assert.equal(gltf.userData.vrm.update, update);
  const again = await bindActor(gltf, "a");
  again.update(frame);
  await assertFollows(t, call, again);
});

test("the manual's example drives a model, and goes on when the server is back", async (t) => {
  const server = await serve(t);
  const client = await connect(server.url, { reconnect: true });
  t.after(() => client.close());
  const { url } = await client.call("rig.describe", { rig: "mannequin" });
  DefaultLoadingManager.setURLModifier((name) => (name === "mannequin.glb" ? client.resolve(url).href : name));
  t.after(() => DefaultLoadingManager.setURLModifier(undefined));

  // The example is given what a page has, and this server's address.
  const [, example] = /```js\n(.*?)```/s.exec(readFileSync(join(ROOT, "docs/embedding.md"), "utf8"));
  const page = `export const scene = { add() {} }, camera = null;
    export const renderer = { render() {}, setAnimationLoop(loop) { this.loop = loop; } };`;
  const source = `${page}${example.replace("127.0.0.1:7420", server.url)}export { client, model };`;
  const { renderer, model, client: own } = await importText(t, source);
  t.after(() => own.close());

  async function assertCatchesUp() {
    await client.call("room.pause");
    await eventually(async () => {
      renderer.loop();
      return model.object.visible && boneError(model, await client.call("actor.pose", { actor: "mannequin" })) < 1e-3;
    }, "the model to reach the paused pose");
  }
  await assertCatchesUp();
  await server.stop();
  const back = new Promise((resolve) => client.on("reconnect", resolve));
  const again = spawn(SINEW, ["serve", "--listen", `${server.host}:${server.port}`], { stdio: "ignore" });
  t.after(() => again.kill());
  await back;
  await client.call("actor.set", { actor: "mannequin", position: [1, 0, 1], teleport: true });
  await assertCatchesUp();
});

/** Runs text as a module of a project that has the clients' packages. */
async function importText(t, source) {
  const folder = scratchFolder(t);
  symlinkSync(join(ROOT, "clients/node_modules"), join(folder, "node_modules"));
  writeFileSync(join(folder, "main.mjs"), source);
  return import(join(folder, "main.mjs"));
}
