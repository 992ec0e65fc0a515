// `sinew serve --watch`.
import assert from "node:assert/strict";
import { copyFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { scratchFolder } from "./support/folder.js";
import { column } from "./support/maths.js";
import { eventually, Visitor } from "./support/room.js";
import { ROOT, runSinew, serve } from "./support/server.js";
import { connectTcp } from "./support/tcp.js";

const model = (name) => join(ROOT, `build/${name}.glb`);

function sceneText(settings, path = "builtin:mannequin", actor = "a") {
  return JSON.stringify(
    { version: 1, rigs: [{ rig: "r", path }], actors: [{ actor, rig: "r" }], ...settings },
    null,
    2,
  );
}

/** Serves `file` from a folder that `prepare` fills, to a viewer that watches and streams. */
async function watching(t, file, prepare) {
  const folder = scratchFolder(t);
  const at = (name) => join(folder, name);
  prepare(at);
  const server = await serve(t, ["--watch", at(file)]);
  const room = new Visitor(server, await connectTcp(server), "main");
  const first = await room.call("room.watch");
  await room.call("stream.open", { format: "json", bones: [0] });
  const reloaded = async () => (await room.client.notification("room.changed", ({ kind }) => kind === "room")).value;
  return { at, room, first, reloaded };
}

test("a saved scene reaches viewers that stay connected, however the editor saves", async (t) => {
  const { at, room, first, reloaded } = await watching(t, "s.json", (at) => writeFileSync(at("s.json"), sceneText()));
  const ways = {
    over: (text) => writeFileSync(at("s.json"), text),
    renamed: (text) => {
      writeFileSync(at("s.tmp"), text);
      renameSync(at("s.tmp"), at("s.json"));
    },
  };
  for (const [actor, saveAs] of Object.entries(ways)) {
    saveAs(sceneText({}, undefined, actor));
    const { actors, epoch } = await reloaded();
    assert.equal(actors[0].actor, actor);
    assert.ok(epoch > first.epoch);
    await room.client.frame((frame) => actor in frame.actors);
  }
});

test("an error keeps the old scene, is logged and told to viewers, and the next good save is taken", async (t) => {
  const { at, room, reloaded } = await watching(t, "s.json", (at) =>
    writeFileSync(at("s.json"), sceneText({ clock: "manual" })),
  );
  const before = await room.hash();
  for (const [spoil, cause] of [
    [() => writeFileSync(at("s.json"), sceneText().slice(0, 40)), /s\.json:\d+:\d+: bad JSON/],
    [() => rmSync(at("s.json")), /s\.json: no such file/],
    [() => writeFileSync(at("s.json"), sceneText({}, "late.glb")), /s\.json:4:5: rigs\[0\]: path "late.glb": no such/],
  ]) {
    spoil();
    await room.client.notification("scene.failed", ({ message }) => cause.test(message));
    await eventually(() => cause.test(room.server.output.stderr), "the log");
    assert.equal(await room.hash(), before);
  }
  copyFileSync(model("club"), at("late.glb"));
  await reloaded();
  assert.ok("grip" in (await room.matrices("a")));
});

test("a saved model is taken, whether a scene or the command names it", async (t) => {
  for (const file of ["s.json", "a.glb"]) {
    const { at, room, first, reloaded } = await watching(t, file, (at) => {
      copyFileSync(model("club"), at("a.glb"));
      writeFileSync(at("s.json"), sceneText({}, "a.glb"));
    });
    copyFileSync(model("forearm"), at("a.glb"));
    const [{ rig, rig_hash }] = (await reloaded()).actors;
    assert.notEqual(rig_hash, first.actors[0].rig_hash);
    const { hash, url } = await room.client.call("rig.describe", { rig });
    assert.equal(hash, rig_hash);
    assert.equal((await fetch(room.server.url + url, { method: "HEAD" })).status, 200);
  }
});

test("so is a buffer beside a glTF file", async (t) => {
  const keys = (x) => Buffer.from(new Float32Array([0, x, 0, 0]).buffer);
  const gltf = {
    asset: { version: "2.0" },
    nodes: [{ name: "n" }],
    buffers: [{ uri: "keys.bin", byteLength: 16 }],
    bufferViews: [{ buffer: 0, byteLength: 16 }],
    accessors: [
      { bufferView: 0, componentType: 5126, count: 1, type: "SCALAR" },
      { bufferView: 0, byteOffset: 4, componentType: 5126, count: 1, type: "VEC3" },
    ],
    animations: [
      { samplers: [{ input: 0, output: 1 }], channels: [{ sampler: 0, target: { node: 0, path: "translation" } }] },
    ],
  };
  const { at, room, reloaded } = await watching(t, "a.json", (at) => {
    writeFileSync(at("a.json"), JSON.stringify(gltf));
    writeFileSync(at("keys.bin"), keys(1));
  });
  writeFileSync(at("keys.bin"), keys(2));
  await reloaded();
  assert.deepEqual(column((await room.matrices("a")).n, 3), [2, 0, 0]);
});

test("the timeline stays where it was, unless the save changes where it starts", async (t) => {
  const { at, room, reloaded } = await watching(t, "s.json", (at) => writeFileSync(at("s.json"), sceneText()));
  await room.call("room.pause");
  await reloaded();
  await room.call("room.seek", { time: 2.5 });
  for (const [settings, time] of [
    [{ description: "edited" }, 2.5],
    [{ time: 1, paused: true }, 1],
  ]) {
    writeFileSync(at("s.json"), sceneText(settings));
    await reloaded();
    const now = await room.call("room.describe");
    assert.deepEqual([now.time, now.paused], [time, true]);
  }
});

test("a new rate or clock is taken, and streams follow", async (t) => {
  const { at, room, reloaded } = await watching(t, "s.json", (at) => writeFileSync(at("s.json"), sceneText()));
  writeFileSync(at("s.json"), sceneText({ clock: "manual", rate: 200 }));
  const { tick } = await reloaded();
  await room.client.notification("stream.layout", ({ rate }) => rate === 200);
  assert.equal((await room.step(3)).tick, tick + 4);
  assert.equal((await room.client.call("room.list")).rooms[0].rate, 200);

  writeFileSync(at("s.json"), sceneText());
  assert.equal((await reloaded()).rate, 60);
  await room.client.frame((frame) => frame.tick > tick + 10);
});

test("it needs something to watch", async () => {
  const { status, stderr } = await runSinew(["serve", "--watch"]);
  assert.equal(status, 2);
  assert.match(stderr, /--watch needs a scene or a model/);
});
