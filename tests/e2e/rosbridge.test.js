// The bridge's topics, frames and discovery, through roslib.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { scratchFolder } from "./support/folder.js";
import { assertNear, carry, column, compose, multiply, turn } from "./support/maths.js";
import { addArm, connectRos, JOINT_STATE, JOINTS, openCell, POSE_STAMPED, parts, poseStamped } from "./support/ros.js";

const TF = "tf2_msgs/TFMessage";
const PLACED = { position: [1, 0.5, -2], rotation: turn([0, 1, 0], 30) };
const Z_UP_TO_ROOM = compose([0, 0, 0], turn([1, 0, 0], -90), [1, 1, 1]);

/** Each frame's matrix in the room, as a listener to /tf would work it out. */
function resolveFrames({ transforms }) {
  const frames = { world: Z_UP_TO_ROOM };
  for (const { header, child_frame_id: child, transform } of transforms) {
    assert.ok(!frames[child], `${child} comes twice`);
    const local = compose(parts(transform.translation), parts(transform.rotation), [1, 1, 1]);
    frames[child] = multiply(frames[header.frame_id], local);
  }
  return frames;
}

test("rosapi lists the topics and services, in either spelling", async (t) => {
  const room = await openCell(t);
  const one = await connectRos(room);
  const { topics, types } = await one.ask("getTopics");
  assert.equal(types.length, topics.length);
  assert.equal(types[topics.indexOf("/hand/target_pose")], POSE_STAMPED);
  assert.equal(types[topics.indexOf("/joint_states")], JOINT_STATE);
  assert.equal(types[topics.indexOf("/tf")], TF);
  assert.equal(await one.ask("getTopicType", "/nothing"), "");
  assert.deepEqual(await one.ask("getTopicsForType", "tf2_msgs/msg/TFMessage"), ["/tf"]);
  assert.deepEqual(await one.ask("getNodes"), ["/sinew"]);
  for (const service of await one.ask("getServices")) assert.match(await one.ask("getServiceType", service), /\w\/\w/);
  await assert.rejects(one.service("/rosapi/topic_type"), /"topic"/);
  await assert.rejects(one.service("/launch"), /no such service/);

  const two = await connectRos(room, "ros=2");
  assert.equal(await two.ask("getTopicType", "/robot/joint_goals"), "sensor_msgs/msg/JointState");
  assert.equal(await two.ask("getServiceType", "/robot/stop"), "std_srvs/srv/Trigger");
  assert.equal((await two.service("/rosapi/get_ros_version")).version, 2);
  assert.ok(Math.abs((await two.service("/rosapi/get_time")).time.sec - Date.now() / 1000) < 60);
});

test("a pose in the Z-up world is reached, and comes back as the tool's", async (t) => {
  const room = await openCell(t, { solver: { timeout: 10 } });
  const client = await connectRos(room);
  const tool = await client.subscribe("/tool_pose", POSE_STAMPED);
  const down = turn([0, 1, 0], 170);
  await client.publish("/target_pose", POSE_STAMPED, poseStamped([0.4, 0.1, 0.3], { orientation: down }));
  await room.step(300);
  assertNear(column((await room.matrices("robot")).tool, 3), [0.4, 0.3, -0.1], 1e-4, "the tool in the room");
  const { header, pose } = await tool.next(({ header }) => header.seq === 299);
  assert.equal(header.frame_id, "world");
  assertNear(parts(pose.position), [0.4, 0.1, 0.3], 1e-4, "its position");
  const sign = Math.sign(pose.orientation.y);
  assertNear(
    parts(pose.orientation).map((part) => part * sign),
    down,
    1e-3,
    "its orientation",
  );
  assert.deepEqual(client.statuses.items, []);
});

test("frame_id may be any link, and the target then stays put", async (t) => {
  const room = await openCell(t, { ...PLACED, solver: { timeout: 10 } });
  await room.call("joint.set", { actor: "robot", joints: { shoulder_pan: 0.4, elbow: -0.3 } });
  const client = await connectRos(room);
  const states = await client.subscribe("/joint_states", JOINT_STATE);
  await room.step();
  await states.next();
  const links = await room.matrices("robot");
  const offset = [0.02, 0.03, -0.04];
  const target = async () => (await room.call("target.describe", { target: "hand" })).world;
  for (const [frame_id, matrix] of [
    ["world", Z_UP_TO_ROOM],
    ["/base", links.base],
    ["robot/forearm", links.forearm],
    ["tool", links.tool],
  ]) {
    await client.publish(
      "/hand/target_pose",
      POSE_STAMPED,
      poseStamped(offset, { frame_id, orientation: [0, 0, 0, 2] }),
    );
    const { position, rotation } = await target();
    const wanted = multiply(matrix, compose(offset, [0, 0, 0, 1], [1, 1, 1]));
    assertNear(compose(position, rotation, [1, 1, 1]), wanted, 1e-6, frame_id);
  }
  await room.step(200);
  assertNear((await target()).position, carry(links.tool, offset), 1e-6, "the target, after the arm has moved");

  await client.publish("/target_pose", POSE_STAMPED, poseStamped(offset));
  assert.equal((await target()).rotation, null);
  await client.publish("/target_pose", POSE_STAMPED, poseStamped(offset, { frame_id: "map" }));
  await client.status(/frame_id "map" is unknown/);
});

