// Crowds as their watchers and scene files have them, and rooms that rest.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { eventually, openRoom, Visitor } from "./support/room.js";

const LOOK = { solver: "look", type: "look_at", target: "{actor}/gaze" };

function mirror(room, actors) {
  const changes = room.client.notifications("room.changed").filter(({ kind }) => kind === "actor");
  for (const { name, value } of changes) {
    if (value) actors.set(name, value);
    else actors.delete(name);
  }
}

const byName = (actors) => new Map(actors.map((actor) => [actor.actor, actor]));

test("a crowd that is too much for one message reaches old and new watchers in parts", async (t) => {
  const room = await openRoom(t);
  const early = await room.another();
  await early.call("room.watch");
  const count = 300;
  await room.call("actor.spawn", { group: "a", rig: "figure", count, data: "x".repeat(30_000), solvers: [LOOK] });
  await early.call("solver.list", { actor: "a.0" });
  const heard = new Map();
  mirror(early, heard);
  assert.ok(heard.size > 0 && heard.size < count, `${heard.size} came at once`);

  const late = await room.another();
  const snapshot = await late.call("room.watch");
  assert.equal(snapshot.actors.length + snapshot.more_actors, count);
  await room.call("actor.remove", { actor: "a.299" });
  await room.step();
  const all = byName((await room.call("actor.list")).actors);
  for (const [watcher, actors] of [
    [early, heard],
    [late, byName(snapshot.actors)],
  ]) {
    await watcher.call("solver.list", { actor: "a.0" });
    mirror(watcher, actors);
    assert.deepEqual(actors, all);
  }
  assert.deepEqual((await room.call("actor.list", { skip: count - 2 })).actors, [all.get("a.298")]);

  await late.call("room.pause");
  const { value } = await late.client.notification("room.changed", ({ kind }) => kind === "room");
  assert.deepEqual([value.paused, value.actors, value.targets], [true, undefined, undefined]);
});

test("a scene spawns, at once and on its timeline, and says where a crowd is wrong", async (t) => {
  const room = await openRoom(t);
  const sceneWith = (solver) => ({
    version: 1,
    rigs: [{ rig: "r", path: "builtin:mannequin" }],
    actors: [{ actor: "model", rig: "r", layers: [{ clip: "walk" }] }],
    spawn: [
      { group: "a", count: 2, like: "model" },
      { group: "b", count: 2, rig: "r", wander: {}, solvers: [solver] },
    ],
    calls: [
      { time: 1, method: "actor.spawn", params: { group: "c", count: 1, rig: "r", wander: {} } },
      { time: 1, method: "actor.despawn", params: { group: "a" } },
    ],
  });
  const names = async () => (await room.call("actor.list")).actors.map(({ actor }) => actor);
  await room.call("room.load", { scene: sceneWith(LOOK) });
  const exported = await room.call("room.export");
  await room.step(61);
  assert.deepEqual(await names(), ["model", "b.0", "b.1", "c.0"]);
  assert.deepEqual((await room.call("room.export")).calls, exported.calls);
  await room.call("room.load", { scene: exported });
  assert.deepEqual(await names(), ["model", "a.0", "a.1", "b.0", "b.1"]);
  assert.deepEqual(await room.call("room.export"), exported);

  const { message } = await room.refusal("room.load", { scene: sceneWith({ ...LOOK, tip: "fin" }) });
  assert.match(message, /spawn\[1\]: solvers\[0\]: .*"fin"/);
  await room.client.call("rig.load", { rig: "arm", path: "builtin:arm" });
  assert.match((await room.refusal("actor.spawn", { group: "d", count: 2, rig: "arm" })).message, /robot/);
  const params = { group: "d", count: 1, rig: "r", layers: [{ from: "figure" }] };
  assert.match((await room.refusal("room.schedule", { time: 2, method: "actor.spawn", params })).message, /one rig/);
});

test("the built-in crowd rests until someone looks", async (t) => {
  const { server, client } = await openRoom(t, { args: [] });
  const tickOf = async (room) => (await room.call("room.resume")).tick;
  const crowd = new Visitor(server, client, "crowd");
  const small = await crowd.create("small", { clock: "live" });
  await small.call("room.set", { rests: true });
  const before = [await tickOf(crowd), await tickOf(small)];
  await sleep(300);
  assert.deepEqual([await tickOf(crowd), await tickOf(small)], before);

  await small.call("room.watch");
  await eventually(async () => (await tickOf(small)) > before[1], "a tick");
  await crowd.call("stream.open", { format: "compact" });
  await eventually(async () => (await tickOf(crowd)) > before[0], "a tick");
});
