// A room at 1 kHz with the built-in arm, and its frames, decoded by docs/protocol.md alone.
import assert from "node:assert/strict";
import { openRoom } from "./room.js";

export const FAR = [0.1, 0.3, 0.45];

export async function openCell(t, arm = {}, settings = {}) {
  const room = await openRoom(t, { args: ["builtin:club"], rate: 1000, ...settings });
  await room.client.call("rig.load", { rig: "arm", path: "builtin:arm" });
  await room.call("actor.add", { actor: "r", rig: "arm" });
  await room.call("solver.add", { actor: "r", solver: "arm", type: "arm", tip: "tool", target: "hand", ...arm });
  return room;
}

/** Gives `{wall_time, actors}` as a JSON frame has them, but with statuses and reasons as numbers. */
export function decodeJoints({ bytes }, layout) {
  assert.deepEqual(
    [bytes[2], bytes[3], bytes.readUInt32LE(36), bytes.readUInt32LE(40)],
    [3, 4, layout.actors.length, 0],
  );
  let offset = bytes.readUInt32LE(44);
  const take = (size) => {
    offset += size;
    return bytes.subarray(offset - size, offset);
  };
  const doubles = (count) => Array.from({ length: count }, () => take(8).readDoubleLE());

  const actors = {};
  for (const { actor, joints, arms } of layout.actors) {
    const head = take(16);
    assert.deepEqual([head.readUInt32LE(0), head.readUInt32LE(4)], [joints.length, arms.length]);
    const byName = () =>
      Object.fromEntries(
        doubles(joints.length).flatMap((value, index) => (Number.isNaN(value) ? [] : [[joints[index].name, value]])),
      );
    const robot = { jumps: head.readUInt32LE(8), status: head[12], reason: head[13] };
    Object.assign(robot, { joints: byName(), velocities: byName(), measured: byName(), arms: {} });
    for (const { solver } of arms) {
      const [position, rotation, [error, rotation_error], [status, reason]] = [
        doubles(3),
        doubles(4),
        doubles(2),
        take(8),
      ];
      robot.arms[solver] = { position, rotation, error, rotation_error, status, reason };
    }
    actors[actor] = robot;
  }
  assert.equal(offset, bytes.length);
  return { wall_time: bytes.readDoubleLE(48), actors };
}
