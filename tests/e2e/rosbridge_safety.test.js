// The bridge keeps the rules of any other client, and refuses what it cannot read.
import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import WebSocket from "ws";
import { http } from "./support/http.js";
import { Inbox, within } from "./support/inbox.js";
import { eventually } from "./support/room.js";
import {
  bridgeUrl,
  connectRos,
  JOINT_STATE,
  JOINTS,
  openCell,
  POSE_STAMPED,
  poseStamped,
  RosClient,
} from "./support/ros.js";
import { UPGRADE_HEADERS } from "./support/websocket.js";

const AWAY = [0.3, 0.3, 0.4];
const reach = (client, header) => client.publish("/target_pose", POSE_STAMPED, poseStamped(AWAY, header));

async function reasonAfter(room, ticks) {
  await room.step(ticks);
  const { status, reason } = (await room.call("actor.pose", { actor: "robot", space: "joint" })).solvers.arm;
  return status === "halted" ? reason : "moving";
}

/** A bare WebSocket, for what roslib would not send. */
async function connectBare(room) {
  const socket = new WebSocket(bridgeUrl(room.server, `room=${room.room}&rate=1000`));
  const inbox = new Inbox();
  socket.on("message", (data) => inbox.put(JSON.parse(data)));
  await within(once(socket, "open"), "the handshake");
  const send = (message) => socket.send(typeof message === "string" ? message : JSON.stringify(message));
  async function settle() {
    send({ op: "call_service", service: "/nobody/reset" });
    await inbox.take(({ op }) => op === "service_response", "a response");
  }
  return { socket, inbox, send, settle };
}

test("one operator holds the arm, until it falls silent or leaves", async (t) => {
  const room = await openCell(t);
  const [first, second] = [await connectRos(room), await connectRos(room)];
  await reach(first);
  assert.equal(await reasonAfter(room, 5), "moving");
  const { holder } = await room.call("target.describe", { target: "hand" });
  await reach(second);
  assert.equal((await second.status(new RegExp(`client ${holder}\\b`))).level, "error");
  assert.equal((await room.refusal("target.set", { target: "hand", position: [0, 1, 0] })).code, -32003);

  assert.equal(await reasonAfter(room, 30), "timeout");
  await reach(second);
  assert.equal(await reasonAfter(room, 1), "moving");
  second.ros.socket.terminate();
  await eventually(async () => !(await room.call("target.describe", { target: "hand" })).holder, "the release");
  assert.equal(await reasonAfter(room, 1), "operator_left");
});

test("a stale stamp is dropped, in either style, and a zero one is none", async (t) => {
  const room = await openCell(t);
  const client = await connectRos(room);
  const now = Math.floor(Date.now() / 1000);
  for (const stamp of [
    { secs: now - 100, nsecs: 0 },
    { sec: now + 100, nanosec: 0 },
  ]) {
    await reach(client, { stamp });
    await client.status(/^publish \/target_pose: /);
    await client.publish("/joint_goals", JOINT_STATE, { header: { stamp }, name: ["elbow"], position: [1] });
    await client.status(/^publish \/joint_goals: /);
    assert.equal(await reasonAfter(room, 1), "idle");
  }
  for (const stamp of [
    { secs: now, nsecs: 5e8 },
    { sec: now + 1, nanosec: 0 },
    { sec: 0, nanosec: 0 },
  ]) {
    await reach(client, { stamp });
    assert.equal(await reasonAfter(room, 1), "moving");
  }
  assert.deepEqual(client.statuses.items, []);
});

test("a stop latches until it is reset", async (t) => {
  const room = await openCell(t);
  const [driver, onlooker] = [await connectRos(room), await connectRos(room)];
  const status = await onlooker.subscribe("/status", "std_msgs/String");
  await reach(driver);
  assert.equal((await onlooker.service("/stop")).success, true);
  await reach(driver);
  await driver.status(/stop/);
  assert.equal(await reasonAfter(room, 1), "stopped");
  assert.equal((await status.next()).data, "halted: stopped");
  assert.equal((await onlooker.service("/ghost/reset")).success, false);
  await onlooker.service("/robot/reset");
  await reach(driver);
  assert.equal(await reasonAfter(room, 1), "moving");
});

test("a stop that is sent just before a close is not lost", async (t) => {
  const room = await openCell(t);
  const { socket, send } = await connectBare(room);
  send({ op: "call_service", service: "/stop" });
  socket.close();
  await eventually(async () => (await reasonAfter(room, 1)) === "stopped", "the stop");
});

test("with feedback required, commands start from the published joint states", async (t) => {
  const room = await openCell(t, { solver: { feedback: true } });
  const [driver, controller] = [await connectRos(room), await connectRos(room)];
  const commands = await driver.subscribe("/joint_commands", JOINT_STATE);
  const states = await driver.subscribe("/joint_states", JOINT_STATE);
  await reach(driver);
  assert.equal(await reasonAfter(room, 5), "no_report");
  await reach(driver, { frame_id: "tool" });
  await driver.status(/not known yet/);
  assert.deepEqual(commands.items, []);

  const position = [0.1, 0.2, -0.3, 0, 0, 0, 0.01];
  await controller.publish("/joint_states", JOINT_STATE, { name: JOINTS, position });
  await room.step();
  assert.deepEqual((await commands.next()).position, [...position, 0.01]);
  assert.deepEqual((await states.next()).velocity, []);
  await reach(driver);
  assert.equal(await reasonAfter(room, 2), "moving");
  controller.ros.socket.terminate();
  await eventually(async () => {
    await reach(driver);
    return (await reasonAfter(room, 1)) !== "moving";
  }, "the halt");
  assert.match(await reasonAfter(room, 1), /controller_left|reports_stopped|no_report/);
});

