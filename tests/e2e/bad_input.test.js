// Bad input gets an error that names its cause, and the room ticks on as if it had never come.
import assert from "node:assert/strict";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { request } from "./support/client.js";
import { scratchFolder } from "./support/folder.js";
import { http } from "./support/http.js";
import { addPerformer, openRoom } from "./support/room.js";
import { runSinew } from "./support/server.js";

const BAD_PARAMS = -32602;
const NOT_FOUND = -32001;
const TAKEN = -32002;
const FORBIDDEN = -32004;
const BAD_FILE = -32005;
const NOT_NOW = -32006;

const actor = "a";
const target = "a's hand";

/** Sends each `[code, cause, text]` to a busy room, which must stay the same as its twin that is sent nothing. */
async function assertHarmless(room, cases) {
  const twin = await room.create("twin");
  for (const each of [room, twin]) await addPerformer(each, actor);
  const rigs = await room.client.call("rig.list");
  for (const [code, cause, text] of cases) {
    room.client.send(text);
    const { error } = JSON.parse(await room.client.response());
    assert.match(error?.message ?? "no error", cause, `${text.slice(0, 200)} got: ${error?.message}`);
    assert.equal(error.code, code, error.message);
    assert.equal(await room.hash(), await twin.hash(), `after "${error.message}"`);
    await Promise.all([room.step(), twin.step()]);
  }
  assert.equal(await room.hash(), await twin.hash());
  assert.deepEqual(await room.client.call("rig.list"), rigs);
}

/** JSON.stringify writes no infinity, so "1e999" stands for that number. */
const call = (method, params) => request(method, { room: "lab", ...params }, "bad").replace(/"(-?1e999)"/, "$1");
const load = (path) => request("rig.load", { rig: "new", path }, "bad");
const solver = (params) => call("solver.add", { actor, solver: "new", ...params });

function writeModel(path, nodes) {
  writeFileSync(path, JSON.stringify({ asset: { version: "2.0" }, nodes }));
}

test("bad JSON, and unknown methods, parameters and names", async (t) => {
  await assertHarmless(await openRoom(t), [
    [-32700, /line 1, column \d+/, call("actor.remove", { actor }).slice(0, -1)],
    [-32700, /line 1, column \d+/, `${call("actor.remove", { actor })} x`],
    [-32601, /"actor\.dance"/, call("actor.dance", { actor })],
    [-32601, /"client\.leave"/, call("client.leave")],
    [BAD_PARAMS, /unknown parameter "colour"/, call("actor.set", { actor, position: [1, 0, 0], colour: "red" })],
    [BAD_PARAMS, /unknown parameter "Position"/, call("actor.set", { actor, Position: [1, 0, 0] })],
    [BAD_PARAMS, /unknown parameter "pole"/, call("solver.set", { actor, solver: "tail", damping: 1, pole: "p" })],
    [BAD_PARAMS, /"actor" is missing/, call("actor.remove")],
    [BAD_PARAMS, /"telekinesis".*two_bone/, solver({ type: "telekinesis" })],
    [NOT_FOUND, /room.*"attic"/, call("actor.remove", { room: "attic", actor })],
    [NOT_FOUND, /actor.*"nobody"/, call("actor.play", { actor: "nobody", clip: "run" })],
    [NOT_FOUND, /rig.*"yeti"/, call("actor.add", { actor: "b", rig: "yeti" })],
    [NOT_FOUND, /clip.*"dance"/, call("actor.play", { actor, clip: "dance" })],
    [NOT_FOUND, /target.*"moon"/, call("target.set", { target: "moon", position: [0, 0, 0] })],
    [NOT_FOUND, /"lefthand"; did you mean "leftHand"/, call("bone.set", { actor, bone: "lefthand", scale: [2, 2, 2] })],
    [NOT_FOUND, /bone.*index 9999/, call("bone.clear", { actor, bone: 9999 })],
    [NOT_FOUND, /"tip".*"wing"/, solver({ type: "two_bone", tip: "wing", target: "made too soon" })],
    [NOT_FOUND, /"wing"/, call("target.set", { target, position: [1, 1, 1], frame: { actor, bone: "wing" } })],
    [NOT_FOUND, /"bones".*"wing"/, call("stream.open", { bones: ["head", "wing"] })],
    [TAKEN, /actor called "a"/, call("actor.add", { actor, rig: "figure" })],
    [TAKEN, /solver called "arm"/, solver({ solver: "arm", type: "two_bone", tip: "leftFoot", target: "foot" })],
    [
      BAD_PARAMS,
      /"leftFoot" must descend from.*"neck"/,
      solver({ type: "ccd", root: "neck", tip: "leftFoot", target }),
    ],
    [NOT_NOW, /followed by solver "arm"/, call("target.remove", { target })],
  ]);
});

