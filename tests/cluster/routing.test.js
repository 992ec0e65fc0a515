// Any node serves any room. `make test-relay` also runs the server's own tests through a node that owns nothing.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { test } from "node:test";
import { request } from "../e2e/support/client.js";
import { decodeBody } from "../e2e/support/frame.js";
import { addPerformer, eventually, openRoom } from "../e2e/support/room.js";
import { connectWith, FORBIDDEN, TOKEN_LINES, TOKENS } from "../e2e/support/tokens.js";
import { Cluster, metric, openTrio, SMALL, STEADY, visit } from "./support/nodes.js";
import { tap } from "./support/wiretap.js";

/** Without the stream's id, which is the server's own choice, and the length, which counts a compact frame's id. */
function contentOf(frame) {
  if (!frame.bytes) return { ...frame, stream: undefined };
  let idEnd = 12;
  if (frame.format === "compact") idEnd = frame.bytes.findIndex((byte, at) => at >= 8 && byte < 128) + 1;
  return Buffer.concat([frame.bytes.subarray(0, 4), frame.bytes.subarray(idEnd)]).toString("hex");
}

async function perform(director, viewer) {
  await addPerformer(director, "ada");
  const streams = [];
  for (const format of ["matrices", "trs", "compact", "json"])
    streams.push((await viewer.call("stream.open", { format })).stream);
  const frames = [];
  for (let tick = 1; tick <= 40; tick++) {
    await director.call("target.set", { target: "ada's hand", position: [0.3, 1 + tick / 100, 0.3] });
    await director.step();
    for (const stream of streams) frames.push(await viewer.client.frame((frame) => frame.stream === stream));
  }
  return frames;
}

test("a target set through A moves an actor on B for a viewer on C, in the frames that one daemon gives", async (t) => {
  const { c, lab } = await openTrio(t);
  const frames = await perform(lab, await visit(c, "lab"));
  const alone = await openRoom(t, { args: [SMALL] });
  assert.deepEqual(frames.map(contentOf), (await perform(alone, await alone.another())).map(contentOf));

  const last = frames.at(-1).actors.ada.bones.find(({ name }) => name === "leftHand").matrix;
  assert.ok(Math.hypot(last[12] - 0.3, last[13] - 1.4, last[14] - 0.3) < 1e-3, `the hand is at ${last.slice(12, 15)}`);
});

test("a stream crosses the broker once for each node that has viewers", async (t) => {
  const { a, b, c, lab } = await openTrio(t);
  await addPerformer(lab, "ada");
  const viewers = [];
  const sentFor = async (node, count) => {
    for (let i = 0; i < count; i++) {
      viewers.push(await visit(node, "lab"));
      await viewers.at(-1).call("stream.open");
    }
    const before = await metric(b, "sinew_cluster_sent_bytes_total");
    const { tick } = await lab.step(100);
    for (const { client } of viewers) await client.frame((frame) => frame.tick === tick);
    return (await metric(b, "sinew_cluster_sent_bytes_total")) - before;
  };
  const forOne = await sentFor(c, 1);
  assert.ok(forOne > 100 * 2000);
  assert.equal(Math.round((await sentFor(c, 20)) / forOne), 1);
  assert.equal(Math.round((await sentFor(b, 5)) / forOne), 1);
  assert.equal(Math.round((await sentFor(a, 5)) / forOne), 2);
});

test("calls, answers and frames that are larger than a NATS message cross whole", async (t) => {
  const { b, c, lab } = await openTrio(t);
  const data = Array.from({ length: 600_000 }, (_, i) => i.toString(36)).join(" ");
  await lab.call("actor.add", { actor: "wordy", rig: "figure", data });
  await lab.call("actor.spawn", { group: "g", rig: "figure", count: 800 });
  const [far, near] = [await visit(c, "lab"), await visit(b, "lab")];
  assert.equal((await far.call("actor.describe", { actor: "wordy" })).data, data);
  for (const viewer of [far, near]) await viewer.call("stream.open");
  await lab.step(2);
  for (let tick = 1; tick <= 2; tick++) {
    const { bytes } = await far.client.frame();
    assert.ok(bytes.length > 1 << 20 && bytes.equals((await near.client.frame()).bytes));
  }
});

test("a claim and an owned actor are their client's on every node, and end with it", async (t) => {
  const { a, c, lab } = await openTrio(t);
  const [holder, other] = [await visit(a, "lab"), await visit(c, "lab")];
  assert.notEqual(await holder.id(), await other.id());
  await lab.call("target.add", { target: "t" });
  await holder.call("target.claim", { target: "t" });
  await holder.call("actor.add", { actor: "mine", rig: "figure", owned: true });
  const refusal = await other.refusal("target.set", { target: "t", position: [1, 0, 0] });
  assert.equal(refusal.code, -32003);
  assert.match(refusal.message, new RegExp(`${await holder.id()}`));
  await other.refusal("actor.remove", { actor: "mine" });

  holder.client.close();
  await eventually(async () => (await other.call("actor.list")).actors.length === 0, "its actor to go");
  await other.call("target.set", { target: "t", position: [1, 0, 0] });
});

test("the owner keeps a caller to the role that its own node gave it", async (t) => {
  const cluster = await new Cluster(t, STEADY).open();
  const b = await cluster.add("B", [SMALL]);
  const tokens = `${cluster.folder}/tokens`;
  writeFileSync(tokens, TOKEN_LINES.join("\n"), { mode: 0o600 });
  const player = await connectWith(await cluster.add("A", ["--relay", "--tokens", tokens]), TOKENS.play);
  const [{ actor, rig }] = (await b.client.call("actor.list")).actors;
  assert.equal((await player.refusal("actor.set", { actor, position: [1, 0, 0] })).code, FORBIDDEN);
  await player.call("actor.add", { actor: "mine", rig, owned: true });
  assert.equal((await b.client.call("actor.describe", { actor: "mine" })).owner, player.id);
});

test("a node's connections to the broker may break, and no call is lost, repeated or reordered", async (t) => {
  const { cluster, lab } = await openTrio(t);
  const wire = await tap(t, cluster.brokers[0]);
  const far = await visit(await cluster.add("E", ["--relay", ...wire.args]), "lab");
  await lab.call("target.add", { target: "t" });
  await far.call("stream.open");
  const layout = await far.client.notification("stream.layout");
  for (let i = 1; i <= 300; i++) {
    far.client.send(request("target.set", { room: "lab", target: "t", position: [i, 0, 0] }));
    far.client.send(request("room.step", { room: "lab" }));
    if (i % 100 !== 50) continue;
    await far.client.frame(({ tick }) => tick === i - 40).then((frame) => far.client.inbox.put({ frame }));
    wire.cut();
  }
  assert.equal((await far.call("room.describe")).tick, 300);
  const frames = far.client.frames();
  assert.equal(frames.length, 300);
  for (const frame of frames) assert.equal(decodeBody(frame, layout).targets.t.position[0], frame.tick);
  assert.deepEqual(far.client.notifications("server.error"), []);
});
