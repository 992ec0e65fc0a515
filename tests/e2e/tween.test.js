import assert from "node:assert/strict";
import { test } from "node:test";
import { assertNear, distance, seededRandom, turn } from "./support/maths.js";
import { openRoom } from "./support/room.js";

async function withTarget(t) {
  const room = await openRoom(t);
  await room.call("target.add", { target: "t" });
  return room;
}

async function targetAt(room, time) {
  await room.call("room.seek", { time });
  return (await room.call("target.describe", { target: "t" })).world;
}

const xAt = async (room, time) => (await targetAt(room, time)).position[0];
const tween = (room, params) => room.call("target.tween", { target: "t", start: 0, ...params });
const UNIT = { from: [0, 0, 0], to: [1, 0, 0], duration: 1 };

// GSAP 3.15's values at 0.2 and 0.7, for .in, .out and .inOut.
const GSAP = {
  power1: [0.04, 0.49, 0.36, 0.91, 0.08, 0.82],
  power2: [0.008, 0.343, 0.488, 0.973, 0.032, 0.892],
  power3: [0.0016, 0.2401, 0.5904, 0.9919, 0.0128, 0.9352],
  power4: [0.00032, 0.16807, 0.67232, 0.99757, 0.00512, 0.96112],
  sine: [0.048943484, 0.5460095, 0.309016994, 0.891006524, 0.095491503, 0.793892626],
  expo: [0.00083245, 0.1227947, 0.7475712, 0.99714595, 0.0043538, 0.9719188],
};

test("each ease has GSAP's values, is exact at its ends and never goes back", async (t) => {
  const room = await withTarget(t);
  const cases = Object.entries(GSAP).flatMap(([family, values]) => [
    [`${family}.in`, values.slice(0, 2)],
    [`${family}.out`, values.slice(2, 4)],
    [family, values.slice(2, 4)],
    [`${family}.inOut`, values.slice(4)],
  ]);
  for (const [ease, expected] of [["linear", [0.2, 0.7]], ...cases]) {
    await tween(room, { ...UNIT, ease });
    const xs = [];
    for (let tenth = 0; tenth <= 11; tenth++) xs.push(await xAt(room, tenth / 10));
    assertNear([xs[2], xs[7]], expected, 1e-7, ease);
    assert.deepEqual([xs[0], xs[10], xs[11]], [0, 1, 1], ease);
    assert.deepEqual(
      xs,
      [...xs].sort((a, b) => a - b),
      ease,
    );
  }
});

test("a tween starts now and from where the target is, unless it is told otherwise", async (t) => {
  const room = await withTarget(t);
  await room.call("target.set", { target: "t", position: [2, 0, 0] });
  await room.step(60);
  await room.call("target.tween", { target: "t", to: [4, 0, 0], duration: 1 });
  await room.step(30);
  assertNear((await room.call("target.describe", { target: "t" })).position, [3, 0, 0], 1e-12, "half way");
  assert.equal(await xAt(room, 0), 2);
  assert.equal(await xAt(room, 9), 4);
});

test("a later tween takes over without a jump, and the earlier still rules before it", async (t) => {
  const room = await withTarget(t);
  await tween(room, UNIT);
  await tween(room, { start: 0.5, to: [-1.5, 0, 0], duration: 1 });
  const xs = [await xAt(room, 1), await xAt(room, 0.5), await xAt(room, 0.25)];
  assertNear(xs, [-0.5, 0.5, 0.25], 1e-12, "x");
});

test("it loops, and returns with yoyo", async (t) => {
  const room = await withTarget(t);
  for (const [params, expected] of [
    [{ loop: true }, [0.25, 0.25, 0.25]],
    [{ yoyo: true }, [0.75, 0, 0]],
    [{ loop: true, yoyo: true }, [0.75, 0.25, 0.75]],
  ]) {
    await tween(room, { ...UNIT, ...params });
    const xs = [await xAt(room, 1.25), await xAt(room, 2.25), await xAt(room, 1001.25)];
    assertNear(xs, expected, 1e-9, JSON.stringify(params));
  }
});

test("a path meets each key at its time, and a smooth one has no corner there", async (t) => {
  const room = await withTarget(t);
  const random = seededRandom(7);
  const speedBetween = async (from, to) => {
    const [a, b] = [(await targetAt(room, from)).position, (await targetAt(room, to)).position];
    return b.map((value, axis) => (value - a[axis]) / (to - from));
  };
  for (let round = 0; round < 6; round++) {
    const smooth = round % 2 === 1;
    const keys = [0, 1, 2, 3, 4].map((index) => ({
      time: index + 0.6 * random(),
      position: [random(), random(), random()],
    }));
    await tween(room, { keys, smooth });
    let sharpest = 0;
    for (const { time, position } of keys) {
      assertNear((await targetAt(room, time)).position, position, 1e-8, `round ${round}, at ${time}`);
      const before = await speedBetween(time - 1e-5, time);
      sharpest = Math.max(sharpest, distance(before, await speedBetween(time, time + 1e-5)));
    }
    assert.equal(sharpest < 1e-3, smooth, `round ${round}: its speed changes by ${sharpest} at a key`);
  }
});

test("keys turn the target too, and each may have its own ease", async (t) => {
  const room = await withTarget(t);
  await tween(room, {
    keys: [
      { time: 0, position: [0, 0, 0], rotation: turn([0, 1, 0], 0) },
      { time: 2, position: [1, 0, 0], rotation: turn([0, 1, 0], 120), ease: "power1.in" },
    ],
  });
  const { position, rotation } = await targetAt(room, 1);
  assertNear(position, [0.25, 0, 0], 1e-12, "position");
  assertNear(rotation, turn([0, 1, 0], 30), 1e-9, "rotation");
});

test("setting a target ends its tweens, and a claim keeps others from tweening it", async (t) => {
  const room = await withTarget(t);
  await tween(room, UNIT);
  await room.call("target.set", { target: "t", position: [7, 0, 0] });
  assert.equal(await xAt(room, 0.5), 7);
  await room.call("target.claim", { target: "t" });
  const { message } = await (await room.another()).refusal("target.tween", { target: "t", ...UNIT });
  assert.match(message, /claimed/);
});

test("a bad tween names its fault and changes nothing", async (t) => {
  const room = await withTarget(t);
  await tween(room, UNIT);
  const before = await room.hash();
  const key = (time, more) => ({ time, position: [0, 0, 0], ...more });
  for (const [params, cause] of [
    [{ ...UNIT, ease: "power5.in" }, /"ease": must be one of linear, .*expo.inOut.*, not "power5.in"/],
    [{ ...UNIT, duration: -1 }, /"duration": must be from 0/],
    [{ ...UNIT, duration: 0, loop: true }, /a loop needs one above 0/],
    [{ duration: 1 }, /"to" is missing/],
    [{ ...UNIT, keys: [key(0), key(1)] }, /"keys" without/],
    [{ keys: [key(0)] }, /at least two/],
    [{ keys: [key(1), key(1)] }, /item 1: its time 1 is not after 1/],
    [{ keys: [key(0), key(1, { rotation: [0, 0, 0, 1] })] }, /every key, or in none/],
    [{ ...UNIT, target: "nobody" }, /no target is called "nobody"/],
  ]) {
    assert.match((await room.refusal("target.tween", { target: "t", ...params })).message, cause);
  }
  assert.equal(await room.hash(), before);
});
