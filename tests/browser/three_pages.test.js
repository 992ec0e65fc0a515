// Three people in one room, from their arrival to a restart of the server.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { connect } from "../../clients/js/dist/node.js";
import { scratchFolder } from "../e2e/support/folder.js";
import { serve } from "../e2e/support/server.js";
import { writeTube } from "../e2e/support/tube.js";
import { setUp } from "./support/browser.js";
import { across, enter, InspectorPage, shows } from "./support/inspector.js";
import { assertWithin, distance, eventually } from "./support/viewer-page.js";

const NAMES = ["Ada", "<img src=x onerror=alert(1)>", "Cy"];
const link = (name, parent) => ({ name, parent, translation: parent ? [0.5, 0, 0] : [0, 1, 0] });

/** Bare bones in a paused room, so that three pages have little to draw. */
const SCENE = {
  version: 1,
  paused: true,
  loop: 10,
  rigs: [{ rig: "limb", bones: [link("upper"), link("lower", "upper"), link("tip", "lower")] }],
  actors: [{ actor: "arm", rig: "limb", solvers: [{ solver: "reach", type: "two_bone", tip: "tip", target: "cup" }] }],
  targets: [{ target: "cup", position: [0.6, 1.3, 0] }],
};

async function rename({ page }, name) {
  await page.locator("#people summary").click();
  await page.getByRole("textbox", { name: "Your name" }).fill(name);
  await page.keyboard.press("Enter");
  await page.keyboard.press("Escape");
}

test("three pages share one stage", async (t) => {
  const scene = join(scratchFolder(t), "stage.json");
  writeFileSync(scene, JSON.stringify(SCENE));
  const { server, client, open } = await setUp(t, [scene]);
  const pages = [];
  const all = (check) => Promise.all(pages.map((viewer) => eventually(() => check(viewer))));
  const seesEveryone = async ({ page }) => {
    const names = await page.locator(".person > .name:not(.quiet)").allTextContents();
    assert.deepEqual(names.sort(), [...NAMES].sort());
  };
  const cup = () => client.call("target.describe", { target: "cup" });

  await t.test("each that joins sees who is there, by name and as text", async () => {
    for (const name of NAMES) {
      pages.push(await (await open()).showing("arm"));
      await rename(pages.at(-1), name);
    }
    await all(seesEveryone);
    await all(async ({ page }) => assert.equal(await page.locator("img[src=x]").count(), 0));
  });
  const [ada, bo, cy] = pages;

  await t.test("a target that one grabs is theirs, and another's grab is refused by name", async () => {
    const start = (await cup()).position;
    await ada.pull(await ada.pixelOfHandle("cup"), await ada.pixelOf([0.5, 0.7, 0]));
    await eventually(async () => assert.ok(distance((await cup()).position, start) > 0.4));
    for (const other of [bo, cy]) await other.handle("cup").getByText("held by Ada").waitFor();
    await all(async (viewer) => assertWithin(1e-3, await viewer.bone("arm", "tip"), (await cup()).position, "the tip"));

    const held = await cup();
    await bo.drag(await bo.pixelOfHandle("cup"), await bo.pixelOf(start));
    await bo.says('Ada is holding "cup"');
    assert.deepEqual(await cup(), held);

    await ada.page.mouse.up();
    await bo.page.locator('.handle[data-holder="nobody"]').waitFor();
    await bo.pull(await bo.pixelOfHandle("cup"), await bo.pixelOf(start));
    await cy.handle("cup").getByText(`held by ${NAMES[1]}`).waitFor();
    await bo.page.mouse.up();
    await all(async (viewer) => assertWithin(0.2, await viewer.bone("arm", "tip"), start, "the tip"));
  });

  await t.test("what one tunes shows in the others' inspectors and on their stages", async () => {
    const cards = [];
    for (const viewer of pages) cards.push(await (await InspectorPage.on(viewer)).card("Solver reach"));
    await enter(cards[2], "weight", 0);
    for (const card of cards) await shows(card, "weight", 0);
    await all(async (viewer) => assertWithin(1e-4, await viewer.bone("arm", "tip"), [1, 1, 0], "the tip"));
  });

  await t.test("a model that one uploads appears for all", async () => {
    await bo.page.locator("#files").setInputFiles(writeTube(t));
    for (const viewer of pages) await viewer.showing("arm", "tube");
  });

  await t.test("a scrub by one moves everyone's time", async () => {
    const slider = cy.page.getByRole("slider", { name: "Time", exact: true });
    await cy.drag(await across(slider, 0.2), await across(slider, 0.6));
    await all(async ({ page }) => {
      const { time, paused } = await client.call("room.describe");
      assert.ok(paused && Math.abs(time - 6) < 0.5, `the room is at ${time} s`);
      assert.equal(await page.evaluate(() => viewer.visit.session.stream.shown.time), time);
    });
  });

  await t.test("after a restart all are back under their names, and can go on", async () => {
    await server.stop();
    for (const viewer of pages) await viewer.says("The server cannot be reached");
    const again = await serve(t, [scene, "--listen", `${server.host}:${server.port}`]);
    const later = await connect(again.url);
    await eventually(async () => assert.equal((await later.call("room.describe")).people.length, 3));
    await all(seesEveryone);
    await all(async ({ page }) => assert.ok(await page.evaluate(() => !viewer.visit.cast.figures.has("tube"))));
    await cy.handle("cup").focus();
    await cy.page.keyboard.press("ArrowDown");
    await all(async (viewer) => {
      const { position } = await later.call("target.describe", { target: "cup" });
      assert.ok(position[1] < 1.3);
      assertWithin(1e-3, await viewer.bone("arm", "tip"), position, "the tip");
    });
    // The browser itself logs each attempt that finds no server. No page can keep it from that.
    for (const viewer of pages) {
      viewer.errors = viewer.errors.filter((error) => !error.startsWith("WebSocket connection to"));
      await viewer.page.close();
    }
  });
});
