// The main job: a hand dragged in one page moves in another.

import assert from "node:assert/strict";
import { test } from "node:test";
import { needsCorpus } from "../e2e/support/server.js";
import { character, setUp } from "./support/browser.js";
import { assertWithin, between, distance, eventually, isStage } from "./support/viewer-page.js";

const HANDLE_COLOR = [0x5f, 0xe0, 0xc8];

/** `reach` is where the hand goes, from its shoulder. */
async function dragHandInOnePageAndWatchAnother({ client, open }, { shoulder, elbow, hand, finger, reach }) {
  const [{ actor }] = (await client.call("actor.list")).actors;
  await client.call("actor.play", { actor, speed: 0 });
  const first = await (await open()).showing(actor);
  const second = await (await open()).showing(actor);
  const start = await second.bone(actor, hand);
  const goal = await first.pixelOf((await first.bone(actor, shoulder)).map((value, axis) => value + reach[axis]));
  assert.ok(isStage((await second.colors(goal))[0]), "the hand's goal is not empty to begin with");

  const palm = between(await first.bone(actor, hand), await first.bone(actor, finger));
  await first.page.mouse.click(...(await first.pixelOf(palm)));
  await second.handle(hand).waitFor();
  const { type, root, mid, tip } = await client.call("solver.describe", { actor, solver: hand });
  assert.deepEqual([type, root, mid, tip], ["two_bone", shoulder, elbow, hand]);

  const camera = await first.camera();
  await first.pull(await first.pixelOfHandle(hand), goal);
  await eventually(async () => assertWithin(2, await second.pixelOfHandle(hand), goal, "the second page's handle"));
  await second
    .handle(hand)
    .getByText(/held by \w+ \w+/)
    .waitFor();
  await first.page.mouse.up();
  assert.deepEqual(await first.camera(), camera);

  await eventually(async () => {
    const { position, holder } = await client.call("target.describe", { target: hand });
    assert.equal(holder, null);
    assertWithin(1e-3, await second.bone(actor, hand), position, "the second page's hand");
    assert.ok(distance(position, start) > 0.25);

    const [wrist, knuckle] = [await second.bone(actor, hand), await second.bone(actor, finger)];
    const forearm = between(wrist, await second.bone(actor, elbow));
    const pixels = await Promise.all([wrist, forearm, knuckle, start].map((point) => second.pixelOf(point)));
    const [onHandle, onForearm, onKnuckle, leftBehind] = await second.colors(...pixels);
    assertWithin(12, onHandle, HANDLE_COLOR, "the colour at the handle");
    assert.ok(!isStage(onForearm) && !isStage(onKnuckle), `no arm is drawn: ${onForearm} and ${onKnuckle}`);
    assert.ok(isStage(leftBehind), `${leftBehind} is still drawn where the hand was`);
  });
}

test("a hand of Mannequin.glb dragged in one page moves in the other", needsCorpus, async (t) => {
  await dragHandInOnePageAndWatchAnother(await setUp(t, [character("Mannequin.glb")]), {
    shoulder: "DEF-upper_arm.L",
    elbow: "DEF-forearm.L",
    hand: "DEF-hand.L",
    finger: "DEF-f_middle.01.L",
    reach: [0.25, 0.3, 0],
  });
});

test("a hand of the built-in mannequin dragged in one page moves in the other", async (t) => {
  await dragHandInOnePageAndWatchAnother(await setUp(t, ["builtin:pose"]), {
    shoulder: "rightUpperArm",
    elbow: "rightLowerArm",
    hand: "rightHand",
    finger: "rightMiddleProximal",
    reach: [-0.35, 0.1, 0.1],
  });
});
