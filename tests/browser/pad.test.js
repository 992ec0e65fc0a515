// The phone's pad for an arm, by real touches and by keys.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Vector3 } from "three";
import { setUpCell } from "./support/arm-room.js";
import { PHONE } from "./support/browser.js";
import { assertWithin } from "./support/viewer-page.js";

const METRES_PER_PIXEL = 0.0015;

test("the pad moves an arm only while it is held", async (t) => {
  const { open, call, until, tool, holder, reason, toolAt, gripperAt } = await setUpCell(t);
  const viewer = await open("?room=cell", PHONE);
  const { page } = viewer;
  const slider = page.locator(".pad").getByRole("slider", { name: "Gripper" });
  await until(async () => assert.ok(await slider.isVisible()));
  await viewer.showing("robot");
  await viewer.settled();

  const protocol = await page.context().newCDPSession(page);
  const touch = (type, ...pixels) =>
    protocol.send("Input.dispatchTouchEvent", { type, touchPoints: pixels.map(([x, y], id) => ({ x, y, id })) });
  async function middleOf(locator) {
    const { x, y, width, height } = await locator.boundingBox();
    assert.ok(y >= 0 && y + height <= PHONE.viewport.height, "it is on the screen");
    return [Math.round(x + width / 2), Math.round(y + height / 2)];
  }
  const [x, y] = await middleOf(page.locator(".pad .level"));
  const strip = await middleOf(page.locator(".pad .height"));
  const away = new Vector3(...(await viewer.gaze())).setY(0).normalize();
  const right = away.clone().cross(new Vector3(0, 1, 0));
  async function hold(pixel = [x, y]) {
    await touch("touchStart", pixel);
    await reason("none");
  }

  const goal = new Vector3(...(await tool()).position);
  await hold();
  await touch("touchMove", [x + 40, y - 20]);
  await toolAt(
    goal
      .addScaledVector(right, 40 * METRES_PER_PIXEL)
      .addScaledVector(away, 20 * METRES_PER_PIXEL)
      .toArray(),
  );
  await assert.rejects(call("target.set", { target: "hand", position: [0, 0, 0] }), { code: -32003 });
  await touch("touchEnd");
  await reason("released");

  await hold(strip);
  await touch("touchMove", [strip[0] + 5, strip[1] + 30]);
  await toolAt(goal.setY(goal.y - 30 * METRES_PER_PIXEL).toArray());
  await touch("touchCancel");
  await reason("released");

  await hold();
  await page.evaluate(() => document.dispatchEvent(new Event("visibilitychange")));
  await reason("released");
  await touch("touchMove", [x - 40, y]);
  await viewer.settled();
  assert.equal(await holder(), null, "a thumb that is still down does not take the arm again");
  await touch("touchEnd");

  await touch("touchStart", await middleOf(slider));
  await touch("touchEnd");
  await gripperAt(0.02);

  await page.getByRole("application", { name: "Arm pad" }).focus();
  await page.keyboard.down("PageUp");
  await until(async () => assert.ok((await tool()).position[1] > goal.y + 0.005));
  await page.keyboard.up("PageUp");
  await reason("released");
  assertWithin(
    0.002,
    (await tool()).position.filter((_, axis) => axis !== 1),
    [goal.x, goal.z],
    "straight up",
  );

  // The other thumb reaches Stop.
  await hold();
  await touch("touchStart", [x, y], await middleOf(page.locator("#stop")));
  await reason("stopped");
  await touch("touchEnd");
  await touch("touchStart", [x, y]);
  await viewer.says("stopped");
});
