// Calls that are each within the limits, but ask for a great deal together.
import assert from "node:assert/strict";
import { test } from "node:test";
import { request } from "./support/client.js";
import { addPerformer, openRoom } from "./support/room.js";

const MEGABYTE = "x".repeat(1 << 20);

test("a batch stops making calls once it has too much to answer, in a room or outside one", async (t) => {
  const room = await openRoom(t);
  await room.call("actor.add", { actor: "a", rig: "figure", data: MEGABYTE });
  await room.call("room.load", { room: "wordy", scene: { version: 1, description: MEGABYTE } });
  const before = await room.hash();
  for (const large of [
    ["actor.describe", { actor: "a" }],
    ["room.list", { room: undefined }],
  ]) {
    const answers = await room.batch([...Array(5000).fill(large), ["actor.remove", { actor: "a" }]]);
    assert.equal(answers.filter(({ result }) => result).length, 32, large[0]);
    assert.match(answers.at(-1).error.message, /already made 32 MiB of answers/);
  }
  assert.equal(await room.hash(), before);
});

test("another client is answered in the middle of a long batch", async (t) => {
  const room = await openRoom(t);
  const other = await room.another();
  const long = Array.from({ length: 5000 }, () => request("rpc.discover"));
  const mark = (name) => request("room.create", { room: name, clock: "manual" });
  room.client.send(`[${[mark("begun"), ...long, mark("ended")]}]`);
  let names = [];
  while (!names.includes("begun")) names = (await other.client.call("room.list")).rooms.map(({ room }) => room);
  assert.ok(!names.includes("ended"));
});

test("removing a room ends a long step, and lets a short one finish", async (t) => {
  const room = await openRoom(t);
  for (let index = 0; index < 40; index++) await addPerformer(room, `a${index}`);
  const quick = await room.create("quick");
  const steps = [quick.step(100), room.refusal("room.step", { ticks: 1e6 })];
  await Promise.all([quick.call("room.remove"), room.call("room.remove")]);
  const [finished, refused] = await Promise.all(steps);
  assert.equal(finished.tick, 100);
  assert.match(refused.message, /closed before its last tick/);
});