test("a bad message gets a status that names the cause, and changes nothing", async (t) => {
  const room = await openCell(t);
  const { inbox, send, settle } = await connectBare(room);
  const pose = (msg) => ({ op: "publish", topic: "/target_pose", msg });
  const goals = (msg) => ({ op: "publish", topic: "/joint_goals", msg });
  const before = await room.hash();
  for (const [message, cause] of [
    ["{", /line 1/],
    ["[]", /"op"/],
    [{ op: "fragment" }, /not supported/],
    [{ op: "publish" }, /"topic"/],
    [{ op: "publish", id: {}, topic: "/tf" }, /"id"/],
    [{ op: "publish", topic: "/tf", msg: {} }, /only be subscribed/],
    [{ op: "subscribe", topic: "/joint_goals" }, /only be published/],
    [{ op: "subscribe", topic: "/scan" }, /no such topic/],
    [{ op: "subscribe", topic: "/tf", throttle_rate: -1 }, /throttle_rate/],
    [{ op: "subscribe", topic: "/ghost/status" }, /no such robot/],
    [{ op: "unsubscribe", topic: "/tf" }, /no such subscription/],
    [{ op: "advertise", topic: "/target_pose", type: "geometry_msgs/Twist" }, /its type is geometry_msgs\/PoseStamped/],
    [{ op: "set_level", level: "loud" }, /level/],
    [pose(), /"msg"/],
    [pose({ pose: { position: { x: 1, y: 1 } } }), /z/],
    [pose(poseStamped([0, 0, "1"])), /z/],
    [JSON.stringify(pose(poseStamped([0, 0, 7]))).replace("7", "1e999"), /z/],
    [pose(poseStamped(AWAY, { orientation: [0, 0, 0, 0] })), /all zeros/],
    [pose(poseStamped(AWAY, { frameId: "base" })), /frameId/],
    [pose(poseStamped(AWAY, { stamp: { seconds: 1 } })), /seconds/],
    [goals({ name: ["elbow"], position: [] }), /1 names and 0 positions/],
    [goals({ name: ["elbow"], position: [null] }), /position/],
    [goals({ name: ["elbow", "elbow"], position: [0, 1] }), /twice/],
    [goals({ name: ["knee"], position: [0] }), /knee/],
    [goals({ name: ["gripper_mimic"], position: [0.01] }), /gripper/],
  ]) {
    send(message);
    assert.match((await inbox.take(({ op }) => op === "status", JSON.stringify(message))).msg, cause);
  }
  assert.equal(await room.hash(), before);

  send({ ...goals({ name: ["gripper_mimic"], position: [0] }), id: 7 });
  await settle();
  assert.deepEqual(
    inbox.takeAll(() => true).map(({ id }) => id),
    [7, undefined],
  );
  for (let id = 0; id <= 64; id++) send({ op: "subscribe", id, topic: "/status" });
  await settle();
  assert.deepEqual(
    inbox.takeAll(() => true).map(({ id }) => id),
    [64, undefined],
  );
  send({ op: "set_level", level: "none" });
  send("{");
  await settle();
  assert.deepEqual(inbox.items, []);
});

test("a bad URL, or a room that goes, is explained before the close", async (t) => {
  const room = await openCell(t);
  for (const [query, cause] of [
    ["room=no%20such", /no room is called "no such"/],
    ["rate=0", /"rate"/],
    ["ros=3", /"ros"/],
    ["room=%4", /query/],
    ["rom=lab", /"rom"/],
  ]) {
    const client = new RosClient(bridgeUrl(room.server, query));
    await client.status(cause);
    await within(client.closed, "the close");
  }
  const client = await connectRos(room);
  await room.call("room.remove");
  await client.status(/removed/);
  await within(client.closed, "the close");
});

test("other sites and long messages are kept out", async (t) => {
  const room = await openCell(t);
  const headers = { ...UPGRADE_HEADERS, Origin: "http://localhost:1" };
  assert.equal((await http(room.server, "/rosbridge", { headers })).status, 403);
  assert.equal((await http(room.server, "/rosbridge")).status, 426);
  const { socket, send } = await connectBare(room);
  send(" ".repeat(2 ** 24 + 1));
  assert.equal((await within(once(socket, "close"), "the close"))[0], 1009);
});

test("a subscriber that stops reading skips to the newest message", async (t) => {
  const room = await openCell(t, { settings: { rate: 50 } });
  const { socket, inbox, send, settle } = await connectBare(room);
  send({ op: "subscribe", topic: "/tf" });
  await settle();
  socket.pause();
  // About 35 MB, which is more than the sockets and the server together will keep.
  const ticks = 12_000;
  for (let done = 0; done < ticks; done += 500) await room.step(500);
  socket.resume();
  await inbox.take(({ msg }) => msg.transforms[0].header.seq === ticks - 1, "the newest");
  assert.ok(inbox.items.length < ticks - 1000, `${inbox.items.length} of ${ticks} messages were kept`);
});
