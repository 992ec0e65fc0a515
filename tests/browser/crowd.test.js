// Many actors of one rig: drawn with instancing, and as each would be by itself.
import assert from "node:assert/strict";
import { test } from "node:test";
import { avatar, writeFiles } from "../e2e/support/avatar.js";
import { needsCorpus } from "../e2e/support/server.js";
import { writeTube } from "../e2e/support/tube.js";
import { character, setUp } from "./support/browser.js";
import { writeTriangle } from "./support/triangle.js";
import { assertWithin, distance, eventually } from "./support/viewer-page.js";

const CROWD_FROM = 24;
const SMALL = { viewport: { width: 480, height: 480 } };

/** A manual room with `count` actors of the main room's rig, in rows of 20. `more` gives each one's other settings. */
async function setUpCrowd(t, args, count, { spacing = 1.5, device, more = () => ({}) } = {}) {
  const { client, open } = await setUp(t, args);
  const [{ rig }] = (await client.call("actor.list")).actors;
  const room = "r";
  const call = (method, params) => client.call(method, { room, ...params });
  await call("room.create", { clock: "manual" });
  for (let index = 0; index < count; index++) {
    const position = [spacing * (index % 20), 0, -spacing * Math.floor(index / 20)];
    await call("actor.add", { actor: `a${index}`, rig, position, ...more(index) });
  }
  const viewer = await open(`?room=${room}`, device);
  await viewer.says("Waiting for this room to be stepped");
  async function step() {
    const { tick } = await call("room.step");
    await viewer.page.waitForFunction((tick) => viewer.visit.session.stream.shown?.tick === tick, tick);
    await viewer.showing("a1");
    await viewer.settled();
  }
  await step();
  return { call, step, viewer, page: viewer.page };
}

async function boneOf(call, actor, name) {
  const { bones } = await call("actor.pose", { actor, space: "world" });
  return { name, position: bones.find((bone) => bone.name === name).matrix.slice(12, 15) };
}

const singledOut = (page) => page.evaluate(() => [...viewer.visit.cast.figures.keys()]);

/** Runs in the page. Draws an actor in its crowd and then by itself, and counts pixels. */
function compareWithItself([actor, zoom]) {
  const { stage, selection, visit } = viewer;
  function picture() {
    viewer.redraw();
    viewer.draw();
    const canvas = stage.renderer.domElement;
    const context = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
    context.drawImage(canvas, 0, 0);
    return context.getImageData(0, 0, canvas.width, canvas.height).data;
  }
  function differing(a, b) {
    let count = 0;
    for (let at = 0; at < a.length; at += 4) {
      if ([0, 1, 2, 3].some((part) => Math.abs(a[at + part] - b[at + part]) > 24)) count++;
    }
    return count;
  }
  selection.choose(null);
  stage.frame(visit.cast.boundsOf(actor));
  stage.view.controls.dollyIn(1 / zoom);
  const instanced = picture();
  const figures = [visit.cast.figures.size];
  selection.choose(actor);
  const alone = picture();
  figures.push(visit.cast.figures.size);
  visit.cast.figures.get(actor).visible = false;
  const without = picture();
  selection.choose(null);
  const areas = [instanced, alone].map((each) => differing(each, without));
  return { figures, areas, differing: differing(instanced, alone) };
}

async function assertLooksTheSame(t, page, actor, what, share = 0.01) {
  const { figures, areas, differing } = await page.evaluate(compareWithItself, [actor, 1]);
  const covered = areas[1];
  t.diagnostic(`${what}: ${differing} of ${covered} pixels differ`);
  assert.deepEqual(figures, [0, 1]);
  assert.ok(covered > 1000, `${what} covers only ${covered} pixels`);
  assert.ok(differing <= share * covered, `${what}: ${differing} of ${covered} pixels differ`);
}

test("a crowd takes few draw calls, and the page lists, labels and singles out only a few of it", async (t) => {
  const more = (index) => ({ data: { label: `No. ${index}` } });
  const { call, step, viewer, page } = await setUpCrowd(t, ["builtin:pose"], 300, { more });
  const { calls, triangles } = await page.evaluate(() => viewer.stage.renderer.info.render);
  assert.ok(calls <= 40, `${calls} draw calls`);
  assert.ok(triangles > 20_000 && triangles < 500_000, `${triangles} triangles`);
  assert.deepEqual(await singledOut(page), []);
  assert.equal(await page.locator("#actors > details").count(), 40);
  assert.equal(await page.locator(".caption").count(), 32);
  const pictures = await viewer.pictures();
  await step();
  assert.equal(await viewer.pictures(), pictures, "a crowd that stands still was drawn again");

  await page.getByRole("searchbox", { name: "Search actors" }).fill("a29");
  assert.equal(await page.locator("#actors > details").count(), 11);
  await page.getByRole("searchbox", { name: "Search actors" }).fill("");
  await page.getByText("And 260 more.").waitFor();

  // From afar, a drag on a body looks around, and a click chooses it.
  const chest = () => viewer.pixelOf([13.5, 1.3, -10.5]);
  const [camera, from] = [await viewer.camera(), await chest()];
  await viewer.drag(from, [from[0] + 12, from[1]]);
  assert.ok(distance(await viewer.camera(), camera) > 0.5);
  await page.mouse.click(...(await chest()));
  await page.mouse.move(800, 20);
  const chosen = await page.evaluate(() => viewer.selection.actor);
  await eventually(async () => assert.deepEqual(await singledOut(page), [chosen]));
  assert.equal(await page.locator("#actors summary > :first-child").first().textContent(), chosen);
  assert.deepEqual((await call("target.list")).targets, []);

  // From near, any of them can be posed.
  await page.evaluate(() => {
    viewer.stage.frame(viewer.visit.cast.boundsOf("a5"));
    viewer.stage.view.controls.dollyIn(1);
    viewer.redraw();
  });
  await viewer.settled();
  const bone = await boneOf(call, "a5", "leftHand");
  const hand = await viewer.pixelOf(bone.position);
  const goal = [hand[0] - 20, hand[1] - 50];
  await viewer.drag(hand, goal);
  await page.evaluate(() => viewer.selection.choose("a5"));
  await eventually(async () => {
    await step();
    assertWithin(15, await viewer.pixelOfBone("a5", bone.name), goal, "the hand");
  });
});