test("numbers that are not finite, or out of range", async (t) => {
  await assertHarmless(await openRoom(t), [
    [BAD_PARAMS, /"position": y.*not finite/, call("target.set", { target, position: [0, "1e999", 0] })],
    [BAD_PARAMS, /"velocity".*not finite/, call("actor.set", { actor, scale: 2, velocity: ["-1e999", 0, 0] })],
    [BAD_PARAMS, /"data".*not finite/, call("actor.set", { actor, data: { deep: ["1e999"] } })],
    [BAD_PARAMS, /"stiffness".*not finite/, call("solver.set", { actor, solver: "tail", stiffness: "1e999" })],
    [-32700, /line 1, column \d+/, call("actor.play", { actor, speed: 7 }).replace(":7", ":NaN")],
    [BAD_PARAMS, /"translation".*1e\+39/, call("bone.set", { actor, bone: "head", translation: [1e39, 0, 0] })],
    [BAD_PARAMS, /"position".*not null/, call("actor.set", { actor, position: [Number.NaN, 0, 0] })],
    [BAD_PARAMS, /"position".*3 numbers/, call("actor.set", { actor, position: [1, 2] })],
    [BAD_PARAMS, /"rotation".*zero quaternion/, call("actor.set", { actor, rotation: [0, 0, 0, 0] })],
    [BAD_PARAMS, /"weight".*from 0 to 1/, call("solver.set", { actor, solver: "arm", weight: 1.5 })],
    [BAD_PARAMS, /"ticks".*whole number/, call("room.step", { ticks: 1.5 })],
  ]);
});

test("cut-off and cyclic files, and paths outside the asset folders", async (t) => {
  const outside = scratchFolder(t);
  const assets = join(outside, "assets");
  mkdirSync(assets);
  const room = await openRoom(t, { args: ["--assets", assets] });
  const { bytes } = await http(room.server, (await room.client.call("rig.describe", { rig: "figure" })).url);
  writeFileSync(join(assets, "whole.glb"), bytes);
  writeFileSync(join(assets, "cut.glb"), bytes.subarray(0, bytes.length >> 1));
  writeModel(join(assets, "cycle.gltf"), [{ children: [1] }, { children: [0] }]);
  writeModel(join(outside, "private.gltf"), [{ name: "secret" }]);
  symlinkSync(join(outside, "private.gltf"), join(assets, "link.gltf"));
  await room.client.call("rig.load", { rig: "whole", path: "whole.glb" });

  await assertHarmless(room, [
    [BAD_FILE, /cut\.glb.*cut off/, load("cut.glb")],
    [BAD_FILE, /cycle\.gltf.*cycle/, load("cycle.gltf")],
    [NOT_FOUND, /gone\.glb.*no such file/, load("gone.glb")],
    [FORBIDDEN, /outside the asset folders/, load("../private.gltf")],
    [FORBIDDEN, /outside the asset folders/, load("../gone.gltf")],
    [FORBIDDEN, /outside the asset folders/, load(join(outside, "private.gltf"))],
    [FORBIDDEN, /outside the asset folders/, load("link.gltf")],
  ]);
});

test("a saved state that is damaged, or does not fit", async (t) => {
  const room = await openRoom(t);
  const source = await room.create("source");
  for (const name of ["x", "y"]) await addPerformer(source, name);
  const { state } = await source.call("room.save");
  const restore = (damage) => {
    const copy = structuredClone(state);
    damage(copy);
    return call("room.restore", { state: copy });
  };
  await assertHarmless(room, [
    [BAD_FILE, /version 99/, restore((saved) => Object.assign(saved, { version: 99 }))],
    [BAD_FILE, /saved at 30 Hz/, restore((saved) => Object.assign(saved, { rate: 30 }))],
    [BAD_FILE, /actors\[1\].*"pose" has/, restore((saved) => saved.actors[1].pose.pop())],
    [BAD_FILE, /"y's hand"/, restore((saved) => saved.targets.pop())],
    [NOT_FOUND, /rig/, restore((saved) => Object.assign(saved.actors[1], { rig_hash: "0".repeat(64) }))],
  ]);
});

test("a notification that fails is answered by server.error", async (t) => {
  const { client } = await openRoom(t);
  client.notify("actor.remove", { room: "lab", actor: "nobody" });
  const { method, code, message } = await client.notification("server.error");
  assert.deepEqual([method, code], ["actor.remove", NOT_FOUND]);
  assert.match(message, /"nobody"/);
});

test("serve exits with 2 for bad usage and 1 for bad input, and never says that it listens", async (t) => {
  const cwd = scratchFolder(t);
  writeModel(join(cwd, "good.gltf"), [{ name: "bone" }]);
  writeModel(join(cwd, "cycle.gltf"), [{ children: [0] }]);
  for (const [wanted, cause, ...args] of [
    [2, /--colour/, "--colour"],
    [2, /--assets/, "--assets"],
    [2, /--allow-origin/, "--allow-origin"],
    [1, /asset folder "gone"/, "--assets", "gone"],
    [1, /"good\.gltf".*not a folder/, "--assets", "good.gltf"],
    [1, /gone\.glb.*no such file/, "gone.glb"],
    [1, /cycle\.gltf.*cycle/, "good.gltf", "cycle.gltf"],
  ]) {
    const { status, stdout, stderr } = await runSinew(["serve", "--listen", "127.0.0.1:0", ...args], { cwd });
    assert.match(stderr, cause);
    assert.deepEqual([status, stdout], [wanted, ""], `${args}`);
  }
});
