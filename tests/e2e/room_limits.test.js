// The limits on what rooms hold, and on how long one call can keep a room.
import assert from "node:assert/strict";
import { test } from "node:test";
import { addPerformer, openRoom, Visitor } from "./support/room.js";
import { runSinew, serve } from "./support/server.js";
import { connectTcp } from "./support/tcp.js";
import { connectWith, serveGuarded, TOKENS } from "./support/tokens.js";

const LIMIT = -32007;
const many = (count, make) => Array.from({ length: count }, (_, i) => make(i));
const lab = (t, ...flags) => openRoom(t, { args: ["builtin:forearm", ...flags] });
const reach = { type: "ccd", root: "hips", tip: "leftHand", target: "t" };

function assertNames(error, flag) {
  assert.equal(error.code, LIMIT, error.message);
  assert.match(error.message, new RegExp(`\\(${flag}\\)`));
}

async function assertRefused(room, flag, method, params) {
  const before = await room.hash();
  assertNames(await room.refusal(method, params), flag);
  assert.equal(await room.hash(), before);
}

test("each count is refused by name once it is reached, and not before", async (t) => {
  const limits = { rooms: 2, rigs: 3, actors: 2, targets: 1, solvers: 2, streams: 1, iterations: 9 };
  const flags = Object.entries({ ...limits, "ticks-per-step": 5 }).map(([name, most]) => `--max-${name}=${most}`);
  const room = await lab(t, ...flags);
  const { client } = room;
  assert.equal((await client.call("server.describe")).limits["max-actors"], 2);
  assertNames(await client.refusal("room.create", { room: "third" }), "--max-rooms");
  await client.call("rig.define", { rig: "third", bones: [{ name: "a" }] });
  assertNames(await client.refusal("rig.define", { rig: "fourth", bones: [{ name: "a" }] }), "--max-rigs");

  await addPerformer(room, "a");
  await assertRefused(room, "--max-actors", "actor.spawn", { group: "g", rig: "figure", count: 2 });
  await room.call("actor.add", { actor: "b", rig: "figure" });
  await assertRefused(room, "--max-actors", "actor.add", { actor: "c", rig: "figure" });
  await assertRefused(room, "--max-targets", "target.add", { target: "t" });
  const solver = { solver: "s", ...reach, target: "a's hand" };
  await assertRefused(room, "--max-solvers", "solver.add", { actor: "a", ...solver });
  await assertRefused(room, "--max-iterations", "solver.add", { actor: "b", ...solver, iterations: 10 });
  await room.call("solver.add", { actor: "b", ...solver, iterations: 9 });
  await assertRefused(room, "--max-iterations", "solver.set", { actor: "b", solver: "s", iterations: 10 });
  await assertRefused(room, "--max-ticks-per-step", "room.step", { ticks: 6 });
  await room.step(5);
  await room.call("stream.open", { format: "trs" });
  await assertRefused(room, "--max-streams", "stream.open", { format: "matrices" });
});

test("a limit that makes no sense is bad usage, and one that a built-in scene passes leaves that out", async (t) => {
  for (const value of ["0", "1.5", "ten", "1e9"]) {
    const { status, stderr } = await runSinew(["serve", "--max-actors", value]);
    assert.equal(status, 2);
    assert.match(stderr, /--max-actors must be a whole number from 1 to 100000/);
  }
  const server = await serve(t, [], { env: { ...process.env, SINEW_MAX_ACTORS: "100" } });
  const rooms = (await (await connectTcp(server)).call("room.list")).rooms.map(({ room }) => room);
  assert.ok(rooms.includes("plaza") && !rooms.includes("crowd"));
  assert.match(server.output.stderr, /the built-in scene "crowd" is left out: .*--max-actors/);
});