test("goals move the joints, with a stamp in the style of the type", async (t) => {
  const room = await openCell(t);
  const client = await connectRos(room);
  const one = await client.subscribe("/joint_states", JOINT_STATE);
  const two = await client.subscribe("/robot/joint_commands", "sensor_msgs/msg/JointState");
  const goals = { name: ["gripper_mimic", "elbow", "gripper"], position: [0.02, -0.5, 0.02], velocity: [], effort: [] };
  await client.publish("/joint_goals", JOINT_STATE, goals);
  await room.step(200);

  const { header, name, position } = await one.next(({ header }) => header.seq === 199);
  assert.deepEqual(name, [...JOINTS, "gripper_mimic"]);
  assertNear(position, [0, 0, -0.5, 0, 0, 0, 0.02, 0.02], 1e-9, "the joints");
  assert.ok(Math.abs(header.stamp.secs + header.stamp.nsecs / 1e9 - Date.now() / 1000) < 60);
  const moving = await two.next(({ velocity }) => velocity[2] < -0.1);
  assert.deepEqual(Object.keys(moving.header), ["stamp", "frame_id"]);
  assert.deepEqual(Object.keys(moving.header.stamp), ["sec", "nanosec"]);
});

test("/tf gives every link's pose, and follows robots as they come and go", async (t) => {
  const room = await openCell(t, PLACED);
  await room.call("joint.set", { actor: "robot", joints: { shoulder_lift: 0.3, tool_roll: 1, gripper: 0.01 } });
  await room.call("actor.add", { actor: "bystander", rig: "figure" });
  const client = await connectRos(room);
  const tf = await client.subscribe("/tf", TF);
  async function check(prefixes) {
    const first = `${Object.values(prefixes).at(-1)}base`;
    const fits = ({ transforms }) => transforms.some((it) => it.child_frame_id === first);
    for (let round = 0; round < 3; round++) {
      await room.step(2);
      await client.settle();
    }
    const frames = resolveFrames(tf.takeAll(() => true).findLast(fits));
    let count = 1;
    for (const [actor, prefix] of Object.entries(prefixes)) {
      for (const [link, matrix] of Object.entries(await room.matrices(actor))) {
        const scale = Math.hypot(...column(matrix, 0));
        const unscaled = multiply(matrix, compose([0, 0, 0], [0, 0, 0, 1], Array(3).fill(1 / scale)));
        assertNear(frames[prefix + link], unscaled, 1e-9, prefix + link);
        count++;
      }
    }
    assert.equal(Object.keys(frames).length, count);
  }
  await check({ robot: "" });
  await addArm(room, "other", "its hand", { position: [3, 0, 0], scale: 2 });
  await check({ robot: "robot/", other: "other/" });
  await client.publish("/target_pose", POSE_STAMPED, poseStamped([0, 0, 1]));
  await client.status(/2 arms, so name one/);
  await room.call("actor.remove", { actor: "robot" });
  await check({ other: "" });
});

test("a link called world does not become its own parent", async (t) => {
  const folder = scratchFolder(t);
  const joint = `<joint name="j" type="continuous"><parent link="world"/><child link="wheel"/></joint>`;
  writeFileSync(join(folder, "r.urdf"), `<robot name="r"><link name="world"/><link name="wheel"/>${joint}</robot>`);
  const cell = await openCell(t, { settings: { args: ["--assets", folder] } });
  const room = await cell.create("yard");
  await room.client.call("rig.load", { rig: "r", path: "r.urdf" });
  await room.call("actor.add", { actor: "r", rig: "r" });
  const client = await connectRos(room);
  const tf = await client.subscribe("/tf", TF);
  await room.step(3);
  assert.deepEqual(Object.keys(resolveFrames(await tf.next())), ["world", "r/world", "wheel"]);
});

test("throttle_rate is the least time between messages, and the quickest subscriber sets it", async (t) => {
  const room = await openCell(t);
  const client = await connectRos(room);
  const received = async (inbox) => {
    await room.step(20);
    await client.settle();
    return inbox.takeAll(() => true).length;
  };
  const slow = await client.subscribe("/joint_states", JOINT_STATE, { throttle_rate: 600_000 });
  assert.equal(await received(slow), 1);
  const quick = await client.subscribe("/joint_states", JOINT_STATE);
  assert.equal(await received(quick), 20);
  quick.topic.unsubscribe();
  await client.settle();
  slow.takeAll(() => true);
  assert.equal(await received(slow), 0);

  const brief = await client.subscribe("/status", "std_msgs/String", { throttle_rate: 30 });
  assert.ok((await received(brief)) >= 1);
  await sleep(40);
  assert.ok((await received(brief)) >= 1);
});
