// The viewer on a bad network, and in a tab that is hidden.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setUp } from "./support/browser.js";
import { startProxy } from "./support/proxy.js";
import { writeTriangle } from "./support/triangle.js";
import { eventually } from "./support/viewer-page.js";

const SMALL = { viewport: { width: 400, height: 300 } };

/** A headless browser shows every tab, so this does in the page what a browser does to one that is hidden. */
function allowHiding() {
  const request = window.requestAnimationFrame.bind(window);
  const held = [];
  let hidden = false;
  Object.defineProperty(document, "hidden", { get: () => hidden });
  window.requestAnimationFrame = (callback) => request((time) => (hidden ? held.push(callback) : callback(time)));
  window.setHidden = (value) => {
    hidden = value;
    document.dispatchEvent(new Event("visibilitychange"));
    for (const callback of held.splice(0)) window.requestAnimationFrame(callback);
  };
}

test("through a bad network the page shows its round trip, walks only forwards, and gets over a cut", async (t) => {
  const { server, client, open } = await setUp(t, [writeTriangle(t)]);
  await client.call("actor.set", { actor: "triangle", velocity: [1, 0, 0] });
  const proxy = await startProxy(t, server, { delay: 100, jitter: 30 });
  const viewer = await (await open("", SMALL, proxy)).showing("triangle");
  await viewer.page.locator(".round-trip", { hasText: /^(\d{3} ms|[\d.]+ s)$/ }).waitFor();

  const places = await viewer.page.evaluate(async () => {
    const { matrixWorld } = viewer.visit.cast.figures.get("triangle").bones[0];
    const places = [];
    while (places.length < 30 || places.at(-1) < places[0] + 1) {
      await new Promise(requestAnimationFrame);
      places.push(matrixWorld.elements[12]);
    }
    return places;
  });
  assert.deepEqual(
    places,
    [...places].sort((a, b) => a - b),
  );

  proxy.freeze();
  await viewer.says("Live, but slow");
  const reconnecting = viewer.says("Reconnecting");
  proxy.cut();
  await reconnecting;
  await viewer.says("Live");
  await viewer.showing("triangle");
});

test("a hidden tab is sent no frames and sends no calls, stays connected, and comes back current", async (t) => {
  const { client, open } = await setUp(t, [writeTriangle(t)]);
  const viewer = await (await open("", SMALL)).showing("triangle");
  const { page } = viewer;
  await page.evaluate(allowHiding);
  await viewer.settled();
  const id = await page.evaluate(() => {
    const { client, id } = viewer.visit.session;
    window.traffic = [];
    client.on("call", ({ method }) => traffic.push(method));
    client.on("binary", () => traffic.push("frame"));
    setHidden(true);
    return id;
  });
  const waitTicks = async (count) => {
    const { tick } = await client.call("room.describe");
    await eventually(async () => assert.ok((await client.call("room.describe")).tick > tick + count));
    return tick + count;
  };

  const listStreams = () => page.evaluate(() => viewer.visit.session.client.call("stream.list"));
  await eventually(async () => assert.deepEqual((await listStreams()).streams, []));
  await eventually(async () => {
    await waitTicks(30);
    assert.deepEqual(await page.evaluate(() => traffic.splice(0)), []);
  });
  const pictures = await viewer.pictures();
  await client.call("actor.set", { actor: "triangle", position: [3, 0, 0] });
  const tick = await waitTicks(150);
  assert.deepEqual([await page.evaluate(() => traffic), await viewer.pictures()], [[], pictures]);

  await page.evaluate(() => setHidden(false));
  await page.waitForFunction((tick) => viewer.visit.session.stream.shown.tick > tick, tick);
  assert.equal((await viewer.bone("triangle", 0))[0], 3);
  assert.equal(await page.evaluate(() => viewer.visit.session.id), id);
});
