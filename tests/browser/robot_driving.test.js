// Driving a robot from the page: the six-axis handle, the joint bars and the stop.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { Quaternion } from "three";
import { CORPUS, needsCorpus } from "../e2e/support/server.js";
import { PHONE, setUp } from "./support/browser.js";
import { assertWithin, distance, eventually } from "./support/viewer-page.js";

const actor = "robot";
const target = "hand";

/** The built-in arm in a manual room, so that no halt depends on how busy the machine is. */
async function setUpArm(t, solver = {}, device = undefined) {
  const { client, open } = await setUp(t, ["builtin:arm"]);
  const [{ rig }] = (await client.call("actor.list")).actors;
  const call = (method, params) => client.call(method, { room: "cell", ...params });
  const step = (ticks = 6) => call("room.step", { ticks });
  await call("room.create", { clock: "manual" });
  await call("actor.add", { actor, rig });
  await call("solver.add", { actor, solver: "arm", type: "arm", tip: "tool", target, ...solver });
  const viewer = await open("?room=cell", device);
  /** Steps the room until `check` holds. */
  const until = (check) => eventually(() => step().then(check));
  await until(async () => assert.equal(await viewer.page.locator(".joint").count(), 7));
  await viewer.showing(actor);
  await step();
  await viewer.settled();
  const pose = () => call("actor.pose", { actor, space: "joint" });
  const tool = async () => (await pose()).solvers.arm;
  const goal = () => call("target.describe", { target });
  return { viewer, page: viewer.page, call, step, until, pose, tool, goal };
}

/** The pixel that is a share of the way along an arrow or a ring. */
function pixelOfGrip(page, grip, share) {
  return page.locator(`.grip.${grip} .line`).evaluate((path, share) => {
    const { x, y } = path.getPointAtLength(share * path.getTotalLength());
    return [x, y];
  }, share);
}

/** The turn from one rotation to another, in the room's axes. */
function turnBetween(from, to) {
  const turn = new Quaternion(...to).multiply(new Quaternion(...from).invert());
  return turn.toArray().map((part) => part * Math.sign(turn.w));
}

test("a drag starts at the tool, holds the arm while at rest, and is finished after release", async (t) => {
  const { viewer, page, call, step, until, tool, goal } = await setUpArm(t);
  const start = (await tool()).position;
  await call("target.set", { target, position: [2, 2, 2] });
  await call("target.release", { target });
  await step();
  const [x, y] = await viewer.pixelOfHandle(target);
  assertWithin(2, [x, y], await viewer.pixelOf(start), "the handle");

  await viewer.pull([x, y], [x - 10, y - 30]);
  await until(async () => assertWithin(2, await viewer.pixelOf((await tool()).position), [x - 10, y - 30], "the tool"));
  await step(60);
  await until(async () => assert.equal((await tool()).status, "tracking"));
  await page.locator(".condition", { hasText: "tracking" }).waitFor();
  await assert.rejects(call("target.set", { target, position: start }), { code: -32003 });

  await page.mouse.move(x, y + 40);
  await page.mouse.up();
  await eventually(async () => assert.equal((await goal()).holder, null));
  await step(180);
  assertWithin(2, await viewer.pixelOf((await tool()).position), [x, y + 40], "the tool, after release");
});

