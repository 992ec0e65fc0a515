// What comes back from a state folder.
import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { request } from "./support/client.js";
import { http, postRpc } from "./support/http.js";
import { Kept } from "./support/kept.js";
import { addPerformer, eventually, Visitor } from "./support/room.js";
import { ROOT, runSinew } from "./support/server.js";

const MOTION = readFileSync(join(ROOT, "tests/fuzz/seeds/bvh/humanoid.bvh"));
const FOREARM = "builtin:forearm";

async function openLab(t, settings) {
  const kept = await new Kept(t).start(FOREARM);
  await kept.call("rig.load", { rig: "figure", path: "builtin:mannequin" });
  await kept.call("room.create", { room: "lab", ...settings });
  const lab = (method, params) => kept.call(method, { room: "lab", ...params });
  return { kept, lab };
}

/** Until a snapshot has it. */
const stored = ({ journal }, text) =>
  eventually(() => existsSync(journal) && readFileSync(journal, "latin1").includes(text), `${text} on disk`);

test("rooms, rigs and all that is in them survive kill -9", async (t) => {
  const { kept, lab } = await openLab(t, { clock: "manual", rate: 50 });
  const name = 'tab\t"quote"\nünï';
  await kept.call("room.create", { room: name, rate: 7 });
  await kept.call("rig.define", { rig: name, units: 0.5, bones: [{ name: "a" }, { name: "b", parent: "a" }] });
  await addPerformer(new Visitor(kept.server, kept.client, "lab"), name, { position: [1, 0, 2], data: { a: [1] } });
  await lab("actor.add", { actor: "prop", rig: name });
  await lab("actor.attach", { actor: "prop", frame: { actor: name, bone: "leftHand" } });
  await lab("room.schedule", { time: 0.1, method: "actor.add", params: { actor: "timed", rig: "figure" } });
  await lab("room.schedule", { time: 9, method: "actor.remove", params: { actor: "timed" } });
  await lab("room.step", { ticks: 20 });
  await lab("room.set", { loop: 20, ground: { type: "plane", point: [0, -1, 0] } });
  const account = () =>
    Promise.all([kept.call("room.list"), kept.call("rig.list"), lab("room.export"), lab("room.scheduled")]);
  const before = await account();

  for (let restart = 0; restart < 2; restart++) {
    await kept.crashAndStart(FOREARM);
    assert.deepEqual(await account(), before);
    assert.equal((await lab("room.describe")).time, 0.4);
  }
  await lab("room.seek", { time: 0 });
  assert.deepEqual(await kept.names("actor", "lab"), [name, "prop"]);
});

test("uploads and loaded models come back after their files are gone, until nothing needs them", async (t) => {
  const { kept, lab } = await openLab(t, { clock: "manual" });
  writeFileSync(join(kept.scratch, "dance.bvh"), MOTION);
  await kept.call("rig.load", { rig: "dancer", path: "builtin:mannequin", clips: ["dance.bvh"] });
  await lab("actor.add", { actor: "a", rig: "dancer" });
  await lab("actor.play", { actor: "a", clip: "dance" });
  await kept.call("rig.remove", { rig: "dancer" });
  const club = readFileSync(join(ROOT, "build/club.glb"));
  const upload = await http(kept.server, "/rigs/bat.glb?room=lab", { method: "PUT", body: club });
  assert.equal(upload.status, 200, upload.text);
  const before = await lab("room.export");
  rmSync(join(kept.scratch, "dance.bvh"));

  await kept.crashAndStart(FOREARM);
  assert.deepEqual(await lab("room.export"), before);
  const { url } = await kept.call("rig.describe", { rig: "bat" });
  assert.deepEqual((await http(kept.server, url)).bytes, club);

  const parcels = () => readdirSync(join(kept.folder, "rigs")).length;
  const count = parcels();
  await kept.call("room.remove", { room: "lab" });
  await kept.call("rig.remove", { rig: "bat" });
  await eventually(() => parcels() === count - 2, "two rigs to be deleted");
});

