// When a playback shows what, on a simulated clock.

import assert from "node:assert/strict";
import { test } from "node:test";
import { SPEED } from "./support/model-server.js";
import { simulate } from "./support/simulation.js";

/** 100 ms each way, give or take 30. */
const BAD = { delay: 0.07, jitter: 0.06 };
const TICK = 1 / 60;

const steps = (values) => values.slice(1).map((value, index) => value - values[index]);
const oldest = (pictures) => Math.max(...pictures.map(({ age }) => age));

function assertForward(pictures) {
  assert.ok(Math.min(...steps(pictures.map(({ tick }) => tick))) >= 0, "play went back");
}

function assertYoungerThan(limit, pictures) {
  assert.ok(pictures.length > 0 && oldest(pictures) < limit, `a picture was ${oldest(pictures)} s old`);
}

/** All but a few pictures have the actor further on by what it walks in their time, within the slew. */
function assertSmooth(pictures, share = 0.97) {
  const [ways, times] = [steps(pictures.map(({ x }) => x)), steps(pictures.map(({ now }) => now))];
  const even = ways.filter((way, index) => Math.abs(way / times[index] / SPEED - 1) < 0.11).length / ways.length;
  assert.ok(even >= share, `only ${even} of the steps are even`);
  assertForward(pictures);
}

function assertEveryFrame(ticks) {
  assert.deepEqual([...new Set(steps(ticks))], [1]);
}

for (const seed of [1, 2, 3]) {
  test(`on a bad network every frame comes, and the walk is smooth (seed ${seed})`, async (t) => {
    const { run, server, client } = await simulate(t, { ...BAD, seed, display: [60, 144, 50][seed - 1] });
    assertForward(await run(2));
    const pictures = await run(20);
    assertEveryFrame(server.sent);
    assertSmooth(pictures);
    assertYoungerThan(0.16, pictures);
    assert.ok(Math.abs(client.link.roundTrip - 0.21) < 0.05, `the round trip is ${client.link.roundTrip} s`);
    for (const { age, estimate } of pictures) assert.ok(Math.abs(age - estimate) < 0.06, `${estimate} for ${age}`);
  });
}

test("on loopback a picture is at most one tick old", async (t) => {
  const { run } = await simulate(t, { display: 144 });
  const pictures = await run(5);
  assertYoungerThan(TICK + 0.001, pictures);
  assertSmooth(pictures.slice(144));
});

test("the buffer grows with jitter, and shrinks when that ends", async (t) => {
  const { run, network } = await simulate(t, { delay: 0.02, display: 144 });
  network.jitter = 0.06;
  await run(2);
  assertSmooth(await run(5));
  network.jitter = 0;
  assertForward(await run(4));
  assertYoungerThan(0.02 + TICK + 0.003, await run(2));
});

for (const [name, settings] of Object.entries({
  "needs 50 ms a picture": { drawCost: 0.05 },
  "needs 50 ms a picture on a bad network": { drawCost: 0.05, ...BAD },
})) {
  test(`a page that ${name} stays under 200 ms behind for a minute`, async (t) => {
    const { run } = await simulate(t, settings);
    const pictures = await run(60);
    assertYoungerThan(0.2, pictures);
    assertForward(pictures);
  });
}

for (const [name, settings] of Object.entries({ page: { readCost: 0.05 }, line: { frameCost: 0.05 } })) {
  test(`a ${name} that can take only 20 frames a second skips the rest, and no backlog grows`, async (t) => {
    const { run, server } = await simulate(t, settings);
    await run(6);
    const pictures = await run(60);
    assert.ok(server.sent.length < server.tick / 2);
    const ages = pictures.map(({ age }) => age).sort((a, b) => a - b);
    assert.ok(ages[ages.length >> 1] < 0.2, `pictures were ${ages[ages.length >> 1]} s old`);
    assertYoungerThan(0.35, pictures);
  });
}

test("the window follows a way that has become longer", async (t) => {
  const { run, network, server } = await simulate(t);
  await run(2);
  network.delay = 0.2;
  assertForward(await run(25));
  server.sent = [];
  assertSmooth(await run(5));
  assertEveryFrame(server.sent);
});

for (const pace of [0.995, 1.005]) {
  test(`a server whose clock runs at ${pace} of ours is followed`, async (t) => {
    const { run, server } = await simulate(t, BAD);
    server.pace = pace;
    await run(2);
    const pictures = await run(60);
    assertSmooth(pictures, 0.95);
    assertYoungerThan(0.17, pictures);
  });
}

test("a server that falls behind is shown as it goes, and smoothly once it keeps up", async (t) => {
  const { run, server } = await simulate(t, { display: 144 });
  await run(1);
  server.pace = 0.5;
  const slow = await run(5);
  assertYoungerThan(3 * TICK, slow);
  server.pace = 1;
  assertForward([...slow, ...(await run(5))]);
  const pictures = await run(2);
  assertSmooth(pictures);
  assertYoungerThan(2 * TICK, pictures);
});

