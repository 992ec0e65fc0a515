// actor.marks, solver.errors, room.stats and room.advance.
import assert from "node:assert/strict";
import { test } from "node:test";
import { avatar, writeFiles } from "./support/avatar.js";
import { assertNear, distance } from "./support/maths.js";
import { addPerformer, eventually, openRoom } from "./support/room.js";

function rotate([x, y, z, w], v) {
  const cross = ([a, b, c]) => [y * c - z * b, z * a - x * c, x * b - y * a];
  const twice = cross(v).map((part) => 2 * part);
  return cross(twice).map((part, i) => v[i] + w * twice[i] + part);
}

const times = (m, [x, y, z], w) => [0, 1, 2].map((i) => m[i] * x + m[4 + i] * y + m[8 + i] * z + m[12 + i] * w);
const dot = (a, b) => a.reduce((sum, part, i) => sum + part * b[i], 0);
const placeOf = (bones, { bone, at }) => (bone === null ? at : times(bones[bone].matrix, at, 1));

/** As a viewer reads it off a frame. */
function hingeAngle(bones, { bone, zero, frame }) {
  const inParent = (axis) => times(bones[bones[bone].parent].matrix, rotate(zero, axis), 0);
  const pointer = times(bones[bone].matrix, rotate(frame, [0, 1, 0]), 0);
  return Math.atan2(dot(pointer, inParent([0, 0, 1])), dot(pointer, inParent([0, 1, 0])));
}

test("a foot's traces span its trace lengths, and meet the ground with its normal", async (t) => {
  const room = await openRoom(t);
  const normal = [0.28, 0.96, 0];
  await room.call("room.set", { ground: { type: "plane", normal } });
  await room.call("actor.add", { actor: "a", rig: "figure" });
  await room.call("solver.add", { actor: "a", solver: "f", type: "foot_placement", trace_up: 0.4, trace_down: 0.7 });
  const feet = async () => (await room.call("actor.marks", { actor: "a", only: "feet" })).feet;
  assert.deepEqual(await feet(), [], "it has cast nothing yet");
  await room.step(60);

  const { bones } = await room.call("actor.pose", { actor: "a" });
  assert.deepEqual((await feet()).map(({ bone }) => bones[bone].name).sort(), ["leftFoot", "rightFoot"]);
  for (const { bone, state, traces } of await feet()) {
    assert.equal(state, "locked");
    for (const { from, to, hit } of traces) {
      assertNear([from[1] - to[1], dot(hit.point, normal), ...hit.normal], [1.1, 0, ...normal], 1e-9);
    }
    const [x, , z] = bones[bone].matrix.slice(12);
    assertNear([traces[1].from[0], traces[1].from[2]], [x, z], 0.01);
    assert.ok(traces[0].from[2] < z && z < traces[2].from[2], "the heel is behind, and the toes ahead");
  }

  await room.call("room.set", { ground: null });
  await room.step();
  for (const { state, traces } of await feet()) assert.deepEqual([state, traces[1].hit], ["planted", null]);
});

test("a walker's feet are locked and lifted in turn, and asking changes nothing", async (t) => {
  const asked = await openRoom(t);
  const left = await asked.create("left alone");
  for (const room of [asked, left]) {
    await room.call("room.set", { ground: { type: "plane" } });
    await room.call("actor.add", { actor: "a", rig: "figure" });
    await room.call("actor.steer", { actor: "a", to: [0, 0, 10], speed: 1 });
    await room.call("solver.add", { actor: "a", solver: "feet", type: "foot_placement" });
  }
  const states = new Set();
  for (let round = 0; round < 30; round++) {
    await asked.step(4);
    states.add((await asked.call("actor.marks", { actor: "a" })).feet[0].state);
    await asked.call("solver.errors", { actor: "a" });
  }
  await left.step(120);
  assert.ok(states.has("locked") && states.has("lifted"), [...states].join());
  assert.equal(await asked.hash(), await left.hash());
});

