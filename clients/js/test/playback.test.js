// Playing, sending and reconnecting against the real server.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Backoff, ConnectionError, connect, ErrorCode } from "sinew-client";
import { startProxy } from "../../../tests/browser/support/proxy.js";
import { eventually } from "../../../tests/browser/support/viewer-page.js";
import { within } from "../../../tests/e2e/support/inbox.js";
import { serve } from "../../../tests/e2e/support/server.js";
import { Poser } from "../dist/playback/poser.js";
import { Reel } from "../dist/playback/reel.js";

const room = "lab";
const QUICKLY = { first: 0.02, longest: 0.2 };

function next(emitter, event, matches = () => true) {
  const value = new Promise((resolve) => emitter.on(event, (value) => matches(value) && resolve(value)));
  return within(value, `the event ${event}`);
}

function assertNear(actual, expected, limit = 1e-5) {
  assert.equal(actual.length, expected.length);
  assert.ok(
    expected.every((value, index) => Math.abs(actual[index] - value) < limit),
    `[${actual}] is not [${expected}]`,
  );
}

async function connectTo(t, { url }, options) {
  const client = await connect(url, options);
  t.after(() => client.close());
  return client;
}

/** A manual room with one actor, whose bones shear, mirror and vanish. */
async function setUp(t) {
  const server = await serve(t);
  const client = await connectTo(t, server);
  const bones = [
    { name: "root", scale: [2, 1, 0.5], rotation: [0.1, 0.2, 0.3, 0.9] },
    { name: "sheared", parent: "root", translation: [1, 0, 0], rotation: [0, 0, 0.4, 0.9] },
    { name: "mirrored", parent: "sheared", translation: [0, 1, 0], scale: [1, -1, 1], rotation: [0.5, 0, 0, 0.8] },
    { name: "vanished", parent: "mirrored", translation: [0, 0, 1], scale: [0, 0, 0] },
    { name: "beyond", parent: "vanished", translation: [1, 1, 1] },
  ];
  await client.call("rig.define", { rig: "odd", bones });
  await client.call("room.create", { room, clock: "manual" });
  const placement = { position: [1, 2, 3], rotation: [0, 0.6, 0, 0.8], scale: 1.5 };
  await client.call("actor.add", { room, actor: "a", rig: "odd", ...placement });
  await client.call("target.add", { room, target: "cup", position: [0, 1, 0] });
  return { server, client };
}

test("a playback's poses are the server's in each space, with shear, mirrors and zero scale", async (t) => {
  const { client } = await setUp(t);
  for (const space of ["world", "model", "local"]) {
    const playback = await client.play({ room, space, format: "trs" });
    const compact = await client.play({ room, space });
    const stream = await client.openStream({ room, space, format: space === "local" ? "trs" : "matrices" });
    assert.equal(playback.sample(), null);
    const arrivals = [next(playback, "change"), next(compact, "change"), next(stream, "frame")];
    await Promise.all([...arrivals, client.call("room.step", { room })]);
    assertNear(compact.sample().actors.get("a").data, stream.latest.actors.get("a").data, 1e-3);
    for (const frame of [playback.sample(), playback.latest]) {
      assertNear(frame.actors.get("a").data, stream.latest.actors.get("a").data);
      assert.deepEqual(frame.actors.get("a").placement, stream.latest.actors.get("a").placement);
      assert.deepEqual(frame.targets, stream.latest.targets);
      assert.deepEqual([frame.layout.space, frame.layout.format], [space, stream.layout.format]);
    }
    for (const each of [playback, compact, stream]) each.close();
  }
  await eventually(async () => assert.deepEqual((await client.call("stream.list")).streams, []));
});

