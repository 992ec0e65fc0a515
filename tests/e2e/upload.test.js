// Models that are sent over HTTP.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { openSocket } from "./support/client.js";
import { scratchFolder } from "./support/folder.js";
import { exchange, http } from "./support/http.js";
import { within } from "./support/inbox.js";
import { eventually, openRoom } from "./support/room.js";
import { CORPUS, needsCorpus, ROOT, runSinew } from "./support/server.js";
import { writeTube } from "./support/tube.js";

const MIB = 1 << 20;
const MOTION = readFileSync(join(ROOT, "tests/fuzz/seeds/bvh/humanoid.bvh"));
const ARM = readFileSync(join(ROOT, "server/robots/arm.urdf"));

/** A model of two bones, that far apart. */
const stick = (height) =>
  JSON.stringify({ asset: { version: "2.0" }, nodes: [{ children: [1] }, { translation: [0, height, 0] }] });

function send({ server }, target, body, headers) {
  return http(server, `/rigs/${target}`, { method: "PUT", body, headers });
}

async function upload(room, name, body, query = "") {
  const { status, text } = await send(room, `${encodeURIComponent(name)}?room=lab${query}`, body);
  assert.equal(status, 200, text);
  return JSON.parse(text);
}

const head = (headers) => `PUT /rigs/a?room=lab HTTP/1.1\r\nHost: localhost\r\n${headers}\r\n\r\n`;

/** Begins an upload of `size` bytes, and gives the server's first words. */
async function begin({ server }, size) {
  const socket = await openSocket(server);
  socket.write(head(`Content-Length: ${size}\r\nExpect: 100-continue`));
  const [reply] = await within(once(socket, "data"), "an answer to Expect");
  return { socket, reply: reply.toString() };
}

test("an upload stands beside what is there, plays its first clip, and is told to watchers", async (t) => {
  const room = await openRoom(t);
  await room.call("actor.add", { actor: "first", rig: "figure", position: [5, 0, -2] });
  await room.call("room.watch");
  const { rig, actor, clip, units, url } = await upload(room, "Tübe 1.GLTF", readFileSync(writeTube(t)));
  assert.deepEqual([rig, actor, clip, units], ["Tübe 1", "Tübe 1", "bent", 1]);
  const told = await room.client.notification("room.changed", (params) => JSON.stringify(params).includes("bent"));
  assert.equal(told.name, actor);
  const { position, scale, data } = await room.call("actor.describe", { actor });
  assert.ok(position[0] > 5.8 && position[0] < 7, `it stands at ${position}`);
  assert.deepEqual([position[1], position[2], scale, data], [0, -2, 1, { upload: "Tübe 1.GLTF" }]);
  assert.equal((await http(room.server, url)).text.slice(0, 4), "glTF");
});

test("a model gets a likely size, unless its units are given, and stands on the ground", async (t) => {
  const room = await openRoom(t);
  await room.call("room.set", { ground: { type: "plane", point: [0, 3, 0] } });
  const sizes = [];
  for (const [height, query] of [[1.5], [180], [1700], [170_000], [50, "&units=2"], [1]]) {
    const { actor } = await upload(room, "stick", stick(height), query);
    const { scale, position } = await room.call("actor.describe", { actor });
    assert.ok(Math.abs(position[1] - 3) < 1e-9);
    sizes.push(Number((height * scale).toFixed(6)));
  }
  // The last would be lost beside the giant before it.
  assert.deepEqual(sizes, [1.5, 1.8, 1.7, 1.7, 100, 100]);
});

test("a name that is taken gets a suffix, and the same file is the same rig", async (t) => {
  const room = await openRoom(t);
  const names = [];
  for (const height of [1, 2, 1]) {
    const { rig, actor } = await upload(room, "figure.glb", stick(height));
    names.push(`${rig} ${actor}`);
  }
  assert.deepEqual(names, ["figure_2 figure_2", "figure_3 figure_3", "figure_2 figure_2_2"]);
  assert.equal((await room.client.call("rig.describe", { rig: "figure" })).humanoid, true);
  assert.equal((await upload(room, "unseen", stick(3), "&show=false")).actor, null);
  assert.equal((await room.call("actor.list")).actors.length, 3);
});

test("motion alone plays on the newest humanoid, or on the actor that is named, or else stands by itself", async (t) => {
  const room = await openRoom(t);
  assert.equal((await upload(room, "wave.bvh", MOTION)).actor, "wave");
  for (const actor of ["old", "new"]) await room.call("actor.add", { actor, rig: "figure" });
  const atRest = await room.matrices("old");
  const { actor, clip } = await upload(room, "wave.bvh", MOTION);
  assert.deepEqual([actor, clip], ["new", "wave"]);
  await room.step(30);
  assert.notDeepEqual(await room.matrices("new"), atRest);
  assert.deepEqual(await room.matrices("old"), atRest);
  assert.equal((await upload(room, "wave.bvh", MOTION, "&actor=old")).actor, "old");
  assert.equal((await room.call("actor.list")).actors.length, 3);
});

