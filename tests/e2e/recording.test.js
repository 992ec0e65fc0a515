// Making, finding and deleting takes, and how they end.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { scratchFolder } from "./support/folder.js";
import { addPerformer, eventually, openRoom } from "./support/room.js";
import { ownerOf, runSinew, serve, startServer } from "./support/server.js";
import { connectTcp } from "./support/tcp.js";
import { connectWith, FORBIDDEN, serveGuarded, TOKENS } from "./support/tokens.js";

const [NOT_FOUND, BAD_STATE, LIMIT] = [-32001, -32006, -32007];

async function openStudio(t, args = [], settings = {}) {
  const folder = join(scratchFolder(t), "made", "on demand");
  return [await openRoom(t, { args: ["builtin:club", "--takes", folder, ...args], ...settings }), folder];
}

async function check(path) {
  const { status, stdout, stderr } = await runSinew(["replay", path, "--check"]);
  assert.equal(status, 0, stderr);
  return { ...JSON.parse(stdout), stderr };
}

test("a take is described, listed and fetched, and its label is only text", async (t) => {
  const [room, folder] = await openStudio(t);
  assert.deepEqual(await room.client.call("record.list"), { takes: [] });
  await room.call("actor.spawn", { group: "g", rig: "figure", count: 400 });
  await room.step(7);
  const label = '../../pick "up"\n/the cup';
  const started = await room.call("record.start", { label });
  assert.deepEqual([started.label, started.room, started.tick, started.ending], [label, "lab", 7, null]);
  assert.match((await room.refusal("record.start")).message, new RegExp(`already.*${started.take}`));
  assert.equal((await room.client.call("record.describe", { take: started.take })).ending, null);
  await room.call("actor.set", { actor: "g.0", position: [1, 0, 0] });
  await room.step(30);

  const take = await room.call("record.stop");
  const file = readFileSync(take.path);
  assert.deepEqual(readdirSync(folder), [`${take.take}.take`]);
  const ended = { bytes: file.length, ticks: 30, commands: 1, duration: 0.5, ending: "stopped" };
  assert.deepEqual(take, { ...started, ...ended });
  assert.deepEqual(await room.client.call("record.describe", { take: take.take }), take);
  assert.deepEqual(await room.client.call("record.list"), { takes: [take] });
  assert.deepEqual(await room.client.call("record.list", { room: "main" }), { takes: [] });
  assert.equal((await room.refusal("record.stop")).code, BAD_STATE);

  const pieces = [];
  for (let offset = 0; offset !== null; ) {
    const { data, next } = await room.client.call("record.fetch", { take: take.take, offset });
    pieces.push(Buffer.from(data, "base64"));
    offset = next;
  }
  assert.ok(pieces.length > 1 && Buffer.concat(pieces).equals(file));
});

test("a take is its file, and no name leads out of the folder", async (t) => {
  const [room, folder] = await openStudio(t);
  const [{ result: take }] = (await room.batch([["record.start"], ["room.step"], ["record.stop"]])).slice(-1);
  renameSync(take.path, join(folder, "best one.take"));
  writeFileSync(join(folder, "broken.take"), "not one");
  writeFileSync(join(folder, "..", "outside.take"), readFileSync(join(folder, "best one.take")));
  const { takes } = await room.client.call("record.list");
  assert.deepEqual([takes[0].take, takes[0].ticks, takes[1].take], ["best one", 1, "broken"]);
  assert.match(takes[1].error, /not a take/);
  for (const method of ["record.describe", "record.fetch", "record.discard"]) {
    for (const name of ["../outside", join(folder, "..", "outside"), "missing"])
      assert.equal((await room.client.refusal(method, { take: name })).code, NOT_FOUND, `${method} ${name}`);
  }
  for (const { take } of takes) await room.client.call("record.discard", { take });
  assert.deepEqual(readdirSync(folder), []);
});

test("watchers see a take start and end, and a running one can be discarded in both ways", async (t) => {
  const [room, folder] = await openStudio(t);
  const watcher = await room.another();
  assert.equal((await watcher.call("room.watch")).recording, null);
  const recording = async () => (await watcher.client.notification("room.changed")).value.recording;
  for (const discard of [
    () => room.call("record.stop", { discard: true }),
    (take) => room.call("record.discard", { take }),
  ]) {
    const { take } = await room.call("record.start", { label: "one" });
    assert.deepEqual(await recording(), { take, label: "one", tick: 0 });
    assert.equal((await room.call("room.describe")).recording.take, take);
    await discard(take);
    assert.deepEqual(readdirSync(folder), []);
    assert.equal((await room.call("room.describe")).recording, null);
    assert.equal(await recording(), null);
  }
});

