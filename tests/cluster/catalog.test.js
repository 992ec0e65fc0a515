// The rooms and rigs that all nodes share, and who gets a new room.
import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { http } from "../e2e/support/http.js";
import { within } from "../e2e/support/inbox.js";
import { eventually } from "../e2e/support/room.js";
import { ROOT } from "../e2e/support/server.js";
import { connectTo } from "./support/nats.js";
import { BROKERS, Cluster, heardOf, openTrio, ownerOf, SMALL, STEADY, visit } from "./support/nodes.js";

const MODEL = readFileSync(join(ROOT, "build/forearm.glb"));
const namesOf = async ({ client }, kind) => (await client.call(`${kind}.list`))[`${kind}s`].map((item) => item[kind]);
const winnerOf = (answers) => answers.find(({ result }) => result).result;

/** The object store, as NATS's own client reads it. */
async function openModels(t, cluster) {
  return (await connectTo(t, cluster.brokers[0])).jetstream().views.os("sinew_models");
}

test("a room or a rig that one node has answered for is on every other at once", async (t) => {
  const { a, b, c } = await openTrio(t);
  await c.client.call("server.watch");
  for (let i = 0; i < 10; i++) {
    await a.client.call("room.create", { room: `r ${i}.é` });
    await b.client.call("rig.define", { rig: `r${i}`, bones: [{ name: `bone${i}` }] });
    await c.client.call("actor.add", { room: `r ${i}.é`, actor: "a", rig: `r${i}` });
    assert.equal((await c.client.notification("server.changed")).name, `r ${i}.é`);
  }
  await b.client.call("room.remove", { room: "r 3.é" });
  await a.client.call("rig.remove", { rig: "r4" });
  for (const kind of ["room", "rig"]) {
    assert.deepEqual(await namesOf(c, kind), await namesOf(a, kind));
    assert.deepEqual(await namesOf(c, kind), await namesOf(b, kind));
  }
  assert.ok(!(await namesOf(c, "room")).includes("r 3.é") && !(await namesOf(c, "rig")).includes("r4"));
});

for (const [where, makeBrokers] of Object.entries(BROKERS)) {
  test(`of nodes that give one name at the same moment, one wins, and all agree on which, on ${where}`, async (t) => {
    const { a, b, c } = await openTrio(t, { brokers: await makeBrokers() });
    const nodes = [a, b, c];
    for (let round = 0; round < 30; round++) {
      // NATS checks a write to a new key in one way, and one to a key that it has had in another.
      const name = `n${round % 10}`;
      const rooms = await Promise.all(
        nodes.map(({ client }, i) => client.ask("room.create", { room: name, rate: 10 + i })),
      );
      const rigs = await Promise.all(
        nodes.map((node) => node.client.ask("rig.define", { rig: name, bones: [{ name: node.name }] })),
      );
      for (const answers of [rooms, rigs])
        assert.deepEqual(answers.map(({ error }) => error?.code ?? 0).sort(), [-32002, -32002, 0], `round ${round}`);
      for (const { client } of nodes) {
        assert.equal((await client.call("room.describe", { room: name })).rate, winnerOf(rooms).rate);
        assert.equal((await client.call("rig.describe", { rig: name })).hash, winnerOf(rigs).hash);
      }
      await a.client.call("room.remove", { room: name });
      await a.client.call("rig.remove", { rig: name });
    }
  });
}

test("nodes that start together end with one set of the built-in rooms", async (t) => {
  const cluster = await new Cluster(t, STEADY).open();
  const nodes = await Promise.all(["A", "B", "C"].map((name) => cluster.add(name)));
  const rooms = await namesOf(nodes[0], "room");
  assert.ok(rooms.includes("plaza"));
  for (const node of nodes) {
    assert.deepEqual(await namesOf(node, "room"), rooms);
    await eventually(async () => (await namesOf(node, "actor")).includes("mannequin"), "the scene");
  }
});

