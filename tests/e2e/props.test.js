import assert from "node:assert/strict";
import { test } from "node:test";
import { assertNear, carry, column, compose, distance, multiply, seededRandom, turn } from "./support/maths.js";
import { addPerformer, openRoom } from "./support/room.js";

async function withProps(t, ...names) {
  const room = await openRoom(t);
  await room.client.call("rig.define", { rig: "dot", bones: [{ name: "dot" }] });
  for (const actor of names) await room.call("actor.add", { actor, rig: "dot" });
  return room;
}

const dotOf = async (room, actor) => (await room.matrices(actor)).dot;

function withoutScale(matrix) {
  const axes = [0, 1, 2].map((index) => column(matrix, index));
  return [...axes.flatMap((axis) => [...axis.map((value) => value / Math.hypot(...axis)), 0]), ...matrix.slice(12)];
}

test("a prop is on its bone in the same tick, after the solvers and without the bone's scale", async (t) => {
  // The props are older than their carrier, and the outer one oldest, so the room's own order would make them lag.
  const room = await withProps(t, "tassel", "sword");
  const random = seededRandom(3);
  const point = () => [random() - 0.5, random(), random() - 0.5];
  await addPerformer(room, "a", { scale: 1.7 });
  await room.call("actor.set", { actor: "sword", scale: 3 });
  await room.call("bone.set", { actor: "a", bone: "leftHand", scale: [2, 2, 2] });
  await room.call("actor.attach", { actor: "tassel", frame: { actor: "sword", bone: "dot" }, position: [0, 0.5, 0] });
  for (let round = 0; round < 20; round++) {
    const [position, rotation] = [point(), turn(point(), 360 * random())];
    await room.call("actor.attach", { actor: "sword", frame: { actor: "a", bone: "leftHand" }, position, rotation });
    await room.call("actor.set", { actor: "a", rotation: turn(point(), 360 * random()), velocity: point() });
    await room.call("target.set", { target: "a's hand", position: point() });
    await room.step();
    const hand = withoutScale((await room.matrices("a")).leftHand);
    const sword = await dotOf(room, "sword");
    assertNear(sword, multiply(hand, compose(position, rotation, [3, 3, 3])), 2e-5, `round ${round}: the sword`);
    const tassel = column(await dotOf(room, "tassel"), 3);
    assertNear(tassel, carry(withoutScale(sword), [0, 0.5, 0]), 1e-5, `round ${round}: the tassel`);
  }
});

test("a prop stays finite and unmirrored on a bone of zero, negative or uneven scale", async (t) => {
  const room = await withProps(t, "prop");
  await addPerformer(room, "a");
  await room.call("actor.attach", { actor: "prop", frame: { actor: "a", bone: "rightHand" } });
  for (const scale of [
    [0, 0, 0],
    [1, 0, 1],
    [-1, 1, 1],
    [3, 0.2, 1],
  ]) {
    await room.call("bone.set", { actor: "a", bone: "rightLowerArm", scale });
    await room.step();
    const prop = await dotOf(room, "prop");
    const [x, y] = [column(prop, 0), column(prop, 1)];
    const z = [x[1] * y[2] - x[2] * y[1], x[2] * y[0] - x[0] * y[2], x[0] * y[1] - x[1] * y[0]];
    assertNear([Math.hypot(...z), ...column(prop, 2)], [1, ...z], 1e-5, `scale ${scale}`);
    assertNear(column(prop, 3), column((await room.matrices("a")).rightHand, 3), 1e-5, `scale ${scale}`);
  }
});

test("it is taken up in place, and stays where it is let go or where its carrier leaves", async (t) => {
  const room = await withProps(t, "prop");
  await addPerformer(room, "a");
  await room.call("actor.set", { actor: "prop", position: [1, 2, 3], rotation: turn([1, 1, 0], 50) });
  await room.step(5);
  for (const [method, actor] of [
    ["actor.detach", "prop"],
    ["actor.remove", "a"],
  ]) {
    const lying = await dotOf(room, "prop");
    await room.call("actor.attach", { actor: "prop", frame: { actor: "a", bone: "rightHand" }, in_place: true });
    await room.call("room.seek", { time: (await room.call("room.describe")).time });
    assertNear(await dotOf(room, "prop"), lying, 1e-5, "taken up");
    await room.step(20);
    const carried = await dotOf(room, "prop");
    assert.ok(distance(carried, lying) > 0.1);
    await room.call(method, { actor });
    await room.step(20);
    assert.deepEqual(await dotOf(room, "prop"), carried, method);
    assert.equal((await room.call("actor.describe", { actor: "prop" })).attach, null);
  }
});