test("a blend turns a limb along its arc, and takes placement, targets and morphs with it", () => {
  const bones = [0, 1].map((node) => ({ name: `${node}`, parent: node ? 0 : null, node }));
  const skeletons = [{ bones, morphs: [{ name: "smile" }] }];
  const layout = {
    format: "matrices",
    space: "world",
    skeletons,
    actors: [{ actor: "a", skeleton: 0 }],
    targets: ["t"],
  };
  // The sign of a quaternion must not matter.
  const aboutZ = (angle, sign) => [0, 0, Math.sin(angle / 2), Math.cos(angle / 2)].map((part) => sign * part);
  const frameAt = (tick, sign, jumps = 0) => ({
    tick,
    time: tick,
    places: Float64Array.of(tick, 0, 0, ...aboutZ(tick, sign)),
    get key() {
      return this;
    },
    has: () => true,
    repeats: () => false,
    read(_actor, _base, head, pose) {
      head.jumps = jumps;
      head.places.set([0, 0, tick, 0, 0, 0, 1, 1]);
      pose.set([0, 0, 0, ...aboutZ(3 * tick, sign), 1, 1, 1, 1, 0, 0, 0, 0, 0, 1, 1, 1, 1, tick]);
    },
  });
  function pose(from, to, share) {
    const reel = new Reel();
    for (const frame of [from, to]) reel.add(frame, true, 0);
    return new Poser(layout).pose({ before: null, from, to, share }, reel, 1);
  }
  const marked = pose(frameAt(0, 1), frameAt(1, 1, 1), 0.5).actors.get("a");
  assert.deepEqual([marked.placement.position, ...marked.weights], [[0, 0, 0], 0], "a jump was blended");
  for (const share of [0.1, 0.25, 0.5, 0.9]) {
    const { actors, targets, time } = pose(frameAt(0, 1), frameAt(1, -1), share);
    const { data, weights } = actors.get("a");
    assertNear([data[15], data[19], data[23]], [Math.cos(3 * share), Math.sin(3 * share), share]);
    assertNear([time, ...weights, ...targets.get("t").position], [share, share, share, 0, 0]);
    assertNear(targets.get("t").rotation, aboutZ(share, 1));
  }
});

test("a playback that cannot be had says why, and leaves nothing open", async (t) => {
  const { client, server } = await setUp(t);
  await assert.rejects(client.play({ room, bones: ["root"] }), /needs all bones/);
  await assert.rejects(client.play({ room, space: "skin" }), /not "skin"/);
  await assert.rejects(client.play({ room, maxBuffer: -1 }), /maxBuffer/);
  await assert.rejects(client.play({ room: "nowhere" }), { code: ErrorCode.notFound });
  await assert.rejects(client.play({ room, actors: ["nobody"] }), /nobody/);
  await assert.rejects(connect(server.url, { reconnect: { first: 0 } }), RangeError);
  await assert.rejects(connect(server.url, { silence: Number.NaN }), RangeError);

  const playback = await client.play({ room });
  client.on("error", assert.fail);
  await Promise.all([next(playback, "close"), client.call("room.remove", { room })]);
  assert.deepEqual((await client.call("stream.list")).streams, []);
});

test("through 100 ms of delay and 30 of jitter, frames come in unbroken runs and play never goes back", async (t) => {
  const server = await serve(t, ["builtin:locomotion"]);
  const client = await connectTo(t, await startProxy(t, server, { delay: 100, jitter: 30 }));
  const playback = await client.play();
  const shown = [];
  const drawing = setInterval(() => shown.push(playback.sample()?.tick ?? 0), 10);
  t.after(() => clearInterval(drawing));
  // A busy machine may stall the proxy for longer than any window lasts, so a run may start again.
  let run = { first: 0, last: 0 };
  await next(playback, "frame", ({ tick }) => {
    run = { first: tick === run.last + 1 ? run.first : tick, last: tick };
    return run.last - run.first >= 120;
  });
  assert.ok(shown.every((tick, index) => index === 0 || tick >= shown[index - 1]));
  assert.ok(shown.some((tick) => !Number.isInteger(tick)));
  assert.ok(client.link.roundTrip >= 0.14 && playback.window > 9 && client.link.bytesPerSecond > 0);
});

