import assert from "node:assert/strict";
import { test } from "node:test";
import { assertNear, column, distance, seededRandom } from "./support/maths.js";
import { LENGTH, randomScene, shown, shownAt, spoilOneValue } from "./support/performance.js";
import { addPerformer, openRoom } from "./support/room.js";

const schedule = (room, time, method, params) => room.call("room.schedule", { time, method, params });
const clipOf = async (room, actor) => (await room.call("actor.describe", { actor })).layers[0].clip;

async function withPerformer(t) {
  const room = await openRoom(t);
  await addPerformer(room, "a");
  return room;
}

test("a seek gives the same bits whatever was shown before", async (t) => {
  const room = await openRoom(t);
  for (let seed = 1; seed <= 8; seed++) {
    const random = seededRandom(seed * 104729);
    const scene = randomScene(seed);
    const [time, preroll] = [random() * LENGTH, seed % 2 ? 0 : random()];
    await room.call("room.load", { scene });
    const fresh = await shownAt(room, time, preroll);
    for (let round = 0; round < 3; round++) {
      await room.call("room.seek", { time: random() * LENGTH });
      await room.step(1 + Math.floor(random() * 200));
      assert.deepEqual(await shownAt(room, time, preroll), fresh, `seed ${seed}, round ${round}`);
    }
  }
});

test("a seek with all its time as preroll shows what playing from the start shows", async (t) => {
  const room = await openRoom(t);
  for (let seed = 1; seed <= 4; seed++) {
    await room.call("room.load", { scene: randomScene(seed) });
    await room.step(180);
    const played = await shown(room);
    assert.deepEqual(await shownAt(room, 3, 3), played, `seed ${seed}`);
  }
});

test("a room that is saved amid its timed calls goes on, and seeks, as one that was not", async (t) => {
  const room = await openRoom(t);
  const copy = await room.create("copy");
  for (let seed = 1; seed <= 4; seed++) {
    await room.call("room.load", { scene: randomScene(seed) });
    await room.step(135);
    await copy.call("room.restore", await room.call("room.save"));
    await Promise.all([room.step(60), copy.step(60)]);
    assert.equal(await copy.hash(), await room.hash(), `seed ${seed}`);
    assert.deepEqual(await shownAt(copy, 0.5), await shownAt(room, 0.5), `seed ${seed}`);
  }
});

test("a state whose notes on its timed calls are spoilt is refused, or plays and seeks on", async (t) => {
  const room = await openRoom(t);
  const random = seededRandom(13);
  await room.call("room.load", { scene: randomScene(3) });
  await room.step(135);
  await room.call("actor.set", { actor: "a", data: "a client's own" });
  const { state } = await room.call("room.save");
  let restored = 0;
  for (let round = 0; round < 120; round++) {
    const undo = structuredClone(state.undo);
    for (let count = round % 3; count >= 0; count--) spoilOneValue(undo, random);
    const { error } = await room.client.ask("room.restore", { room: room.room, state: { ...state, undo } });
    if (error) {
      assert.match(error.message, /saved state/);
      continue;
    }
    restored++;
    await room.step(round % 2 ? 100 : 1);
    assert.equal((await room.call("room.seek", { time: 3 })).time, 3);
  }
  assert.ok(restored > 40 && restored < 120, `${restored} were restored`);
});

test("a seek shows at once, starts springs at rest, and leaves placements and hand-set targets", async (t) => {
  const room = await withPerformer(t);
  await room.call("actor.set", { actor: "a", velocity: [3, 0, 0] });
  await room.call("target.set", { target: "a's hand", position: [1, 1, 0] });
  await schedule(room, 5, "actor.play", { actor: "a", clip: "run" });
  const { tick } = await room.step(20);
  await room.call("stream.open", { format: "json" });
  assert.deepEqual(await room.call("room.seek", { time: 7.25 }), { tick: tick + 1, time: 7.25 });
  assert.equal((await room.client.frame(({ time }) => time === 7.25)).tick, tick + 1);
  assert.equal((await room.call("actor.pose", { actor: "a" })).solvers.tail.status, "settled");
  await room.call("room.seek", { time: 7.25, preroll: 1 });
  assert.equal((await room.call("actor.pose", { actor: "a" })).solvers.tail.status, "moving");

  const { actors, targets } = await room.call("room.describe");
  assertNear(actors[0].position, [1, 0, 0], 1e-9, "the actor");
  assert.deepEqual(targets[0].position, [1, 1, 0]);
  assert.equal(actors[0].layers[0].clip, "run");
});

