import assert from "node:assert/strict";
import { test } from "node:test";
import { needsCorpus } from "../e2e/support/server.js";
import { character, setUp } from "./support/browser.js";
import { isRed, writeTriangle } from "./support/triangle.js";
import { assertWithin, between, distance, eventually, isStage } from "./support/viewer-page.js";

/** Which of the room's points show red. */
async function redAt(viewer, ...points) {
  const pixels = await Promise.all(points.map((point) => viewer.pixelOf(point)));
  return (await viewer.colors(...pixels)).map(isRed);
}

test(
  "Fox.glb is framed, textured and playing, and its clip can be chosen here or by another client",
  needsCorpus,
  async (t) => {
    const { client, open } = await setUp(t, [character("Fox.glb")]);
    const viewer = await (await open()).showing("Fox");
    const { bones, skins } = await client.call("rig.describe", { rig: "Fox" });
    const pixels = await Promise.all(skins[0].bones.map((bone) => viewer.pixelOfBone("Fox", bones[bone].name)));
    const { width, height } = await viewer.page.locator("#canvas").boundingBox();
    assert.ok(pixels.every(([x, y]) => x > 0 && x < width && y > 0 && y < height));
    const across = pixels.map(([x]) => x);
    assert.ok(Math.max(...across) - Math.min(...across) > width / 4);
    const [[red, green, blue]] = await viewer.colors(await viewer.pixelOfBone("Fox", "b_Spine01_02"));
    assert.ok(red > green && green > blue && red > 1.5 * blue, `the fox is not orange but ${[red, green, blue]}`);

    const chosen = (page, name) => page.page.getByRole("button", { name, pressed: true }).waitFor();
    await chosen(viewer, "Survey");
    const paw = await viewer.bone("Fox", "b_LeftHand_011");
    await viewer.page.getByRole("button", { name: "Run" }).click();
    await eventually(async () => assert.ok(distance(await viewer.bone("Fox", "b_LeftHand_011"), paw) > 20));
    assert.equal((await client.call("actor.describe", { actor: "Fox" })).layers[0].clip, "Run");
    await client.call("actor.play", { actor: "Fox", clip: "Walk", speed: 0 });
    await chosen(viewer, "Walk");
  },
);

test("an unskinned mesh follows its bone, for each actor of a rig, and a still room is not drawn again", async (t) => {
  const { client, open } = await setUp(t, [writeTriangle(t)]);
  await client.call("actor.add", { actor: "twin", rig: "triangle", position: [2, 0, 0] });
  const viewer = await (await open()).showing("triangle", "twin");
  const places = [
    [0.3, 0.3, 0],
    [1.3, 0.3, 0],
    [2.3, 0.3, 0],
  ];
  assert.deepEqual(await redAt(viewer, ...places), [true, false, true]);

  await client.call("bone.set", { actor: "triangle", bone: "arm.L", translation: [1, 0, 0] });
  await eventually(async () => assert.deepEqual(await redAt(viewer, ...places), [false, true, true]));
  await client.call("actor.remove", { actor: "twin" });
  await viewer.page.waitForFunction(() => viewer.visit.cast.figures.size === 1);

  const pictures = await viewer.pictures();
  const tick = await viewer.page.evaluate(() => viewer.visit.session.stream.latest.tick);
  await viewer.page.waitForFunction((tick) => viewer.visit.session.stream.latest.tick > tick + 30, tick);
  assert.equal(await viewer.pictures(), pictures);
});

test("a mirrored and sheared mesh shows its front, where its matrix puts it", async (t) => {
  const { client, open } = await setUp(t, [writeTriangle(t, { scale: [-3, 1, 1] })]);
  const eighthTurn = [0, 0, Math.sin(Math.PI / 8), Math.cos(Math.PI / 8)];
  await client.call("bone.set", { actor: "triangle", bone: "plate", rotation: eighthTurn });
  const viewer = await (await open()).showing("triangle");
  // The corners are now (0, 0) and (±2.12, 0.71), which no rotation and scale of the triangle gives.
  const places = [
    [-1.5, 0.62, 0],
    [1.5, 0.62, 0],
    [0, 0.85, 0],
    [1, 0.1, 0],
  ];
  await eventually(async () => assert.deepEqual(await redAt(viewer, ...places), [true, true, false, false]));
});

test("a rig with no model is drawn as a skeleton, framed, and its tip can be pulled", async (t) => {
  const { client, open } = await setUp(t, ["builtin:pose"]);
  const link = (name, parent) => ({ name, parent, translation: [240, 0, 0], rotation: [0, 0, 0.2, 0.98] });
  await client.call("rig.define", {
    rig: "chain",
    bones: [{ name: "a" }, link("b", "a"), link("c", "b"), link("d", "c")],
  });
  await client.call("room.create", { room: "r" });
  const viewer = await open("?room=r");
  await viewer.says("no actors yet");
  await client.call("actor.add", { room: "r", actor: "arm", rig: "chain" });
  await viewer.showing("arm");

  const [root, elbow, tip] = await Promise.all(["a", "b", "d"].map((bone) => viewer.pixelOfBone("arm", bone)));
  assert.ok(distance(root, tip) > 250);
  assert.deepEqual((await viewer.colors(between(root, elbow, 0.3), between(root, tip))).map(isStage), [false, true]);
  const goal = between(root, tip, 0.8);
  await viewer.drag(tip, goal);
  await eventually(async () => assertWithin(15, await viewer.pixelOfBone("arm", "d"), goal, "the tip"));
});
