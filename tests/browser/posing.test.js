import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { PHONE, setUpStill } from "./support/browser.js";
import { assertWithin, between, distance, eventually } from "./support/viewer-page.js";

const actor = "figure";
const offset = ([x, y], right, down) => [x + right, y + down];

test("hovering names a bone, one gesture pulls it, the stage orbits, and the target can be removed", async (t) => {
  const { call, open } = await setUpStill(t);
  const viewer = await open();
  const foot = await viewer.pixelOfBone(actor, "leftFoot");
  await viewer.page.mouse.move(...foot);
  await viewer.says("leftFoot");

  const camera = await viewer.camera();
  await viewer.drag(foot, offset(foot, 30, -60));
  await eventually(async () =>
    assertWithin(2, await viewer.pixelOfBone(actor, "leftFoot"), offset(foot, 30, -60), "foot"),
  );
  assert.deepEqual(await viewer.camera(), camera);

  await viewer.page.getByRole("button", { name: "Remove leftFoot" }).click();
  await viewer.handle("leftFoot").waitFor({ state: "detached" });
  assert.deepEqual(await call("solver.list", { actor }), { solvers: [] });
  await eventually(async () => assertWithin(0.1, await viewer.pixelOfBone(actor, "leftFoot"), foot, "foot"));

  await viewer.drag([40, 200], [120, 200]);
  assert.ok(distance(await viewer.camera(), camera) > 1);
  assert.deepEqual(await call("target.list"), { targets: [] });
});

test("on the skeleton a joint gets a short chain, and the hips get words", async (t) => {
  const { call, open } = await setUpStill(t);
  const viewer = await open();
  await viewer.page.getByRole("button", { name: "Skeleton" }).click();
  await viewer.page.mouse.click(...(await viewer.pixelOfBone(actor, "hips")));
  await viewer.says('"hips" cannot have a target');

  await viewer.page.mouse.click(...(await viewer.pixelOfBone(actor, "leftLowerLeg")));
  await viewer.handle("leftLowerLeg").waitFor();
  const { solvers } = await call("solver.list", { actor });
  assert.deepEqual(
    solvers.map(({ type, root, tip }) => [type, root, tip]),
    [["ccd", "leftUpperLeg", "leftLowerLeg"]],
  );
});

test("a target that another client holds looks so, and refuses dragging and removal in words", async (t) => {
  const { call, open } = await setUpStill(t);
  await call("target.add", { target: "ball", position: [0.6, 1, 0] });
  await call("target.claim", { target: "ball", ttl: 600 });
  const viewer = await open();
  await viewer.handle("ball").getByText("held by someone else").waitFor();

  const at = await viewer.pixelOfHandle("ball");
  await viewer.drag(at, offset(at, 50, 0));
  await viewer.says('Someone else is holding "ball"');
  await viewer.page.getByRole("button", { name: "Remove ball" }).click();
  assert.deepEqual(await viewer.pixelOfHandle("ball"), at);
  assert.deepEqual((await call("target.describe", { target: "ball" })).position, [0.6, 1, 0]);

  await call("target.release", { target: "ball" });
  await viewer.page.locator('.handle[data-holder="nobody"]').press("ArrowUp");
  await eventually(async () => assert.ok((await call("target.describe", { target: "ball" })).position[1] > 1.01));
  await viewer.handle("ball").press("Delete");
  await eventually(async () => assert.deepEqual(await call("target.list"), { targets: [] }));
});

test("an attached target stays attached, and moves are sent once an animation frame at most", async (t) => {
  const { call, open } = await setUpStill(t);
  await call("actor.set", { actor, rotation: [0, 0.6, 0, 0.8], scale: 2 });
  const frame = { actor, bone: "leftLowerArm" };
  await call("target.add", { target: "charm", position: [0.2, 0.2, 0], frame });
  const viewer = await open();
  const at = await viewer.pixelOfHandle("charm");
  await viewer.pull(at, offset(at, 10, 0));
  await eventually(async () => assert.notEqual((await call("target.describe", { target: "charm" })).holder, null));

  const sent = await viewer.page.evaluate(async ([x, y]) => {
    const nextFrame = () => new Promise(requestAnimationFrame);
    await nextFrame();
    const messages = [];
    const { send } = WebSocket.prototype;
    WebSocket.prototype.send = function (text) {
      messages.push(JSON.parse(text));
      send.call(this, text);
    };
    for (let step = 1; step <= 40; step++) {
      const move = { pointerId: 1, buttons: 1, clientX: x + step, clientY: y - step };
      document.getElementById("viewport").dispatchEvent(new PointerEvent("pointermove", move));
    }
    await nextFrame();
    return messages.filter(({ method }) => method === "target.set").map((message) => "id" in message);
  }, at);
  assert.deepEqual(sent, [false], "forty moves make one notification");

  await viewer.page.mouse.up();
  await eventually(async () => {
    const target = await call("target.describe", { target: "charm" });
    assert.deepEqual(target.frame, frame);
    assertWithin(1, await viewer.pixelOf(target.world.position), offset(at, 40, -40), "the target");
  });
});

