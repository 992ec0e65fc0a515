// The page round the stage: the gallery, sharing, the keys, the panel and the security policy.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { test } from "node:test";
import { PHONE, setUp, setUpStill } from "./support/browser.js";
import { writeTriangle } from "./support/triangle.js";
import { assertWithin, distance, eventually } from "./support/viewer-page.js";

const SCENES = readdirSync(new URL("../../server/scenes", import.meta.url)).map((file) => file.replace(".json", ""));

test("the gallery has a picture of every scene, follows the rooms, and loads nothing from elsewhere", async (t) => {
  const { server, client, open } = await setUp(t);
  for (const room of SCENES) await client.call("room.pause", { room });
  const { page } = await (await open("?room=pose")).showing("mannequin");
  await page.keyboard.press("g");
  const gallery = page.getByRole("dialog", { name: "Scenes" });
  const pictured = gallery.locator(".exhibit:has(img) code");
  await eventually(async () => assert.deepEqual((await pictured.allTextContents()).sort(), SCENES.sort()));
  await page.evaluate(() => Promise.all([...document.images].map((image) => image.decode())));
  assert.equal(await page.title(), "Pose a figure · sinew");

  const room = "<img src=x onerror=alert(1)>";
  const link = gallery.getByRole("link", { name: room });
  await gallery.getByRole("link", { name: "Gaze" }).focus();
  await client.call("room.load", { room, scene: { version: 1, description: "<b>mine</b>" } });
  await gallery.getByText("<b>mine</b>").waitFor();
  await client.call("room.remove", { room: "aim" });
  await client.call("room.create", { room: "aim" });
  await gallery.getByRole("link", { name: "aim", exact: true }).waitFor();
  assert.equal(await pictured.count(), SCENES.length - 1, "another room of a scene's name has its picture");
  assert.equal(await page.evaluate(() => document.activeElement.textContent), "Gaze");

  const loaded = await page.evaluate(() => performance.getEntriesByType("resource").map(({ name }) => name));
  assert.ok(loaded.some((url) => url.includes("/rigs/")));
  assert.deepEqual([...new Set(loaded.map((url) => new URL(url).origin))], [server.url]);

  await link.click();
  await page.getByRole("heading", { name: room, level: 1 }).waitFor();
  assert.equal(await page.title(), `${room} · sinew`);
  assert.equal(await page.locator("img[src=x]").count(), 0);
});

test("Share copies the room's link with no clipboard API, and says that it is for this computer", async (t) => {
  const { server, open } = await setUp(t, [writeTriangle(t)]);
  const { page } = await (await open("?room=main&other=1")).showing("triangle");
  await page.evaluate(() => {
    window.clipboard = navigator.clipboard;
    delete Navigator.prototype.clipboard;
  });
  await page.getByRole("button", { name: "Share", exact: true }).click();
  await page.getByText("The link is copied").waitFor();
  await page.getByText("only on this computer").waitFor();
  await page.context().grantPermissions(["clipboard-read"]);
  assert.equal(await page.evaluate(() => window.clipboard.readText()), `${server.url}/?room=main`);
});

test("keys move the camera, which stays over the land, and ? lists them", async (t) => {
  const { call, open } = await setUpStill(t);
  const viewer = await open();
  const { keyboard } = viewer.page;
  const [start, length] = [await viewer.camera(), Math.hypot(...(await viewer.gaze()))];
  await keyboard.press("l");
  await keyboard.press("i");
  const [x, y] = await viewer.camera();
  assert.ok(x > start[0] && y > start[1], "the camera goes right and up");
  await keyboard.press("+");
  assert.ok(Math.hypot(...(await viewer.gaze())) < 0.95 * length);
  const gaze = await viewer.gaze();
  await keyboard.press("Shift+L");
  assertWithin(1e-6, await viewer.gaze(), gaze, "a pan's turn");
  await keyboard.press("0");
  assertWithin(1e-6, await viewer.camera(), start, "the view that is reset");

  // A bowl, whose sides come up over a camera that is as low as it goes.
  for (let press = 0; press < 12; press++) await keyboard.press("k");
  const rim = [9, 9, 9];
  await call("room.set", { ground: { type: "heightfield", size: 16, heights: [rim, [9, 0, 9], rim] } });
  await eventually(async () => {
    const camera = await viewer.camera();
    assert.ok(distance(camera, start) > 1);
    const land = await viewer.groundAt(camera[0], camera[2]);
    assert.ok(camera[1] > (land ?? Infinity), `the camera is at ${camera}, and the land at ${land}`);
  });

  await keyboard.press("?");
  await viewer.page.getByRole("dialog", { name: "Keys" }).waitFor();
});

test("on a phone the header's parts keep apart, every control has a name, and the panel folds", async (t) => {
  const { open } = await setUpStill(t);
  const { page } = await open({ ...PHONE, viewport: { width: 320, height: 560 } });
  await page.locator("#people .face").first().waitFor();
  const spans = await page
    .locator("header > :not(#tools):visible, #tools > :visible")
    .evaluateAll((parts) => parts.map((part) => part.getBoundingClientRect()).map(({ left, right }) => [left, right]));
  const edges = [0, ...spans.flat(), 320];
  assert.deepEqual(
    edges,
    [...edges].sort((a, b) => a - b),
  );
  const nameless = (await page.locator("body").ariaSnapshot()).match(/- (button|link|slider|tab|\w*box)( \[|:|$)/gm);
  assert.equal(nameless, null);

  const stageHeight = async () => (await page.locator("main").boundingBox()).height;
  const unfolded = await stageHeight();
  await page.getByRole("button", { name: "Panel", expanded: true }).tap();
  assert.ok((await stageHeight()) > unfolded + 100);
  await page.getByRole("tab", { name: "Room" }).tap();
  assert.equal(await stageHeight(), unfolded);
});