test("a spring's colliders and masses are where it has them, under any scale", async (t) => {
  const room = await openRoom(t);
  const bones = [
    { name: "base", scale: [4, 4, 4] },
    { name: "root", parent: "base", translation: [0, 1, 0] },
    { name: "tip", parent: "root", translation: [0, 1, 0] },
  ];
  await room.client.call("rig.define", { rig: "rod", bones });
  await room.call("actor.add", { actor: "a", rig: "rod", scale: 2, position: [10, 0, 0] });
  const colliders = [
    { type: "sphere", bone: "base", center: [1, 0, 0], radius: 0.1 },
    { type: "capsule", start: [0, 0, 5], end: [1, 0, 5], radius: 0.3 },
    { type: "plane", point: [0, -1, 0] },
  ];
  const spring = { actor: "a", solver: "s" };
  await room.call("solver.add", { ...spring, type: "spring", root: "root", tip: "tip", radius: 0.05, colliders });
  await room.step();
  const posed = (await room.call("actor.pose", { actor: "a" })).bones;
  const [ball, rail, plane, mass, ...more] = (await room.call("actor.marks", { actor: "a" })).colliders;
  assertNear([...placeOf(posed, ball.center), ball.radius], [12, 0, 0, 0.2], 1e-5);
  assertNear([...placeOf(posed, rail.end), rail.radius], [1, 0, 5, 0.3], 1e-9);
  assert.deepEqual([plane.point.at[1], plane.normal], [-1, [0, 1, 0]]);
  assertNear([...placeOf(posed, mass.center), mass.radius], [10, 16, 0, 0.1], 1e-4);
  assert.deepEqual([ball.role, mass.role, mass.solver, more], ["obstacle", "clearance", "s", []]);

  assert.deepEqual((await room.call("actor.marks", { actor: "a", only: "limits" })).colliders, []);
  await room.call("solver.set", { ...spring, weight: 0 });
  assert.deepEqual((await room.call("actor.marks", { actor: "a" })).colliders, []);
  assert.match((await room.refusal("actor.marks", { actor: "b" })).message, /"b"/);
});

test("a VRM's joints have the radius that its solver gives them", async (t) => {
  const room = await openRoom(t, { args: ["--assets", writeFiles(t, { "avatar.vrm": avatar() })] });
  const { springs } = await room.client.call("rig.load", { rig: "avatar", path: "avatar.vrm" });
  await room.call("actor.add", { actor: "a", rig: "avatar", scale: 3 });
  await room.call("solver.set", { actor: "a", solver: "vrm_springs", hit_radius: 0.25 });
  const { colliders } = await room.call("actor.marks", { actor: "a" });
  const joints = colliders.filter(({ role }) => role === "clearance");
  assert.ok(joints.length > 0);
  assert.deepEqual(
    joints.map(({ center, radius }) => [center.bone, radius]),
    springs.flatMap((chain) => chain.joints.map(({ bone }) => [bone, 0.75])),
  );
});

test("a hinge's axes give its angle from a frame, for a bone and for a robot's joints", async (t) => {
  const room = await openRoom(t);
  const bones = [
    { name: "hip" },
    { name: "knee", parent: "hip", translation: [0, 1, 0], rotation: [0, 0.6, 0, 0.8] },
    { name: "foot", parent: "knee", translation: [0, 1, 0] },
  ];
  const limits = [{ bone: "knee", type: "hinge", axis: [0, 0, 1], min: 0.1, max: 0.5 }];
  await room.client.call("rig.define", { rig: "leg", bones, limits });
  await room.call("actor.add", { actor: "leg", rig: "leg" });
  await room.call("target.add", { target: "t", position: [0, 0.5, 0.3] });
  await room.call("solver.add", { actor: "leg", solver: "s", type: "ccd", root: "knee", tip: "foot", target: "t" });

  const { joints } = await room.client.call("rig.load", { rig: "arm", path: "builtin:arm" });
  const turning = joints.filter(({ type }) => type !== "prismatic");
  const values = Object.fromEntries(turning.map(({ name }, index) => [name, 0.1 + 0.1 * index]));
  await room.call("actor.add", { actor: "robot", rig: "arm" });
  await room.call("joint.set", { actor: "robot", joints: values });
  const narrowed = { [turning[0].name]: { lower: -1, upper: 1.5 } };
  const arm = { type: "arm", tip: "tool", target: "hand", limits: narrowed, link_radius: 0.01, floor: -2 };
  await room.call("solver.add", { actor: "robot", solver: "arm", ...arm });
  await room.step();

  const read = async (actor) => [
    (await room.call("actor.pose", { actor })).bones,
    await room.call("actor.marks", { actor }),
  ];
  const [
    leg,
    {
      limits: [knee],
    },
  ] = await read("leg");
  assertNear([knee.min, knee.max, hingeAngle(leg, knee)], [0.1, 0.5, 0.5], 1e-4);

  const [links, marks] = await read("robot");
  const hinges = marks.limits.filter(({ type }) => type === "hinge");
  assertNear(
    hinges.map((hinge) => hingeAngle(links, hinge)),
    Object.values(values),
    1e-5,
  );
  assert.deepEqual([hinges[0].min, hinges[0].max], [-1, 1.5]);
  assert.ok(marks.limits.some(({ type }) => type === "slide"));
  assert.equal(marks.colliders.filter(({ radius }) => radius === 0.01).length, turning.length);
  assert.equal(marks.colliders.find(({ type }) => type === "plane").point.at[1], -2);
  assert.equal((await room.call("solver.errors", { actor: "robot" })).errors[0].unit, "m");
  assert.match((await room.refusal("room.advance")).message, /cannot advance: robot "robot" has an arm/);
});