test("a loop of attachments, or any other bad one, names its fault and changes nothing", async (t) => {
  const room = await withProps(t, "a", "b", "c");
  await room.call("actor.attach", { actor: "b", frame: { actor: "a", bone: "dot" } });
  await room.call("actor.attach", { actor: "c", frame: { actor: "b" } });
  await (await room.another()).call("actor.add", { actor: "theirs", rig: "dot", owned: true });
  const before = await room.hash();
  for (const [method, params, cause] of [
    ["actor.attach", { actor: "a", frame: { actor: "c" } }, /"a" to "c" would make a loop/],
    ["actor.attach", { actor: "a", frame: { actor: "a" } }, /to itself would make a loop/],
    ["actor.attach", { actor: "c", frame: { actor: "a", bone: "paw" } }, /"paw"/],
    ["actor.attach", { actor: "c", frame: { actor: "z" } }, /no actor is called "z"/],
    ["actor.attach", { actor: "c", frame: { actor: "a" }, in_place: true, position: [0, 0, 0] }, /"in_place" without/],
    ["actor.attach", { actor: "theirs", frame: { actor: "a" } }, /is owned by/],
    ["actor.set", { actor: "b", position: [1, 0, 0] }, /"b" is attached to "a"/],
  ]) {
    assert.match((await room.refusal(method, params)).message, cause);
  }
  assert.equal(await room.hash(), before);
});

/** Two mannequins face each other, and each reaches for the other's right hand, which hangs out of its reach. */
async function shakeHands(room, { clip, offset = [0, 0, 0], order = ["a", "b"] }) {
  for (const actor of order) {
    const side = actor === "a" ? 1 : -1;
    const place = { position: [-0.4 * side, 0, 0], rotation: turn([0, 1, 0], 90 * side) };
    await room.call("actor.add", { actor, rig: "figure", ...place });
    await room.call("actor.play", { actor, clip: "idle", speed: clip ? 1 : 0 });
    await room.call("solver.add", { actor, solver: "arm", type: "two_bone", tip: "rightHand", target: actor });
  }
  for (const [target, actor] of [order, [...order].reverse()])
    await room.call("target.set", { target, frame: { actor, bone: "rightHand" }, position: offset });
}

async function hands(room) {
  return Promise.all(["a", "b"].map(async (actor) => column((await room.matrices(actor)).rightHand, 3)));
}

test("hands that reach for each other meet at once, and neither swing nor drift", async (t) => {
  const room = await openRoom(t);
  await shakeHands(room, {});
  await room.step();
  const first = await hands(room);
  assertNear(first[0], first[1], 1e-4, "the hands");
  for (const ticks of [1, 1, 1, 3000]) {
    await room.step(ticks);
    assertNear((await hands(room)).flat(), first.flat(), 1e-6, `${ticks} ticks on`);
  }
});

test("they stay together and move smoothly while both actors do, in either order of actors", async (t) => {
  const room = await openRoom(t);
  const other = await room.create("other");
  await shakeHands(room, { clip: true });
  await shakeHands(other, { clip: true, order: ["b", "a"] });
  let last;
  for (let tick = 0; tick < 60; tick++) {
    await Promise.all([room.step(), other.step()]);
    const [a, b] = await hands(room);
    assertNear(a, b, 1e-4, `tick ${tick}: the hands`);
    assertNear(a, last ?? a, 0.003, `tick ${tick}: the move`);
    assert.deepEqual(await hands(other), [a, b]);
    last = a;
  }
});

test("a hand that reaches for what the other hand holds is as steady", async (t) => {
  const room = await withProps(t, "prop");
  await shakeHands(room, {});
  await room.call("actor.attach", { actor: "prop", frame: { actor: "a", bone: "rightHand" } });
  await room.call("target.set", { target: "b", frame: { actor: "prop", bone: "dot" }, position: [0, 0, 0] });
  await room.step();
  const first = await hands(room);
  assertNear(first[0], first[1], 1e-4, "the hands");
  for (const ticks of [1, 1, 200]) {
    await room.step(ticks);
    assertNear((await hands(room)).flat(), first.flat(), 1e-6, `${ticks} ticks on`);
  }
});

test("when the other actor leaves, the target freezes where it was", async (t) => {
  const room = await openRoom(t);
  await shakeHands(room, { clip: true, offset: [0, 0.05, 0] });
  await room.step(40);
  const [hand] = await hands(room);
  await room.call("actor.remove", { actor: "b" });
  for (const ticks of [1, 100]) {
    await room.step(ticks);
    assertNear(column((await room.matrices("a")).rightHand, 3), hand, 1e-4, "the hand");
  }
  assert.equal((await room.call("target.describe", { target: "a" })).frame, null);
});

test("what an owned actor carries is its owner's alone, and goes home when that one leaves", async (t) => {
  const room = await openRoom(t);
  const guest = await room.another();
  const home = { position: [3, 1, 2], rotation: [0, 1, 0, 0] };
  await room.call("actor.add", { actor: "prop", rig: "figure" });
  await guest.call("actor.add", { actor: "carrier", rig: "figure", owned: true });
  await guest.call("actor.attach", { actor: "prop", frame: { actor: "carrier", bone: "leftHand" }, home });
  assert.match((await room.refusal("actor.detach", { actor: "prop" })).message, /carried by "carrier"/);
  assert.deepEqual((await room.call("room.export")).actors[0].attach.home, home);
  await guest.call("room.restore", await guest.call("room.save"));
  await guest.call("actor.remove", { actor: "carrier" });
  const { position, rotation, attach } = await room.call("actor.describe", { actor: "prop" });
  assert.deepEqual({ position, rotation, attach }, { ...home, attach: null });
});
