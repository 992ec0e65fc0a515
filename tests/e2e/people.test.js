// Who is in a room, and which rooms there are.
import assert from "node:assert/strict";
import { test } from "node:test";
import { eventually, openRoom } from "./support/room.js";

const peopleOf = async (room) => (await room.call("room.describe")).people;
const ownersOf = async (room) => (await room.call("actor.list")).actors.map(({ actor, owner }) => [actor, owner]);

async function enterWithActor(room, params) {
  const guest = await room.another();
  const person = await guest.call("room.enter", { name: "Ada", ...params });
  await guest.call("actor.add", { actor: "hers", rig: "figure", owned: true });
  return [guest, person];
}

test("watchers see people come, change and go, but never their keys", async (t) => {
  const room = await openRoom(t);
  const hash = await room.hash();
  await room.call("room.watch");
  const guest = await room.another();
  const client = await guest.id();
  const name = "<img src=x>";
  await guest.call("room.enter", { name: "Ada", key: "secret" });
  await guest.call("room.enter", { name, color: "#FF8800", key: "secret" });
  assert.deepEqual(await peopleOf(room), [{ client, name, color: "#FF8800", away: false }]);
  assert.equal(await room.hash(), hash);
  assert.match((await guest.refusal("room.enter", { name, color: "red;x:y" })).message, /"color"/);
  await guest.call("room.leave");
  for (const wanted of ["Ada", name, undefined]) {
    const change = await room.client.notification("room.changed");
    assert.deepEqual([change.kind, change.name, change.value?.name], ["person", String(client), wanted]);
  }
});

test("without a key, one's actors go with the connection", async (t) => {
  const room = await openRoom(t);
  const [guest] = await enterWithActor(room, {});
  guest.client.close();
  await eventually(async () => (await peopleOf(room)).length === 0, "the guest to go");
  assert.deepEqual(await ownersOf(room), []);
});

test("with a key they stay for the grace, which nobody else can use, and then go", async (t) => {
  const room = await openRoom(t);
  const [guest, { client }] = await enterWithActor(room, { key: "k", grace: 1 });
  guest.client.close();
  await eventually(async () => (await peopleOf(room))[0].away, "the guest to be away");
  await room.call("room.enter", { name: "Ada", key: "other" });
  await room.refusal("actor.remove", { actor: "hers" });
  await room.step(59);
  assert.deepEqual(await ownersOf(room), [["hers", client]]);
  await room.step(2);
  assert.deepEqual(await ownersOf(room), []);
  assert.equal((await peopleOf(room)).length, 1);
});

for (const closes of [true, false]) {
  test(`the key takes the actors back from a connection that is ${closes ? "gone" : "still open"}`, async (t) => {
    const room = await openRoom(t);
    const [guest] = await enterWithActor(room, { key: "k", grace: 1 });
    if (closes) guest.client.close();
    await eventually(async () => (await peopleOf(room))[0].away === closes, "the guest to be away");
    const back = await room.another();
    const person = await back.call("room.enter", { name: "Ada", key: "k" });
    guest.client.close();
    await room.step(120);
    assert.deepEqual(await peopleOf(room), [person]);
    assert.deepEqual(await ownersOf(room), [["hers", person.client]]);
    await back.call("actor.play", { actor: "hers", clip: "wave" });
  });
}

test("what a client asked for as temporary ends with it, and nothing else does", async (t) => {
  const room = await openRoom(t);
  const guest = await room.another();
  await room.call("actor.add", { actor: "a", rig: "figure" });
  const add = (solver, target, temporary) =>
    guest.call("solver.add", { actor: "a", solver, type: "two_bone", tip: "leftHand", target, temporary });
  await add("kept", "shared", false);
  await add("passing", "shared", true);
  await add("brief", "own", true);
  await room.call("solver.set", { actor: "a", solver: "brief", weight: 0.5 });
  await guest.call("room.pause", { temporary: true });
  guest.client.close();
  await eventually(async () => !(await room.call("room.describe")).paused, "the room to resume");
  const { actors, targets } = await room.call("room.describe");
  assert.deepEqual(
    [actors[0].solvers.map(({ solver }) => solver), targets.map(({ target }) => target)],
    [["kept"], ["shared"]],
  );

  const [second] = await enterWithActor(room, {});
  await room.call("room.pause");
  await second.call("room.pause", { temporary: true });
  second.client.close();
  await eventually(async () => (await peopleOf(room)).length === 0, "the guest to go");
  assert.ok((await room.call("room.describe")).paused);
});

test("rooms that are made, loaded and removed are announced", async (t) => {
  const room = await openRoom(t);
  const { client } = room;
  assert.deepEqual(await client.call("server.watch"), await client.call("room.list"));
  const other = await (await room.another()).create("annex");
  await other.call("room.load", { scene: { version: 1, description: "Now with words." } });
  await other.call("room.remove");
  for (const description of [null, "Now with words.", undefined]) {
    const change = await client.notification("server.changed");
    assert.deepEqual([change.kind, change.name, change.value?.description], ["room", "annex", description]);
  }
  await client.call("server.unwatch");
  await other.create("quiet");
  await client.call("room.list");
  assert.deepEqual(client.notifications("server.changed"), []);
});