test("a pause stops time, clips and travel, while ticks go on and solvers follow their targets", async (t) => {
  const room = await withPerformer(t);
  await room.call("actor.set", { actor: "a", velocity: [0, 0, 1] });
  await room.step(30);
  await room.call("room.watch");
  await room.call("room.pause");
  assert.equal((await room.client.notification("room.changed", ({ kind }) => kind === "room")).value.paused, true);
  await room.step();
  const before = await room.matrices("a");
  assert.deepEqual(await room.step(30), { tick: 61, time: 0.5 });
  assert.deepEqual(await room.matrices("a"), before);

  await room.call("target.set", { target: "a's hand", position: [0.3, 1.3, 0.8] });
  await room.step();
  assertNear(column((await room.matrices("a")).leftHand, 3), [0.3, 1.3, 0.8], 1e-4, "the hand");
  await room.call("room.resume");
  assert.equal((await room.step(30)).time, 1);
});

test("a timed call is made in the first tick that reaches its time, as if at that very time", async (t) => {
  const room = await withPerformer(t);
  await schedule(room, 0.51, "actor.play", { actor: "a", clip: "run" });
  await room.step(30);
  assert.equal(await clipOf(room, "a"), "walk");
  await room.step();
  const [{ clip, time }] = (await room.call("actor.describe", { actor: "a" })).layers;
  assert.equal(clip, "run");
  assertNear([time], [31 / 60 - 0.51], 1e-6, "the clip's time");
});

test("a loop takes the timed calls back and makes them again, without drift", async (t) => {
  const room = await withPerformer(t);
  await room.call("room.set", { loop: 2 });
  await schedule(room, 1, "actor.play", { actor: "a", clip: "run" });
  await schedule(room, 1, "actor.add", { actor: "guest", rig: "figure" });
  for (const ticks of [30, 60, 60 + 120 * 50]) {
    const { time } = await room.step(ticks);
    const late = ticks === 60;
    assert.equal(time, late ? 1.5 : 0.5);
    assert.equal(await clipOf(room, "a"), late ? "run" : "walk");
    assert.equal((await room.call("actor.list")).actors.length, late ? 2 : 1);
  }
  await room.call("room.set", { loop: null });
  assert.equal((await room.step(120)).time, 2.5);
});

test("a loop does not jolt a spring of an actor that has timed calls", async (t) => {
  const tails = [];
  const room = await openRoom(t);
  for (const loop of [1, null]) {
    const actor = { actor: "a", rig: "figure", velocity: [2, 0, 0] };
    const solvers = [{ solver: "tail", type: "spring", root: "tail1", tip: "tail6", damping: 1 }];
    const calls = [{ time: 0.5, method: "actor.set", params: { actor: "a", data: "late" } }];
    const rigs = [{ rig: "figure", path: "builtin:mannequin" }];
    await room.call("room.load", { scene: { version: 1, loop, rigs, actors: [{ ...actor, solvers }], calls } });
    await room.step(63);
    tails.push(column((await room.matrices("a")).tail6, 3));
  }
  assertNear(tails[0], tails[1], 1e-5, "the tail");
});

test("taking a call back keeps what a client has changed beside it", async (t) => {
  const room = await withPerformer(t);
  await schedule(room, 1, "solver.set", { actor: "a", solver: "arm", weight: 0 });
  await schedule(room, 1, "target.set", { target: "a's hand", position: [0, 1, 0] });
  await room.step(90);
  await room.call("solver.add", { actor: "a", solver: "leg", type: "two_bone", tip: "leftFoot", target: "foot" });
  await room.call("actor.set", { actor: "a", position: [5, 0, 0] });
  await room.call("target.set", { target: "a's hand", position: [9, 9, 9] });
  for (const [time, weight] of [
    [0, 1],
    [2, 0],
  ]) {
    await room.call("room.seek", { time });
    const { actors, targets } = await room.call("room.describe");
    assert.deepEqual(
      actors[0].solvers.map((solver) => solver.weight),
      [1, weight, 1],
    );
    assert.deepEqual(
      [actors[0].position, targets[0].position],
      [
        [5, 0, 0],
        [9, 9, 9],
      ],
    );
  }
});