test("streamed targets come back as of the last snapshot, and as they were after a proper stop", async (t) => {
  const { kept, lab } = await openLab(t);
  await lab("target.add", { target: "t" });
  await lab("target.set", { target: "t", position: [1.125, 2, 3] });
  await stored(kept, "1.125");
  await kept.crashAndStart(FOREARM);
  assert.deepEqual((await lab("target.describe", { target: "t" })).position, [1.125, 2, 3]);

  await lab("target.set", { target: "t", position: [4, 5, 6] });
  await kept.stop();
  await kept.start(FOREARM);
  assert.deepEqual((await lab("target.describe", { target: "t" })).position, [4, 5, 6]);
});

test("what belonged to a connection is gone", async (t) => {
  const { kept, lab } = await openLab(t);
  await lab("actor.add", { actor: "shared", rig: "figure" });
  await lab("actor.add", { actor: "mine", rig: "figure", owned: true });
  await lab("actor.puppet", { actor: "mine", prefix: "mine/" });
  await lab("actor.attach", { actor: "shared", frame: { actor: "mine", bone: "head" } });
  const pull = { solver: "pull", type: "two_bone", tip: "leftHand", target: "drag", temporary: true };
  await lab("solver.add", { actor: "shared", ...pull });
  await lab("room.pause", { temporary: true });
  await lab("target.add", { target: "t" });
  await lab("target.claim", { target: "t" });
  await lab("room.set", { loop: 100 });

  await kept.crashAndStart(FOREARM);
  const { actors, targets, paused } = await lab("room.describe");
  assert.deepEqual(
    actors.map(({ actor, solvers, attach }) => [actor, solvers, attach ?? null]),
    [["shared", [], null]],
  );
  assert.deepEqual(
    targets.map(({ target }) => target),
    ["t"],
  );
  assert.equal(paused, false);
  await lab("target.set", { target: "t", position: [0, 0, 1] });
});

test("a player's targets are gone too, and a confined token still knows what it uploaded", async (t) => {
  const kept = new Kept(t);
  const token = "a-token-for-the-main-room-alone";
  const tokens = join(kept.scratch, "tokens");
  writeFileSync(tokens, `anyone play\n${token} control main\n`);
  const headers = { Authorization: `Bearer ${token}` };
  await kept.start(FOREARM, "--tokens", tokens);
  const [shared, [rig]] = [await kept.names("actor"), await kept.names("rig")];
  await kept.call("actor.add", { actor: "mine", rig, owned: true });
  await kept.call("target.add", { target: "my target" });
  const upload = await http(kept.server, "/rigs/walk.bvh?show=false", { method: "PUT", body: MOTION, headers });
  assert.equal(upload.status, 200, upload.text);

  await kept.crashAndStart(FOREARM, "--tokens", tokens);
  assert.deepEqual([await kept.names("actor"), await kept.names("target")], [shared, []]);
  const answer = await postRpc(kept.server, request("rig.describe", { rig: "walk" }, 1), headers);
  assert.equal(JSON.parse(answer.text).result?.rig, "walk", answer.text);
});

test("a moving arm comes back halted, and a tween does not start it again", async (t) => {
  const { kept, lab } = await openLab(t, { rate: 200 });
  await kept.call("rig.load", { rig: "arm", path: "builtin:arm" });
  await lab("actor.add", { actor: "r", rig: "arm" });
  await lab("solver.add", { actor: "r", solver: "s", type: "arm", tip: "tool", target: "hand" });
  const path = { from: [0.3, 0.3, 0.3], to: [0.3, 0.3, -0.3], duration: 1, loop: true, yoyo: true };
  await lab("target.tween", { target: "hand", ...path });
  const joints = async () => (await lab("actor.pose", { actor: "r" })).joints;
  const checkStands = async () => {
    const [first, { tick }] = [await joints(), await lab("room.describe")];
    await eventually(async () => (await lab("room.describe")).tick > tick + 40, "ticks");
    assert.deepEqual(await joints(), first);
    return first;
  };
  const home = await joints();
  await eventually(async () => (await lab("room.describe")).time > 1.5, "a snapshot in motion");
  await lab("room.set", { loop: 1000 });

  await kept.crashAndStart(FOREARM);
  assert.notDeepEqual(await checkStands(), home);
  assert.equal((await lab("room.describe")).paused, true);

  await lab("room.resume");
  await lab("target.set", { target: "hand", position: [0.1, 0.3, 0.45], unattended: true });
  await lab("room.set", { loop: 2000 });
  await kept.crashAndStart(FOREARM);
  await checkStands();
  assert.equal((await lab("room.describe")).paused, false);

  await lab("robot.stop", { actor: "r" });
  await lab("room.set", { loop: 3000 });
  await kept.crashAndStart(FOREARM);
  const refusal = await kept.client.refusal("joint.move", { room: "lab", actor: "r", joints: { gripper: 0.01 } });
  assert.match(refusal.message, /robot\.reset/);
});

