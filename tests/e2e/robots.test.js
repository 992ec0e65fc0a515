// Robots, as far as they need sockets, processes or the wall clock. tests/unit/robot_*_test.c have the rest.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { decodeJoints, FAR, openCell } from "./support/cell.js";
import { within } from "./support/inbox.js";
import { eventually } from "./support/room.js";
import { CORPUS, needsCorpus, ownerOf, ROOT, runSinew } from "./support/server.js";

const armOf = async (room) => (await room.call("actor.pose", { actor: "r", space: "joint" })).solvers.arm;
const isAtRest = ({ actors }) => Object.values(actors.r.velocities).every((velocity) => velocity === 0);

async function openJoints(room, params) {
  const { stream } = await room.call("stream.open", { space: "joint", ...params });
  return room.client.notification("stream.layout", (layout) => layout.stream === stream);
}

/** Holds JSON frames of consecutive ticks at 1 kHz against the default limit of jerk, which any jump breaks. */
function assertSmooth(frames) {
  for (let i = 3; i < frames.length; i++) {
    for (const [name, now] of Object.entries(frames[i].actors.r.joints)) {
      const [a, b, c] = [1, 2, 3].map((back) => frames[i - back].actors.r.joints[name]);
      const jerk = (now - a - 2 * (a - b) + (b - c)) * 1e9;
      assert.ok(Math.abs(jerk) <= 500 * (1 + 1e-6), `${name} has a jerk of ${jerk} at tick ${frames[i].tick}`);
    }
  }
}

async function startProcess(t, room, role) {
  const child = spawn(process.execPath, [join(ROOT, "tests/e2e/support/robot-process.js"), room.server.port, role]);
  t.after(() => child.kill("SIGKILL"));
  await within(once(child.stdout, "data"), `the ${role}`);
  return child;
}

for (const [role, reason] of [
  ["operator", "operator_left"],
  ["controller", "controller_left"],
]) {
  test(`killing the ${role}'s process halts the arm, long before any timeout`, async (t) => {
    const room = await openCell(t, {
      timeout: 1000,
      report_timeout: 1000,
      max_lag: 10,
      feedback: role === "controller",
    });
    const child = await startProcess(t, room, role);
    await openJoints(room, { format: "json" });
    if (role === "controller") await room.call("target.set", { target: "hand", position: FAR });
    await room.step(150);
    child.kill("SIGKILL");
    await eventually(async () => (await armOf(room)).reason === reason, "the halt");
    await room.step(400);
    const frames = room.client.frames();
    assertSmooth(frames);
    assert.ok(!isAtRest(frames[150]) && isAtRest(frames.at(-1)));
    assert.equal(frames.at(-1).actors.r.status, "halted");
    assert.ok((await armOf(room)).error > 0.1);
  });
}

test("a room that falls behind halts its arm, and sends no burst of ticks", async (t) => {
  const room = await openCell(t, { timeout: 1000, max_velocity: 0.01 }, { clock: "live" });
  await openJoints(room, { format: "json" });
  await eventually(async () => {
    await room.call("target.set", { target: "hand", position: FAR });
    return (await armOf(room)).status !== "halted";
  }, "the arm to move");
  ownerOf(room.server).process.kill("SIGSTOP");
  await sleep(300);
  const resumed = Date.now() / 1000;
  ownerOf(room.server).process.kill("SIGCONT");
  await room.client.frame((frame) => frame.wall_time >= resumed && isAtRest(frame));
  assert.equal((await armOf(room)).reason, "overloaded");
  assert.ok((await room.call("room.describe")).lost_time > 0.25);
});

test("a call from a shell moves the arm for its timeout, or all the way if it is unattended", async (t) => {
  const room = await openCell(t);
  const shell = async (method, params) => {
    const json = JSON.stringify({ room: "lab", ...params });
    const { status, stderr } = await runSinew(["call", method, json, "--server", room.server.url]);
    assert.equal(status, 0, stderr);
    await room.step(3000);
    return armOf(room);
  };
  const start = await armOf(room);
  const brief = await shell("target.set", { target: "hand", position: FAR });
  assert.equal(brief.reason, "timeout");
  assert.notDeepEqual(brief.position, start.position);
  assert.ok((await shell("target.set", { target: "hand", position: FAR, unattended: true })).error < 1e-5);
  await shell("joint.move", { actor: "r", joints: { shoulder_pan: 2 } });
  assert.equal((await room.call("actor.describe", { actor: "r" })).robot.joints.shoulder_pan, 2);
});