test("on a phone the page fits, a finger pulls a hand, and a pinch that starts on the body only zooms", async (t) => {
  const { call, open } = await setUpStill(t);
  const viewer = await open(PHONE);
  assert.equal(await viewer.page.evaluate(() => document.documentElement.scrollWidth), PHONE.viewport.width);

  const hand = await viewer.bone(actor, "leftHand");
  const from = await viewer.pixelOf(between(hand, await viewer.bone(actor, "leftMiddleProximal")));
  const screen = await viewer.page.context().newCDPSession(viewer.page);
  const touch = (type, ...points) =>
    screen.send("Input.dispatchTouchEvent", { type, touchPoints: points.map(([x, y], id) => ({ x, y, id })) });
  await touch("touchStart", from);
  for (const share of [0.5, 1]) await touch("touchMove", offset(from, -30 * share, -50 * share));
  await touch("touchEnd");

  const goal = offset(await viewer.pixelOf(hand), -30, -50);
  await eventually(async () => {
    assertWithin(2, await viewer.pixelOfBone(actor, "leftHand"), goal, "hand");
    assert.equal((await call("target.describe", { target: "leftHand" })).holder, null);
  });

  const [knee, camera] = [await viewer.pixelOfBone(actor, "leftLowerLeg"), await viewer.camera()];
  await touch("touchStart", knee);
  await touch("touchStart", knee, offset(knee, 0, -80));
  await touch("touchMove", offset(knee, 0, 30), offset(knee, 0, -120));
  await touch("touchEnd");
  await eventually(async () => assert.ok(distance(await viewer.camera(), camera) > 1));
  assert.equal((await call("target.list")).targets.length, 1);
});

test("a bone that a solver brings to a target moves that one, and a gaze is moved by its handle alone", async (t) => {
  const { call, open } = await setUpStill(t);
  const effectors = ["leftHand", "rightFoot", "hips"].map((bone) => ({ bone, target: `${bone} goal` }));
  await call("solver.add", { actor, solver: "body", type: "full_body", effectors });
  await call("solver.add", {
    actor,
    solver: "arm",
    type: "fabrik",
    root: "rightUpperArm",
    tip: "rightHand",
    target: "reach",
  });
  await call("solver.add", { actor, solver: "gaze", type: "look_at", target: "sight" });
  const viewer = await open();
  const solvers = async () => (await call("solver.list", { actor })).solvers;
  const placeOf = async (target) => (await call("target.describe", { target })).position;

  // The body glides after each pull.
  const pixelAtRest = (bone) =>
    eventually(async () => {
      const before = await viewer.pixelOfBone(actor, bone);
      await sleep(400);
      await viewer.settled();
      assertWithin(0.2, await viewer.pixelOfBone(actor, bone), before, bone);
      return before;
    });

  // With the handles out of the way, it is the body that is pressed.
  await viewer.page.locator("#handles").evaluate((layer) => layer.style.setProperty("pointer-events", "none"));
  for (const [target, bone] of Object.entries({
    reach: "rightHand",
    "leftHand goal": "leftHand",
    "hips goal": "hips",
  })) {
    const before = await placeOf(target);
    const at = await pixelAtRest(bone);
    await viewer.drag(at, offset(at, 0, 15));
    await eventually(async () => assert.ok(distance(await placeOf(target), before) > 0.05, target));
  }
  assert.equal((await solvers()).length, 3);

  const sight = await placeOf("sight");
  await viewer.page.mouse.click(...offset(await pixelAtRest("head"), 0, -8));
  await viewer.handle("head").waitFor();
  assert.deepEqual(await placeOf("sight"), sight);
  await viewer.handle("sight").press("ArrowUp");
  await eventually(async () => assert.ok((await placeOf("sight"))[1] > sight[1]));

  await viewer.page.getByRole("button", { name: "Remove rightFoot goal" }).click();
  await eventually(async () => {
    const [body] = await solvers();
    assert.deepEqual(
      body.effectors.map(({ bone }) => bone),
      ["leftHand", "hips"],
    );
  });
});
