import assert from "node:assert/strict";
import { test } from "node:test";
import { assertNear, column } from "./support/maths.js";
import { openRoom } from "./support/room.js";

test("rig.define takes bones in any order, and lists parents first", async (t) => {
  const room = await openRoom(t);
  const { bones, url } = await room.client.call("rig.define", {
    rig: "arm",
    units: 0.01,
    bones: [
      { name: "hand", parent: "forearm", translation: [25, 0, 0] },
      { name: "forearm", parent: "arm", translation: [30, 0, 0], scale: [2, 2, 2] },
      { name: "arm", rotation: [0, 0, 5, 5] },
    ],
  });
  assert.equal(url, null);
  assert.deepEqual(
    bones.map(({ name, parent }) => `${name} ${parent}`),
    ["arm null", "forearm 0", "hand 1"],
  );
  await room.call("actor.add", { actor: "a", rig: "arm" });
  assertNear(column((await room.matrices("a")).hand, 3), [0, 0.8, 0], 1e-6, "the hand");
});

test("rig.define refuses what is no skeleton, and makes no rig", async (t) => {
  const { client } = await openRoom(t);
  const before = await client.call("rig.list");
  const bone = (name, parent) => ({ name, parent });
  for (const [cause, bones] of [
    [/"[ab]" is its own ancestor/, [bone("root"), bone("a", "b"), bone("b", "a")]],
    [/"a" is its own ancestor/, [bone("a", "a")]],
    [/two bones are called "a"/, [bone("a"), bone("a")]],
    [/"a" has the parent "ghost"/, [bone("a", "ghost")]],
    [/at least one bone/, []],
    [/item 1.*"name" is missing/, [bone("a"), {}]],
    [/item 0.*zero quaternion/, [{ name: "a", rotation: [0, 0, 0, 0] }]],
  ]) {
    const { code, message } = await client.refusal("rig.define", { rig: "bad", bones });
    assert.match(message, cause);
    assert.equal(code, -32602);
  }
  assert.deepEqual(await client.call("rig.list"), before);
});

test("a rig is known by its content, and outlives its name while an actor uses it", async (t) => {
  const room = await openRoom(t);
  const { client } = room;
  const { hash } = await client.call("rig.describe", { rig: "figure" });
  assert.equal((await client.call("rig.load", { rig: "twin", path: "builtin:mannequin" })).hash, hash);
  assert.equal((await client.refusal("rig.define", { rig: "twin", bones: [{ name: "a" }] })).code, -32002);
  assert.equal((await room.call("actor.add", { actor: "twin", rig: hash })).rig_hash, hash);

  await client.call("rig.define", { rig: "dot", bones: [{ name: "only", translation: [1, 2, 3] }] });
  await room.call("actor.add", { actor: "a", rig: "dot" });
  await client.call("rig.remove", { rig: "dot" });
  assert.match((await room.refusal("actor.add", { actor: "b", rig: "dot" })).message, /"dot"/);
  await room.step();
  assert.deepEqual(column((await room.matrices("a")).only, 3), [1, 2, 3]);
});
