// sinew replay and sinew bake, on takes that are whole, cut off, changed or old.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { FAR, openCell } from "./support/cell.js";
import { scratchFolder } from "./support/folder.js";
import { http } from "./support/http.js";
import { addPerformer, openRoom, Visitor } from "./support/room.js";
import { ROOT, runSinew, serve } from "./support/server.js";
import { connectTcp } from "./support/tcp.js";
import { connectWith, FORBIDDEN, serveGuarded, TOKENS } from "./support/tokens.js";

const VERSION_1 = join(ROOT, "tests/fuzz/seeds/take/version-1.take");
const argsFor = (t) => ["builtin:club", "--takes", scratchFolder(t)];

/** Gives the take, with the room's hash and the actor's pose after each `every` ticks. */
async function recordPerformer(t, { rounds = 10, every = 6 } = {}) {
  const room = await openRoom(t, { args: argsFor(t) });
  await addPerformer(room, "a");
  await room.step(25);
  await room.call("record.start", { label: "waving" });
  const moments = [];
  for (let round = 1; round <= rounds; round++) {
    await room.call("target.set", { target: "a's hand", position: [0.3, 1 + Math.sin(round) / 3, 0.3] });
    await room.call("actor.set", { actor: "a", velocity: [Math.cos(round), 0, 0] });
    if (round === 4) await room.call("actor.add", { actor: "late", rig: "figure", owned: true });
    if (round === 8) await room.call("actor.remove", { actor: "late" });
    await room.step(every);
    moments.push({ time: (round * every) / 60, hash: await room.hash(), matrices: await room.matrices("a") });
  }
  return { ...(await room.call("record.stop")), moments };
}

/** By docs/recording.md alone. `change` may alter a record's payload in place. */
function rewrite(path, change) {
  const bytes = readFileSync(path);
  for (let at = 12; at < bytes.length; at += 16 + bytes.readUInt32LE(at)) {
    const payload = bytes.subarray(at + 16, at + 16 + bytes.readUInt32LE(at));
    change(bytes.readUInt32LE(at + 4), payload);
    const sum = createHash("sha256")
      .update(bytes.subarray(at, at + 8))
      .update(payload);
    sum.digest().copy(bytes, at + 8, 0, 8);
  }
  writeFileSync(path, bytes);
}

async function visitReplay(t, path) {
  const server = await serve(t, [path], { command: "replay" });
  return new Visitor(server, await connectTcp(server), "main");
}

test("a seek lands on exactly the recorded state, from anywhere", async (t) => {
  const take = await recordPerformer(t, { every: 3000 });
  const room = await visitReplay(t, take.path);
  await room.call("room.pause");
  await room.call("stream.open", { format: "json", actors: ["a"], rate: 0.001 });
  let last = { tick: 0, epoch: -1 };
  for (const index of [9, 0, 5, 5, 4, 8, 1, 7, 2]) {
    const { time, hash, matrices } = take.moments[index];
    const sought = await room.call("room.seek", { time: time + 0.004 });
    assert.equal(sought.time, time);
    assert.equal(await room.hash(), hash);
    assert.deepEqual(await room.matrices("a"), matrices);
    const frame = await room.client.frame(({ tick }) => tick === sought.tick);
    assert.ok(frame.time === time && frame.tick > last.tick && frame.epoch > last.epoch);
    assert.deepEqual(frame.actors.a.bones[9].matrix, Object.values(matrices)[9]);
    last = frame;
  }
  assert.equal((await room.call("room.seek", { time: 1e6 })).time, take.duration);
});

test("a served take waits for a viewer, plays to its end, and cannot be changed", async (t) => {
  const take = await recordPerformer(t);
  const room = await visitReplay(t, take.path);
  const { replay, time, actors } = await room.call("room.watch");
  assert.deepEqual([replay.label, replay.duration, time], ["waving", 1, 0]);
  const { url } = await room.client.call("rig.describe", { rig: actors[0].rig_hash });
  assert.equal((await http(room.server, url)).status, 200);

  const changed = (matches) => room.client.notification("room.changed", matches);
  await changed(({ name, value }) => name === "late" && value);
  await changed(({ name, value }) => name === "late" && !value);
  assert.equal((await changed(({ kind, value }) => kind === "room" && value.paused)).value.time, 1);
  for (const [method, params] of [
    ["actor.remove", { actor: "a" }],
    ["target.set", { target: "a's hand", position: [0, 0, 0] }],
    ["room.load", { path: "builtin:pose" }],
    ["room.step"],
    ["record.start"],
  ]) {
    assert.match((await room.refusal(method, params)).message, /replays a take/, method);
  }
  (await room.another()).client.close();
  assert.equal(await room.hash(), take.moments.at(-1).hash);
  assert.equal((await room.call("room.resume")).time, 0);
  await room.call("room.pause");
  await room.call("room.seek", { time: 0.5 });
  assert.equal((await room.call("room.advance")).time, 31 / 60);
});

