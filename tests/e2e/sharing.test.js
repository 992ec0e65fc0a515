// Several clients in one room: claims, owned actors, and watching.
import assert from "node:assert/strict";
import { test } from "node:test";
import { addPerformer, eventually, openRoom } from "./support/room.js";

const CLAIMED = -32003;
const FORBIDDEN = -32004;
const target = "t";

async function roomWithTarget(t, settings) {
  const room = await openRoom(t, settings);
  await room.call("target.add", { target });
  return [room, await room.another()];
}

const holder = async (room) => (await room.call("target.describe", { target })).holder;

test("only the holder may change a claimed target, until it lets go", async (t) => {
  const [room, other] = await roomWithTarget(t);
  const id = await room.id();
  await room.call("target.claim", { target });
  await room.call("target.set", { target, position: [1, 2, 3] });
  await room.step(600);
  for (const method of ["target.set", "target.claim", "target.release", "target.remove"]) {
    const { code, message } = await other.refusal(method, { target });
    assert.equal(code, CLAIMED, method);
    assert.match(message, new RegExp(`"t" is claimed by client ${id}`));
  }
  assert.equal(await holder(other), id);

  await room.call("target.release", { target });
  await other.call("target.claim", { target });
  assert.equal((await room.refusal("target.set", { target, position: [0, 0, 0] })).code, CLAIMED);
  assert.deepEqual((await room.call("target.describe", { target })).position, [1, 2, 3]);
});

test("a claim ends its ttl after the last update", async (t) => {
  const [room, other] = await roomWithTarget(t);
  await room.call("target.claim", { target, ttl: 0.5 });
  await room.step(29);
  await room.call("target.set", { target, position: [1, 0, 0] });
  await room.step(29);
  assert.equal(await holder(other), await room.id());
  await room.step();
  assert.equal(await holder(other), null);
  await other.call("target.set", { target, position: [2, 0, 0] });
});

test("a client that leaves takes its claims and its own actors along, and nothing else", async (t) => {
  const [room, guest] = await roomWithTarget(t);
  await guest.call("target.claim", { target });
  await guest.call("actor.add", { actor: "avatar", rig: "figure", owned: true });
  await guest.call("actor.add", { actor: "statue", rig: "figure" });
  await room.call("actor.add", { actor: "host", rig: "figure", owned: true });
  guest.client.close();
  await eventually(async () => (await holder(room)) === null, "the claim to end");
  const { actors } = await room.call("actor.list");
  assert.deepEqual(
    actors.map(({ actor }) => actor),
    ["statue", "host"],
  );
});

test("anyone may look at an owned actor, and only its owner may change it", async (t) => {
  const [owner, other] = await roomWithTarget(t);
  const actor = "a";
  await addPerformer(owner, actor, { owned: true });
  assert.equal((await other.call("actor.describe", { actor })).owner, await owner.id());
  assert.deepEqual(await other.matrices(actor), await owner.matrices(actor));

  for (const [method, params] of [
    ["actor.set", { position: [1, 0, 0] }],
    ["actor.play", { clip: "run" }],
    ["actor.stop", {}],
    ["bone.set", { bone: "neck", rotation: [0, 1, 0, 1] }],
    ["bone.clear", {}],
    ["solver.add", { solver: "s", type: "spring", root: "head" }],
    ["solver.set", { solver: "tail", stiffness: 10 }],
    ["solver.remove", { solver: "tail" }],
    ["actor.remove", {}],
  ]) {
    const before = await owner.hash();
    const { code, message } = await other.refusal(method, { actor, ...params });
    assert.equal(code, FORBIDDEN, method);
    assert.match(message, /"a" is owned by client/);
    assert.equal(await owner.hash(), before, method);
    await owner.call(method, { actor, ...params });
    assert.notEqual(await owner.hash(), before, method);
  }
});

/** What a watcher knows of a room's actors and targets, from `room.watch` and `room.changed` alone. */
class Mirror {
  constructor(room) {
    this.replace(room);
  }

  replace({ actors, targets }) {
    this.actor = new Map(actors.map((value) => [value.actor, value]));
    this.target = new Map(targets.map((value) => [value.target, value]));
  }

  apply({ kind, name, value }) {
    if (kind === "room") this.replace(value);
    else if (value === null) assert.ok(this[kind].delete(name), `${name} left before it came`);
    else this[kind].set(name, value);
    for (const solver of [...this.actor.values()].flatMap(({ solvers }) => solvers)) {
      assert.ok(!solver.target || this.target.has(solver.target), `${solver.target} is used before it is announced`);
    }
  }
}

test("a mirror made from room.watch equals room.describe after every change", async (t) => {
  const [room, watcher] = await roomWithTarget(t);
  const guest = await room.another();
  const mirror = new Mirror(await watcher.call("room.watch"));
  const { state } = await room.call("room.save");
  const leave = async () => {
    guest.client.close();
    await eventually(async () => (await holder(room)) === null, "the guest to leave");
  };

  // Time passes only while nothing moves by itself, as that is not announced.
  for (const change of [
    () => room.call("target.claim", { target, ttl: 0.1 }),
    () => room.step(6),
    () => addPerformer(room, "a"),
    () => room.call("actor.set", { actor: "a", position: [1, 2, 3], data: { team: "red" } }),
    () => room.call("actor.play", { actor: "a", clip: "run", layer: 1, weight: 0.5 }),
    () => room.call("actor.stop", { actor: "a" }),
    () => room.call("bone.clear", { actor: "a" }),
    () => room.call("solver.set", { actor: "a", solver: "arm", pole: "elbow", weight: 0.5 }),
    () => room.call("solver.remove", { actor: "a", solver: "arm" }),
    () => room.call("target.remove", { target: "elbow" }),
    () => guest.call("actor.add", { actor: "b", rig: "figure", owned: true }),
    () => guest.call("target.set", { target, position: [0, 1, 0], frame: { actor: "b", bone: "head" } }),
    () => guest.call("target.claim", { target }),
    leave,
    () => room.call("room.restore", { state }),
  ]) {
    await change();
    const described = await watcher.call("room.describe");
    const news = watcher.client.notifications("room.changed");
    assert.ok(news.length > 0, `nothing was announced for ${change}`);
    for (const item of news) mirror.apply(item);
    assert.deepEqual(mirror, new Mirror(described), `after ${change}`);
  }

  await watcher.call("room.unwatch");
  await room.call("target.add", { target: "unseen" });
  await watcher.call("room.describe");
  assert.deepEqual(watcher.client.notifications("room.changed"), []);
});

test("a live room thins a flood of moves, and announces the last", async (t) => {
  const [room, watcher] = await roomWithTarget(t, { clock: "live" });
  await watcher.call("room.watch");
  await room.batch(Array.from({ length: 200 }, (_, x) => ["target.set", { target, position: [x, 0, 0] }]));
  await watcher.client.notification("room.changed", ({ value }) => value.position[0] === 199);
  assert.equal(watcher.client.notifications("room.changed").length, 1);
});
