// Rooms and clients beside each other. tests/unit/isolation_test.c has who waits for whom.
import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { test } from "node:test";
import { request } from "./support/client.js";
import { eventually, openRoom } from "./support/room.js";
import { connectTcp } from "./support/tcp.js";
import { connectWebSocket } from "./support/websocket.js";

const range = (count) => Array.from({ length: count }, (_, index) => index);

test("an overloaded room says so, answers calls, leaves others ticking, and recovers", async (t) => {
  const light = await openRoom(t, { clock: "live", args: ["builtin:club", "--threads", "1"] });
  const heavy = await (await light.another()).create("heavy", { clock: "live", rate: 1000 });
  await heavy.call("room.watch");
  const told = (overloaded) =>
    heavy.client.notification("room.changed", ({ kind, value }) => kind === "room" && value.overloaded === overloaded);

  // Frames of so many bones take milliseconds, and no client is sent them.
  await heavy.client.call("rig.define", { rig: "wide", bones: range(20_000).map((index) => ({ name: `b${index}` })) });
  await heavy.call("actor.add", { actor: "a", rig: "wide" });
  const { stream } = await heavy.call("stream.open", { format: "json", window: 1 });
  const { value } = await told(true);
  assert.ok(value.lost_time > 0);
  assert.match(light.server.output.stderr, /room "heavy" could not keep up/);
  assert.ok((await heavy.call("room.describe")).tick >= value.tick);
  const { tick } = await light.call("room.describe");
  await eventually(async () => (await light.call("room.describe")).tick > tick + 5, "the light room's ticks");

  await heavy.client.call("stream.close", { stream });
  assert.ok((await told(false)).value.lost_time >= value.lost_time);
});

test("each room has a thread, which ends with it", { skip: !existsSync("/proc/self/task") }, async (t) => {
  const room = await openRoom(t);
  const threads = () => readdirSync(`/proc/${room.server.process.pid}/task`).length;
  await room.step();
  const others = await Promise.all(range(5).map((index) => room.create(`other ${index}`)));
  const before = threads();
  await Promise.all(others.map((other) => other.call("room.remove")));
  await eventually(() => threads() === before - others.length, "the threads to end");
});

for (const [transport, connect] of Object.entries({ TCP: connectTcp, WebSocket: connectWebSocket })) {
  test(`over ${transport}, long messages, long answers and floods keep their order`, async (t) => {
    const room = await (await openRoom(t)).another(connect);
    await room.call("target.add", { target: "t" });
    const data = "x".repeat(400_000);
    const flood = (from) => range(500).map((x) => room.call("target.set", { target: "t", position: [from + x, 0, 0] }));
    const answers = await Promise.all([
      ...flood(0),
      room.call("target.describe", { target: "t" }),
      room.call("actor.add", { actor: "a", rig: "figure", data }),
      room.call("actor.describe", { actor: "a" }),
      ...flood(500),
      room.call("target.describe", { target: "t" }),
    ]);
    assert.deepEqual(answers[500].position, [499, 0, 0]);
    assert.equal(answers[502].data, data);
    assert.deepEqual(answers.at(-1).position, [999, 0, 0]);
  });

  test(`over ${transport}, one batch acknowledges several streams, and a bad part of it is told`, async (t) => {
    const room = await (await openRoom(t)).another(connect);
    const streams = [];
    for (const space of ["world", "model"]) streams.push((await room.call("stream.open", { space, window: 2 })).stream);
    const acknowledge = (ids, tick) =>
      room.client.send(`[${ids.map((id) => request("stream.ack", { stream: id, tick }))}]`);
    const frames = (tick) =>
      Promise.all(streams.map((id) => room.client.frame((frame) => frame.stream === id && frame.tick === tick)));

    await room.step(3);
    acknowledge(streams, 2);
    await frames(3);
    await room.step(5);
    acknowledge([streams[0], 999, streams[1]], 4);
    await frames(8);
    assert.match((await room.client.notification("server.error")).message, /no stream 999/);
    acknowledge([streams[1]], 8);
    await room.client.call("stream.close", { stream: streams[1] });
    acknowledge([streams[1]], 8);
    assert.match((await room.client.notification("server.error")).message, new RegExp(`no stream ${streams[1]}$`));
  });
}