test("a built-in scene is stored once a client changes it, and stays away once one removes it", async (t) => {
  const kept = await new Kept(t).start();
  await kept.call("room.enter", { room: "plaza", name: "onlooker" });
  await kept.call("target.add", { room: "pose", target: "mark" });
  await kept.call("room.remove", { room: "props" });
  await kept.call("room.create", { room: "arm", clock: "manual" });
  await kept.call("rig.remove", { rig: "six-axis-arm" });
  assert.doesNotMatch(readFileSync(kept.journal, "latin1"), /"(plaza|crowd|main)"\t/);
  const [rooms, rigs] = [await kept.names("room"), await kept.names("rig")];

  for (let restart = 0; restart < 2; restart++) {
    await kept.crashAndStart();
    assert.deepEqual((await kept.names("room")).sort(), [...rooms].sort());
    assert.deepEqual(await kept.names("rig"), rigs);
    assert.ok((await kept.names("target", "pose")).includes("mark"));
    assert.deepEqual(await kept.names("actor", "arm"), []);
  }
});

test("a scene file counts until a client changes its room, and its room outlasts it", async (t) => {
  const kept = new Kept(t);
  const file = join(kept.scratch, "show.json");
  const author = (target) => writeFileSync(file, JSON.stringify({ version: 1, targets: [{ target }] }));
  author("first");
  await kept.start(file);
  await stored(kept, "first");
  await kept.crashAndStart();
  assert.deepEqual(await kept.names("target"), ["first"]);

  author("second");
  await kept.crashAndStart(file);
  await kept.call("target.add", { target: "added" });
  author("third");
  await kept.crashAndStart(file);
  assert.deepEqual(await kept.names("target"), ["second", "added"]);
  await eventually(() => /room "main" is as clients left it/.test(kept.server.output.stderr), "a line in the log");
  await kept.call("room.load", { path: "show.json" });
  await kept.crashAndStart(file);
  assert.deepEqual(await kept.names("target"), ["third"]);
});

test("a later answer vouches for the notifications before it", async (t) => {
  const { kept, lab } = await openLab(t);
  const calls = Array.from({ length: 50 }, (_, i) => request("target.add", { room: "lab", target: `t${i}` }));
  for (const call of calls) kept.client.send(call);
  await lab("room.hash");
  await kept.crashAndStart(FOREARM);
  assert.equal((await kept.names("target", "lab")).length, 50);
});

test("the journal is written anew as it grows, and loses nothing", async (t) => {
  const { kept, lab } = await openLab(t, { clock: "manual" });
  for (let i = 0; i < 40; i++) {
    await lab("actor.add", { actor: `a${i}`, rig: "figure", data: "x".repeat(200_000) });
    if (i > 0) await lab("actor.remove", { actor: `a${i - 1}` });
  }
  assert.ok(statSync(kept.journal).size < 5_500_000);
  await kept.crashAndStart(FOREARM);
  assert.deepEqual(await kept.names("actor", "lab"), ["a39"]);
});

test("a folder serves one server, and a state that does not fit stops the start and is left alone", async (t) => {
  const { kept, lab } = await openLab(t, { clock: "manual" });
  await lab("actor.spawn", { group: "g", rig: "figure", count: 3 });
  const serve = (...args) => runSinew(["serve", FOREARM, "--listen", "127.0.0.1:0", "--state", ...args]);
  assert.match((await serve(kept.folder)).stderr, /another server is using it/);
  assert.match((await serve(kept.journal)).stderr, /the state folder .*journal: Not a directory/);
  await kept.stop();

  const before = readFileSync(kept.journal);
  const { status, stdout, stderr } = await serve(kept.folder, "--max-actors", "2");
  assert.deepEqual([status, stdout], [1, ""]);
  assert.match(stderr, /cannot start from the state in .*room "lab".*--max-actors/);
  assert.deepEqual(readFileSync(kept.journal), before);
});
