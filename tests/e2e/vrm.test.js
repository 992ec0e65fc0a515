// What a VRM file gives an actor, apart from how its springs swing.
import assert from "node:assert/strict";
import { test } from "node:test";
import { animation, avatar, constrain, node, oldAvatar, openAvatar } from "./support/avatar.js";
import { assertNear, column, compose, distance, turn } from "./support/maths.js";

const actor = "a";
const OWN = ["vrm_eyes", "vrm_expressions", "vrm_constraints", "vrm_springs"];
const radians = (degrees) => (degrees * Math.PI) / 180;
const describe = (room, rig = "avatar") => room.client.call("rig.describe", { rig });
const order = async (room, who = actor) =>
  (await room.call("solver.list", { actor: who })).solvers.map((s) => s.solver);

/** Steps, and gives the weights of the morphs that are named. */
async function weights(room, ...names) {
  await room.step();
  const { morphs } = await room.call("actor.pose", { actor });
  return names.map((name) => morphs[name]);
}

/** Each eye's yaw to the left and pitch upward, in degrees. */
async function eyes(room) {
  await room.step();
  const { leftEye, rightEye } = await room.matrices(actor);
  const angles = ([x, y, z]) => [Math.atan2(x, z), Math.asin(y)].map((angle) => (angle * 180) / Math.PI);
  return [leftEye, rightEye].flatMap((eye) => angles(column(eye, 2)));
}

test("roles are the file's, and VRM 0.x's thumbs and expressions get 1.0's names", async (t) => {
  const rig = await describe(await openAvatar(t, oldAvatar()));
  const roleOf = (name) => rig.bones.find((bone) => bone.name === name).role;
  assert.deepEqual(
    ["thumb1", "thumb2", "thumb3"].map(roleOf),
    ["Metacarpal", "Proximal", "Distal"].map((part) => `leftThumb${part}`),
  );
  assert.deepEqual(rig.expressions, ["happy", "aa", "lookLeft", "lookUp", "Smirk"]);
  assert.deepEqual([rig.humanoid, rig.faces_back, rig.warnings], [true, true, []]);
  assert.deepEqual(
    rig.springs.map(({ name, joints }) => [name, joints.length]),
    [["braid1", 3]],
  );
});

test("expressions add up in the meshes' morphs, by the rules for binary ones and overrides", async (t) => {
  const room = await openAvatar(t);
  async function show(morphs) {
    await room.call("morph.clear", { actor });
    await room.call("morph.set", { actor, morphs });
    return weights(room, "smile", "blink_2", "open");
  }
  assertNear(await show({ happy: 0.5, smirk: 3, smile: 0.1 }), [0.75, 0, 0], 1e-6, "a sum");
  assertNear(await show({ blink: 0.4 }), [0, 0, 0], 0, "binary and off");
  assertNear(await show({ blink: 0.6, aa: 0.6, angry: 0.4 }), [0, 1, 0.6], 1e-6, "binary and on");
  assertNear(await show({ blink: 1, aa: 0.8, happy: 0.25 }), [0.2, 0, 0.6], 1e-6, "blended");
  assertNear(await show({ aa: 1, angry: 0.6 }), [0, 0, 0], 0, "blocked");
  assert.deepEqual(await weights(room, "aa", "angry"), [0, 1]);
  await room.call("solver.set", { actor, solver: "vrm_expressions", overrides: false, weight: 0.5 });
  assert.deepEqual(await weights(room, "open"), [0.5]);
  assert.deepEqual(await show({}), [0, 0, 0]);
});

test("eye bones follow a target within their ranges, however the head is turned", async (t) => {
  const room = await openAvatar(t);
  await room.call("solver.set", { actor, solver: "vrm_eyes", target: "fly" });
  await room.call("target.set", { target: "fly", position: [1, 1.56, 1] });
  assertNear(await eyes(room), [10, 0, 5, 0], 1e-3, "to the left");
  await room.call("target.set", { target: "fly", position: [0, 0.56, 1] });
  assertNear(await eyes(room), [0, -8, 0, -8], 1e-3, "down, past the range");
  await room.call("bone.set", { actor, bone: "head", rotation: turn([0, 1, 0], 45) });
  await room.call("target.set", { target: "fly", position: [0, 1.56, 1] });
  assertNear(await eyes(room), [40, 0, 35, 0], 1e-3, "back to the right");
});

