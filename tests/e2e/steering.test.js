// Steering as its clients and watchers see it. tests/unit/steering*_test.c measure the motion.
import assert from "node:assert/strict";
import { test } from "node:test";
import { openRoom } from "./support/room.js";

const actor = "ada";
const wall = { type: "boxes", boxes: [{ center: [0, 1, 3], size: [20, 2, 1] }] };

async function watchedWalker(t, settings) {
  const room = await openRoom(t, settings);
  await room.call("actor.add", { actor, rig: "figure" });
  await room.call("room.watch");
  return room;
}

test("a watcher is told once of an arrival, though the point is sent on every tick", async (t) => {
  const room = await watchedWalker(t);
  for (let tick = 0; tick < 150; tick++) {
    await room.call("actor.steer", { actor, to: [1, 0, 1] });
    await room.step();
  }
  const [arrival, ...more] = room.client.notifications("actor.arrived");
  assert.deepEqual([arrival.actor, arrival.to, arrival.waypoint, more], [actor, [1, 0, 1], null, []]);
  assert.ok(Math.hypot(arrival.position[0] - 1, arrival.position[2] - 1) < 1e-9);
  const statuses = room.client.notifications("room.changed").map(({ value }) => value.steer.status);
  assert.deepEqual(statuses, ["to", "idle"]);
});

test("a route tells of the point that it gives up, and goes on to the next", async (t) => {
  const room = await watchedWalker(t);
  await room.call("room.set", { ground: [{ type: "plane" }, wall] });
  await room.call("actor.steer", { actor, route: [[0, 0, 9], { to: [2, 0, 0] }] });
  await room.step(600);
  const waypoints = (name) => room.client.notifications(name).map(({ waypoint }) => waypoint);
  assert.deepEqual([waypoints("actor.blocked"), waypoints("actor.arrived")], [[0], [1]]);
});

test("a flood of velocities reaches a live room's watchers ten times a second, and then silence stops it", async (t) => {
  const room = await watchedWalker(t, { clock: "live" });
  for (let i = 1; i <= 2000; i++)
    room.client.notify("actor.steer", { room: room.room, actor, velocity: [1, 0, i / 1000] });
  const last = await room.client.notification("room.changed", ({ value }) => value.steer.status === "idle");
  const before = room.client.notifications("room.changed");
  assert.ok(before.length <= 2 + (last.tick - before[0].tick) / 6, `${before.length} changes`);
  assert.deepEqual(before.at(-1).value.steer.velocity, [1, 0, 2]);
});

test("an export keeps a route with its settings, a point under way, and a client's clip over them", async (t) => {
  const room = await watchedWalker(t);
  const steer = { speed: 2, route: [[0, 0, 4], { to: [4, 0, 4], pause: 1 }], loop: true, walk: "sneak" };
  await room.call("actor.steer", { actor, ...steer, timeout: 2 });
  await room.call("actor.steer", { actor, velocity: [1, 0, 0], speed: 3, timeout: null });
  await room.call("actor.play", { actor, clip: "crouch" });
  await room.call("actor.add", { actor: "bo", rig: "figure" });
  await room.call("actor.steer", { actor: "bo", to: [5, 0, 0], speed: 3 });
  await room.call("room.schedule", { time: 9, method: "actor.steer", params: { actor, loop: false } });

  const scene = await room.call("room.export");
  assert.deepEqual(scene.actors[0].steer, steer);
  assert.deepEqual(scene.actors[1].steer, { to: [5, 0, 0], speed: 3 });
  assert.deepEqual(scene.calls[0].params, { actor, loop: false });
  const copy = await room.create("copy");
  const { actors } = await copy.call("room.load", { scene });
  assert.deepEqual([actors[0].steer.status, actors[1].steer.status], ["held", "to"]);
  assert.deepEqual(await copy.call("room.export"), scene);
});

test("everyone in the built-in scene keeps to a route for two minutes", async (t) => {
  const room = await openRoom(t);
  const { actors } = await room.call("room.load", { path: "builtin:steering" });
  await room.call("room.watch");
  await room.step(120 * 60);
  assert.deepEqual(room.client.notifications("actor.blocked"), []);
  const arrivals = room.client.notifications("actor.arrived");
  for (const { actor } of actors)
    assert.ok(
      arrivals.some((each) => each.actor === actor && each.time > 100),
      actor,
    );
});
