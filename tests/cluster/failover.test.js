// A room's owner dies, freezes, or is told to stop.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { connect } from "../../clients/js/dist/node.js";
import { addPerformer, eventually } from "../e2e/support/room.js";
import {
  assertOneOwnerAtATime,
  Cluster,
  healthOf,
  heardOf,
  openTrio,
  ownerOf,
  SMALL,
  STEADY,
  visit,
} from "./support/nodes.js";
import { tap } from "./support/wiretap.js";

const names = async (room) => (await room.call("actor.list")).actors.map(({ actor }) => actor);

/** Adds actors one by one until `stop` is called, which gives those that were acknowledged and the errors. */
function keepAdding(room) {
  const outcome = { added: [], errors: [] };
  let goes = true;
  const adding = (async () => {
    for (let i = 0; goes; i++, await sleep(5)) {
      const { error } = await room.client.ask("actor.add", { room: room.room, actor: `n${i}`, rig: "figure" });
      if (error) outcome.errors.push(error);
      else outcome.added.push(`n${i}`);
    }
    return outcome;
  })();
  return () => {
    goes = false;
    return adding;
  };
}

test("after kill -9 of the owner, streams go on, and every acknowledged change is there", async (t) => {
  const { cluster, b, c, lab } = await openTrio(t, { args: [], spare: true, clock: "live" });
  await addPerformer(lab, "ada");
  const viewer = await visit(c, "lab");
  const { stream } = await viewer.call("stream.open", { actors: ["ada"], window: 1000 });
  await viewer.call("stream.open", { actors: ["ada"], format: "json", rate: 20 });
  const { fence } = await ownerOf(c, "lab");
  const stopAdding = keepAdding(lab);
  await sleep(300);

  const killedAt = performance.now();
  await cluster.kill(b);
  const question = viewer.call("actor.describe", { actor: "ada" });
  await eventually(() => viewer.client.inbox.items.some(({ frame }) => frame?.epoch > 0), "frames to resume");
  t.diagnostic(`frames resumed after ${Math.round(performance.now() - killedAt)} ms`);
  assert.equal((await question).solvers.length, 2);
  await sleep(300);

  const { added, errors } = await stopAdding();
  assert.deepEqual(
    (await names(lab)).filter((name) => added.includes(name)),
    added,
  );
  assert.ok(errors.length <= 1 && added.length > 10, JSON.stringify(errors[0]));
  const frames = viewer.client.frames();
  assertOneOwnerAtATime(frames);
  assert.equal(new Set(frames.filter(({ epoch }) => epoch > 0).map((frame) => frame.stream)).size, 2);
  assert.ok((await ownerOf(c, "lab", ({ name }) => name === "D")).fence > fence);
  assert.deepEqual(viewer.client.notifications("stream.closed"), []);
  await viewer.client.call("stream.close", { stream });
});

test("a room comes through many deaths as a twin that had none", async (t) => {
  const { cluster, b, lab } = await openTrio(t, { args: ["--lease", "1"] });
  let owner = b;
  for (let death = 0; death < 3; death++) {
    await addPerformer(lab, `p${death}`, { position: [death, 0, 0] });
    // Enough for the log to be written anew, and in records that are larger than a message.
    for (let i = 0; i < 4; i++) await lab.call("actor.set", { actor: "p0", data: `${death}${i}`.repeat(400_000) });
    await lab.call("room.set", { loop: 5 + death, ground: { type: "plane", point: [0, -death, 0] } });
    await lab.call("room.schedule", { time: 1 + death, method: "actor.stop", params: { actor: "p0" } });
    const before = await lab.call("room.export");
    await cluster.kill(owner);
    owner = await cluster.add(`heir ${death}`, [SMALL]);
    assert.deepEqual(await lab.call("room.export"), before);
  }
});

test("visitors on other nodes keep their characters, names and watches, and the dead node's lose theirs", async (t) => {
  const { cluster, b, c } = await openTrio(t, { args: [], spare: true, clock: "live" });
  const [far, near] = [await visit(c, "lab"), await visit(b, "lab")];
  for (const [name, visitor] of Object.entries({ far, near })) {
    await visitor.call("room.enter", { name });
    await visitor.call("actor.add", { actor: name, rig: "figure", owned: true });
  }
  const library = await connect(c.url);
  t.after(() => library.close());
  const mirror = await library.watch("lab");
  const stream = await library.openStream({ room: "lab", format: "compact" });
  const frames = [];
  stream.on("frame", (frame) => frames.push({ epoch: frame.epoch, actors: frame.layout.actors.length }));
  assert.deepEqual([mirror.actors.size, mirror.people.size], [2, 2]);

  await cluster.kill(b);
  await eventually(() => mirror.epoch > 0 && mirror.actors.size === 1, "the watcher to hear of it");
  await eventually(() => frames.at(-1)?.epoch > 0 && frames.at(-1).actors === 1, "frames that can be read");
  assert.deepEqual(
    [...mirror.people.values()].map(({ name }) => name),
    ["far"],
  );
  assert.equal(mirror.actors.get("far").owner, await far.id());
  await far.call("actor.set", { actor: "far", position: [1, 0, 0] });
  far.client.close();
  await eventually(() => mirror.actors.size === 0, "its character to leave with it");
});