test("arrows, rings and keys each change one axis", async (t) => {
  const { viewer, page, until, tool, goal } = await setUpArm(t);
  /** Does something to the handle, and gives how the arm moved and turned for it. */
  async function change(act) {
    const before = await tool();
    await act();
    return until(async () => {
      const [after, { holder, position }] = [await tool(), await goal()];
      const moved = after.position.map((part, axis) => part - before.position[axis]);
      const turned = turnBetween(before.rotation, after.rotation);
      assert.ok(holder === null && Math.hypot(...moved, ...turned.slice(0, 3)) > 1e-3);
      assert.ok(distance(after.position, position) < 1e-5 && after.rotation_error < 1e-5);
      assertWithin(0.5, await viewer.pixelOfHandle(target), await viewer.pixelOf(position), "the handle");
      return { moved, turned };
    });
  }
  const slide = (grip, from, to) => async () =>
    viewer.drag(await pixelOfGrip(page, grip, from), await pixelOfGrip(page, grip, to));

  for (const [index, axis] of ["x", "y", "z"].entries()) {
    const others = (vector) => vector.slice(0, 3).filter((_, at) => at !== index);
    const { turned, moved: drift } = await change(slide(`turn.${axis}`, 0.48, 0.55));
    assert.ok(turned[index] > 0.05, `a turn about ${axis}: ${turned}`);
    assertWithin(1e-3, [...others(turned), ...drift], [0, 0, 0, 0, 0], `a turn about ${axis}`);
    const { moved, turned: twist } = await change(slide(`move.${axis}`, 0.1, 0.35));
    assert.ok(moved[index] > 0.01, `a move along ${axis}: ${moved}`);
    assertWithin(1e-3, [...others(moved), ...twist], [0, 0, 0, 0, 0, 1], `a move along ${axis}`);
  }

  assertWithin(1e-4, (await change(() => page.keyboard.press("PageUp"))).moved, [0, 0, -0.01], "a key's move");
  const { turned } = await change(() => page.keyboard.press("Shift+ArrowUp"));
  assertWithin(1e-4, turned.slice(0, 3), [0, Math.sin(Math.PI / 72), 0], "a key's turn");
});

test("Escape stops a drag until the reset, and another's hold is shown", async (t) => {
  const { viewer, page, call, step, until, tool, goal } = await setUpArm(t);
  const start = (await tool()).position;
  const [x, y] = await viewer.pixelOfHandle(target);
  await viewer.pull([x, y], [x, y - 40]);
  await page.keyboard.press("Escape");
  await eventually(async () => assert.equal((await call("actor.describe", { actor })).robot.stopped, "stopped"));
  await until(async () => assert.match(await page.locator(".condition").textContent(), /halted.*stopped/));
  await call("robot.reset");
  await page.mouse.move(x, y - 50);
  await page.mouse.up();
  await sleep(200);
  await step(60);
  assertWithin(1e-9, (await tool()).position, start, "the tool, after a stop and a reset");

  await page.getByRole("button", { name: "Stop", exact: true }).click();
  await page.getByRole("button", { name: "Reset stop" }).waitFor();
  await viewer.handle(target).click();
  await viewer.says("stopped");
  await eventually(async () => assert.equal((await goal()).holder, null));
  await page.getByRole("button", { name: "Reset stop" }).click();
  await eventually(async () => assert.equal((await call("actor.describe", { actor })).robot.stopped, null));

  await call("target.claim", { target });
  await viewer.handle(target).getByText("held by someone else").waitFor();
  await viewer.handle(target).click();
  await viewer.says("Someone else is holding");
  await page.getByRole("slider", { name: "gripper" }).fill("0.02");
  await viewer.says("is held by client");
});

test("bars show commands and reports, a slider drives the gripper, and nothing offers a seek", async (t) => {
  const { page, call, until, pose } = await setUpArm(t, { limits: { elbow: { lower: -1, upper: 1 } } });
  assert.deepEqual(await page.locator(".slider:visible").evaluateAll((all) => all.map((one) => one.ariaLabel)), [
    "gripper",
  ]);
  assert.equal(await page.getByTitle("Back to the start").isVisible(), false);

  await page.getByRole("slider", { name: "gripper" }).fill("0.03");
  await until(async () => assertWithin(1e-9, [(await pose()).joints.gripper], [0.03], "the gripper"));

  // The page holds the arm for a moment after its last move.
  await until(() => call("joint.move", { actor, joints: { elbow: -0.5 } }));
  await call("joint.report", { actor, joints: { elbow: 0.5 } });
  const elbow = page.locator("[data-joint=elbow]");
  await until(async () => assert.equal(await elbow.locator(".value").textContent(), "-28.6° · is 28.6°"));
  const [track, ...marks] = await Promise.all(
    [".track", ".commanded", ".measured"].map((part) => elbow.locator(part).boundingBox()),
  );
  const shares = marks.map(({ x, width }) => (x + width / 2 - track.x) / track.width);
  assertWithin(0.03, shares, [0.25, 0.75], "the marks");
});

