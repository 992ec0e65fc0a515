// The built-in scene "aim".
import assert from "node:assert/strict";
import { test } from "node:test";
import { MathUtils, Vector3 } from "three";
import { Visitor } from "./support/room.js";
import { serve } from "./support/server.js";
import { connectTcp } from "./support/tcp.js";

const jointOf = (matrix) => new Vector3().fromArray(matrix, 12);

test("the walker points at its target all along the path, on the legs of a plain walk", async (t) => {
  const server = await serve(t, []);
  const room = new Visitor(server, await connectTcp(server), "aim");
  await room.call("room.pause");
  await room.call("room.seek", { time: 0 });
  const { rig } = await room.call("actor.describe", { actor: "walker" });
  await room.call("actor.add", { actor: "plain", rig });
  await room.call("actor.play", { actor: "plain", clip: "walk" });

  const misses = [];
  const yaws = [];
  for (let time = 0; time < 10.5; time += 0.1) {
    await room.call("room.seek", { time });
    const [walker, plain] = [await room.matrices("walker"), await room.matrices("plain")];
    for (const bone of ["hips", "leftToes", "rightToes"]) assert.deepEqual(walker[bone], plain[bone]);

    const { world } = await room.call("target.describe", { target: "firefly" });
    const shoulder = jointOf(walker.rightUpperArm);
    const arm = jointOf(walker.rightIndexDistal).sub(shoulder);
    misses.push(MathUtils.radToDeg(arm.angleTo(new Vector3().fromArray(world.position).sub(shoulder))));
    yaws.push(MathUtils.radToDeg(Math.atan2(arm.x, arm.z)));
  }
  t.diagnostic(`misses by at most ${Math.max(...misses).toFixed(1)} degrees`);
  assert.ok(Math.max(...misses) < 8);
  assert.ok(Math.min(...yaws) < -60 && Math.max(...yaws) > 60, "the path should sweep from side to side");
});