test("a replay takes tokens and TLS", async (t) => {
  const server = await serveGuarded(t, [VERSION_1, "--tls-self-signed"], { command: "replay" });
  const viewer = await connectWith(server, TOKENS.view);
  await viewer.call("stream.open");
  await viewer.frame();
  assert.equal((await viewer.refusal("room.seek", { time: 0 })).code, FORBIDDEN);
});

test("it prints the calls, and the frames of a stream that no one had", async (t) => {
  const take = await recordPerformer(t);
  const linesOf = async (...args) => {
    const { status, stdout, stderr } = await runSinew(["replay", take.path, ...args]);
    assert.equal(status, 0, stderr);
    return stdout.trim().split("\n").map(JSON.parse);
  };
  const calls = await linesOf("--calls");
  assert.deepEqual([calls.length, calls[2].tick, calls[2].method], [take.commands, 31, "target.set"]);
  const frames = (await linesOf("--frames", "-", "--stream", '{"format": "json", "actors": ["a"]}')).filter(
    ({ method }) => method === "stream.frame",
  );
  assert.deepEqual([frames.length, frames[0].params.tick], [60, 26]);
  const { bones } = frames[5].params.actors.a;
  assert.deepEqual(Object.fromEntries(bones.map(({ name, matrix }) => [name, matrix])), take.moments[0].matrices);

  for (const [args, status, message] of [
    [["--frames", "-"], 1, /no stream was open/],
    [["--frames", take.path], 1, /is a take/],
    [["--frames", "-", "--stream", "json"], 2, /--stream must be/],
    [["--frames", "-", "--stream", '{"format": 1}'], 1, /--stream: .*"format"/],
    [["--check", "--calls"], 2, /only one of/],
  ]) {
    const run = await runSinew(["replay", take.path, ...args]);
    assert.equal(run.status, status, run.stderr);
    assert.match(run.stderr, message);
  }
});

test("a take that does not replay says at which tick, which is an error only on the build that made it", async (t) => {
  const take = await recordPerformer(t);
  const height = Buffer.from(new Float64Array([1 + Math.sin(3) / 3]).buffer);
  rewrite(take.path, (kind, payload) => {
    if (kind === 5 && payload.includes(height)) payload.writeDoubleLE(1.2, payload.indexOf(height));
  });
  const ours = await runSinew(["replay", take.path, "--check"]);
  assert.deepEqual([ours.status, JSON.parse(ours.stdout).differs_at], [1, 25 + 12 + 1]);
  assert.match(ours.stderr, /error: the replay first differs at tick 38/);
  assert.equal((await runSinew(["bake", take.path, "-o", `${take.path}.bvh`])).status, 1);

  rewrite(take.path, (kind, payload) => kind === 1 && payload.write("9", payload.indexOf(take.build)));
  const theirs = await runSinew(["replay", take.path, "--check"]);
  const { same_build, exact, ticks } = JSON.parse(theirs.stdout);
  assert.deepEqual([theirs.status, same_build, exact, ticks], [0, false, false, 60]);
  assert.match(theirs.stderr, /recorded by another build, 9.*warning: the replay first differs at tick 38/s);
});

test("a take of version 1 opens, and a later version or another file is refused", async (t) => {
  const { status, stdout, stderr } = await runSinew(["replay", VERSION_1, "--calls"]);
  assert.equal(status, 0, stderr);
  const calls = stdout.trim().split("\n").map(JSON.parse);
  const refused = calls.filter(({ error }) => error).map(({ method }) => method);
  assert.deepEqual([calls.length, refused], [12, ["target.set"]]);

  const path = join(scratchFolder(t), "later.take");
  const bytes = readFileSync(VERSION_1);
  bytes.writeUInt32LE(2, 8);
  writeFileSync(path, bytes);
  assert.match((await runSinew(["replay", path])).stderr, /version 2, and this sinew reads up to version 1/);
  assert.match((await runSinew(["replay", join(ROOT, "README.md")])).stderr, /README.md: it is not a take/);
});

