import assert from "node:assert/strict";
import { setUp } from "./browser.js";
import { assertWithin, eventually } from "./viewer-page.js";

/** The built-in arm in the manual room "cell". Its timeout is long, so that only a page's letting go brakes it. */
export async function setUpCell(t) {
  const { client, open } = await setUp(t, ["builtin:arm"]);
  const [{ rig }] = (await client.call("actor.list")).actors;
  const [actor, target] = ["robot", "hand"];
  const call = (method, params) => client.call(method, { room: "cell", ...params });
  await client.call("room.pause");
  await call("room.create", { clock: "manual" });
  await call("actor.add", { actor, rig });
  await call("solver.add", { actor, solver: "arm", type: "arm", tip: "tool", target, timeout: 60 });
  /** Steps the room until `check` holds. */
  const until = (check) => eventually(() => call("room.step", { ticks: 6 }).then(check));
  const pose = () => call("actor.pose", { actor, space: "joint" });
  const tool = async () => (await pose()).solvers.arm;
  const holder = async () => (await call("target.describe", { target })).holder;
  return {
    open,
    call,
    until,
    tool,
    holder,
    /** Waits until the arm has this reason for its status. */
    reason: (reason) => until(async () => assert.equal((await tool()).reason, reason)),
    toolAt: (position) => until(async () => assertWithin(1e-4, (await tool()).position, position, "the tool")),
    gripperAt: (value) =>
      until(async () => assertWithin(1e-4, [(await pose()).joints.gripper], [value], "the gripper")),
  };
}
