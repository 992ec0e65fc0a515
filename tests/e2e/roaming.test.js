// The default scene.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Visitor } from "./support/room.js";
import { serve } from "./support/server.js";
import { connectTcp } from "./support/tcp.js";

const actor = "mannequin";

async function openDefault(t) {
  const server = await serve(t, []);
  const room = await new Visitor(server, await connectTcp(server), "main").create("copy");
  await room.call("room.load", { path: "builtin:main" });
  return room;
}

test("the mannequin goes over the stairs and round again, with its feet on the ground", async (t) => {
  const room = await openDefault(t);
  const places = [];
  for (let second = 0; second < 60; second += 0.5) {
    await room.step(30);
    const { solvers } = await room.call("actor.pose", { actor });
    assert.equal(solvers.feet.status, "grounded");
    places.push((await room.call("actor.describe", { actor })).position);
  }
  const onLanding = places.map(([x, y, z]) => Math.hypot(x, y - 0.7, z - 4.1) < 0.05);
  const visits = onLanding.filter((here, index) => here && !onLanding[index - 1]).length;
  assert.ok(visits >= 2, `it stood on the landing ${visits} times`);
  assert.equal((await room.call("room.describe")).resets, 0);
});

test("a visitor takes it off its route, and it goes back to it after they fall silent", async (t) => {
  const room = await openDefault(t);
  const describe = () => room.call("actor.describe", { actor });
  for (let tick = 0; tick < 120; tick += 10) {
    await room.call("actor.steer", { actor, velocity: [-1.2, 0, 0] });
    await room.step(10);
  }
  await room.step(90);
  const stopped = await describe();
  assert.ok(stopped.position[0] < -1.5);
  await room.step(30);
  assert.equal((await describe()).position[0], stopped.position[0]);
  await room.step(240);
  assert.ok((await describe()).position[0] > stopped.position[0] + 0.5);
});