test("the sender makes one call for each thing, with the effect of all", async (t) => {
  const { client } = await setUp(t);
  const calls = [];
  client.on("call", ({ method, params }) => calls.push([method, params]));
  const { sender } = client;
  const position = [0, 0, 0];
  sender.send("target.set", { room, target: "cup", rotation: [0, 1, 0, 0] });
  for (position[0] = 1; position[0] <= 100; position[0]++) sender.send("target.set", { room, target: "cup", position });
  sender.send("bone.set", { room, actor: "a", bone: "root", translation: [1, 0, 0] });
  sender.send("bone.set", { room, actor: "a", bone: "beyond", translation: [2, 0, 0] });
  assert.throws(() => sender.send("target.set", { room, target: "cup", position: [Number.NaN, 0, 0] }), RangeError);
  assert.deepEqual(calls, []);
  await next(client, "call");
  assert.equal(calls.length, 3);
  const cup = await client.call("target.describe", { room, target: "cup" });
  assertNear([...cup.position, ...cup.rotation], [100, 0, 0, 0, 1, 0, 0]);

  calls.length = 0;
  sender.send("target.set", { room, target: "cup", frame: { actor: "a" }, position: [1, 0, 0] });
  sender.send("target.set", { room, target: "cup", position: [2, 0, 0] });
  sender.send("actor.steer", { room, actor: "a", to: [1, 0, 0], speed: 1, braking: 2 });
  sender.send("actor.steer", { room, actor: "a", velocity: [1, 0, 0] });
  sender.send("morph.set", { room, actor: "a", morphs: { smile: 1, frown: 1 } });
  sender.send("morph.set", { room, actor: "a", morphs: { frown: 0 } });
  sender.flush();
  assert.deepEqual(calls, [
    ["target.set", { room, target: "cup", position: [2, 0, 0] }],
    ["actor.steer", { room, actor: "a", braking: 2, velocity: [1, 0, 0] }],
    ["morph.set", { room, actor: "a", morphs: { smile: 1, frown: 0 } }],
  ]);
});

test("a client that reconnects has its watches and streams again, and what it missed", async (t) => {
  const { server, client: director } = await setUp(t);
  const proxy = await startProxy(t, server);
  const client = await connectTo(t, proxy, { reconnect: QUICKLY });
  const [mirror, stream] = await Promise.all([client.watch(room), client.openStream({ room, window: 2 })]);
  const lost = next(client, "disconnect");
  proxy.cut();
  await lost;
  assert.equal(client.link.state, "reconnecting");
  await assert.rejects(client.call("room.list"), ConnectionError);
  await Promise.all([director.call("target.add", { room, target: "missed" }), next(stream, "layout")]);
  await eventually(() => assert.ok(mirror.targets.has("missed")));
  for (let step = 0; step < 5; step++) await Promise.all([next(stream, "frame"), director.call("room.step", { room })]);
  assert.equal((await client.call("stream.describe", { stream: stream.id })).window, 2);
});

test("a playback carries on with a server that has restarted, and one of a room that is gone ends", async (t) => {
  const [first, second] = [await serve(t, ["builtin:locomotion"]), await serve(t, ["builtin:locomotion"])];
  const behind = { host: first.host, port: first.port };
  const client = await connectTo(t, await startProxy(t, behind), { reconnect: QUICKLY });
  await client.call("room.create", { room });
  const gone = await client.play({ room });
  const playback = await client.play();
  // A seek counts as a tick, so these put the first server far ahead of the second.
  await client.batch(Array.from({ length: 3000 }, () => ["room.seek", { time: 0 }]));
  await next(playback, "frame", ({ tick }) => tick > 3000);
  const before = playback.sample();
  const refused = next(client, "error");
  behind.port = second.port;
  await first.stop();

  assert.equal((await refused).code, ErrorCode.notFound);
  // More than the first window holds, so the new server's ticks are being acknowledged.
  for (let frame = 0; frame < 40; frame++) await next(playback, "frame");
  assert.notEqual(playback.sample().layout, before.layout);
  assert.deepEqual([gone.closed, playback.closed], [true, false]);
});

test("a connection that dies without a word is noticed, and made again", async (t) => {
  const proxy = await startProxy(t, await serve(t));
  const client = await connectTo(t, proxy, { reconnect: QUICKLY, silence: 2 });
  const before = await client.call("client.describe");
  proxy.freeze();
  const [reason] = await Promise.all([next(client, "disconnect"), next(client, "reconnect")]);
  assert.match(reason.message, /silent for 2 s/);
  assert.notDeepEqual(await client.call("client.describe"), before);
});

test("waits double up to the longest, differ between clients, and start over after a sound connection", () => {
  const backoff = new Backoff({ first: 1, longest: 8 });
  for (const most of [1, 2, 4, 8, 8]) {
    const wait = backoff.next(0.1);
    assert.ok(wait >= most / 2 && wait <= most, `${wait} s`);
  }
  assert.ok(backoff.next(60) <= 1);
  assert.notEqual(new Backoff().next(), new Backoff().next());
});
