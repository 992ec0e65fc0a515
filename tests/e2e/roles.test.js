import assert from "node:assert/strict";
import { test } from "node:test";
import { openRoom } from "./support/room.js";

const path = "builtin:mannequin";
const rolesOf = ({ bones }) =>
  Object.fromEntries(bones.filter(({ role }) => role).map(({ name, role }) => [role, name]));

/** The mannequin's skeleton for rig.define, with names that mean nothing: "b" and the bone's index. */
async function namelessBones(room) {
  await room.call("actor.add", { actor: "model", rig: "figure" });
  const { bones } = await room.call("actor.pose", { actor: "model", space: "model" });
  const place = (index, axis) => (index === null ? 0 : bones[index].matrix[12 + axis]);
  return bones.map(({ parent }, index) => ({
    name: `b${index}`,
    parent: parent === null ? null : `b${parent}`,
    translation: [0, 1, 2].map((axis) => place(index, axis) - place(parent, axis)),
  }));
}

test("a role names a bone wherever a bone is asked for", async (t) => {
  const room = await openRoom(t);
  const rig = await room.client.call("rig.define", { rig: "nameless", bones: await namelessBones(room) });
  const figure = await room.client.call("rig.describe", { rig: "figure" });
  assert.equal(rig.humanoid, true);
  assert.deepEqual(
    rig.bones.map(({ role }) => role),
    figure.bones.map(({ role }) => role),
  );
  await room.call("actor.add", { actor: "a", rig: "nameless" });
  const arm = await room.call("solver.add", {
    actor: "a",
    solver: "arm",
    type: "two_bone",
    tip: "leftHand",
    target: "t",
  });
  assert.equal(arm.tip, rolesOf(rig).leftHand);
  assert.match(
    (await room.refusal("bone.set", { actor: "a", bone: "jaw", translation: [0, 0, 0] })).message,
    /"jaw".*role/,
  );
});

test("overrides give and take roles, and the rest are still found", async (t) => {
  const { client } = await openRoom(t);
  const plain = await client.call("rig.describe", { rig: "figure" });
  const roles = { leftHand: "leftLowerArmTwist", rightToes: false };
  const odd = await client.call("rig.load", { rig: "odd", path, roles });
  const expected = Object.entries({ ...rolesOf(plain), ...roles }).filter(
    ([role, bone]) => bone && !/^left(Thumb|Index|Middle|Ring|Little)/.test(role),
  );
  assert.deepEqual(rolesOf(odd), Object.fromEntries(expected));
  assert.notEqual(odd.hash, plain.hash);
  assert.equal((await client.call("rig.load", { rig: "same", path, roles: {} })).hash, plain.hash);
  assert.equal((await client.call("rig.load", { rig: "headless", path, roles: { head: false } })).humanoid, false);

  const lame = await client.call("rig.load", { rig: "lame", path, roles: { leftFoot: "tail3" } });
  assert.equal(lame.humanoid, false);
  assert.match(lame.warnings.join(), /no bone is the leftLowerLeg: bone "leftLowerLeg" must be above "tail3"/);
});

test("one override puts right the sides of a skeleton that has no names", async (t) => {
  const room = await openRoom(t);
  const bones = await namelessBones(room);
  const found = rolesOf(await room.client.call("rig.define", { rig: "found", bones }));
  const told = rolesOf(
    await room.client.call("rig.define", { rig: "told", bones, roles: { leftHand: found.rightHand } }),
  );
  assert.equal(told.leftFoot, found.rightFoot);
  assert.equal(told.rightIndexDistal, found.leftIndexDistal);
});

test("a bad override is refused by name, and makes no rig", async (t) => {
  const { client } = await openRoom(t);
  const before = await client.call("rig.list");
  for (const [cause, roles] of [
    [/"lefthand": there is no such role; did you mean "leftHand"/, { lefthand: "head" }],
    [/"paw": there is no such role/, { paw: "head" }],
    [/"head": no bone is called "skull"/, { head: "skull" }],
    [/"head": no bone has the index 999/, { head: 999 }],
    [/"head": no bone has the index -1/, { head: -1 }],
    [/"head": must be a bone's name or index, or false/, { head: true }],
    [/"head": must be a bone's name or index, or false/, { head: 1.5 }],
    [/"neck": bone "head" is already the head/, { head: "head", neck: "head" }],
    [/"leftHand": bone "tail2" must descend from "chest", the spine/, { spine: "chest", leftHand: "tail2" }],
    [/"hips": bone "tail1" must be above "head", the head/, { head: "head", hips: "tail1" }],
    [/"rightFoot": bone "tail2" must not be in one chain with "tail1"/, { leftFoot: "tail1", rightFoot: "tail2" }],
    [/"roles": must be an object/, ["head"]],
  ]) {
    assert.match((await client.refusal("rig.load", { rig: "bad", path, roles })).message, cause);
  }
  assert.deepEqual(await client.call("rig.list"), before);
});

test("a scene's rigs take overrides, and an export keeps them", async (t) => {
  const room = await openRoom(t);
  const rigs = [
    { rig: "odd", path, roles: { jaw: false, leftHand: "leftLowerArmTwist" } },
    { rig: "stick", bones: [{ name: "a" }, { name: "b", parent: "a" }], roles: { head: "b" } },
    { rig: "plain", path },
  ];
  const actors = rigs.map(({ rig }) => ({ actor: rig, rig }));
  await room.call("room.load", { scene: { version: 1, rigs, actors } });
  assert.deepEqual((await room.call("room.export")).rigs, rigs);
  assert.equal(rolesOf(await room.client.call("rig.describe", { rig: "odd" })).leftHand, "leftLowerArmTwist");
  assert.equal(rolesOf(await room.client.call("rig.describe", { rig: "plain" })).leftHand, "leftHand");
  assert.deepEqual(rolesOf(await room.client.call("rig.describe", { rig: "stick" })), { head: "b" });
});
