// A room's ground and colliders, on their way through calls, watchers, saved state and scene files.
import assert from "node:assert/strict";
import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { scratchFolder } from "./support/folder.js";
import { openRoom, Visitor } from "./support/room.js";
import { ROOT, serve } from "./support/server.js";
import { connectTcp } from "./support/tcp.js";

const plane = { type: "plane", point: [0, 0.5, 0] };
const colliders = [{ type: "sphere", center: [0, 1, 0], radius: 0.2 }];
const changed = async (room) => (await room.client.notification("room.changed", ({ kind }) => kind === "room")).value;

function folderWithModel(t) {
  const folder = scratchFolder(t);
  mkdirSync(join(folder, "level"));
  copyFileSync(join(ROOT, "build/club.glb"), join(folder, "level/rock.glb"));
  return folder;
}

async function assertServed(room, url) {
  const response = await fetch(room.server.url + url);
  assert.equal(response.status, 200);
  assert.equal((await response.text()).slice(0, 4), "glTF");
}

test("ground and colliders are described as given, stay when others are set, and go with null", async (t) => {
  const room = await openRoom(t);
  const empty = await room.hash();
  await room.call("room.watch");
  await room.call("room.set", { ground: plane, colliders });
  assert.deepEqual((await changed(room)).ground, plane);
  assert.notEqual(await room.hash(), empty);

  await room.call("room.set", { loop: null });
  const { ground, colliders: kept } = await room.call("room.describe");
  assert.deepEqual([ground, kept], [plane, colliders]);

  await room.call("room.set", { ground: null, colliders: null });
  const after = await room.call("room.describe");
  assert.deepEqual([after.ground, after.colliders], [null, []]);
  assert.equal(await room.hash(), empty);
});

test("a room.set that fails in any part changes nothing", async (t) => {
  const room = await openRoom(t);
  await room.call("room.set", { ground: plane });
  const before = await room.hash();
  const cases = [
    [{ ground: { type: "lava" }, colliders }, /"ground".*"lava"/],
    [{ ground: 3 }, /"ground".*shape/],
    [{ ground: { type: "mesh", rig: "none" } }, /no rig is called "none"/],
    [{ ground: [plane, { type: "mesh", path: "none.glb" }] }, /none\.glb/],
    [{ ground: { type: "plane" }, colliders: [{ type: "sphere" }] }, /"colliders": item 0.*radius/],
  ];
  for (const [params, message] of cases) {
    assert.match((await room.refusal("room.set", { loop: 3, ...params })).message, message);
    assert.equal(await room.hash(), before);
  }
});

test("a mesh is served, and outlives its rig's name in a saved state and an export", async (t) => {
  const room = await openRoom(t, { args: ["builtin:mannequin", "--assets", folderWithModel(t)] });
  await room.client.call("rig.load", { rig: "ramp", path: "builtin:forearm" });
  await room.call("room.set", {
    ground: [plane, { type: "mesh", path: "level/rock.glb", scale: 2 }, { type: "mesh", rig: "ramp" }],
    colliders,
  });
  await room.client.call("rig.remove", { rig: "ramp" });
  const { ground } = await room.call("room.describe");
  for (const { url } of ground.slice(1)) await assertServed(room, url);

  const restored = await room.create("restored");
  await restored.call("room.restore", await room.call("room.save"));
  assert.equal(await restored.hash(), await room.hash());

  const loaded = await room.create("loaded");
  assert.deepEqual((await loaded.call("room.load", { scene: await room.call("room.export") })).ground, ground);
  assert.equal(await loaded.hash(), await room.hash());

  await loaded.call("room.set", { ground });
  assert.equal(await loaded.hash(), await room.hash());
});

test("a scene finds a mesh beside itself, and another server restores it from the asset folders", async (t) => {
  const folder = folderWithModel(t);
  const scene = { version: 1, clock: "manual", ground: { type: "mesh", path: "rock.glb" }, colliders };
  writeFileSync(join(folder, "level/scene.json"), JSON.stringify(scene));
  const server = await serve(t, [join(folder, "level/scene.json"), "--assets", folder]);
  const room = new Visitor(server, await connectTcp(server), "main");
  await assertServed(room, (await room.call("room.describe")).ground.url);
  assert.deepEqual(await room.call("room.export"), { ...scene, ground: { type: "mesh", path: "level/rock.glb" } });

  const saved = await room.call("room.save");
  const other = await openRoom(t, { args: ["builtin:mannequin", "--assets", folder] });
  await other.call("room.restore", saved);
  assert.equal(await other.hash(), await room.hash());

  copyFileSync(join(ROOT, "build/forearm.glb"), join(folder, "level/rock.glb"));
  const late = await openRoom(t, { args: ["builtin:mannequin", "--assets", folder] });
  assert.match((await late.refusal("room.restore", saved)).message, /needs the model "level\/rock.glb" with the hash/);
});

test("a large ground reaches watchers once, and every height counts in the hash", async (t) => {
  const room = await openRoom(t);
  const heights = Array.from({ length: 200 }, (_, z) => Array.from({ length: 200 }, (_, x) => (x * z) / 1e4));
  const ground = { type: "heightfield", size: 20, heights };
  await room.call("room.watch");
  await room.call("room.set", { ground });
  assert.deepEqual((await changed(room)).ground, ground);
  const before = await room.hash();
  await room.call("room.pause");
  assert.ok(!("ground" in (await changed(room))));
  await room.call("room.resume");
  await changed(room);

  heights[199][199] += 1e-9;
  await room.call("room.set", { ground });
  assert.deepEqual((await changed(room)).ground, ground);
  assert.notEqual(await room.hash(), before);
});