test("new rooms go to the least loaded node, and never to a relay", async (t) => {
  const { cluster, a, b, lab } = await openTrio(t, { clock: "live" });
  for (const name of ["D", "E"]) {
    await cluster.add(name, [SMALL]);
    await heardOf(b, name);
  }
  const place = async (room) => {
    await a.client.call("room.create", { room, clock: "manual" });
    return (await ownerOf(a, room)).name;
  };
  assert.deepEqual([await place("1"), await place("2"), await place("3"), await place("4")].sort(), [
    "D",
    "D",
    "E",
    "E",
  ]);

  // Each now has two rooms, and B's are heavy.
  await lab.call("actor.spawn", {
    group: "g",
    rig: "figure",
    count: 3000,
    solvers: [{ solver: "s", type: "spring", root: "tail1", tip: "tail6" }],
  });
  const loadOfB = async () => (await a.client.call("cluster.describe")).nodes.find(({ name }) => name === "B").load;
  await eventually(async () => (await loadOfB()) > 0.02, "B's load to show");
  assert.deepEqual([await place("5"), await place("6")].sort(), ["D", "E"]);
});

test("an upload is in the object store by its hash, and any node serves it, even one that comes later", async (t) => {
  const { cluster, a, c } = await openTrio(t);
  assert.equal((await http(a, "/rigs/up.glb?room=lab", { method: "PUT", body: MODEL })).status, 200);
  const { hash, url } = await c.client.call("rig.describe", { rig: "up" });
  await a.client.call("rig.remove", { rig: "up" });
  const model = (await http(a, url)).bytes;
  assert.ok(model.length > 1000);
  for (const node of [c, await cluster.add("late", ["--relay"])])
    assert.ok((await http(node, url)).bytes.equals(model));

  // It checks the size and the digest as it reads.
  const parcel = await within((await openModels(t, cluster)).getBlob(hash), "the parcel");
  assert.equal(Buffer.from(parcel).toString("latin1", 0, 8), "SINEWRIG");
});

test("a model that only one node has a file of works as ground in a room on another", async (t) => {
  const { cluster, c } = await openTrio(t);
  const folder = join(cluster.folder, "own");
  mkdirSync(folder);
  writeFileSync(join(folder, "floor.glb"), MODEL);
  const far = await visit(await cluster.add("E", ["--relay", "--assets", folder]), "lab");
  await far.call("room.set", { ground: { type: "mesh", path: "floor.glb" } });
  const { ground } = await c.client.call("room.describe", { room: "lab" });
  assert.equal((await http(c, ground.url)).status, 200);
});

test("a rig that nothing needs leaves every node and the broker, and the others stay", async (t) => {
  const { cluster, a, c, lab } = await openTrio(t, { args: ["--lease", "1"] });
  const { streams } = await (await connectTo(t, cluster.brokers[0])).jetstreamManager();
  await http(a, "/rigs/up.glb?room=lab", { method: "PUT", body: MODEL });
  const { hash, url } = await c.client.call("rig.describe", { rig: "up" });
  // The object store's own `list` is a watch, which may never end if an object is deleted meanwhile.
  const stored = async () =>
    Object.keys((await streams.info("OBJ_sinew_models", { subjects_filter: ">" })).state.subjects).sort();
  const isOwn = (subject) => subject.includes(hash) || subject.includes(Buffer.from(hash).toString("base64url"));
  const before = await stored();
  assert.equal(before.filter(isOwn).length, 2, "its chunks and its description");
  await lab.call("actor.remove", { actor: "up" });
  await a.client.call("rig.remove", { rig: "up" });
  await eventually(async () => (await http(c, url)).status === 404, "the model to go from the nodes");
  await eventually(async () => !(await stored()).some(isOwn), "the model to go from the broker");
  assert.deepEqual(
    await stored(),
    before.filter((subject) => !isOwn(subject)),
  );
});

test("a node's files fill only the rooms that the cluster lacks", async (t) => {
  const { cluster, a } = await openTrio(t);
  await a.client.call("target.add", { target: "kept" });
  const late = await cluster.add("late", ["builtin:forearm", "builtin:pose"]);
  assert.deepEqual(await namesOf(late, "target"), ["kept"]);
  assert.match(late.output.stderr, /room "main" is as the cluster has it/);
  assert.deepEqual(await namesOf(a, "room"), ["main", "lab", "pose"]);
});

test("clusters of different names share a broker and nothing else", async (t) => {
  const { cluster, a } = await openTrio(t);
  const other = await cluster.add("other", ["--cluster", "second", SMALL]);
  assert.deepEqual(await namesOf(other, "room"), ["main"]);
  assert.equal((await a.client.call("cluster.describe")).nodes.length, 3);
});
