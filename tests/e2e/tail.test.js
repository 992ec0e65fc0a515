// The built-in scene "tail".
import assert from "node:assert/strict";
import { test } from "node:test";
import { Line3, Vector3 } from "three";
import { assertNear, column } from "./support/maths.js";
import { openRoom } from "./support/room.js";

const jointOf = (matrix) => new Vector3().fromArray(matrix, 12);
const tailOf = (matrices) => [1, 2, 3, 4, 5, 6].map((link) => jointOf(matrices[`tail${link}`]));

async function openScene(t) {
  const room = await openRoom(t);
  await room.call("room.load", { path: "builtin:tail" });
  return room;
}

/** From the surface of a capsule to the nearest point of a chain. */
function clearance(chain, start, end, radius) {
  const axis = new Line3(start, end.clone().addScalar(1e-9));
  const points = chain
    .slice(1)
    .flatMap((to, i) => [0, 0.25, 0.5, 0.75, 1].map((share) => chain[i].clone().lerp(to, share)));
  return (
    Math.min(...points.map((point) => axis.closestPointToPoint(point, true, new Vector3()).distanceTo(point))) - radius
  );
}

test("the rod's tail trails its root, and comes to hang 0.3 m below it", async (t) => {
  const room = await openScene(t);
  const hang = async () => {
    const { root, tail } = await room.matrices("rod");
    return column(tail, 3).map((part, axis) => part - root[12 + axis]);
  };
  await room.step(42);
  assert.ok((await hang())[0] < -0.1);
  await room.call("target.set", { target: "root", position: [-1.2, 1, 0.4] });
  await room.step(300);
  assertNear(await hang(), [0, -0.3, 0], 1e-5, "the tail from its root");
});

test("the figures' tails touch their colliders, stay out of them, and never snap", async (t) => {
  const room = await openScene(t);
  const { colliders } = await room.call("room.describe");
  const least = { walker: Infinity, idler: Infinity };
  const tips = { walker: [], idler: [] };
  for (let tick = 0; tick < 480; tick++) {
    await room.step();
    const [walker, idler] = [await room.matrices("walker"), await room.matrices("idler")];
    for (const side of ["left", "right"]) {
      const thigh = [jointOf(walker[`${side}UpperLeg`]), jointOf(walker[`${side}LowerLeg`])];
      least.walker = Math.min(least.walker, clearance(tailOf(walker).slice(1), ...thigh, 0.085));
    }
    for (const { center, start = center, end = center, radius } of colliders) {
      least.idler = Math.min(least.idler, clearance(tailOf(idler), new Vector3(...start), new Vector3(...end), radius));
    }
    tips.walker.push(jointOf(walker.tail6));
    tips.idler.push(jointOf(idler.tail6));
  }
  assertNear([least.walker, least.idler], [0.03, 0.035], 1e-3, "the least clearance");
  for (const [actor, path] of Object.entries(tips)) {
    const fastest = 60 * Math.max(...path.slice(1).map((tip, i) => tip.distanceTo(path[i])));
    assert.ok(fastest > 0.02 && fastest < 4, `the ${actor}'s tail reaches ${fastest} m/s`);
  }
});

test("springs in wind and on colliders are saved, restored, described and exported whole", async (t) => {
  const room = await openScene(t);
  await room.step(100);
  const copy = await room.create("copy");
  await copy.call("room.restore", await room.call("room.save"));
  await Promise.all([room.step(100), copy.step(100)]);
  assert.equal(await copy.hash(), await room.hash());

  const tail = { actor: "walker", solver: "tail" };
  const { colliders } = await room.call("solver.set", { ...tail, colliders: [{ type: "plane", bone: "hips" }] });
  assert.deepEqual((await room.call("solver.set", { ...tail, colliders })).colliders, colliders);
  const scene = await room.call("room.export");
  await copy.call("room.load", { scene });
  assert.deepEqual(await copy.call("room.export"), scene);
});
