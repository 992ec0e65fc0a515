// The four spaces of a pose, and targets that are given in a bone's.
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertNear, carry, column, compose, distance, IDENTITY, invert, multiply, turn } from "./support/maths.js";
import { addPerformer, openRoom } from "./support/room.js";

const X = [1, 0, 0];
const Y = [0, 1, 0];
const Z = [0, 0, 1];
const PLACEMENT = { position: [3, -1, 2], rotation: turn([1, 2, 3], 70), scale: 1.5 };

async function addArm(room, placement) {
  const bones = [{ name: "arm" }, { name: "forearm", parent: "arm", translation: [4, 0, 0], rotation: turn(Z, 90) }];
  await room.client.call("rig.define", { rig: "arm", bones });
  await room.call("actor.add", { actor: "a", rig: "arm", ...placement });
}

test("a forearm 4 along X, turned 90° about Z, carries (2, 0) to (4, 2)", async (t) => {
  const room = await openRoom(t);
  await addArm(room, { position: [0, 0, 10], scale: 2 });
  assertNear(carry((await room.matrices("a", "model")).forearm, [2, 0, 0]), [4, 2, 0], 1e-6, "model space");
  assertNear(carry((await room.matrices("a")).forearm, [2, 0, 0]), [8, 4, 10], 1e-5, "world space, the default");
});

test("local to model to local is the identity, and world is the placement times model", async (t) => {
  const room = await openRoom(t);
  await addPerformer(room, "a", PLACEMENT);
  await room.call("bone.set", { actor: "a", bone: "rightUpperArm", scale: [-1, 2, 0.5] });
  await room.step(17);
  const [local, model, world] = await Promise.all(["local", "model", "world"].map((at) => room.matrices("a", at)));
  const { bones } = await room.client.call("rig.describe", { rig: "figure" });
  const placement = compose(PLACEMENT.position, PLACEMENT.rotation, [1.5, 1.5, 1.5]);

  assert.ok(bones.length > 50);
  for (const { name, parent } of bones) {
    const above = parent === null ? IDENTITY : model[bones[parent].name];
    assertNear(multiply(above, local[name]), model[name], 1e-5, `${name}, into model space`);
    assertNear(multiply(invert(above), model[name]), local[name], 1e-5, `${name}, back into local space`);
    assertNear(multiply(placement, model[name]), world[name], 2e-5, `${name}, into world space`);
  }
});

test("skin is the identity in the bind pose, and then takes the bind pose to the present one", async (t) => {
  const room = await openRoom(t);
  await room.call("actor.add", { actor: "a", rig: "figure", ...PLACEMENT });
  const bind = await room.matrices("a", "model");
  const atRest = Object.entries(await room.matrices("a", "skin"));
  assert.ok(atRest.length > 50);
  for (const [name, matrix] of atRest) assertNear(matrix, IDENTITY, 1e-5, name);

  await room.call("actor.play", { actor: "a", clip: "run" });
  await room.step(10);
  const [skin, model] = [await room.matrices("a", "skin"), await room.matrices("a", "model")];
  assert.ok(distance(skin.leftFoot, IDENTITY) > 0.1);
  for (const [name] of atRest) assertNear(multiply(skin[name], bind[name]), model[name], 1e-5, name);
});

test("a change shows from the next tick on, and a held bone goes back when it is cleared", async (t) => {
  const room = await openRoom(t);
  await addArm(room);
  const place = async () => column((await room.matrices("a")).forearm, 3);
  await room.call("bone.set", { actor: "a", bone: "arm", rotation: turn(Z, 90) });
  await room.call("actor.set", { actor: "a", position: [0, 0, 1] });
  assertNear(await place(), [4, 0, 0], 1e-6, "before the tick");
  await room.step();
  assertNear(await place(), [0, 4, 1], 1e-6, "held");
  await room.call("bone.clear", { actor: "a", bone: "arm" });
  await room.step();
  assertNear(await place(), [4, 0, 1], 1e-6, "cleared");
});

test("a target on a bone follows its last tick, without its scale, and stays when the actor leaves", async (t) => {
  const room = await openRoom(t);
  await addArm(room, { scale: 3 });
  const frame = { actor: "a", bone: "forearm" };
  await room.call("target.add", { target: "cup", position: [2, 0, 0], rotation: turn(Z, 45), frame });
  const cup = () => room.call("target.describe", { target: "cup" });
  assertNear((await cup()).world.position, [12, 2, 0], 1e-5, "at first");
  assertNear((await cup()).world.rotation, turn(Z, 135), 1e-6, "its rotation");

  await room.call("stream.open", { format: "json" });
  await room.call("actor.set", { actor: "a", position: [0, 0, 5] });
  await room.step(2);
  const seenAt = async (tick) => (await room.client.frame((frame) => frame.tick === tick)).targets.cup.position;
  assertNear(await seenAt(1), [12, 2, 0], 1e-5, "in the tick that moves the actor");
  assertNear(await seenAt(2), [12, 2, 5], 1e-5, "a tick later");
  assert.deepEqual((await cup()).frame, frame);

  await room.call("actor.remove", { actor: "a" });
  await room.step();
  assert.equal((await cup()).frame, null);
  assertNear((await cup()).position, [12, 2, 5], 1e-5, "after the actor left");
});

test("a change of frame alone leaves a target where it is", async (t) => {
  const room = await openRoom(t);
  await addArm(room, { position: X, rotation: turn(Y, 90) });
  await room.call("target.add", { target: "cup", position: [1, 2, 3] });
  for (const [frame, position] of [
    [{ actor: "a" }, [-3, 2, 0]],
    [{ actor: "a", bone: "forearm" }, [2, 7, 0]],
    [undefined, [1, 2, 3]],
  ]) {
    await room.call("target.set", { target: "cup", frame });
    const cup = await room.call("target.describe", { target: "cup" });
    assertNear(cup.position, position, 1e-5, `in ${JSON.stringify(frame)}`);
    assertNear(cup.world.position, [1, 2, 3], 1e-5, "in the room");
    assert.equal(cup.rotation, null);
  }
});

test("a hand holds a target that rides on another actor", async (t) => {
  const room = await openRoom(t);
  await addPerformer(room, "a");
  await room.call("actor.add", { actor: "b", rig: "figure", position: [0.2, 0, 0.6], rotation: turn(Y, 180) });
  await room.call("target.set", { target: "a's hand", position: [0, 0, 0.25], frame: { actor: "b", bone: "chest" } });
  await room.call("actor.set", { actor: "b", position: [0.3, 0.1, 0.5] });
  await room.step(2);
  const wanted = carry((await room.matrices("b")).chest, [0, 0, 0.25]);
  assertNear(column((await room.matrices("a")).leftHand, 3), wanted, 1e-4, "the hand");
  assert.equal((await room.call("actor.pose", { actor: "a" })).solvers.arm.status, "reached");
});
