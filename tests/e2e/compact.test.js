// Compact streams over real connections. The unit tests and the clients' own hold what the frames decode to.
import assert from "node:assert/strict";
import { test } from "node:test";
import { decodeBody } from "./support/frame.js";
import { addPerformer, openRoom } from "./support/room.js";
import { connectTcp } from "./support/tcp.js";
import { connectWebSocket } from "./support/websocket.js";

const names = (layout) => layout.actors.map(({ actor }) => actor);

for (const connect of [connectTcp, connectWebSocket]) {
  test(`a viewer that skips frames is always sent their key frames first (${connect.name})`, async (t) => {
    const room = await openRoom(t);
    await addPerformer(room, "a");
    const { stream } = await room.call("stream.open", { format: "compact" });
    await room.step(5);
    const slow = await room.another(connect);
    assert.equal((await slow.call("stream.open", { format: "compact", window: 1 })).stream, stream);
    const layout = await slow.client.notification("stream.layout");
    assert.deepEqual([layout.format, layout.space], ["compact", "local"]);

    const frames = [];
    for (let round = 0; round < 8; round++) {
      const { tick, time } = await room.step(round === 0 ? 1 : 23);
      await slow.client.call("stream.ack", { stream, tick: frames.at(-1)?.tick ?? 0 });
      while (frames.at(-1)?.tick !== tick) frames.push(await slow.client.frame());
      assert.deepEqual([frames.at(-1).time, frames.at(-1).revision], [time, layout.revision]);
    }
    assert.deepEqual([frames[0].tick, frames[0].age], [6, 0]);
    let key;
    for (const { tick, age } of frames) {
      if (age === 0) key = tick;
      assert.equal(tick - age, key);
    }
    assert.ok(frames.length <= 15 && frames.some(({ age }) => age > 0), `${frames.length} frames`);
  });
}

test("a camera moves its own stream, in any format, and no one else's", async (t) => {
  const room = await openRoom(t);
  for (const x of [0, 10, 20]) await room.call("actor.add", { actor: `at ${x}`, rig: "figure", position: [x, 0, 0] });
  const params = { format: "trs", around: { position: [0, 0, 0], movable: true }, within: 6 };
  const { stream } = await room.call("stream.open", params);
  assert.deepEqual(names(await room.client.notification("stream.layout")), ["at 0"]);
  const { around, within, far } = await room.client.call("stream.describe", { stream });
  assert.deepEqual([around, within, far], [params.around, 6, undefined]);

  room.client.notify("stream.move", { stream, position: [15, 0, 0] });
  await room.step(20);
  const layout = await room.client.notification("stream.layout");
  const last = await room.client.frame(({ tick }) => tick === 20);
  assert.deepEqual(Object.keys(decodeBody(last, layout).actors), ["at 10", "at 20"]);

  const other = await room.another();
  const move = { stream, position: [0, 0, 0] };
  assert.equal((await other.client.refusal("stream.move", move)).code, -32001);
  assert.equal((await other.refusal("stream.recentre", move)).code, -32601);
  const shared = await other.call("stream.open", { around: { position: [0, 0, 0] }, within: 6 });
  assert.match((await other.client.refusal("stream.move", { ...move, ...shared })).message, /movable/);
});
