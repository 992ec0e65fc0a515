import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";
import { connect } from "../../../clients/js/dist/node.js";
import { CORPUS, serve } from "../../e2e/support/server.js";
import { recordOutputs } from "./gpu-vertices.js";
import { ViewerPage } from "./viewer-page.js";

const FLAGS = [
  "--disable-gpu",
  "--enable-unsafe-swiftshader",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

/** Small, as every pixel is drawn by the processor. */
const DESKTOP = { viewport: { width: 860, height: 540 } };
export const PHONE = { viewport: { width: 390, height: 720 }, hasTouch: true, isMobile: true };

function findChromium() {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const paths = ["chromium", "chromium-browser", "google-chrome"].flatMap((name) =>
    folders.map((at) => join(at, name)),
  );
  const path = process.env.CHROMIUM ?? paths.find(existsSync);
  assert.ok(path, "no chromium on PATH; install it, or name it in $CHROMIUM");
  return path;
}

export function character(file) {
  return join(CORPUS, "characters", file);
}

/**
 * A server, a client of it, and `open` for viewer pages, all of which end with the test `t`.
 * An error in a page's console fails the test, unless the test takes it out of the page's `errors`.
 * With `recording`, its pages can give the `vertices` that they draw. `flags` are further ones of Chromium's.
 * `start` starts the server.
 */
export async function setUp(t, serveArgs = [], { recording = false, flags = [], start = serve } = {}) {
  const browser = await chromium.launch({ executablePath: findChromium(), args: [...FLAGS, ...flags] });
  // Node runs no later clean-up once one has thrown, and an open browser would hold up the whole suite.
  t.signal.addEventListener("abort", () => browser.close());
  const pages = [];
  let errors = [];
  t.after(async () => {
    errors = pages.flatMap((page) => page.errors);
    await browser.close();
  });
  const server = await start(t, serveArgs);
  t.after(() => assert.deepEqual(errors, [], "errors in the page's console"));

  async function open(query = "", device = DESKTOP, { url } = server) {
    const page = new ViewerPage(await browser.newPage(device));
    pages.push(page);
    if (recording) await page.page.addInitScript(recordOutputs);
    await page.page.goto(`${url}/${query}`);
    return page;
  }
  return { server, client: await connect(server.url.replace("https:", "http:")), open };
}

/** The built-in mannequin alone and at rest in the room "still", so that its pages draw only what a test changes. */
export async function setUpStill(t, settings = {}) {
  const { server, client, open } = await setUp(t, ["builtin:pose"]);
  const [{ rig }] = (await client.call("actor.list")).actors;
  const room = "still";
  await client.call("room.create", { room, ...settings });
  await client.call("actor.add", { room, actor: "figure", rig });
  const call = (method, params) => client.call(method, { room, ...params });
  async function openStill(device) {
    const viewer = await open(`?room=${room}`, device);
    if (settings.clock === "manual") {
      await viewer.says("Waiting for this room to be stepped");
      await call("room.step");
    }
    return viewer.showing("figure");
  }
  return { server, client, rig, call, open: openStill };
}