test("a large room's stream follows the camera, and is exact again once the room is small", async (t) => {
  const { client, open } = await setUp(t, [writeTriangle(t)]);
  await client.call("actor.spawn", { group: "extra", like: "triangle", count: 99, spacing: 20 });
  const viewer = await (await open("", SMALL)).showing("extra.98");
  async function positionStep() {
    const { streams } = await viewer.page.evaluate(() => viewer.visit.session.client.call("stream.list"));
    const { stream, steps } = await viewer.page.evaluate(() => viewer.visit.session.stream.shown.layout);
    assert.deepEqual(
      streams.map((each) => each.stream),
      [stream],
    );
    return steps.position;
  }
  await eventually(async () => assert.ok((await positionStep()) > 1e-5));
  const moved = await viewer.page.evaluate(
    () =>
      new Promise((resolve) => {
        const { view } = viewer.stage;
        viewer.visit.session.client.on("call", ({ params }) => {
          const position = params?.position ?? params?.around?.position;
          if (position) resolve([position, view.camera.position.toArray()]);
        });
        view.controls.dollyOut(0.3);
      }),
  );
  assertWithin(1e-6, ...moved, "the stream's centre");
  await client.call("actor.despawn", { group: "extra" });
  await eventually(async () => assert.ok((await positionStep()) < 1e-5));
});

test("a tinted mannequin looks the same in a crowd, from near and from afar, and when the crowd ends", async (t) => {
  const more = (index) => ({ data: { tint: index === 3 ? "#ff2010" : ["#2040ff", "#20ff40"] } });
  const { call, step, viewer, page } = await setUpCrowd(t, ["builtin:pose"], CROWD_FROM, {
    more,
    spacing: 9,
    device: SMALL,
  });
  await call("actor.play", { actor: "a3", clip: "run", time: 0.2 });
  await step();
  await assertLooksTheSame(t, page, "a3", "from near", 0.08);
  // From afar nearly every pixel is on an edge, so it is the area that counts.
  const { areas } = await page.evaluate(compareWithItself, ["a3", 0.2]);
  assert.ok(areas[1] > 100 && Math.abs(areas[0] / areas[1] - 1) < 0.2, `it covers ${areas.join(" and ")} pixels`);

  await page.evaluate(compareWithItself, ["a3", 1]);
  const bone = await boneOf(call, "a3", "upperChest");
  async function strongestColor() {
    await viewer.settled();
    const [color] = await viewer.colors(await viewer.pixelOf(bone.position));
    return color.indexOf(Math.max(...color));
  }
  assert.equal(await strongestColor(), 0);
  await call("actor.set", { actor: "a3", data: { tint: "#1020ff" } });
  await eventually(async () => {
    await step();
    assert.equal(await strongestColor(), 2);
  });
  await call("actor.remove", { actor: "a0" });
  await step();
  assert.equal((await singledOut(page)).length, CROWD_FROM - 1);
  assert.equal(await strongestColor(), 2);
});

test("morphs, stretched bones and each skinning method look the same in a crowd", async (t) => {
  const { call, step, page } = await setUpCrowd(t, [writeTube(t)], CROWD_FROM, { device: SMALL, spacing: 3 });
  await call("actor.play", { actor: "a3", clip: "stretched" });
  await call("morph.set", { actor: "a3", morphs: { swell: 1 } });
  for (const skinning of ["linear", "rigid", "dual_quaternion"]) {
    await call("actor.set", { actor: "a3", skinning });
    await step();
    await assertLooksTheSame(t, page, "a3", skinning);
  }
});

test("a mirrored mesh with no skin looks the same in a crowd", async (t) => {
  const { page } = await setUpCrowd(t, [writeTriangle(t, { scale: [-1, 1, 1] })], CROWD_FROM, { device: SMALL });
  await assertLooksTheSame(t, page, "a3", "the triangle");
});

test("an MToon face with an outline and an expression looks the same in a crowd", async (t) => {
  const file = avatar();
  const mtoon = { specVersion: "1.0", outlineWidthMode: "worldCoordinates", outlineWidthFactor: 0.01 };
  file.materials[0].extensions.VRMC_materials_mtoon = mtoon;
  file.extensionsUsed.push("VRMC_materials_mtoon");
  const path = `${writeFiles(t, { "toon.vrm": file })}/toon.vrm`;
  const { call, step, page } = await setUpCrowd(t, [path], CROWD_FROM, { device: SMALL });
  await call("morph.set", { actor: "a3", morphs: { angry: 1 } });
  await step();
  await assertLooksTheSame(t, page, "a3", "the face");
});

test("a VRM avatar looks the same in a crowd", needsCorpus, async (t) => {
  const { page } = await setUpCrowd(t, [character("Godette.vrm")], CROWD_FROM, { device: SMALL, spacing: 9 });
  await assertLooksTheSame(t, page, "a3", "Godette", 0.05);
});