test("an outage holds the last pose, and play then skips to the present", async (t) => {
  const { run, network, world, server, client } = await simulate(t, BAD);
  await run(2);
  const { x } = server;
  network.downUntil = world.now + 3;
  const during = await run(2.9);
  assert.ok(during.every((picture) => picture.x <= x + 1e-5));
  assert.equal(client.link.state, "slow");
  assertForward([...during, ...(await run(0.7))]);
  assertYoungerThan(0.3, await run(5));
  assert.equal(client.link.state, "live");
});

test("a pause stops the time and not the play", async (t) => {
  const { run, server } = await simulate(t, BAD);
  await run(2);
  server.set({ paused: true });
  await run(0.5);
  const paused = await run(3);
  assert.deepEqual([...new Set(paused.map(({ time }) => time))], [server.time]);
  assertYoungerThan(0.16, paused);
  server.set({ paused: false });
  await run(0.3);
  assertSmooth(await run(3), 0.95);
});

for (const [name, change] of Object.entries({
  seek: (server) => server.seek(server.time + 100),
  restore: (server) => server.set({ epoch: server.epoch + 1 }),
  "new layout": (server) => server.layOut(),
  loop: (server) => server.set({ loop: server.time }),
})) {
  test(`nothing is blended across a ${name}`, async (t) => {
    const { run, server } = await simulate(t, { ...BAD, display: 500 });
    await run(2);
    const { tick } = server;
    change(server);
    const pictures = await run(1);
    const between = (first) => pictures.filter((picture) => picture.tick > first && picture.tick < first + 1);
    assert.deepEqual(between(tick), []);
    assert.ok(between(tick - 1).length > 0 && between(tick + 3).length > 0);
    assertForward(pictures);
    assertYoungerThan(0.17, pictures);
  });
}

test("a teleport is never shown half done, though a fast run is blended", async (t) => {
  const { run, server } = await simulate(t, { display: 500 });
  await run(1);
  const { x } = server;
  server.x += 0.5;
  const halfway = (await run(0.2)).filter((picture) => picture.x > x + 1e-5 && picture.x < x + 0.5);
  assert.deepEqual(halfway, []);

  const { step } = server;
  server.step = () => {
    server.x += 0.5;
    step.call(server);
  };
  await run(0.2);
  assert.ok(Math.max(...steps((await run(0.5)).map(({ x }) => x))) < 0.25);
});

test("scrubbing, which takes ticks out of turn, leaves no lag", async (t) => {
  const { run, server } = await simulate(t);
  server.set({ paused: true });
  await run(1);
  for (let move = 1; move <= 120; move++) {
    server.seek(move / 10);
    assertYoungerThan(3 * TICK, await run(TICK));
  }
  assertYoungerThan(2 * TICK, await run(3));
});

test("a change of rate is followed, up and down", async (t) => {
  const { run, server } = await simulate(t, BAD);
  for (const rate of [240, 10, 60]) {
    server.set({ rate });
    assertForward(await run(6));
    server.sent = [];
    const pictures = await run(3);
    assertSmooth(pictures, 0.9);
    assertEveryFrame(server.sent);
    assertYoungerThan(0.15 + 1 / rate, pictures);
  }
});

test("a manual room shows each step as it comes, and may become live again", async (t) => {
  const { run, server, playback } = await simulate(t);
  await run(1);
  server.set({ clock: "manual" });
  for (const count of [1, 500, 1]) {
    await run(3);
    for (let step = 0; step < count; step++) server.step();
    assert.equal((await run(2 * TICK)).at(-1).tick, server.tick);
    assert.equal(playback.moving, false);
  }
  server.set({ clock: "live" });
  await run(2);
  assertSmooth(await run(2));
});

test("a hidden page closes its stream, asks nothing, and comes back current", async (t) => {
  const { run, server, client, setHidden } = await simulate(t, BAD);
  await run(3);
  setHidden(true);
  await run(1);
  Object.assign(server, { sent: [], calls: [] });
  await run(120);
  assert.deepEqual([server.sent, server.calls, server.open, client.connected], [[], [], false, true]);
  setHidden(false);
  const back = await run(0.35);
  assertYoungerThan(0.2, back.slice(-1));
  server.sent = [];
  assertForward([...back, ...(await run(3))]);
  assertEveryFrame(server.sent);
});

test("a connection that has gone silent is closed, unless it waits for a load", async (t) => {
  const { run, network, client, playback } = await simulate(t);
  await run(1);
  network.downUntil = Infinity;
  await run(9);
  assert.equal(client.link.state, "slow");
  const load = assert.rejects(client.call("rig.load", { rig: "r", path: "r.glb" }), /silent for 120 s/);
  await run(100);
  assert.equal(client.closed, false);
  await run(15);
  await load;
  assert.deepEqual([client.link.state, playback.closed], ["closed", true]);
});