test("a confined token finds only the takes of its rooms", async (t) => {
  const server = await serveGuarded(t, ["--takes", scratchFolder(t)]);
  const [admin, confined] = [await connectWith(server, TOKENS.admin), await connectWith(server, TOKENS.confined)];
  const other = await admin.call("record.start", { room: "pose" });
  const own = await confined.call("record.start", { room: "plaza" });
  const { takes } = await confined.call("record.list", { room: "plaza" });
  assert.deepEqual([takes.length, takes[0].take], [1, own.take]);
  assert.equal((await confined.refusal("record.list")).code, FORBIDDEN);
  for (const method of ["record.describe", "record.fetch", "record.discard"]) {
    assert.equal((await confined.refusal(method, { take: other.take })).code, FORBIDDEN);
    assert.equal((await confined.refusal(method, { take: other.take, room: "plaza" })).code, NOT_FOUND);
  }
  assert.equal((await admin.call("record.stop", { room: "pose" })).ending, "stopped");
});

test("takes go under --state, and with neither option under the current folder", async (t) => {
  for (const state of ["kept", undefined]) {
    const cwd = scratchFolder(t);
    const server = await startServer(["builtin:club", ...(state ? ["--state", state] : [])], { cwd });
    const { take, path } = await (await connectTcp(server)).call("record.start");
    await server.stop();
    assert.equal(path, join(state ?? "", "takes", `${take}.take`));
    assert.equal((await check(join(cwd, path))).ending, "room_closed");
  }
});

test("a take ends with its room", async (t) => {
  const [room] = await openStudio(t);
  await addPerformer(room, "a");
  const { take, path } = await room.call("record.start");
  await room.step(20);
  await room.call("room.remove");
  await eventually(async () => (await room.client.call("record.describe", { take })).ending, "the take to end");
  const { ending, ticks, exact } = await check(path);
  assert.deepEqual([ending, ticks, exact], ["room_closed", 20, true]);
});

test("after kill -9, a take has all but its last moment", async (t) => {
  const server = await startServer(["builtin:main", "--takes", scratchFolder(t)]);
  t.after(() => server.process.kill("SIGKILL"));
  const client = await connectTcp(server);
  await client.call("stream.open", { format: "compact" });
  const take = await client.call("record.start");
  const { tick } = await client.frame((frame) => frame.tick > take.tick + 30);
  await eventually(
    async () => (await client.call("record.describe", { take: take.take })).ticks >= tick - take.tick,
    "a write",
  );
  server.process.kill("SIGKILL");
  await once(server.process, "close");
  const { ending, ticks, exact, stderr } = await check(take.path);
  assert.deepEqual([ending, exact], ["cut", true]);
  assert.ok(take.tick + ticks >= tick);
  assert.match(stderr, /is cut off after byte \d+, and plays up to there/);
});

/** Steps until the take ends by itself. Gives what a watcher is told, and the take as it plays. */
async function recordUntilLost(room) {
  await room.call("room.watch");
  const { take, path } = await room.call("record.start");
  const ended = room.client.notification("record.ended");
  await room.step(20_000);
  const { message } = await ended;
  assert.equal((await room.call("room.describe")).recording, null);
  assert.ok((await room.refusal("record.stop")).message.endsWith(`${take} has ended: ${message}`));
  await eventually(async () => (await room.client.call("record.describe", { take })).ending, "the take to end");
  await eventually(() => room.server.output.stderr.includes(message), "the log");
  assert.equal((await room.step()).tick, 20_001);
  return { message, ...(await check(path)) };
}

test("at the limit a take ends, and none starts until one is discarded", async (t) => {
  const [room, folder] = await openStudio(t, ["--max-takes", "8K"]);
  const { message, take, ending, bytes, exact } = await recordUntilLost(room);
  assert.match(message, /8 KiB .*--max-takes/);
  assert.deepEqual([ending, exact, bytes <= 8192], ["limit", true, true]);
  await addPerformer(room, "a");
  const refusal = await room.refusal("record.start");
  assert.deepEqual([refusal.code, readdirSync(folder).length], [LIMIT, 1]);
  await room.call("actor.remove", { actor: "a" });
  await room.call("record.discard", { take });
  await room.call("record.start");
});

test("a disk that falls behind ends the take", async (t) => {
  const [room] = await openStudio(t, ["--max-take-backlog", "1K"]);
  const { message, ending, ticks, exact } = await recordUntilLost(room);
  assert.match(message, /too slow.*--max-take-backlog/);
  assert.deepEqual([ending, exact, ticks > 0], ["slow_disk", true, true]);
});

test("a write that fails ends the take, which plays up to there", async (t) => {
  const [room] = await openStudio(t);
  const { status, error } = spawnSync("prlimit", ["--fsize=5000", "--pid", String(ownerOf(room.server).process.pid)]);
  assert.equal(status, 0, error?.message);
  const { message, ending, ticks, exact } = await recordUntilLost(room);
  assert.match(message, /cannot write the take in .*: File too large/);
  assert.deepEqual([ending, exact, ticks > 100], ["cut", true, true]);
});

test("a folder that cannot be written is an error of record.start", async (t) => {
  const file = join(scratchFolder(t), "file");
  writeFileSync(file, "");
  const client = await connectTcp(await serve(t, ["builtin:club", "--takes", join(file, "takes")]));
  for (let attempt = 0; attempt < 2; attempt++)
    assert.match((await client.refusal("record.start")).message, /file\/takes: Not a directory/);
  assert.equal((await client.call("room.describe")).recording, null);
});