test("roll, aim and rotation constraints hold, each after the one that it reads", async (t) => {
  const room = await openAvatar(t);
  await room.call("bone.set", { actor, bone: "leftHand", rotation: turn([1, 0, 0], 80) });
  await room.call("bone.set", { actor, bone: "leftUpperArm", rotation: turn([0, 0, 1], -70) });
  await room.step();
  const local = await room.matrices(actor, "local");
  const rolled = compose([0, 0, 0], turn([1, 0, 0], 40), [1, 1, 1]).slice(0, 12);
  assertNear(local.cuff.slice(0, 12), rolled, 1e-6, "half the roll");
  assertNear(local.copy.slice(0, 12), rolled, 1e-6, "its copy");
  const { sleeve, leftLowerArm } = await room.matrices(actor);
  const [from, to] = [sleeve, leftLowerArm].map((matrix) => column(matrix, 3));
  assertNear(
    column(sleeve, 0),
    to.map((x, i) => (x - from[i]) / distance(from, to)),
    1e-6,
    "the aim",
  );

  await room.call("bone.set", { actor, bone: "leftHand", rotation: turn([0, 0, 1], 50) });
  await room.step();
  assertNear(column((await room.matrices(actor, "local")).cuff, 1), [0, 1, 0], 1e-6, "a bend is no roll");
});

test("a rig's own solvers run last unless told, and are saved, exported and taken back as they are", async (t) => {
  const room = await openAvatar(t);
  assert.deepEqual(await order(room), OWN);
  await room.call("actor.add", { actor: "bare", rig: "avatar", rig_solvers: false });
  await room.call("actor.puppet", { actor });
  await room.call("solver.add", { actor, solver: "lean", type: "lean" });
  await room.call("solver.add", { actor, solver: "last", type: "spring", root: "thumb1", after: "vrm_springs" });
  await room.call("solver.remove", { actor, solver: "vrm_constraints" });
  await room.call("solver.set", { actor, solver: "vrm_springs", chains: { braid: { drag: 0.1 } } });
  const kept = ["body", "gaze", "lean", "vrm_eyes", "vrm_expressions", "vrm_springs", "last"];
  assert.deepEqual(await order(room), kept);

  const scene = await room.call("room.export");
  const copy = await room.create("copy");
  await copy.call("room.load", { scene });
  assert.deepEqual(await copy.call("solver.list", { actor }), await room.call("solver.list", { actor }));
  assert.deepEqual(await order(copy, "bare"), []);

  await room.call("room.schedule", { time: 0.1, method: "solver.remove", params: { actor, solver: "vrm_springs" } });
  await room.step(12);
  assert.equal((await order(room)).length, kept.length - 1);
  await room.call("room.seek", { time: 0 });
  assert.deepEqual(await order(room), kept);
});

test("a swing is restored to the bit between two steps, and a seek forgets it", async (t) => {
  const room = await (await openAvatar(t)).create("fast", { rate: 144 });
  await room.call("actor.add", { actor, rig: "avatar", position: [3, 0, 0] });
  await room.call("room.seek", { time: 0.5, preroll: 0.2 });
  const sought = await room.matrices(actor, "model");
  await room.call("actor.set", { actor, velocity: [1, 0, 0] });
  await room.step(17);
  const { state } = await room.call("room.save");
  await room.step(20);
  const hash = await room.hash();
  await room.call("room.restore", { state });
  await room.step(20);
  assert.equal(await room.hash(), hash);
  await room.call("room.seek", { time: 0.5, preroll: 0.2 });
  assertNear((await room.matrices(actor, "model")).braid3, sought.braid3, 1e-6, "after a seek");
});

