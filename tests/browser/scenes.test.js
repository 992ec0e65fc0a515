// Scene files in the viewer: the built-in ones, and one that is saved while it is shown.
import assert from "node:assert/strict";
import { copyFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { scratchFolder } from "../e2e/support/folder.js";
import { writeTube } from "../e2e/support/tube.js";
import { setUp } from "./support/browser.js";
import { writeTriangle } from "./support/triangle.js";
import { assertWithin, distance, eventually } from "./support/viewer-page.js";

/** Runs in the page. The camera stays with a visitor's own character, and otherwise takes in every actor, or the middle of a crowd. */
function showsItsSubject() {
  const { session, cast } = viewer.visit;
  const own = [...session.room.actors.values()].find(({ owner }) => owner === session.id);
  return viewer.stage.view.shows(own ? cast.boundsOf(own.actor) : cast.focus());
}

test("every built-in scene is drawn whole, with its description and captions", async (t) => {
  const { client, open } = await setUp(t);
  const { rooms } = await client.call("room.list");
  assert.ok(rooms.length > 1);
  for (const { room, description } of rooms) {
    await client.call("room.pause", { room });
    const { actors } = await client.call("room.describe", { room });
    if (!actors.some(({ robot }) => robot)) await client.call("room.seek", { room, time: 1 });
    const viewer = await (await open(`?room=${room}`)).showing(...actors.map(({ actor }) => actor));
    const { page } = viewer;
    assert.equal(await page.locator("#description").textContent(), description);
    await eventually(async () => {
      assert.ok(await page.evaluate(showsItsSubject), `${room} is cut off`);
      const labels = actors.flatMap(({ data }) => data?.label ?? []);
      assert.deepEqual(await page.locator(".caption:visible").allTextContents(), labels, room);
    });
    await page.close();
  }
});

test("a page follows a saved scene and a saved model, and shows an error until it is mended", async (t) => {
  const folder = scratchFolder(t);
  const [scene, model] = ["scene.json", "model.gltf"].map((name) => join(folder, name));
  function save(description, settings) {
    const rigs = [{ rig: "r", path: "model.gltf" }];
    writeFileSync(
      scene,
      JSON.stringify({ version: 1, description, rigs, actors: [{ actor: "a", rig: "r", ...settings }] }),
    );
  }
  copyFileSync(writeTriangle(t), model);
  save("first");
  const { open } = await setUp(t, ["--watch", scene]);
  const viewer = await (await open()).showing("a");
  const { page } = viewer;
  const client = await page.evaluate(() => viewer.visit.session.id);
  const camera = await viewer.camera();

  save("<i>second</i>", { position: [0.1, 0, 0], data: { label: "moved" } });
  await page.locator("#description").getByText("<i>second</i>").waitFor();
  await page.getByText("moved").waitFor();
  await eventually(async () => assertWithin(1e-6, await viewer.bone("a", "plate"), [0.1, 0, 0], "the actor"));
  assert.deepEqual(await viewer.camera(), camera);

  save("third", { layers: [{ clip: "<b>gone</b>" }] });
  await page.locator("#fault", { hasText: "<b>gone</b>" }).waitFor();
  await page.getByRole("button", { name: "Pause" }).click();
  await page.getByRole("button", { name: "Resume" }).waitFor();
  assert.ok(await page.locator("#fault").isVisible());

  save("fourth", { scale: 0.01 });
  await page.locator("#fault").waitFor({ state: "hidden" });
  await eventually(async () => {
    assert.ok(distance(await viewer.pixelOf([0, 0, 0]), await viewer.pixelOf([0, 0.01, 0])) > 100);
  });

  copyFileSync(writeTube(t), model);
  await page.getByRole("slider", { name: "swell" }).waitFor();
  await eventually(async () => assertWithin(1e-6, await viewer.bone("a", "bone4"), [0, 0.01, 0], "the new model"));
  assert.equal(await page.evaluate(() => viewer.visit.session.id), client, "the page had to connect again");
});

test("a manual room can be scrubbed for as long as one likes", async (t) => {
  const { client, open } = await setUp(t, [writeTriangle(t)]);
  const room = "r";
  await client.call("room.create", { room, clock: "manual" });
  await client.call("actor.add", { room, actor: "a", rig: "triangle" });
  const { page } = await open(`?room=${room}`);
  for (let time = 1; time <= 6; time++) {
    await page.getByRole("slider", { name: "Time" }).fill(String(time));
    await page.getByText(`${time}.00 s`).waitFor();
  }
});
