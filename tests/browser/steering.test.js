// Steering an actor from the page, the camera that follows it, and grabbing it as it walks.
import assert from "node:assert/strict";
import { test } from "node:test";
import { PHONE, setUpStill } from "./support/browser.js";
import { assertWithin, distance, eventually } from "./support/viewer-page.js";

const actor = "figure";
const level = ([x, , z]) => [x, z];
const unit = (vector) => vector.map((part) => part / Math.hypot(...vector));

/** The room is manual, so the actor goes only as far as a test steps it, however slow the page is. */
async function setUpWalker(t, device) {
  const { call, open, rig } = await setUpStill(t, { clock: "manual" });
  await call("room.set", { ground: { type: "heightfield", size: 80, cell: 1, noise: { amplitude: 0.5 } } });
  await call("actor.steer", { actor });
  const viewer = await open(device);
  const describe = (name = actor) => call("actor.describe", { actor: name });
  async function step(seconds) {
    const { tick } = await call("room.step", { ticks: 60 * seconds });
    await eventually(async () => {
      await call("room.step");
      assert.ok(await viewer.page.evaluate((tick) => viewer.visit.session.stream.latest.tick >= tick, tick));
    });
    await viewer.settled();
  }
  return { call, rig, viewer, describe, step };
}

test("held keys steer relative to the camera, Shift runs, and release or blur stops", async (t) => {
  const { viewer, describe, step, call } = await setUpWalker(t);
  const { page } = viewer;
  await page.getByText("WASD").waitFor();
  await viewer.drag([40, 200], [140, 200]);
  const [, walk, run] = (await describe()).steer.gaits.map(({ speed }) => speed);
  const [x, z] = unit(level(await viewer.gaze()));
  const wishes = (velocity) =>
    eventually(async () => assertWithin(1e-3, level((await describe()).steer.velocity), velocity, "the velocity"));

  await page.keyboard.down("w");
  await wishes([walk * x, walk * z]);
  // The velocity runs out, unless it is sent again.
  await call("room.step", { ticks: 180 });
  await wishes([walk * x, walk * z]);
  await page.evaluate(() => {
    for (const end = performance.now() + 400; performance.now() < end; );
  });
  await eventually(async () => assert.deepEqual((await describe()).steer.settings, { timeout: 2.5 }));
  await page.keyboard.up("w");
  await wishes([0, 0]);
  assert.deepEqual((await describe()).steer.settings, {});

  await page.keyboard.down("ArrowRight");
  await page.keyboard.down("Shift");
  await wishes([-run * z, run * x]);
  await page.evaluate(() => window.dispatchEvent(new Event("blur")));
  await wishes([0, 0]);
  await page.keyboard.up("Shift");

  await step(3);
  await page.getByLabel("Search clips").pressSequentially("wa", { delay: 200 });
  assert.equal((await describe()).steer.status, "idle");
});

test("a tap sends the actor to that spot of the ground, which is marked until it arrives", async (t) => {
  const { viewer, describe, step } = await setUpWalker(t, PHONE);
  await viewer.page.getByText("Tap the ground").waitFor();
  const spot = [0.9, await viewer.groundAt(0.9, -1.2), -1.2];
  await viewer.page.touchscreen.tap(...(await viewer.pixelOf(spot)));
  await eventually(async () => assertWithin(0.05, (await describe()).steer.to, spot, "the point"));
  const pin = [spot[0], spot[1] + 0.15, spot[2]];
  const marked = async () => {
    const [[red, green]] = await viewer.colors(await viewer.pixelOf(pin));
    return green > red + 100;
  };
  await step(0.1);
  await eventually(async () => assert.ok(await marked()));
  await step(4);
  assertWithin(0.05, (await describe()).position, spot, "the actor");
  await eventually(async () => assert.ok(!(await marked())));
});

test("the camera and the shadows stay with a runner, in the view that the visitor chose", async (t) => {
  const { call, viewer, describe, step } = await setUpWalker(t);
  await viewer.drag([40, 200], [160, 220]);
  await viewer.page.mouse.wheel(0, 200);
  await viewer.settled();
  const gaze = await viewer.gaze();

  await call("actor.steer", { actor, to: [20, 0, 15], speed: 4 });
  for (const seconds of [1, 2, 5]) {
    await step(seconds);
    assert.ok(await viewer.page.evaluate(() => viewer.stage.view.shows(viewer.visit.cast.bounds())));
    assertWithin(1e-6, await viewer.gaze(), gaze, "the camera's turn and distance");
  }
  const { position } = await describe();
  assertWithin(0.01, level(position), [20, 15], "the actor");
  const shadowed = await viewer.page.evaluate(() =>
    viewer.stage.scene.getObjectByProperty("isDirectionalLight", true).target.position.toArray(),
  );
  assertWithin(0.5, level(shadowed), level(position), "the shadow map");
});

test("of several actors, the one that is clicked is steered, and a button gives an actor steering", async (t) => {
  const { call, rig, viewer, describe, step } = await setUpWalker(t);
  const { page } = viewer;
  await call("actor.add", { actor: "other", rig, position: [1.5, 0, 0] });
  await page.locator("summary", { hasText: "other" }).click();
  await page.locator("details", { hasText: "other" }).getByRole("button", { name: "Steer", exact: true }).click();
  await eventually(async () => assert.ok((await describe("other")).steer));
  await step(0.1);
  await page.keyboard.press("d");
  await eventually(async () => assert.equal((await describe("other")).steer.status, "velocity"));
  assert.equal((await describe()).steer.status, "idle");

  await step(0.1);
  await page.mouse.click(...(await viewer.pixelOfBone(actor, "chest")));
  await page.keyboard.press("d");
  await eventually(async () => assert.equal((await describe()).steer.status, "velocity"));
});

test("a walker's hand is caught by a near miss, stays under the pointer, and is let go", async (t) => {
  const { call, viewer, describe, step } = await setUpWalker(t);
  const twist = { solver: "wrist", type: "twist", source: "leftHand", bones: [{ bone: "leftLowerArmTwist" }] };
  await call("solver.add", { actor, ...twist });
  await call("actor.steer", { actor, to: [0, 0, 30] });
  await step(1);
  const solvers = async () => (await describe()).solvers.map(({ solver }) => solver);

  const [x, y] = await viewer.pixelOfBone(actor, "leftHand");
  await viewer.pull([x + 16, y + 6], [x + 36, y - 64]);
  await eventually(async () => assert.deepEqual(await solvers(), ["leftHand", "wrist"]));
  const start = (await describe()).position;
  await step(3);
  await eventually(async () => {
    await step(1 / 60);
    assertWithin(8, await viewer.pixelOfBone(actor, "leftHand"), [x + 20, y - 70], "the hand");
  });
  assert.ok(distance((await describe()).position, start) > 2);

  await viewer.page.mouse.up();
  await eventually(async () => assert.deepEqual(await call("target.list"), { targets: [] }));
  assert.deepEqual(await solvers(), ["wrist"]);
});
