// A robot in a room, and the real roslib connected to it.
import { once } from "node:events";
import ROSLIB from "roslib";
import { Inbox, within } from "./inbox.js";
import { openRoom } from "./room.js";

// roslib remarks on its encoding at every connection.
const { error } = console;
console.error = (text, ...more) => String(text).startsWith("ROSLib uses utf8") || error(text, ...more);

export const JOINT_STATE = "sensor_msgs/JointState";
export const POSE_STAMPED = "geometry_msgs/PoseStamped";
export const JOINTS = ["shoulder_pan", "shoulder_lift", "elbow", "wrist_roll", "wrist_pitch", "tool_roll", "gripper"];

export const bridgeUrl = (server, query) => `ws://${server.host}:${server.port}/rosbridge?${query}`;

export async function addArm(room, actor, target, { solver, ...placement } = {}) {
  await room.call("actor.add", { actor, rig: "arm", ...placement });
  await room.call("solver.add", { actor, solver: "arm", type: "arm", tip: "tool", target, ...solver });
}

/** A manual room at 100 Hz, in which the arm of "robot" follows "hand". */
export async function openCell(t, { settings, ...arm } = {}) {
  const room = await openRoom(t, { rate: 100, ...settings });
  await room.client.call("rig.load", { rig: "arm", path: "builtin:arm" });
  await addArm(room, "robot", "hand", { ...arm, solver: { max_age: 20, ...arm.solver } });
  return room;
}

export class RosClient {
  statuses = new Inbox();

  constructor(url) {
    this.ros = new ROSLIB.Ros({ url });
    this.ros.on("status", (status) => this.statuses.put(status));
    this.closed = new Promise((resolve) => this.ros.on("close", resolve));
  }

  topic(name, messageType, options) {
    return new ROSLIB.Topic({ ros: this.ros, name, messageType, ...options });
  }

  /** Settles once the room has applied all that was sent, as a service of the room's is answered in order. */
  async settle() {
    await this.service("/no robot has this name/reset");
  }

  async publish(name, type, message) {
    this.topic(name, type).publish(message);
    await this.settle();
  }

  async subscribe(name, type, options) {
    const inbox = new Inbox();
    const topic = this.topic(name, type, options);
    topic.subscribe((message) => inbox.put(message));
    await this.settle();
    return Object.assign(inbox, { topic, next: (matches = () => true) => inbox.take(matches, name) });
  }

  service(name, args = {}) {
    const service = new ROSLIB.Service({ ros: this.ros, name });
    const answer = new Promise((done, fail) => service.callService(args, done, (cause) => fail(new Error(cause))));
    return within(answer, name);
  }

  /** One of roslib's own questions to rosapi. */
  ask(question, ...args) {
    return within(new Promise((done, fail) => this.ros[question](...args, done, fail)), question);
  }

  status(pattern) {
    return this.statuses.take(({ msg }) => pattern.test(msg), `a status like ${pattern}`);
  }
}

export async function connectRos(room, query = "") {
  const client = new RosClient(bridgeUrl(room.server, `room=${room.room}&${query}`.replace(/&$/, "")));
  await within(once(client.ros.socket, "open"), "roslib to connect");
  await client.settle();
  return client;
}

export const parts = ({ x, y, z, w }) => (w === undefined ? [x, y, z] : [x, y, z, w]);
const named = ([x, y, z, w]) => ({ x, y, z, w });

export function poseStamped(position, { orientation, ...header } = {}) {
  return { header, pose: { position: named(position), orientation: orientation && named(orientation) } };
}