test("each uploaded robot gets an arm with a target of its own", async (t) => {
  const room = await openRoom(t);
  const targets = [];
  for (const _ of [1, 2]) {
    const { actor } = await upload(room, "arm.urdf", ARM);
    targets.push((await room.call("solver.describe", { actor, solver: "arm" })).target);
  }
  assert.deepEqual(targets, ["hand", "hand_2"]);
});

test("every format of the corpus is known by its content", needsCorpus, async (t) => {
  const room = await openRoom(t);
  for (const file of ["Fox.glb", "Godette.vrm", "pab_arnaud.fbx", "RiggedFigure.dae", "player_ref.smd"]) {
    const { actor } = await upload(room, "model.txt", readFileSync(join(CORPUS, "characters", file)));
    assert.ok(Object.keys(await room.matrices(actor)).length > 10, file);
  }
});

test("a refusal names its cause, and leaves no rig and no actor", async (t) => {
  const room = await openRoom(t);
  const before = [await room.client.call("rig.list"), await room.hash()];
  const split = JSON.stringify({ asset: { version: "2.0" }, nodes: [{}], buffers: [{ uri: "a.bin", byteLength: 4 }] });
  for (const [target, body, status, cause, headers] of [
    ["a.glb?room=lab", "", 422, /^a.glb: the file is empty/],
    ["a.gltf?room=lab", split, 422, /"a.bin".*one GLB/],
    ["a?room=lab", "version https://git-lfs.github.com/spec/v1\n", 422, /Git LFS pointer/],
    ["a?room=lab", "--x\r\nContent-Disposition: form-data\r\n", 422, /send the file itself/],
    ["a?room=attic", stick(1), 404, /no room is called "attic"/],
    ["a?room=lab&actor=nobody", MOTION, 404, /nobody/],
    ["a?room=lab&units=0,01", stick(1), 400, /"units"/],
    ["a?rom=lab", stick(1), 400, /"rom"/],
    ["a?room=lab", stick(1), 403, /Origin/, { Origin: "http://elsewhere.example" }],
    ["a?room=lab", stick(1), 403, /Host/, { Host: "elsewhere.example" }],
  ]) {
    const response = await send(room, target, body, headers);
    assert.equal(response.status, status, target);
    assert.match(response.text, cause);
  }
  assert.deepEqual([await room.client.call("rig.list"), await room.hash()], before);
});

test("a body may be chunked, posted, and larger than a message, and a call may follow it", async (t) => {
  const room = await openRoom(t);
  const chunk = (text) => `${text.length.toString(16)}\r\n${text}\r\n`;
  const body = [stick(1), " ".repeat(17 * MIB), ""].map(chunk).join("");
  const list = '{"jsonrpc": "2.0", "id": 1, "method": "actor.list", "params": {"room": "lab"}}';
  const call = `POST /rpc HTTP/1.1\r\nHost: localhost\r\nContent-Length: ${list.length}\r\n\r\n${list}`;
  const replies = await exchange(room.server, head("Transfer-Encoding: chunked").replace("PUT", "POST") + body + call);
  assert.match(replies, /^HTTP\/1.1 200.*"actor":"a".*HTTP\/1.1 200.*"actors":\[\{"actor":"a"/s);
});

test("uploads under way are limited in size, memory and number, and one that is dropped frees its share", async (t) => {
  const room = await openRoom(t);
  assert.match((await begin(room, 256 * MIB + 1)).reply, /^HTTP\/1.1 413.*at most 256 MiB/s);
  const open = [await begin(room, 256 * MIB), await begin(room, 255 * MIB)];
  assert.match((await begin(room, 2 * MIB)).reply, /^HTTP\/1.1 503.*512 MiB/s);
  while (open.length < 8) open.push(await begin(room, 10));
  for (const { reply } of open) assert.match(reply, /^HTTP\/1.1 100/);
  assert.match((await begin(room, 10)).reply, /^HTTP\/1.1 503.*8 uploads/s);
  for (const { socket } of open) socket.destroy();
  await eventually(async () => (await begin(room, 256 * MIB)).reply.includes("100 Continue"), "room for another");
});

test("an exported upload loads back while the server has it, and says what is wrong once it has not", async (t) => {
  const room = await openRoom(t);
  const { actor, rig, hash, url } = await upload(room, "stick.gltf", stick(180));
  const scene = await room.call("room.export");
  assert.deepEqual(scene.rigs, [{ rig, path: `upload:${hash}`, units: 0.01 }]);
  await room.call("room.load", { scene });
  assert.equal((await room.call("actor.describe", { actor })).rig_hash, hash);

  await room.call("actor.remove", { actor });
  await room.client.call("rig.remove", { rig });
  await eventually(async () => (await http(room.server, url)).status === 404, "the model to be freed");
  const path = join(scratchFolder(t), "scene.json");
  writeFileSync(path, JSON.stringify(scene));
  assert.match((await runSinew(["serve", "--listen", "127.0.0.1:0", path])).stderr, /"stick" was uploaded/);
});