test("a solver's error is how far it misses, in its own unit", async (t) => {
  const room = await openRoom(t);
  const add = (solver, params) => room.call("solver.add", { actor: "a", solver, ...params });
  await room.call("actor.add", { actor: "a", rig: "figure" });
  await room.call("target.add", { target: "far", position: [3, 1, 0] });
  await add("gaze", { type: "look_at", target: "far" });
  await add("arm", { type: "two_bone", tip: "leftHand", target: "far" });
  await add("twist", { type: "twist", source: "leftHand", bones: [{ bone: "leftLowerArmTwist" }] });
  await room.step();
  const { errors } = await room.call("solver.errors", { actor: "a" });
  assert.deepEqual(
    errors.slice(0, 2).map(({ solver, unit }) => `${solver} ${unit}`),
    ["gaze rad", "arm m"],
  );
  assertNear([errors[1].error], [distance((await room.matrices("a")).leftHand.slice(12, 15), [3, 1, 0])], 1e-5);
});

test("room.stats goes by the ticks that have run", async (t) => {
  const room = await openRoom(t);
  await addPerformer(room, "a");
  assert.deepEqual(await room.call("room.stats"), { tick: 0, time: 0, tick_time: null, lost_time: 0 });
  await room.step(5);
  assert.equal((await room.call("room.stats")).tick_time.ticks, 5);
  await room.step(300);
  const all = (await room.call("room.stats", { ticks: 256 })).tick_time;
  const last = (await room.call("room.stats", { ticks: 1 })).tick_time;
  assert.ok(all.ticks === 256 && all.mean > 0 && all.mean < all.max);
  assert.ok(last.mean === last.max && last.max <= all.max);
  assert.match((await room.refusal("room.stats", { ticks: 257 })).message, /ticks/);
});

test("room.advance plays what a running room would, and leaves it paused", async (t) => {
  const paused = await openRoom(t);
  const running = await paused.create("running");
  for (const room of [paused, running]) {
    await addPerformer(room, "a");
    await room.call("actor.set", { actor: "a", velocity: [1, 0, 0] });
  }
  await paused.call("room.pause");
  for (let tick = 0; tick < 10; tick++) await paused.call("room.advance");
  await running.step(10);
  await running.call("room.pause");
  assert.equal(await paused.hash(), await running.hash());

  const live = await paused.create("live", { clock: "live", rate: 200 });
  const { time } = await live.call("room.pause");
  const { tick } = await live.call("room.advance");
  await eventually(async () => (await live.call("room.stats")).tick > tick + 2, "more ticks");
  assertNear([(await live.call("room.stats")).time], [time + 1 / 200], 1e-9);
});

test("watchers hear that the timed calls have changed", async (t) => {
  const room = await openRoom(t);
  await room.call("room.watch");
  await room.call("room.schedule", { time: 1, method: "target.add", params: { target: "t" } });
  await room.call("room.unschedule");
  for (let heard = 0; heard < 2; heard++) {
    assert.deepEqual(await room.client.notification("calls.changed"), { room: "lab", tick: 0 });
  }
});