test("by default no solver, crowd or timed call can make a tick endless", async (t) => {
  const room = await lab(t);
  const bones = many(2000, (i) => ({ name: `b${i}`, parent: i > 0 ? `b${i - 1}` : null, translation: [0, 0.01, 0] }));
  await room.client.call("rig.define", { rig: "rope", bones });
  assert.equal((await room.client.call("rig.describe", { rig: "rope", rest: true })).bones[1999].rest.length, 16);
  await room.call("actor.add", { actor: "a", rig: "rope" });
  const chain = { root: "b0", tip: "b1999", target: "t" };
  const body = { type: "full_body", pelvis: "b0", effectors: [{ bone: "b1999", target: "t" }] };
  for (const solver of [{ type: "ccd", ...chain }, { type: "fabrik", ...chain }, body]) {
    await assertRefused(room, "--max-solver-work", "solver.add", {
      actor: "a",
      solver: "s",
      ...solver,
      iterations: 999,
    });
  }
  const crowd = { group: "g", rig: "figure", count: 60_000 };
  const solvers = [{ solver: "s", ...reach, iterations: 1000 }];
  await assertRefused(room, "--max-room-work", "actor.spawn", { ...crowd, solvers });
  await room.call("room.schedule", { time: 9, method: "actor.spawn", params: crowd });
  await assertRefused(room, "--max-actors", "room.schedule", { time: 9, method: "actor.spawn", params: crowd });
});

test("a room's work is counted as solvers come, change and go, and through a restore", async (t) => {
  const room = await lab(t, "--max-room-work=10000");
  await room.call("actor.add", { actor: "a", rig: "figure" });
  const heavy = { actor: "a", ...reach, iterations: 1000 };
  for (let round = 0; round < 3; round++) {
    await room.call("solver.add", { solver: "one", ...heavy });
    await assertRefused(room, "--max-room-work", "solver.add", { solver: "two", ...heavy });
    await assertRefused(room, "--max-room-work", "actor.puppet", { actor: "a" });
    await assertRefused(room, "--max-room-work", "actor.spawn", { group: "g", like: "a", count: 1 });
    await room.call("solver.set", { actor: "a", solver: "one", iterations: 999 });
    await room.call("room.restore", await room.call("room.save"));
    await room.call("solver.remove", { actor: "a", solver: "one" });
  }
});

test("a seek counts its preroll and the timed calls that need a pose", async (t) => {
  const room = await lab(t, "--max-seek-work=1000");
  await room.call("actor.add", { actor: "a", rig: "figure" });
  await assertRefused(room, "--max-seek-work", "room.seek", { time: 1, preroll: 1 });
  const add = (i) => ({ time: i + 1, method: "solver.add", params: { actor: "a", solver: `s${i}`, ...reach } });
  await room.batch(many(30, (i) => ["room.schedule", add(i)]));
  await assertRefused(room, "--max-seek-work", "room.seek", { time: 99 });
  await room.call("room.seek", { time: 3 });
});

test("a long batch is cut short, a visitor's sooner, and a player's solvers have a share", async (t) => {
  const server = await serveGuarded(t, ["builtin:mannequin", "--max-batch-time=0.02", "--max-player-batch-time=1ms"]);
  const visit = async (role) => new Visitor(server, await connectWith(server, TOKENS[role]), "main");
  const [admin, player] = [await visit("admin"), await visit("play")];
  const [{ rig }] = (await admin.client.call("rig.list")).rigs;
  await admin.call("actor.spawn", { group: "g", rig, count: 50 });
  for (const [visitor, method, flag] of [
    [admin, "room.hash", "--max-batch-time"],
    [player, "actor.list", "--max-player-batch-time"],
  ]) {
    const answers = await visitor.batch(many(1000, () => [method]));
    assert.ok(answers[0].result);
    assertNames(answers.at(-1).error, flag);
    await visitor.call(method);
  }

  await player.call("actor.add", { actor: "mine", rig, owned: true });
  await player.call("actor.puppet", { actor: "mine" });
  const heavy = { actor: "mine", solver: "body", iterations: 1000 };
  assertNames(await player.refusal("solver.set", heavy), "--max-player-work");
});