test("an owner that is frozen past its lease and woken sends no viewer a frame, and stores nothing", async (t) => {
  const { b, c, d, lab } = await openTrio(t, { args: [], spare: true, clock: "live" });
  await addPerformer(lab, "ada");
  const viewers = [await visit(b, "lab"), await visit(c, "lab"), await visit(d, "lab")];
  for (const viewer of viewers) await viewer.call("stream.open");
  await sleep(200);

  b.process.kill("SIGSTOP");
  const stale = viewers[0].client.ask("actor.remove", { room: "lab", actor: "ada" });
  await ownerOf(c, "lab", ({ name }) => name === "D");
  await lab.call("actor.add", { actor: "later", rig: "figure" });
  const { tick } = await lab.call("room.describe");
  b.process.kill("SIGCONT");

  const isRemoved = !(await stale).error;
  for (const { client } of viewers) {
    await eventually(() => client.inbox.items.some(({ frame }) => frame?.tick > tick + 60), "a second of frames");
    const frames = client.frames();
    assertOneOwnerAtATime(frames);
    assert.deepEqual([...new Set(frames.map(({ epoch }) => epoch))], [0, 1]);
  }
  assert.deepEqual(await names(viewers[0]), isRemoved ? ["later"] : ["ada", "later"]);
  assert.equal((await ownerOf(b, "lab")).name, "D");
  await healthOf(b, 200);
});

test("an owner that is cut off from the broker stops before another starts", async (t) => {
  const cluster = await new Cluster(t).open();
  const wire = await tap(t, cluster.brokers[0]);
  const b = await cluster.add("B", ["builtin:arm", ...wire.args]);
  const d = await cluster.add("D", [SMALL]);
  const [near, far] = [await visit(b, "main"), await visit(d, "main")];
  for (const viewer of [near, far]) await viewer.call("stream.open", { space: "joint", format: "json", rate: 100 });
  const { epoch } = await near.client.frame();

  wire.stall();
  const firstOfHeir = await far.client.frame((frame) => frame.epoch > epoch);
  const ofOld = near.client.frames();
  assert.ok(ofOld.at(-1).wall_time < firstOfHeir.wall_time);
  assert.deepEqual(
    Object.values(ofOld.at(-1).actors).map(({ reason }) => reason),
    ["stopped"],
  );
  assert.match(await healthOf(b, 503), /the broker/);

  wire.resume();
  assert.ok((await near.client.frame()).epoch > epoch);
});

test("SIGTERM hands the rooms over, and no call through another node fails", async (t) => {
  const { b, c, lab } = await openTrio(t, { spare: true, clock: "live" });
  await addPerformer(lab, "ada");
  const viewer = await visit(c, "lab");
  await viewer.call("stream.open", { actors: ["ada"] });
  await viewer.call("room.watch");
  const stopAdding = keepAdding(lab);
  await sleep(200);
  await lab.call("target.set", { target: "ada's hand", position: [0.1, 1.2, 0.3] });

  // The lease is a minute long, so only a hand-over can move the room in time.
  await b.stop();
  const snapshot = await viewer.client.notification("room.changed", ({ kind }) => kind === "room");
  assert.equal(snapshot.value.epoch, 1);
  await sleep(200);
  const { added, errors } = await stopAdding();
  assert.deepEqual([await names(lab), errors], [["ada", ...added], []]);
  assert.deepEqual((await lab.call("target.describe", { target: "ada's hand" })).position, [0.1, 1.2, 0.3]);
  const frames = viewer.client.frames();
  assertOneOwnerAtATime(frames);
  const first = frames.findIndex(({ epoch }) => epoch === 1);
  assert.ok(frames[first].time > frames[first - 1].time, "its timeline went back");
  const members = async () => (await c.client.call("cluster.describe")).nodes.map(({ name }) => name).sort();
  await eventually(async () => !(await members()).includes("B"), "C to read that B has resigned");
  assert.deepEqual(await members(), ["A", "C", "D"]);
});