test("a VRM 0.x avatar stands, steers, reaches, looks and carries as its 1.0 twin does", async (t) => {
  const room = await openAvatar(t, oldAvatar(), { "twin.vrm": avatar() });
  await room.client.call("rig.load", { rig: "twin", path: "twin.vrm" });
  await room.call("actor.add", { actor: "b", rig: "twin" });
  assert.ok((await room.matrices(actor, "model")).leftHand[12] < 0);
  async function agree(what, calls, ticks = 30) {
    for (const who of [actor, "b"]) {
      for (const [method, params] of calls(who)) await room.call(method, { actor: who, ...params });
    }
    await room.step(ticks);
    const [old, twin] = [await room.matrices(actor), await room.matrices("b")];
    for (const bone of ["leftHand", "rightLowerArm", "leftLowerLeg", "leftEye"]) {
      assertNear(column(old[bone], 3), column(twin[bone], 3), 1e-3, `${what}: ${bone}`);
    }
  }
  await agree("at rest", () => []);
  await room.call("target.add", { target: "step", position: [0.1, 0.4, 0] });
  await agree("a knee", () => [["solver.add", { solver: "leg", type: "two_bone", tip: "leftFoot", target: "step" }]]);
  await agree("a new puppet", () => [["solver.remove", { solver: "leg" }], ["actor.puppet"]]);
  await agree("a puppet", (who) => [
    ["target.set", { actor: undefined, target: `${who}.gaze`, position: [1, 2, 1] }],
    ["target.set", { actor: undefined, target: `${who}.leftHand`, position: [0.3, 1.2, 0.4], frame: { actor: who } }],
  ]);
  await room.call("room.set", { ground: { type: "plane", normal: [0.1, 1, 0.2] } });
  await agree("on a slope", () => [
    ["solver.remove", { solver: "body" }],
    ["solver.add", { solver: "feet", type: "foot_placement" }],
    ["solver.add", { solver: "lean", type: "lean" }],
  ]);
  await agree(
    "steered",
    () => [
      ["solver.remove", { solver: "feet" }],
      ["actor.steer", { velocity: [1, 0, 0] }],
    ],
    90,
  );
  await agree(
    "carried",
    () => [["actor.set", { position: [4, 0, 4], rotation: turn([0, 1, 0], 30), teleport: true }]],
    2,
  );

  await room.call("actor.add", { actor: "sign", rig: "twin" });
  await room.call("actor.attach", { actor: "sign", frame: { actor }, position: [0, 0, 1] });
  await room.step();
  const rotations = [actor, "sign"].map(async (who) => (await room.call("actor.describe", { actor: who })).rotation);
  assertNear(...(await Promise.all(rotations)), 1e-6, "a prop");
});

test("eyes that are expressions follow a target, on an avatar that was turned round", async (t) => {
  const room = await openAvatar(t, oldAvatar());
  await room.call("solver.set", { actor, solver: "vrm_eyes", target: "fly" });
  assert.ok((await room.call("target.describe", { target: "fly" })).position[2] > 1);
  await room.call("target.set", { target: "fly", position: [1, 1.56 + Math.SQRT2, 1] });
  assertNear(await weights(room, "left", "up"), [0.5, 0.5], 1e-5, "up and to the left");
});

test("a .vrma is a clip, whose bones, expressions and look play on either kind of avatar", async (t) => {
  for (const file of [avatar(), oldAvatar()]) {
    const room = await openAvatar(t, file, { "greet.vrma": animation() });
    await room.client.call("rig.load", { rig: "greet", path: "greet.vrma" });
    const { humanoid, clips, morphs, warnings } = await describe(room, "greet");
    assert.deepEqual([humanoid, clips, warnings], [true, [{ name: "greet", duration: 1 }], []]);
    assert.deepEqual(
      morphs.map(({ name }) => name),
      ["happy", "aa", "lookYaw", "lookPitch"],
    );

    await room.call("actor.play", { actor, clip: "greet", from: "greet", time: 0.25, speed: 0 });
    assertNear(await weights(room, "smile", "open"), [0.2, file.extensions.VRM ? 0.5 : 0.375], 1e-5, "the face");
    await room.call("actor.play", { actor, clip: "greet", from: "greet", time: 1, speed: 0, loop: false });
    assertNear(await weights(room, "lookYaw", "lookPitch"), [radians(45), radians(-15)], 1e-5, "the look");
    if (file.extensions.VRM) assertNear(await weights(room, "left"), [0.5], 1e-5, "the eyes");
    else assertNear(await eyes(room), [10, -4, 5, -4], 1e-3, "the eyes");
    assertNear(column((await room.matrices(actor)).leftHand, 3), [0.45, 1.833, 0], 1e-3, "the hand");
  }
});

