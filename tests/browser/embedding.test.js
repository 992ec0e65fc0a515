import assert from "node:assert/strict";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { http } from "../e2e/support/http.js";
import { ROOT, serve } from "../e2e/support/server.js";
import { setUp } from "./support/browser.js";
import { isRed, writeTriangle } from "./support/triangle.js";
import { distance, eventually } from "./support/viewer-page.js";

const SMALL = { viewport: { width: 420, height: 320 } };

/** Someone's own site: a tall green page with a field, and at its top a frame of the address in its query. */
async function serveSite(t) {
  const site = createServer((request, response) => {
    const source = new URL(request.url, "http://site").searchParams.get("frame");
    response.setHeader("Content-Type", "text/html");
    response.end(`<!doctype html><meta name="viewport" content="width=device-width"><link rel="icon" href="data:,">
      <body style="margin: 0; height: 3000px; background: lime">
      <iframe src="${source}" width="400" height="280" style="display: block; border: 0"></iframe><input>`);
  });
  await once(site.listen(0, "127.0.0.1"), "listening");
  t.after(() => {
    site.close();
    site.closeAllConnections();
  });
  const origin = `http://127.0.0.1:${site.address().port}`;
  return { origin, framing: (address) => `${origin}/?frame=${encodeURIComponent(address)}` };
}

/** Shows the bare view of the triangle in an allowed site. The frame's pixels are the page's. */
async function setUpFramed(t) {
  const site = await serveSite(t);
  const { server, client, open } = await setUp(t, [writeTriangle(t), "--allow-origin", site.origin]);
  async function openFramed(query, device = SMALL) {
    const host = await open("canvas", device);
    await host.page.goto(site.framing(`${server.url}/embed?${query}`));
    const [frame] = host.page.mainFrame().childFrames();
    await frame.waitForFunction(() => window.viewer?.visit?.cast.figures.has("triangle"));
    const pixelOf = (point) =>
      frame.evaluate((point) => {
        const { view } = viewer.stage;
        return view.project(view.camera.position.clone().fromArray(point)).toArray();
      }, point);
    const camera = () => frame.evaluate(() => viewer.stage.view.camera.position.toArray());
    return { host, page: host.page, frame, pixelOf, camera };
  }
  return { server, client, open, openFramed };
}

test("the bare view draws in another site's page, and leaves it the wheel, the swipe and the keys", async (t) => {
  const { client, openFramed } = await setUpFramed(t);
  await client.call("target.add", { target: "spot", position: [0.5, 0.5, 0] });
  const { host, page, frame, pixelOf, camera } = await openFramed("background=transparent", {
    ...SMALL,
    hasTouch: true,
  });
  await eventually(async () => {
    const [onMesh, inCorner] = await host.colors(await pixelOf([0.3, 0.3, 0]), [3, 3]);
    assert.ok(isRed(onMesh), `the triangle is ${onMesh}`);
    assert.deepEqual(inCorner, [0, 255, 0]);
  });
  assert.equal(await frame.getByRole("button").count(), 0);

  await page.locator("input").focus();
  const start = await camera();
  await host.drag([200, 100], [240, 100]);
  await eventually(async () => assert.ok(distance(await camera(), start) > 0.1, "a drag orbits"));
  await page.keyboard.type("was");
  assert.equal(await page.locator("input").inputValue(), "was");

  const turned = await camera();
  await page.mouse.wheel(0, 40);
  await page.waitForFunction(() => scrollY === 40);
  assert.deepEqual(await camera(), turned);
  await page.keyboard.down("Control");
  await page.mouse.wheel(0, 40);
  await page.keyboard.up("Control");
  await eventually(async () => assert.notDeepEqual(await camera(), turned));

  const touch = await page.context().newCDPSession(page);
  for (const [type, y] of Object.entries({ touchStart: [200], touchMove: [170, 140, 110] })) {
    for (const each of y) await touch.send("Input.dispatchTouchEvent", { type, touchPoints: [{ x: 200, y: each }] });
  }
  await page.waitForFunction(() => scrollY > 60);
  assert.deepEqual((await client.call("room.describe")).people, []);
});