test("a cluster whose nodes have all stopped comes back whole, and a manual room's tick never falls", async (t) => {
  const { cluster, a, b, c, lab } = await openTrio(t);
  await addPerformer(lab, "ada");
  const { tick } = await lab.step(500);
  const before = await lab.call("room.export");
  for (const node of [b, a, c]) await node.stop();
  const again = await visit(await cluster.add("again"), "lab");
  assert.deepEqual(await again.call("room.export"), before);
  assert.equal((await again.step()).tick, tick + 1);
  assert.deepEqual(
    (await again.client.call("room.list")).rooms.map(({ room }) => room),
    ["main", "lab"],
  );
});

test("with no node left to own a room, its calls are refused in time, and say why", async (t) => {
  const cluster = await new Cluster(t, ["--lease", "1"]).open();
  const b = await cluster.add("B", [SMALL]);
  const a = await cluster.add("A", ["--relay"]);
  await b.stop();
  assert.match((await a.client.refusal("room.describe")).message, /no node that takes rooms/);
  await cluster.add("D", [SMALL]);
  await ownerOf(a, "main");
  await a.client.call("room.describe");
});

for (const [how, args] of Object.entries({ "kill -9": [], SIGTERM: STEADY })) {
  test(`after ${how}, a moving arm comes back halted, and follows only a new command`, async (t) => {
    const { cluster, b, c, lab } = await openTrio(t, { args, spare: true, clock: "live", rate: 250 });
    await lab.client.call("rig.load", { rig: "arm", path: "builtin:arm" });
    await lab.call("actor.add", { actor: "r", rig: "arm" });
    await lab.call("solver.add", {
      actor: "r",
      solver: "arm",
      type: "arm",
      tip: "tool",
      target: "hand",
      max_velocity: 0.1,
    });
    const { client } = await visit(c, "lab");
    await client.call("stream.open", { room: "lab", space: "joint", format: "json" });
    const drive = () =>
      lab.client.ask("target.set", { room: "lab", target: "hand", position: [0.1, 0.3, 0.45], unattended: true });
    const moves = ({ actors }) => Object.values(actors.r.velocities).some((speed) => speed !== 0);
    await drive();
    await client.frame(moves);

    await (how === "SIGTERM" ? b.stop() : cluster.kill(b));
    const first = await client.frame(({ epoch }) => epoch > 0);
    await client.frame(({ tick }) => tick > first.tick + 50);
    const frames = client.frames();
    assert.equal(first.actors.r.status, "halted");
    assert.ok(!frames.filter(({ epoch }) => epoch > 0).some(moves));
    const last = frames.findLast(({ epoch }) => epoch === 0);
    if (how === "SIGTERM") assert.deepEqual([moves(last), first.actors.r.joints], [false, last.actors.r.joints]);
    await eventually(async () => (await drive()).result && client.frames().some(moves), "it to follow");
  });
}

test("a motion that waited for a robot's new owner is refused as stale", async (t) => {
  const cluster = await new Cluster(t, STEADY).open();
  const b = await cluster.add("B", ["builtin:arm"]);
  const a = await cluster.add("A", ["--relay"]);
  const [{ target }] = (await a.client.call("target.list")).targets;
  await b.stop();
  const late = a.client.refusal("target.set", { target, position: [0.1, 0.3, 0.45], unattended: true });
  await sleep(300);
  await cluster.add("D", [SMALL]);
  assert.equal((await late).code, -32008);
});

test("a node that holds its lease and hears nothing stops no other's rooms, and calls to its own are refused", async (t) => {
  const cluster = await new Cluster(t).open();
  const b = await cluster.add("B", [SMALL]);
  const d = await cluster.add("D", [SMALL, ...STEADY]);
  await heardOf(b, "D");
  await b.client.call("room.create", { room: "other" });
  const { fence } = await ownerOf(b, "main");
  assert.equal((await ownerOf(b, "other")).name, "D");

  d.process.kill("SIGSTOP");
  assert.match((await b.client.refusal("room.describe", { room: "other" })).message, /may or may not/);
  assert.match((await b.client.refusal("room.describe", { room: "other" })).message, /does not answer this node/);
  await b.client.call("rig.define", { rig: "meanwhile", bones: [{ name: "a" }] });
  d.process.kill("SIGCONT");
  await eventually(async () => (await b.client.ask("room.describe", { room: "other" })).result, "it to be heard");
  assert.equal((await ownerOf(b, "main")).fence, fence);
});
