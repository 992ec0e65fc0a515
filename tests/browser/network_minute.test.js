// A minute of real time for each case, which says little on a busy machine: `make measure-network` runs it.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { decodeHeader } from "../e2e/support/frame.js";
import { setUp } from "./support/browser.js";
import { startProxy } from "./support/proxy.js";

const SECONDS = Number(process.env.SINEW_NETWORK_SECONDS ?? 0);
const measured = { skip: !SECONDS && "needs $SINEW_NETWORK_SECONDS" };
const BAD = { delay: 100, jitter: 30 };
const SMALL = { viewport: { width: 400, height: 300 } };
const RATE = 60;

/** In the page. A fixed cost stands in for the drawing, which takes what it will where there is no GPU. */
async function record({ seconds, drawMs }) {
  const { session, features } = viewer.visit;
  const log = { frames: [], pictures: [] };
  const now = () => performance.timeOrigin + performance.now();
  viewer.stage.render = () => {
    for (const end = now() + drawMs; now() < end; );
  };
  const pause = (seconds) => new Promise((resolve) => setTimeout(resolve, 1000 * seconds));
  // What was queued while the page loaded and drew in software is not part of the case.
  await pause(5);
  session.client.on("binary", (bytes) => log.frames.push(Array.from(new Uint8Array(bytes))));
  features.push({ update: ({ tick }) => void log.pictures.push({ tick, at: now() }), dispose() {} });
  await pause(seconds);
  return { ...log, roundTrip: session.link.roundTrip, window: session.stream.window };
}

/** When the server made each tick, in ms since 1970, by the quickest of the frames that came straight from it. */
async function watchClock(client) {
  const starts = [];
  const stream = await client.openStream({ bones: [0] });
  stream.on("frame", ({ tick }) => {
    starts[tick] = performance.timeOrigin + performance.now() - (1000 * tick) / RATE;
  });
  // The server may lose time but never gains any, so a later frame bounds an earlier one too.
  return (tick) => (1000 * tick) / RATE + Math.min(...starts.slice(tick, tick + RATE).filter(Number.isFinite));
}

async function measure(t, network, drawMs) {
  const { server, client, open } = await setUp(t, ["builtin:locomotion"]);
  const madeAt = await watchClock(client);
  const viewer = await open("", SMALL, network ? await startProxy(t, server, network) : server);
  await viewer.page.waitForFunction(() => window.viewer?.visit?.cast.figures.size > 0);
  const { frames, pictures, roundTrip, window } = await viewer.page.evaluate(record, { seconds: SECONDS, drawMs });
  await sleep(1000);

  const ticks = frames.map((bytes) => decodeHeader(Buffer.from(bytes)).tick);
  const ages = pictures.map(({ tick, at }) => at - madeAt(tick)).sort((a, b) => a - b);
  const steps = pictures.slice(1).map(({ tick }, index) => tick - pictures[index].tick);
  const figures = {
    frames: ticks.length,
    missed: ticks.at(-1) - ticks[0] + 1 - ticks.length,
    pictures: pictures.length,
    backwards: steps.filter((step) => step < 0).length,
    held: steps.filter((step) => step === 0).length,
    medianAgeMs: Math.round(ages[ages.length >> 1]),
    p99AgeMs: Math.round(ages[Math.floor(0.99 * ages.length)]),
    oldestMs: Math.round(ages.at(-1)),
    roundTripMs: Math.round(1000 * roundTrip),
    window,
  };
  t.diagnostic(JSON.stringify(figures));
  assert.equal(figures.backwards, 0);
  return figures;
}

test("through the proxy, a walking character gets every frame", measured, async (t) => {
  assert.equal((await measure(t, BAD, 0)).missed, 0);
});

for (const [where, network] of [
  ["on loopback", null],
  ["through the proxy", BAD],
]) {
  test(`${where}, a page that needs 50 ms a frame stays under 200 ms behind`, measured, async (t) => {
    assert.ok((await measure(t, network, 50)).oldestMs < 200);
  });
}
