// What streams carry. delivery.test.js covers how it travels.
import assert from "node:assert/strict";
import { test } from "node:test";
import { decodeBody } from "./support/frame.js";
import { assertNear, compose, turn } from "./support/maths.js";
import { addPerformer, openRoom } from "./support/room.js";
import { connectWebSocket } from "./support/websocket.js";

const PLACEMENT = { position: [3, -1, 2], rotation: turn([1, 2, 3], 70), scale: 1.5 };

const AS_MATRIX = {
  matrices: (rows) => [0, 1, 2, 3].flatMap((at) => [rows[at], rows[4 + at], rows[8 + at], at === 3 ? 1 : 0]),
  trs: (floats) => compose(floats.slice(0, 3), floats.slice(3, 7), floats.slice(7)),
};

const names = (things, key = "name") => things.map((thing) => thing[key]);

/** Opens a stream, and gives its first layout. */
async function open(room, params) {
  const { stream } = await room.call("stream.open", params);
  return room.client.notification("stream.layout", (layout) => layout.stream === stream);
}

/** A frame of any format as `{actors: {name: {placement, matrices}}, targets}`. */
function readFrame(frame, layout) {
  const { actors, targets } = layout.format === "json" ? frame : decodeBody(frame, layout);
  const read = ({ placement, bones, list }) => ({
    placement,
    matrices: list ? list.map(AS_MATRIX[layout.format]) : names(bones, "matrix"),
  });
  return { targets, actors: Object.fromEntries(Object.entries(actors).map(([name, actor]) => [name, read(actor)])) };
}

test("every format, in every space, agrees with actor.pose", async (t) => {
  const room = await openRoom(t);
  await addPerformer(room, "a", PLACEMENT);
  await addPerformer(room, "b");
  await room.call("target.set", { target: "b's hand", position: [0.3, 1.2, 0.3], rotation: [0, 1, 0, 0] });

  for (const format of ["matrices", "trs", "json"]) {
    for (const space of ["local", "model", "world", "skin"]) {
      const layout = await open(room, { format, space });
      const { tick, time } = await room.step(3);
      const frame = await room.client.frame((next) => next.stream === layout.stream && next.tick === tick);
      await room.client.call("stream.close", { stream: layout.stream });
      const { actors, targets } = readFrame(frame, layout);
      assert.deepEqual([layout.format, layout.space, frame.time, frame.epoch], [format, space, time, 0]);
      assert.deepEqual(targets["b's hand"], { position: [0.3, 1.2, 0.3], rotation: [0, 1, 0, 0] });
      assert.equal(targets["a's hand"].rotation, null);
      assertNear(Object.values(actors.a.placement).flat(), Object.values(PLACEMENT).flat(), 1e-14, "the placement");

      assert.deepEqual(names(layout.actors, "actor"), ["a", "b"]);
      for (const { actor, skeleton } of layout.actors) {
        const { bones } = await room.call("actor.pose", { actor, space });
        assert.deepEqual(names(layout.skeletons[skeleton].bones), names(bones));
        for (const [index, { name, matrix }] of bones.entries()) {
          assertNear(actors[actor].matrices[index], matrix, 2e-5, `${format} in ${space}: ${name} of ${actor}`);
        }
      }
    }
  }
});

test("a stream's rate thins the ticks evenly, and is at most the room's", async (t) => {
  const room = await openRoom(t);
  const layouts = [await open(room, { rate: 20 }), await open(room, { rate: 25 }), await open(room, { rate: 500 })];
  await room.step(60);
  const frames = room.client.frames().filter(({ tick }) => tick > 0);
  assert.deepEqual(names(layouts, "rate"), [20, 25, 60]);
  for (const { stream, rate } of layouts) {
    const ticks = frames.filter((frame) => frame.stream === stream).map(({ tick }) => tick);
    const due = Array.from({ length: rate }, (_, i) => Math.ceil(((i + 1) * 60) / rate));
    assert.deepEqual(ticks, due);
  }
});

test("actors and bones narrow a stream, which keeps the rig's order", async (t) => {
  const room = await openRoom(t);
  for (const actor of ["a", "b"]) await addPerformer(room, actor);
  const layout = await open(room, { actors: ["b"], bones: ["leftHand", "spine", 1] });
  assert.deepEqual(names(layout.actors, "actor"), ["b"]);
  const { bones } = layout.skeletons[0];
  assert.deepEqual(names(bones), ["hips", "spine", "leftHand"]);
  assert.deepEqual(names(bones, "parent"), [null, 0, null]);

  await room.call("actor.remove", { actor: "a" });
  await room.step(5);
  const { matrices } = readFrame(await room.client.frame(({ tick }) => tick === 5), layout).actors.b;
  const pose = await room.matrices("b");
  for (const [index, { name }] of bones.entries()) assertNear(matrices[index], pose[name], 1e-6, name);
  assert.deepEqual(room.client.notifications("stream.layout"), [], "an actor that is left out changes no layout");
});

test("identical subscriptions share an id and its bytes, and each ends by itself", async (t) => {
  const room = await openRoom(t);
  await addPerformer(room, "a");
  const other = await room.another(connectWebSocket);
  const { stream } = await open(room);
  assert.equal((await open(other, { format: "matrices", space: "world", rate: 60, window: 4 })).stream, stream);
  const different = await open(other, { space: "model" });
  assert.notEqual(different.stream, stream);
  await other.client.call("stream.close", { stream: different.stream });

  await room.step();
  const first = ({ client }) => client.frame(({ tick }) => tick === 1);
  assert.deepEqual((await first(other)).bytes, (await first(room)).bytes);
  await room.client.call("stream.close", { stream });
  room.client.frames();
  await room.step();
  await other.client.frame(({ tick }) => tick === 2);
  assert.deepEqual(room.client.frames(), []);
  assert.deepEqual(await room.client.call("stream.list"), { streams: [] });
  assert.equal((await other.client.call("stream.describe", { stream })).window, 4);
});

test("a layout comes before the first frame, and before the first after each change", async (t) => {
  const room = await openRoom(t);
  const { stream } = await room.call("stream.open");
  const changes = [
    ["actor.add", { actor: "a", rig: "figure" }],
    ["actor.set", { actor: "a", position: [1, 0, 0] }],
    ["target.add", { target: "t" }],
    ["actor.remove", { actor: "a" }],
  ];
  await room.step();
  for (const [method, params] of changes) {
    await room.call(method, params);
    await room.step();
  }

  const seen = [];
  let layout;
  for (const { frame, message } of room.client.inbox.takeAll(() => true)) {
    if (message) layout = message.params;
    else decodeBody(frame, layout);
    seen.push(message ? `layout [${names(layout.actors, "actor")}] [${layout.targets}]` : frame.tick);
  }
  assert.deepEqual(
    seen.filter((item) => item !== 0),
    ["layout [] []", 1, "layout [a] []", 2, 3, "layout [a] [t]", 4, "layout [] [t]", 5],
  );

  await room.call("room.remove");
  assert.deepEqual(await room.client.notification("stream.closed"), { stream });
});