test("what is broken is left out with a warning that names it, and the rest runs", async (t) => {
  const file = avatar();
  const { VRMC_vrm: vrm, VRMC_springBone: hair } = file.extensions;
  vrm.humanoid.humanBones.tail = { node: 1 };
  vrm.expressions.preset.aa.morphTargetBinds[0].index = 9;
  vrm.lookAt.type = "laser";
  hair.colliders[0].shape = { cube: {} };
  hair.springs[0].joints[0].stiffness = "stiff";
  hair.springs.push({ joints: [{ node: node("bell") }, { node: node("clapper") }], colliderGroups: [7] });
  hair.springs.push({ joints: [{ node: node("thumb1") }, { node: node("head") }] });
  constrain(file, "cuff", { rotation: { source: node("copy") } });
  constrain(file, "sleeve", { aim: { source: 999, aimAxis: "PositiveX" } });
  const room = await openAvatar(t, { ...file, extensionsRequired: ["VRMC_vrm"] });
  const { warnings, springs, constraints } = await describe(room);
  const expected = [
    /no role called "tail"/,
    /look-at is ignored: "type" must be/,
    /expression "aa".*index 9, but there are 5/,
    /colliders\[0\] is ignored: its shape/,
    /springs\[0\]: joints\[0\] is ignored: "stiffness"/,
    /springs\[2\]: colliderGroups\[0\] is ignored/,
    /springs\[2\]: joints\[0\].*a joint of a spring already/,
    /constraint of nodes\[\d+\] is ignored: "source"/,
    /spring of bone "thumb1".*does not descend/,
    /constraint of bone "cuff".*depends on itself/,
  ];
  assert.equal(warnings.length, expected.length, `${warnings}`);
  for (const [index, pattern] of expected.entries()) assert.match(warnings[index], pattern);
  assert.deepEqual([springs.length, constraints.length], [2, 1]);
  await room.step();
  const { solvers } = await room.call("actor.pose", { actor });
  assert.deepEqual(
    Object.values(solvers).map(({ status }) => status),
    ["on", "on", "on"],
  );
});

test("a file that is past a limit is refused by name", async (t) => {
  const many = (count, item) => Array.from({ length: count }, (_, index) => item(index));
  const edits = {
    "spring colliders": ({ VRMC_springBone: { colliders } }) => colliders.push(...many(1024, () => colliders[0])),
    "pairs of a spring joint": ({ VRMC_springBone: { colliderGroups, springs } }) => {
      colliderGroups[0].colliders = many(1000, () => 0);
      springs[0].colliderGroups = many(1000, () => 0);
    },
    expressions: ({ VRMC_vrm: { expressions } }) => {
      expressions.custom = Object.fromEntries(many(1024, (index) => [`e${index}`, {}]));
    },
  };
  const files = Object.fromEntries(Object.keys(edits).map((what) => [`${what}.vrm`, avatar()]));
  for (const [what, edit] of Object.entries(edits)) edit(files[`${what}.vrm`].extensions);
  const { client } = await openAvatar(t, avatar(), files);
  for (const what of Object.keys(edits)) {
    const { message } = await client.refusal("rig.load", { rig: "big", path: `${what}.vrm` });
    assert.match(message, new RegExp(`limit of \\d+ ${what}`));
  }
});
