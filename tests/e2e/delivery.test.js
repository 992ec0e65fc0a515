import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { openSocket } from "./support/client.js";
import { runSinew, serve } from "./support/server.js";
import { connectTcp } from "./support/tcp.js";
import { connectWebSocket } from "./support/websocket.js";

const room = "lab";
const range = (first, last) => Array.from({ length: last - first + 1 }, (_, i) => first + i);

/** Makes a manual room whose frames take about 48 bytes a bone, and gives the client that steps it. */
async function makeRoom(server, boneCount) {
  const director = await connectTcp(server);
  await director.call("rig.define", { rig: "crowd", bones: range(1, boneCount).map((i) => ({ name: `b${i}` })) });
  await director.call("room.create", { room, clock: "manual" });
  await director.call("actor.add", { room, actor: "a", rig: "crowd" });
  return director;
}

async function watch(connect, server, params) {
  const client = await connect(server);
  const { stream } = await client.call("stream.open", { room, ...params });
  return [client, stream];
}

/** The ticks after 0 of the frames up to and including `last`. */
async function ticksUntil(client, last) {
  const ticks = [];
  while (ticks.at(-1) !== last) ticks.push((await client.frame()).tick);
  return ticks.filter((tick) => tick > 0);
}

/** Steps far enough to fill the socket of a client that has stopped reading. */
async function stall(director, onStep = () => {}) {
  for (let tick = 20; tick <= 600; tick += 20) {
    await director.call("room.step", { room, ticks: 20 });
    await onStep(tick);
  }
}

/** Gives a function that makes a call, and gives the ticks of the frames that came by it. */
const ticksFor = (viewer) => async (method, params) => {
  await viewer.call(method, params);
  await viewer.call("room.describe", { room });
  return viewer.frames().map(({ tick }) => tick);
};

for (const [transport, connect, args] of [
  ["TCP", connectTcp],
  ["WebSocket", connectWebSocket],
  ["WebSocket with TLS", connectWebSocket, ["builtin:club", "--tls-self-signed"]],
]) {
  describe(`frames over ${transport}`, () => {
    test("a prompt reader gets every frame of a burst", async (t) => {
      const server = await serve(t, args);
      const director = await makeRoom(server, 60);
      const [viewer] = await watch(connect, server);
      await director.call("room.step", { room, ticks: 600 });
      assert.deepEqual(await ticksUntil(viewer, 600), range(1, 600));
    });

    test("a slow client skips to the newest frame while a good one gets them all", async (t) => {
      const server = await serve(t, args);
      const director = await makeRoom(server, 500);
      const [good] = await watch(connect, server);
      const [slow] = await watch(connect, server);
      slow.socket.pause();
      await stall(director, async (tick) => assert.deepEqual(await ticksUntil(good, tick), range(tick - 19, tick)));
      await sleep(700); // past the half second that a reader has to catch up

      slow.socket.resume();
      const ticks = await ticksUntil(slow, 600);
      assert.ok(ticks.length < 300, `the slow client got ${ticks.length} of 600 frames`);
      assert.ok(ticks.every((tick, i) => i === 0 || tick > ticks[i - 1]));
      await director.call("room.step", { room, ticks: 3 });
      assert.deepEqual(await ticksUntil(slow, 603), [601, 602, 603]);
    });

    test("a full window holds frames back, and an acknowledgement releases the newest", async (t) => {
      const server = await serve(t, args);
      await makeRoom(server, 1);
      const [viewer, stream] = await watch(connect, server, { window: 2 });
      const ticksAfter = ticksFor(viewer);
      const first = await ticksAfter("room.step", { room, ticks: 10 });
      assert.deepEqual(first, [first[0], first[0] + 1]);
      assert.deepEqual(await ticksAfter("stream.ack", { stream, tick: first[0] }), [10]);
      assert.deepEqual(await ticksAfter("room.step", { room, ticks: 5 }), []);
      assert.deepEqual(await ticksAfter("stream.ack", { stream, tick: 10 }), [15]);
      assert.deepEqual(await ticksAfter("room.step", { room, ticks: 5 }), [16]);
    });

    test("a window may be changed, and the frames on their way count against the new one", async (t) => {
      const server = await serve(t, args);
      await makeRoom(server, 1);
      const [viewer, stream] = await watch(connect, server, { window: 2 });
      const ticksAfter = ticksFor(viewer);
      await ticksAfter("room.step", { room, ticks: 10 });
      assert.deepEqual(await ticksAfter("stream.set", { stream, window: 4 }), [10]);
      assert.deepEqual(await ticksAfter("room.step", { room, ticks: 5 }), [11]);
      assert.deepEqual(await ticksAfter("stream.set", { stream, window: 1 }), []);
      assert.deepEqual(await ticksAfter("stream.ack", { stream, tick: 10 }), []);
      assert.deepEqual(await ticksAfter("stream.ack", { stream, tick: 11 }), [15]);
      assert.deepEqual(await ticksAfter("stream.set", { stream, window: 0 }), []);
      assert.deepEqual(await ticksAfter("room.step", { room, ticks: 3 }), [16, 17, 18]);
      assert.equal((await viewer.call("stream.describe", { stream })).window, 0);
      await assert.rejects(viewer.call("stream.set", { stream, window: 1025 }), /window/);
      await assert.rejects(viewer.call("stream.set", { stream: stream + 1, window: 1 }), /no stream/);
    });

    test("a viewer that vanishes mid-stream harms no one", async (t) => {
      const server = await serve(t, args);
      const director = await makeRoom(server, 500);
      const [viewer] = await watch(connect, server);
      viewer.socket.pause();
      await stall(director, (tick) => tick === 300 && viewer.socket.destroy());
      assert.equal((await director.call("room.describe", { room })).tick, 600);
    });
  });
}

describe("starting and stopping", () => {
  for (const signal of ["SIGINT", "SIGTERM"]) {
    test(`${signal} ends the server cleanly, whatever its clients are doing`, async (t) => {
      const server = await serve(t);
      const director = await makeRoom(server, 500);
      const [deaf] = await watch(connectWebSocket, server);
      deaf.socket.pause();
      const silent = await openSocket(server);
      const halfway = await openSocket(server);
      halfway.write("POST /rpc HTTP/1.1\r\nHost: localhost\r\nContent-Length: 10\r\n\r\n{");
      await stall(director);
      const [viewer] = await watch(connectWebSocket, server, { room: "main" });
      await viewer.frame();

      await server.stop(signal);
      assert.equal((await viewer.closeFrame()).code, 1001);
      await director.closed();
      for (const socket of [deaf.socket, silent, halfway]) socket.destroy();
    });
  }

  test("a port that is taken, or no address at all, is named", async (t) => {
    const server = await serve(t);
    const cases = [
      [`${server.host}:${server.port}`, /address already in use/],
      ["7420", /give HOST:PORT/],
      ["127.0.0.1:65536", /give HOST:PORT/],
    ];
    for (const [address, cause] of cases) {
      const { status, stdout, stderr } = await runSinew(["serve", "--listen", address]);
      assert.notEqual(status, 0);
      assert.equal(stdout, "");
      assert.match(stderr, cause);
    }
  });
});