test("a seek replays a timed placement, unless a client has placed the actor since", async (t) => {
  const room = await withPerformer(t);
  await schedule(room, 1, "actor.set", { actor: "a", position: [5, 0, 0] });
  const placeAt = async (time) => {
    await room.call("room.seek", { time });
    return (await room.call("actor.describe", { actor: "a" })).position[0];
  };
  assert.deepEqual([await placeAt(2), await placeAt(0), await placeAt(2)], [5, 0, 5]);
  await room.call("actor.set", { actor: "a", position: [9, 0, 0] });
  assert.deepEqual([await placeAt(2.5), await placeAt(0.5)], [9, 9]);
  await room.step(60);
  assert.equal(await placeAt(2), 5);
});

test("a call that is scheduled late is made at once, takes nothing back, and has its place after a seek", async (t) => {
  const room = await withPerformer(t);
  await schedule(room, 1, "actor.play", { actor: "a", clip: "run" });
  await room.step(120);
  await room.call("actor.play", { actor: "a", clip: "wave" });
  await schedule(room, 0.5, "actor.set", { actor: "a", data: "late" });
  await room.step();
  const { layers, data } = await room.call("actor.describe", { actor: "a" });
  assert.deepEqual([layers[0].clip, data], ["wave", "late"]);
  await room.call("room.seek", { time: 0.75 });
  assert.deepEqual(
    (await room.call("room.scheduled")).calls.map(({ time }) => time),
    [0.5, 1],
  );
  assert.equal(await clipOf(room, "a"), "walk");
});

test("what is kept to take calls back does not grow with their number", async (t) => {
  const room = await openRoom(t);
  const sizes = [];
  for (const count of [10, 300]) {
    const calls = Array.from({ length: count }, (_, time) => [
      { time, method: "target.tween", params: { target: "t", to: [time, 0, 0], duration: 1 } },
      { time, method: "actor.play", params: { actor: "a", clip: time % 2 ? "walk" : "run", fade: 0.3 } },
    ]).flat();
    const rigs = [{ rig: "figure", path: "builtin:mannequin" }];
    const things = { actors: [{ actor: "a", rig: "figure" }], targets: [{ target: "t" }] };
    await room.call("room.load", { scene: { version: 1, time: count, rigs, ...things, calls } });
    sizes.push(JSON.stringify((await room.call("room.save")).state.undo).length);
  }
  assert.equal(sizes[1], sizes[0]);
});

test("deep data does not slow a timed call, and deeper data, which could not be restored, is refused", async (t) => {
  const room = await withPerformer(t);
  const nested = (depth) => (depth === 0 ? 1 : { a: nested(depth - 1) });
  await room.call("actor.set", { actor: "a", data: nested(32) });
  await schedule(room, 0, "actor.set", { actor: "a", position: [1, 0, 0] });
  await room.step();
  await room.call("room.restore", await room.call("room.save"));
  await room.call("room.seek", { time: 0 });
  assert.match((await room.refusal("actor.set", { actor: "a", data: nested(33) })).message, /deeper than 32/);
});

test("a preroll that would hold up other rooms for long is refused", async (t) => {
  const room = await openRoom(t, { rate: 1000 });
  await room.batch(Array.from({ length: 100 }, (_, index) => ["actor.add", { actor: `a${index}`, rig: "figure" }]));
  assert.match(
    (await room.refusal("room.seek", { time: 99, preroll: 60 })).message,
    /100 actors at 1000 Hz it may be 10 s/,
  );
});

test("a watcher hears once of each thing that a seek changes, and ends up with the room as it is", async (t) => {
  const room = await openRoom(t);
  await room.call("room.load", { scene: randomScene(2) });
  const { actors } = await room.call("room.watch");
  const mirror = new Map(actors.map((actor) => [actor.actor, actor]));
  const outline = ({ actor, attach, solvers, layers }) => [actor, attach, solvers, layers.map(({ clip }) => clip)];
  for (const time of [3.9, 3.8, 0.2, 2.2]) {
    await room.call("room.seek", { time });
    const changes = room.client.notifications("room.changed").filter(({ kind }) => kind === "actor");
    const described = changes.filter(({ value }) => value).map(({ name }) => name);
    assert.equal(new Set(described).size, described.length, `at ${time}: ${described}`);
    for (const { name, value } of changes) value ? mirror.set(name, value) : mirror.delete(name);
    const now = (await room.call("actor.list")).actors;
    assert.deepEqual([...mirror.values()].map(outline).sort(), now.map(outline).sort(), `at ${time}`);
  }
});