test("a workspace is outlined where it stops the arm, and goes with its base", async (t) => {
  // In the base link's axes, where Z is up.
  const workspace = { min: [0, -0.3, 0.1], max: [0.7, 0.4, 0.45] };
  const { page, call, until, tool } = await setUpArm(t, { workspace });
  const corners = () =>
    page.evaluate(() => {
      const outline = viewer.stage.scene.getObjectByProperty("type", "Box3Helper");
      const { min, max } = outline.box.clone().applyMatrix4(outline.parent.matrixWorld);
      return [...min.toArray(), ...max.toArray()];
    });
  await until(async () => assertWithin(1e-5, await corners(), [0, 0.1, -0.4, 0.7, 0.45, 0.3], "the outline"));
  await call("actor.set", { actor, position: [1, 0, 0] });
  await until(async () => assertWithin(1e-5, await corners(), [1, 0.1, -0.4, 1.7, 0.45, 0.3], "the moved outline"));

  await call("target.set", { target, position: [1.36, 0.6, 0], unattended: true });
  await until(async () => assert.match(await page.locator(".condition").textContent(), /blocked.*workspace/));
  await until(async () => assertWithin(0.003, (await tool()).position, [1.36, 0.45, 0], "the tool"));
});

test("a finger moves the arm, and a touch that is cancelled brakes it", async (t) => {
  const { viewer, page, step, until, tool, goal } = await setUpArm(t, {}, PHONE);
  const screen = await page.context().newCDPSession(page);
  const touch = (type, ...touchPoints) => screen.send("Input.dispatchTouchEvent", { type, touchPoints });
  const [x, y] = await pixelOfGrip(page, "move.y", 0.2);
  const [start, camera] = [(await tool()).position, await viewer.camera()];
  await touch("touchStart", { x, y });
  await touch("touchMove", { x: x + 10, y: y - 30 });
  await until(async () => assert.ok((await tool()).position[1] > start[1] + 0.03));
  assertWithin(
    1e-9,
    (await goal()).position.filter((_, axis) => axis !== 1),
    [start[0], start[2]],
    "the other axes",
  );
  assert.deepEqual(await viewer.camera(), camera);

  await touch("touchCancel");
  await eventually(async () => assert.equal((await goal()).holder, null));
  await step();
  assert.equal((await tool()).reason, "released");
});

test("the built-in scene's arm can be taken off its path", async (t) => {
  const { client, open } = await setUp(t, ["builtin:arm"]);
  // The handle stands still while it is caught.
  await client.call("room.pause");
  const viewer = await (await open()).showing(actor);
  await viewer.handle(target).hover();
  const [x, y] = await viewer.pixelOfHandle(target);
  await viewer.pull([x, y], [x, y - 30]);
  await eventually(async () => assert.deepEqual((await client.call("target.describe", { target })).tweens, []));
  await client.call("room.resume");
  await eventually(async () => {
    const { position } = (await client.call("actor.pose", { actor, space: "joint" })).solvers.arm;
    assertWithin(2, await viewer.pixelOf(position), [x, y - 30], "the tool");
  });
});

for (const name of ["ur5", "panda", "so101", "pr2", "g1"]) {
  test(`a bare ${name}.urdf is framed, and can be dragged`, needsCorpus, async (t) => {
    const { client, open } = await setUp(t, [join(CORPUS, "robots", `${name}.urdf`)]);
    const [{ solver, target }] = (await client.call("solver.list", { actor: name })).solvers;
    const viewer = await (await open()).showing(name);
    await viewer.handle(target).waitFor();
    assert.ok(await viewer.page.evaluate(() => viewer.stage.view.shows(viewer.visit.cast.bounds())));
    const [x, y] = await viewer.pixelOfHandle(target);
    await viewer.pull([x, y], [x - 8, y - 15]);
    await eventually(async () => {
      const { position } = (await client.call("actor.pose", { actor: name, space: "joint" })).solvers[solver];
      assertWithin(2, await viewer.pixelOf(position), [x - 8, y - 15], "the tool");
    });
  });
}
