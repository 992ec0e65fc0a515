// The timeline bar, the rooms, and an actor's skinning, morphs and caption.
import assert from "node:assert/strict";
import { test } from "node:test";
import { writeTube } from "../e2e/support/tube.js";
import { setUp } from "./support/browser.js";
import { writeTriangle } from "./support/triangle.js";
import { assertWithin, distance, eventually } from "./support/viewer-page.js";

/** The pixel a share of the way along a slider. */
async function along(slider, share) {
  await slider.scrollIntoViewIfNeeded();
  const { x, y, width, height } = await slider.boundingBox();
  return [x + share * width, y + height / 2];
}

test("the timeline is paused, scrubbed and resumed, and every page shows it", async (t) => {
  const { client, open } = await setUp(t, [writeTriangle(t)]);
  await client.call("room.set", { loop: 100 });
  const [viewer, other] = [await open(), await open()];
  const roomIs = (check) => eventually(async () => assert.ok(check(await client.call("room.describe"))));
  const slider = viewer.page.getByRole("slider", { name: "Time" });
  await viewer.page.getByText("/ 100.00 s").waitFor();

  await viewer.pull(await along(slider, 0.8), await along(slider, 0.5));
  await roomIs(({ paused, time }) => paused && Math.abs(time - 50) < 1);
  await viewer.page.mouse.up();
  await roomIs(({ paused, time }) => !paused && time > 51);

  await viewer.page.getByRole("button", { name: "Pause" }).click();
  await other.page.getByRole("button", { name: "Resume" }).waitFor();
  await viewer.drag(await along(slider, 0.8), await along(slider, 0.25));
  await roomIs(({ time }) => Math.abs(time - 25) < 2);
  await viewer.page.getByRole("button", { name: "Back to the start" }).click();
  await other.page.getByText("0.00 / 100.00 s", { exact: true }).waitFor();
  assert.ok((await client.call("room.describe")).paused, "a scrub resumed a room that was paused before");

  await other.page.keyboard.press("Space");
  await roomIs(({ paused }) => !paused);
});

test("an actor's skinning and morphs follow the server, and can be set and let go", async (t) => {
  const { client, open } = await setUp(t, [writeTube(t)]);
  const actor = "tube";
  const viewer = await (await open()).showing(actor);
  const { page } = viewer;
  const actorIs = (check) => eventually(async () => assert.ok(check(await client.call("actor.describe", { actor }))));

  await page.getByRole("button", { name: "Dual quaternion" }).click();
  await actorIs(({ skinning }) => skinning === "dual_quaternion");
  await client.call("actor.set", { actor, skinning: "rigid" });
  await page.getByRole("button", { name: "Rigid", pressed: true }).waitFor();

  const swell = page.getByRole("slider", { name: "swell" });
  const shows = (value) => eventually(async () => assert.equal(await swell.inputValue(), value));
  await client.call("actor.play", { actor, clip: "pulse", time: 0.3, speed: 0 });
  await shows("0.3");
  await viewer.drag(await along(swell, 0.5), await along(swell, 1.1));
  await actorIs(({ morphs }) => morphs.swell === 1);
  await page.getByRole("button", { name: "Let go of swell" }).click();
  await shows("0.3");
});

test("another room is a click away, even from one that does not exist", async (t) => {
  const { client, open } = await setUp(t, [writeTriangle(t)]);
  const viewer = await open("?room=missing");
  const room = "a&b=c #1";
  await client.call("room.create", { room });
  await client.call("actor.add", { room, actor: "there", rig: "triangle" });
  await viewer.page.getByRole("button", { name: "Scenes" }).click();
  await viewer.page.getByRole("dialog").getByRole("link", { name: room }).click();
  await viewer.showing("there");
  assert.equal(await viewer.page.locator(".exhibit [aria-current] .name").textContent(), room);
});

test("a label is a caption under its actor, clear of the others", async (t) => {
  const { client, open } = await setUp(t, [writeTriangle(t)]);
  const label = "<b>left</b>";
  await client.call("actor.set", { actor: "triangle", data: { label } });
  await client.call("actor.add", { actor: "near", rig: "triangle", data: { label: "at the same place" } });
  await client.call("actor.add", { actor: "far", rig: "triangle", position: [3, 0, 0], data: { label: "right" } });
  await client.call("actor.add", { actor: "mute", rig: "triangle", data: ["label"] });
  const viewer = await (await open()).showing("triangle", "near", "far", "mute");
  const boxOf = (text) => viewer.page.locator(".caption:visible", { hasText: text }).boundingBox();

  const [left, same, right] = await Promise.all([label, "same place", "right"].map(boxOf));
  const topOf = ({ x, y, width }) => [x + width / 2, y];
  assertWithin(30, topOf(left), await viewer.pixelOf([0, 0, 0]), "the left caption");
  assertWithin(30, topOf(right), await viewer.pixelOf([3, 0, 0]), "the right caption");
  assert.ok(same.y >= left.y + left.height);

  await client.call("actor.set", { actor: "far", data: {} });
  await client.call("actor.remove", { actor: "near" });
  await eventually(async () => assert.deepEqual(await viewer.page.locator(".caption").allTextContents(), [label]));
});

test("the camera frames a target's path, and goes after an actor until the user steers", async (t) => {
  const { client, open } = await setUp(t, [writeTriangle(t)]);
  await client.call("target.add", { target: "t", position: [1, 0, 0] });
  await client.call("target.tween", { target: "t", to: [3, 1, 0], duration: 1, start: 1e6 });
  const viewer = await (await open()).showing("triangle");
  const { width, height } = await viewer.page.locator("#canvas").boundingBox();
  async function assertShown(point) {
    const [x, y] = await viewer.pixelOf(point);
    assert.ok(x > 0 && x < width && y > 0 && y < height, `[${point}] is out of the picture`);
  }
  await assertShown([3, 1, 0]);

  await client.call("actor.set", { actor: "triangle", position: [500, 0, 0] });
  await eventually(async () => {
    await assertShown([500, 0, 0]);
    await assertShown([501, 0, 0]);
    assert.ok(distance(await viewer.pixelOf([500, 0, 0]), await viewer.pixelOf([501, 0, 0])) > 25);
  });

  await viewer.drag([20, 100], [60, 100]);
  const camera = await viewer.camera();
  await client.call("actor.set", { actor: "triangle", position: [0, 0, 0] });
  await eventually(async () => assert.deepEqual(await viewer.bone("triangle", "plate"), [0, 0, 0]));
  assert.deepEqual(await viewer.camera(), camera);
});