test("a timed call that fails is told to the watchers, and the room plays on", async (t) => {
  const room = await withPerformer(t);
  await room.call("room.watch");
  await schedule(room, 0.1, "actor.play", { actor: "a", clip: "dance" });
  await schedule(room, 0.2, "actor.play", { actor: "a", clip: "run" });
  await room.step(20);
  const { time, method, message } = await room.client.notification("call.failed");
  assert.deepEqual([time, method], [0.1, "actor.play"]);
  assert.match(message, /"dance"/);
  assert.equal(await clipOf(room, "a"), "run");
  assert.equal((await room.call("room.scheduled")).calls.length, 2);
  await room.call("room.unschedule");
  assert.deepEqual(await room.call("room.scheduled"), { calls: [] });
});

test("only a sound call on an actor or a target can be timed", async (t) => {
  const room = await withPerformer(t);
  const before = await room.hash();
  for (const [method, params, cause] of [
    ["room.seek", { time: 0 }, /"room.seek" is no method that changes an actor or a target/],
    ["target.claim", { target: "a's hand" }, /is no method that changes/],
    ["actor.play", { actor: "a", clip: "run", sped: 2 }, /unknown parameter "sped"/],
    ["actor.play", { actor: "a", clip: "run", room: "main" }, /"room" is only for a client's own calls/],
    ["actor.add", { actor: "b", rig: "figure", owned: true }, /"owned" is only for/],
    ["actor.add", { actor: "b", rig: "none" }, /no rig is called "none"/],
  ]) {
    assert.match((await room.refusal("room.schedule", { time: 1, method, params })).message, cause);
  }
  assert.equal(await room.hash(), before);
});

async function openReach(t) {
  const room = await openRoom(t);
  await room.call("room.load", { path: "builtin:reach" });
  return room;
}

async function reachAt(room, time) {
  const { poses, targets } = await shownAt(room, time);
  const joints = poses[0][1].map((matrix) => column(matrix, 3));
  const goal = targets[0][1].position;
  const lengths = joints.slice(1).map((joint, index) => distance(joint, joints[index]));
  return { goal, lengths, miss: distance(joints.at(-1), goal), poses };
}

const REACH_TIMES = [0, 0.4, 0.8, 1.2, 1.6];

test("in the reach scene the arm follows the target, by play and by seeking either way", async (t) => {
  const room = await openReach(t);
  const played = [(await shown(room)).poses];
  for (const _ of REACH_TIMES.slice(1)) {
    await room.step(24);
    played.push((await shown(room)).poses);
  }
  for (const index of [4, 3, 2, 1, 0, 1, 2, 3, 4]) {
    const { goal, lengths, miss, poses } = await reachAt(room, REACH_TIMES[index]);
    assertNear(goal, [[144, 175.5, 396, 616.5, 648][index], 120, 0], 1e-9, "the target");
    assertNear(lengths, [240, 240, 240], 1e-3, "the links");
    assert.ok(miss < 5, `the tip misses by ${miss}`);
    assert.deepEqual(poses, played[index]);
  }
});

test("at its end, 4 iterations miss by 13.28 and 16 by 0.28", async (t) => {
  const room = await openReach(t);
  for (const [iterations, miss] of [
    [4, 13.28],
    [16, 0.28],
  ]) {
    await room.call("solver.set", { actor: "arm", solver: "reach", iterations });
    assertNear([(await reachAt(room, 1.6)).miss], [miss], 0.005, `${iterations} iterations`);
  }
});

test("it runs with 2 to 5 links that total 720", async (t) => {
  const room = await openReach(t);
  const scene = await room.call("room.export");
  const { rotation } = scene.rigs[0].bones[0];
  for (let links = 2; links <= 5; links++) {
    scene.rigs[0].bones = Array.from({ length: links + 1 }, (_, index) => ({
      name: index < links ? `link${index + 1}` : "tip",
      rotation,
      ...(index > 0 && { parent: `link${index}`, translation: [720 / links, 0, 0] }),
    }));
    await room.call("room.load", { scene });
    for (const time of REACH_TIMES) {
      const { lengths, miss } = await reachAt(room, time);
      assertNear(lengths, Array(links).fill(720 / links), 1e-3, `${links} links`);
      // Two links have no joint to spare, and descend slowly near full reach.
      assert.ok(miss < (links > 2 ? 5 : 30), `${links} links miss by ${miss} at ${time} s`);
    }
  }
});