test("a character is baked from a take, for as long as it is there", async (t) => {
  const take = await recordPerformer(t);
  const bake = (...args) => runSinew(["bake", take.path, ...args]);
  const glb = `${take.path}.glb`;
  assert.equal((await bake("-o", glb)).status, 0);
  for (const { time, matrices } of take.moments) {
    const pose = await runSinew(["pose", glb, "--clip", "baked", "--time", String(time - 1 / 60)]);
    const { matrix } = JSON.parse(pose.stdout).bones.find(({ name }) => name === "leftHand");
    for (const axis of [12, 13, 14]) assert.ok(Math.abs(matrix[axis] - matrices.leftHand[axis]) < 1e-4, `at ${time} s`);
  }

  const framesOf = async (...args) =>
    /Frames: (\d+)/.exec((await bake("-o", "-", "--format", "bvh", ...args)).stdout)[1];
  assert.equal(await framesOf("--actor", "late"), "24");
  assert.equal(await framesOf("--from", "0.1", "--to", "0.3", "--fps", "25"), "6");
  assert.match((await bake("-o", glb, "--actor", "late", "--to", "1")).stderr, /"late" is removed at 0.71/);
  assert.match((await bake("-o", glb, "--from", "0.5")).stderr, /choose an actor/);
  assert.match((await bake("-o", glb, "--from", "2")).stderr, /only 1 s long/);
  assert.match((await bake("-o", `${glb}.csv`)).stderr, /"a" is no robot/);
});

test("a demonstration becomes a table of the commanded and measured joints that its controller saw", async (t) => {
  const room = await openCell(t, { feedback: true }, { args: argsFor(t) });
  await room.call("actor.add", { actor: "bystander", rig: "figure" });
  await room.call("stream.open", { space: "joint", format: "json" });
  const names = (await room.client.call("rig.describe", { rig: "arm" })).joints.map(({ name }) => name);
  await room.call("record.start");
  await room.step(2);
  const frames = [await room.client.frame(), await room.client.frame()];
  for (let tick = 0; tick < 100; tick++) {
    const { joints } = frames.at(-1).actors.r;
    const measured = names
      .filter((name) => name !== "gripper_mimic")
      .map((name) => [name, 0.9 * (joints[name] ?? 0.01)]);
    await room.call("joint.report", { actor: "r", joints: Object.fromEntries(measured) });
    await room.call("target.set", { target: "hand", position: FAR });
    await room.step();
    frames.push(await room.client.frame());
  }
  const take = await room.call("record.stop");
  const table = async (...args) =>
    (await runSinew(["bake", take.path, "-o", "-", "--format", "csv", ...args])).stdout.trim().split("\n");

  const [headings, ...rows] = (await table()).map((line) => line.split(","));
  const columns = (kind) => names.map((name) => `${name}.${kind}`);
  assert.deepEqual(headings, [
    "tick",
    "time",
    "wall_time",
    "status",
    "reason",
    ...columns("commanded"),
    ...columns("measured"),
  ]);
  assert.equal(rows.length, frames.length);
  for (const [index, [tick, time, wallTime, status, , ...cells]] of rows.entries()) {
    const { actors, ...frame } = frames[index];
    assert.deepEqual([Number(tick), Number(time), status], [frame.tick, (index + 1) / 1000, actors.r.status]);
    assert.ok(Math.abs(wallTime - frame.wall_time) < 2e-6);
    const seen = [actors.r.joints, actors.r.measured].flatMap((values) => names.map((name) => values[name]));
    assert.deepEqual(
      cells.map((cell) => (cell === "" ? undefined : Number(cell))),
      seen,
    );
  }
  assert.notEqual(rows[10][5], rows[100][5]);
  const ticks = (await table("--fps", "50", "--from", "0.01", "--to", "0.07")).slice(1).map((row) => parseInt(row, 10));
  assert.deepEqual(ticks, [10, 30, 50, 70]);
});