test("a call that is stale, from the future or overtaken is dropped, and is no update", async (t) => {
  const room = await openCell(t, { max_age: 100 });
  const now = Date.now() / 1000;
  await room.call("target.set", { target: "hand", position: FAR, sent: now });
  await room.call("joint.move", { actor: "r", joints: { gripper: 0.01 }, sent: now - 5 });
  await room.step(200);
  for (const [sent, why] of [
    [now - 101, /behind the server's clock/],
    [now + 200, /ahead of the server's clock/],
    [now - 10, /overtaken/],
  ]) {
    for (const [method, params] of [
      ["target.set", { target: "hand", position: [0, 1, 0] }],
      ["target.clutch", { target: "hand", position: [0, 1, 0] }],
      ["joint.move", { actor: "r", joints: { gripper: 0 } }],
    ]) {
      const { code, message } = await room.refusal(method, { ...params, sent });
      assert.equal(code, -32008);
      assert.match(message, why);
    }
  }
  await room.step(51);
  assert.equal((await armOf(room)).reason, "timeout");
  assert.deepEqual((await room.call("target.describe", { target: "hand" })).position, FAR);
});

test("binary and JSON frames say the same, to the bit, as actor.pose does", async (t) => {
  const room = await openCell(t);
  await room.call("actor.add", { actor: "figure", rig: "figure" });
  await room.call("actor.add", { actor: "bare", rig: "arm" });
  const layout = await openJoints(room);
  await openJoints(room, { format: "json" });
  assert.deepEqual([layout.format, ...layout.actors.map(({ actor }) => actor)], ["joints", "r", "bare"]);
  await room.call("joint.report", { actor: "r", joints: { elbow: 0.25 } });
  await room.call("target.set", { target: "hand", position: FAR, rotation: [1, 0, 0, 0] });
  const before = Date.now() / 1000;
  await room.step(100);

  const last = room.client.frames().filter(({ tick }) => tick === 100);
  const binary = decodeJoints(
    last.find(({ bytes }) => bytes),
    layout,
  );
  const json = last.find(({ bytes }) => !bytes);
  assert.ok(json.wall_time >= before && json.wall_time <= Date.now() / 1000 + 0.001);
  const numbers = { limited: 1, joint_speed: 3, halted: 4, idle: 11 };
  const plain = (value) =>
    JSON.parse(JSON.stringify(value, (_, item) => (typeof item === "string" ? numbers[item] : item)));
  assert.deepEqual(plain(binary), plain({ wall_time: json.wall_time, actors: json.actors }));

  const pose = await room.call("actor.pose", { actor: "r" });
  assert.match(pose.solvers.arm.detail, /^joint "\w+" is at its/);
  delete pose.solvers.arm.detail;
  assert.deepEqual(
    [pose.joints, pose.solvers, { elbow: 0.25 }],
    [json.actors.r.joints, json.actors.r.arms, json.actors.r.measured],
  );
  const tool = pose.bones.find(({ name }) => name === "tool").matrix.slice(12, 15);
  assert.ok(Math.hypot(...tool.map((part, i) => part - pose.solvers.arm.position[i])) < 1e-14);
});

test("a stream has the joints that it names, in their order and units, and reports may be in those", async (t) => {
  const room = await openCell(t, { feedback: true, tip: "upper_arm", limits: { shoulder_pan: { upper: 1 } } });
  const units = { shoulder_pan: { scale: -1000, offset: 2048 } };
  const layout = await openJoints(room, { joints: ["shoulder_lift", "shoulder_pan"], units });
  const common = { type: "revolute", max_velocity: 3, max_acceleration: 10, max_jerk: 500, leader: null, arm: "arm" };
  assert.deepEqual(layout.actors[0].joints, [
    { name: "shoulder_lift", lower: -1.9, upper: 1.9, scale: 1, offset: 0, ...common },
    { name: "shoulder_pan", lower: -3.1, upper: 1, scale: -1000, offset: 2048, ...common },
  ]);
  const step = async (ticks) => {
    await room.step(ticks);
    return decodeJoints(room.client.frames().at(-1), layout).actors.r;
  };
  assert.deepEqual((await step(1)).joints, {});
  const joints = { shoulder_pan: 1548, shoulder_lift: 0.25 };
  await room.call("joint.report", { actor: "r", joints, stream: layout.stream });
  const found = await step(1);
  assert.deepEqual([found.joints, found.measured], [joints, joints]);
  assert.equal((await room.call("actor.pose", { actor: "r" })).joints.shoulder_pan, 0.5);
  await room.call("joint.move", { actor: "r", joints: { shoulder_pan: 0.7 } });
  const [first, second] = [await step(50), await step(1)];
  const moved = (second.joints.shoulder_pan - first.joints.shoulder_pan) * 1000;
  assert.ok(moved < 0 && Math.abs(second.velocities.shoulder_pan - moved) < 1e-6);

  const other = await room.another();
  assert.match(
    (await other.refusal("joint.report", { actor: "r", joints, stream: layout.stream })).message,
    /no joint stream/,
  );
  for (const [params, why] of [
    [{ space: "joint", joints: ["knee"] }, /knee/],
    [{ space: "joint", joints: ["elbow", "elbow"] }, /twice/],
    [{ space: "joint", units: { elbow: { scale: 0 } } }, /must not be 0/],
    [{ space: "joint", format: "trs" }, /joints and json/],
    [{ joints: ["elbow"] }, /"space": "joint"/],
  ]) {
    assert.match((await room.refusal("stream.open", params)).message, why);
  }
});

test("a robot that is streamed brakes through a load of its room, and refuses one that would drop it", async (t) => {
  const room = await openCell(t);
  const scene = await room.call("room.export");
  await openJoints(room, { format: "json" });
  await room.call("target.set", { target: "hand", position: FAR });
  await room.step(150);
  assert.match((await room.refusal("room.load", { scene: { version: 1 } })).message, /"r" is moving/);
  assert.match((await room.refusal("room.load", { scene: { ...scene, rate: 500 } })).message, /"r" is moving/);
  await room.call("room.load", { scene });
  await room.step(400);
  const frames = room.client.frames();
  assertSmooth(frames);
  assert.deepEqual([frames.length, frames.at(-1).actors.r.reason], [551, "changed"]);
  assert.ok(isAtRest(frames.at(-1)));
  await room.call("room.load", { scene: { version: 1 } });
});

test("the built-in scene's arm keeps to its path", async (t) => {
  const room = await openCell(t);
  await room.call("room.load", { path: "builtin:arm" });
  await openJoints(room, { format: "json", rate: 25 });
  await room.step(250 * 10);
  const arms = room.client.frames().map(({ actors }) => actors.robot.arms.arm);
  assert.equal(arms.length, 250);
  assert.deepEqual(
    arms.filter(({ status, error }) => status !== "tracking" || error > 0.005),
    [],
  );
});

test("actor.pose gives every pose of the corpus within 1e-9, and a room stands it upright", needsCorpus, async (t) => {
  const room = await openCell(t, {}, { args: ["builtin:club", "--assets", join(CORPUS, "robots")] });
  const lines = readFileSync(join(CORPUS, "robots/chains.tsv"), "utf8").trim().split("\n").slice(1);
  for (const [path, base, tip, , names] of lines.map((line) => line.split("\t"))) {
    await room.client.call("rig.load", { rig: path, path });
    await room.call("actor.add", { actor: path, rig: path });
    const { cases } = JSON.parse(readFileSync(join(CORPUS, "robots", path.replace("urdf", "fk.json")), "utf8"));
    for (const { q, position } of cases) {
      const joints = Object.fromEntries(names.split(",").map((name, i) => [name, q[i]]));
      await room.call("joint.set", { actor: path, joints });
      const matrices = await room.matrices(path);
      const way = [12, 13, 14].map((i) => matrices[tip][i] - matrices[base][i]);
      const inBase = [0, 4, 8].map((column) =>
        way.reduce((sum, part, i) => sum + part * matrices[base][column + i], 0),
      );
      assert.ok(Math.hypot(...inBase.map((part, i) => part - position[i])) < 1e-9, path);
      const [root] = Object.values(matrices);
      assert.ok(
        Math.hypot(root[0] - 1, root[6] + 1, root[9] - 1) < 1e-15,
        "+X stays, +Y becomes -Z, and +Z becomes +Y",
      );
    }
  }
});
