import assert from "node:assert/strict";
import { test } from "node:test";
import { avatar, writeFiles } from "../e2e/support/avatar.js";
import { setUp } from "./support/browser.js";
import { isRed } from "./support/triangle.js";
import { eventually } from "./support/viewer-page.js";

/** Its face is MToon with an outline, which glows red as it gets angry. */
function blushing() {
  const file = avatar();
  const VRMC_materials_mtoon = { specVersion: "1.0", outlineWidthMode: "worldCoordinates", outlineWidthFactor: 0.01 };
  file.materials[0].extensions.VRMC_materials_mtoon = VRMC_materials_mtoon;
  file.materials[0].pbrMetallicRoughness = { baseColorFactor: [0, 0, 0, 1] };
  file.extensionsUsed.push("VRMC_materials_mtoon");
  Object.assign(file.extensions.VRMC_vrm.expressions.preset.angry, {
    materialColorBinds: [{ material: 0, type: "emissionColor", targetValue: [1, 0, 0, 1] }],
    textureTransformBinds: [{ material: 0, offset: [0.5, 0] }],
  });
  const uri =
    "data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";
  file.materials[0].pbrMetallicRoughness.baseColorTexture = { index: 0 };
  return { ...file, images: [{ uri }], textures: [{ source: 0 }] };
}

test("an expression colours and shifts the MToon material of its own actor alone", async (t) => {
  const folder = writeFiles(t, { "calm.vrm": blushing() });
  const { client, open } = await setUp(t, [`${folder}/calm.vrm`]);
  await client.call("actor.add", { actor: "cross", rig: "calm", position: [1, 0, 0] });
  const viewer = await (await open()).showing("calm", "cross");
  async function reds() {
    const pixels = await Promise.all([0, 1].map((x) => viewer.pixelOf([x, 1.6, 0])));
    return (await viewer.colors(...pixels)).map(isRed);
  }
  const materials = (actor) =>
    viewer.page.evaluate(
      (actor) =>
        viewer.visit.cast.figures.get(actor).parts[0].object.material.map((m) => [m.isOutline, m.map.offset.x]),
      actor,
    );

  await client.call("morph.set", { actor: "cross", morphs: { angry: 0.7 } });
  await eventually(async () => assert.deepEqual(await reds(), [false, true]));
  assert.deepEqual((await materials("calm")).flat(), [false, 0, true, 0]);
  assert.deepEqual((await materials("cross")).flat(), [false, 0.5, true, 0.5]);
  await client.call("morph.clear", { actor: "cross" });
  await eventually(async () => assert.deepEqual(await reds(), [false, false]));
});
