// Files that are dropped on one page, or opened with its button, show in another.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ROOT } from "../e2e/support/server.js";
import { writeTube } from "../e2e/support/tube.js";
import { setUpStill } from "./support/browser.js";
import { distance, eventually, isStage } from "./support/viewer-page.js";

/** The tube as a .gltf and a .bin. */
function splitTube(t) {
  const model = JSON.parse(readFileSync(writeTube(t)));
  const keys = Buffer.from(model.buffers[0].uri.split(",")[1], "base64");
  model.buffers[0].uri = "data/tube%20keys.bin";
  model.animations.reverse();
  return { "tube.gltf": Buffer.from(JSON.stringify(model)), "tube keys.bin": keys };
}

async function drop({ page }, files) {
  const dataTransfer = await page.evaluateHandle(
    (files) => {
      const transfer = new DataTransfer();
      for (const [name, bytes] of files) transfer.items.add(new File([Uint8Array.from(bytes)], name));
      return transfer;
    },
    Object.entries(files).map(([name, bytes]) => [name, [...bytes]]),
  );
  await page.dispatchEvent("#canvas", "dragover", { dataTransfer });
  await page.getByText("Drop a model").waitFor();
  await page.dispatchEvent("#drop-zone", "drop", { dataTransfer });
}

const reports = ({ page }, words) => page.locator("#upload").filter({ hasText: words }).waitFor();

test("a model and motion that one page opens show in another, which can remove the model", async (t) => {
  const { client, call, open } = await setUpStill(t);
  const [first, second] = [await open(), await open()];
  const files = splitTube(t);

  await drop(first, { "tube.gltf": files["tube.gltf"] });
  await reports(first, '"tube.gltf" needs "tube keys.bin"');
  await drop(first, { "<b>notes.txt": Buffer.from("no model") });
  await reports(first, "<b>notes.txt: it is not");
  assert.match(first.errors.pop(), /422/);

  await drop(first, files);
  await reports(first, "tube plays slid.");
  await second.showing("figure", "tube");
  await eventually(async () => {
    const [x, y, z] = await second.bone("tube", "bone4");
    assert.ok(x > 0.8, "the tube stands in the figure");
    // Its first clip slides it by 1.
    assert.ok(!isStage((await second.colors(await second.pixelOf([x + 1, y, z])))[0]), "the tube is not drawn");
  });

  const hand = await second.bone("figure", "leftHand");
  const [chooser] = await Promise.all([
    first.page.waitForEvent("filechooser"),
    first.page.getByRole("button", { name: "Open a model" }).click(),
  ]);
  await chooser.setFiles(join(ROOT, "tests/fuzz/seeds/bvh/humanoid.bvh"));
  await reports(first, "figure plays humanoid.");
  await eventually(async () => assert.ok(distance(await second.bone("figure", "leftHand"), hand) > 0.05));

  await second.page.getByRole("button", { name: "Remove tube" }).click();
  await first.page.waitForFunction(() => !viewer.visit.cast.figures.has("tube"));
  assert.equal((await call("actor.list")).actors.length, 1);
  await eventually(async () => assert.ok((await client.call("rig.list")).rigs.every(({ rig }) => rig !== "tube")));
});
