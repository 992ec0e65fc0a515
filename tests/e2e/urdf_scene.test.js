// The scene that `sinew serve` makes for a bare URDF.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { scratchFolder } from "./support/folder.js";
import { CORPUS, needsCorpus, ROOT, serve } from "./support/server.js";
import { connectTcp } from "./support/tcp.js";

const ARMS = {
  ur5: ["world tool0"],
  panda: ["panda_link0 panda_hand_tcp"],
  iiwa14: ["base_link tool0"],
  jaco2: ["base j2s6s200_end_effector"],
  so101: ["base_link gripper_frame_link"],
  pr2: ["torso_lift_link r_gripper_tool_frame", "torso_lift_link l_gripper_tool_frame"],
  g1: ["torso_link left_rubber_hand", "torso_link right_rubber_hand"],
  go2: ["base FL_foot", "base FR_foot", "base RL_foot", "base RR_foot"],
};

/** Serves the files, and copies their scene into a room that steps when it is told to. */
async function openScene(t, files) {
  const client = await connectTcp(await serve(t, files));
  const scene = await client.call("room.export");
  const call = (method, params) => client.call(method, { room: "copy", ...params });
  await call("room.create", { clock: "manual" });
  await call("room.restore", await client.call("room.save"));
  return { client, scene, call };
}

async function checkDraggable({ client, call }, { actor, rig, solvers }) {
  await call("room.step");
  const start = await call("actor.pose", { actor });
  for (const { name, lower, upper } of (await client.call("rig.describe", { rig })).joints) {
    const value = start.joints[name];
    assert.ok(lower === null || (value >= lower && value <= upper), `${name} starts at ${value}`);
  }
  for (const { solver, target } of solvers) {
    const position = start.solvers[solver].position.map((value) => value + 0.02);
    await call("target.set", { target, position, unattended: true });
    await call("room.step", { ticks: 120 });
    const reached = (await call("actor.pose", { actor })).solvers[solver].position;
    const miss = Math.hypot(...position.map((value, i) => value - reached[i]));
    assert.ok(miss < 1e-4, `${actor}: ${solver} is ${miss} m from its target`);
  }
}

test("each robot of the corpus gets its arms, within their limits and ready to drag", needsCorpus, async (t) => {
  const files = Object.keys(ARMS).map((robot) => join(CORPUS, "robots", `${robot}.urdf`));
  const opened = await openScene(t, files);
  assert.deepEqual(
    opened.scene.actors.map(({ actor }) => actor),
    Object.keys(ARMS),
  );
  for (const actor of opened.scene.actors) {
    assert.deepEqual(
      actor.solvers.map(({ base, tip }) => `${base} ${tip}`),
      ARMS[actor.actor],
    );
    await checkDraggable(opened, actor);
  }
});

test("one robot's arm follows the target `hand`", async (t) => {
  const opened = await openScene(t, [join(ROOT, "server/robots/arm.urdf")]);
  const [actor] = opened.scene.actors;
  assert.deepEqual(
    actor.solvers.map(({ solver, tip, target }) => [solver, tip, target]),
    [["arm", "tool", "hand"]],
  );
  await checkDraggable(opened, actor);
});

test("a robot with no joints is served with no arm", async (t) => {
  const file = join(scratchFolder(t), "table.urdf");
  writeFileSync(file, '<robot name="table"><link name="top"/></robot>');
  const { scene } = await openScene(t, [file]);
  assert.deepEqual(scene.actors, [{ actor: "table", rig: "table" }]);
});
