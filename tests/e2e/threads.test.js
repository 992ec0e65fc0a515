// --threads, and the time that each stage of a tick takes.
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertNear } from "./support/maths.js";
import { openRoom } from "./support/room.js";
import { runSinew } from "./support/server.js";

const CROWD = {
  group: "walker",
  rig: "figure",
  count: 120,
  wander: {},
  solvers: [
    { solver: "feet", type: "foot_placement" },
    { solver: "look", type: "look_at", target: "lamp" },
    { solver: "tail", type: "spring", root: "tail1", tip: "tail6" },
  ],
};

test("a crowd has the same hash at any count of threads", async (t) => {
  const hashes = new Set();
  for (const threads of ["1", "2", "5"]) {
    const room = await openRoom(t, { args: ["builtin:club", "--threads", threads] });
    await room.call("actor.spawn", CROWD);
    await room.step(30);
    hashes.add(await room.hash());
  }
  assert.equal(hashes.size, 1);
});

test("--threads takes only a count", async () => {
  for (const value of ["0", "-2", "257", "two", "2.5", ""]) {
    const { status, stderr } = await runSinew(["serve", "--listen", "127.0.0.1:0", "--threads", value]);
    assert.equal(status, 2, value);
    assert.match(stderr, /--threads/);
  }
});

test("a room's description has the time of each stage, and they add up to the tick's", async (t) => {
  const room = await openRoom(t);
  assert.equal((await room.call("room.describe")).tick_time, null);
  await room.call("actor.spawn", CROWD);
  await room.call("stream.open", { format: "compact" });
  await room.step(5);
  const { ticks, mean, stages } = (await room.call("room.describe")).tick_time;
  assert.equal(ticks, 5);
  assert.deepEqual(Object.keys(stages), ["timeline", "targets", "travel", "layers", "solvers", "watchers", "frames"]);
  for (const busy of ["travel", "layers", "solvers", "frames"]) assert.ok(stages[busy] > 0, busy);
  const sum = Object.values(stages).reduce((total, seconds) => total + seconds);
  assertNear([sum], [mean], 1e-9);
});
