// Rooms and clients beside each other. tests/unit/isolation_test.c has who waits for whom.
import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { request } from "./support/client.js";
import { eventually, openRoom } from "./support/room.js";
import { ownerOf } from "./support/server.js";
import { connectTcp } from "./support/tcp.js";
import { connectWebSocket } from "./support/websocket.js";

const range = (count) => Array.from({ length: count }, (_, index) => index);

/** Frames of so many bones take milliseconds, and the client is sent only the first. Gives their `{stream}`. */
async function makeHeavy(room) {
  await room.client.call("rig.define", { rig: "wide", bones: range(10_000).map((index) => ({ name: `b${index}` })) });
  await room.call("actor.add", { actor: "a", rig: "wide" });
  return room.call("stream.open", { format: "json", window: 1 });
}

test("an overloaded room says so, answers calls, leaves others ticking, and recovers", async (t) => {
  const light = await openRoom(t, { clock: "live", args: ["builtin:club", "--threads", "1"] });
  const heavy = await (await light.another()).create("heavy", { clock: "live", rate: 1000 });
  await heavy.call("room.watch");
  const told = (overloaded) =>
    heavy.client.notification("room.changed", ({ kind, value }) => kind === "room" && value.overloaded === overloaded);

  const { stream } = await makeHeavy(heavy);
  const { value } = await told(true);
  assert.ok(value.lost_time > 0);
  assert.match(light.server.output.stderr, /room "heavy" could not keep up/);
  assert.ok((await heavy.call("room.describe")).tick >= value.tick);
  const { tick } = await light.call("room.describe");
  await eventually(async () => (await light.call("room.describe")).tick > tick + 5, "the light room's ticks");

  await heavy.client.call("stream.close", { stream });
  assert.ok((await told(false)).value.lost_time >= value.lost_time);
});

test("a room that goes to rest is no longer overloaded", async (t) => {
  const host = await openRoom(t, { args: ["builtin:club", "--threads", "1"] });
  const heavy = await host.create("heavy", { clock: "live", rate: 1000 });
  await heavy.call("room.set", { rests: true });
  const { stream } = await makeHeavy(heavy);
  const isOverloaded = async () => (await heavy.call("room.describe")).overloaded;
  await eventually(isOverloaded, "the overload");
  await heavy.client.call("stream.close", { stream });
  await eventually(async () => (await isOverloaded()) === false, "the rest");
});

const listsThreads = { skip: !existsSync("/proc/self/task") };

test("past 32 rooms only a heavy one or a robot's gets a thread, which ends with it", listsThreads, async (t) => {
  const room = await openRoom(t, { args: ["builtin:club"] });
  const tasks = `/proc/${ownerOf(room.server).process.pid}/task`;
  const isRooms = (id) => {
    try {
      return readFileSync(`${tasks}/${id}/comm`, "utf8") === "sinew-tick\n";
    } catch {
      return false; // it has just ended
    }
  };
  const threadsBecome = (count) =>
    eventually(() => readdirSync(tasks).filter(isRooms).length === count, `${count} threads`);
  const rooms = await Promise.all(range(40).map((index) => room.create(`other ${index}`)));
  await threadsBecome(32);

  const [heavy, cell] = rooms.slice(-2);
  await makeHeavy(heavy);
  assert.equal((await heavy.step(8)).tick, 8);
  await threadsBecome(33);
  await room.client.call("rig.load", { rig: "arm", path: "builtin:arm" });
  const answers = await cell.batch([
    ["actor.add", { actor: "r", rig: "arm" }],
    ["room.step", { ticks: 3 }],
  ]);
  assert.equal(answers[1].result.tick, 3);
  await threadsBecome(34);

  await Promise.all(rooms.map((other) => other.call("room.remove")));
  await threadsBecome(2);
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