test("with drag a visitor is a person and moves a target, and the camera follows whom it is told", async (t) => {
  const { client, openFramed } = await setUpFramed(t);
  await client.call("target.add", { target: "spot", position: [0.5, 0.5, 0] });
  const { host, frame, pixelOf } = await openFramed("drag=1&follow=triangle");
  await frame.getByRole("button", { name: "Target spot" }).waitFor();
  await eventually(async () => {
    const [x, y] = await pixelOf((await client.call("target.describe", { target: "spot" })).position);
    await host.drag([x, y], [x + 40, y]);
    assert.ok((await client.call("target.describe", { target: "spot" })).position[0] > 0.6);
  });
  assert.equal((await client.call("room.describe")).people.length, 1);

  await client.call("actor.add", { actor: "bystander", rig: "triangle" });
  await client.call("actor.set", { actor: "triangle", position: [30, 0, 0] });
  await frame.waitForFunction(() => Math.abs(viewer.stage.view.controls.target.x - 30.5) < 1);
});

test("the bare view gives an arm's target no handle", async (t) => {
  const { client, open } = await setUp(t, ["builtin:arm"]);
  const { actors, targets } = await client.call("room.describe");
  assert.ok(targets.length > 0);
  await client.call("target.add", { target: "spot", position: [0, 0.3, 0] });
  const viewer = await (await open("embed?drag=1", SMALL)).showing(actors[0].actor);
  await viewer.handle("spot").waitFor();
  assert.equal(await viewer.page.locator(".handle").count(), 1);
});

test("a stranger's page can frame nothing, and a bad option is told in words", async (t) => {
  const { server, open } = await setUpFramed(t);
  const stranger = await serveSite(t);
  const host = await open("embed?drag=perhaps", SMALL);
  await host.says('"drag" in the address must be 1 or 0');
  for (const path of ["/", "/embed"]) {
    await host.page.goto(stranger.framing(server.url + path));
    await eventually(() => assert.match(host.errors.join(), /frame-ancestors/));
    assert.equal(await host.page.mainFrame().childFrames()[0].locator("#viewport").count(), 0);
    host.errors = [];
  }
});

test("every page has the same strict policy", async (t) => {
  const server = await serve(t, ["builtin:forearm", "--allow-origin", "http://localhost:5173"]);
  for (const path of ["/", "/embed", "/canvas"]) {
    const policy = (await http(server, path)).headers["content-security-policy"];
    assert.match(policy, /^default-src 'none'; script-src 'self';.* frame-ancestors 'self' http:\/\/localhost:5173$/);
    assert.doesNotMatch(policy, /unsafe/);
  }
});

/** How many of the 2D viewer's pixels are of bones, in each third of its width. */
function countBonePixels() {
  const canvas = document.querySelector("canvas");
  const { data, width } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  const counts = { left: 0, middle: 0, right: 0 };
  for (let pixel = 0; 4 * pixel < data.length; pixel++) {
    const third = Object.keys(counts)[Math.floor((3 * (pixel % width)) / width)];
    if (data[4 * pixel + 1] > 100) counts[third]++;
  }
  return counts;
}

test("the 2D viewer draws a moving skeleton, follows the layout, and shows names as text", async (t) => {
  const { client, open } = await setUp(t, ["builtin:forearm"]);
  await client.call("rig.load", { rig: "mannequin", path: "builtin:mannequin" });
  const [room, name] = ["room", "actor"].map((kind) => `<img src=x onerror=alert(1)> ${kind}`);
  const { page } = await open(`canvas?room=${encodeURIComponent(room)}`, SMALL);
  await page.getByRole("status").filter({ hasText: room }).waitFor();
  await client.call("room.create", { room });
  await client.call("actor.add", { room, actor: "first", rig: "mannequin" });
  await client.call("actor.play", { room, actor: "first", clip: "walk" });
  await page.reload();

  // More pictures than the window holds, so frames are being acknowledged.
  const pictures = new Set();
  await eventually(async () => {
    const { left, middle, right } = await page.evaluate(countBonePixels);
    assert.ok(left === 0 && middle > 500 && right === 0, `one figure, in the middle: ${[left, middle, right]}`);
    assert.ok(pictures.add(middle).size > 6);
  });

  await client.call("target.add", { room, target: "spot", position: [0, 1, 0] });
  await client.call("actor.add", { room, actor: name, rig: "mannequin", position: [8, 0, 0] });
  await page.getByText(`${room}: first, ${name}`).waitFor();
  await eventually(async () => {
    const { left, middle, right } = await page.evaluate(countBonePixels);
    assert.ok(left > 200 && middle === 0 && right > 200, `two figures, apart: ${[left, middle, right]}`);
  });
  assert.equal(await page.locator("img").count(), 0);
  await client.call("room.remove", { room });
  await page.getByText("The room is gone").waitFor();
});

test("the 2D viewer is under 100 lines in all", () => {
  const folder = join(ROOT, "clients/canvas");
  const text = readdirSync(folder).reduce((all, file) => all + readFileSync(join(folder, file), "utf8"), "");
  assert.ok(text.split("\n").length < 100);
});
