// An emulated headset drives a character and an arm.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Matrix4, Quaternion, Vector3 } from "three";
import { setUpCell } from "./support/arm-room.js";
import { setUpStill } from "./support/browser.js";
import { Headset, TINY } from "./support/headset.js";
import { assertWithin, eventually } from "./support/viewer-page.js";

const turn = (axis, angle) => new Quaternion().setFromAxisAngle(new Vector3(...axis), angle);

test("a headset and its controllers drive a character's head and hands", async (t) => {
  const { client, rig, call, open } = await setUpStill(t, { clock: "manual" });
  await client.call("room.pause");
  const viewer = await open(TINY);
  assert.equal(await viewer.page.locator("#vr").count(), 0, "no button without a headset");
  const until = (check) => eventually(() => call("room.step", { ticks: 10 }).then(check));
  const before = await call("actor.describe", { actor: "figure" });
  const { bones } = await client.call("rig.describe", { rig });
  const headset = await Headset.on(viewer);
  await headset.enter();
  await until(async () => assert.match(await headset.words(), /You are figure/));

  /** Each bone's pose on the server, in the axes of what tracks it. */
  async function mounts() {
    const pose = await call("actor.pose", { actor: "figure" });
    const found = [];
    for (const [part, role] of Object.entries({ head: "head", left: "leftHand", right: "rightHand" })) {
      const { position, rotation } = await headset.inRoom(part);
      const bone = new Matrix4().fromArray(pose.bones[bones.findIndex((each) => each.role === role)].matrix);
      const mount = new Matrix4()
        .compose(position, rotation, new Vector3(1, 1, 1))
        .invert()
        .multiply(bone);
      found.push({
        role,
        position: mount.elements.slice(12, 15),
        rotation: new Quaternion().setFromRotationMatrix(mount),
      });
    }
    return found;
  }
  await headset.move("left", [-0.25, 1.2, -0.3]);
  await headset.move("right", [0.25, 1.2, -0.3]);
  await call("room.step", { ticks: 120 });
  const first = await until(async () => {
    const found = await mounts();
    for (const { role, position } of found) assertWithin(0.15, position, [0, 0, 0], role);
    return found;
  });
  await assert.rejects(call("target.set", { target: "figure.headset.head", position: [0, 0, 0] }), { code: -32003 });

  assert.deepEqual(await headset.countSent("figure.headset.head", 4), [1, 1, 1, 1]);

  // The wearer walks a metre, turns left, stoops, and turns each hand.
  const left = turn([0, 1, 0], Math.PI / 2);
  await headset.move(
    "head",
    [1, 1.45, 0],
    left
      .clone()
      .multiply(turn([1, 0, 0], -0.3))
      .toArray(),
  );
  await headset.move(
    "left",
    [0.7, 1.3, 0.3],
    left
      .clone()
      .multiply(turn([0, 0, 1], 0.4))
      .toArray(),
  );
  await headset.move(
    "right",
    [0.75, 1, -0.2],
    left
      .clone()
      .multiply(turn([1, 0, 0], -0.3))
      .toArray(),
  );
  await until(async () => {
    for (const [index, { role, position, rotation }] of (await mounts()).entries()) {
      assertWithin(0.002, position, first[index].position, role);
      assert.ok(rotation.angleTo(first[index].rotation) < 0.02, `${role} turns with its tracker`);
    }
  });
  const head = bones.find(({ role }) => role === "head").name;
  const headSize = () =>
    viewer.page.evaluate(
      (head) => viewer.visit.cast.figures.get("figure").bone(head).matrixWorld.getMaxScaleOnAxis(),
      head,
    );
  assert.ok((await headSize()) < 0.01, "the wearer does not see the head");

  // The page reconnects, and takes the character again.
  const wearer = async () => (await call("target.describe", { target: "figure.headset.head" })).holder;
  const lost = await wearer();
  await viewer.page.evaluate(() => viewer.visit.session.client.close());
  await until(async () => assert.ok((await wearer()) > lost && (await headSize()) < 0.01));

  await headset.leave();
  await until(async () => {
    assert.deepEqual(await call("actor.describe", { actor: "figure" }), before);
    assert.deepEqual((await call("target.list")).targets, []);
    assert.ok((await headSize()) > 0.99);
  });
  await viewer.page.getByRole("button", { name: "Enter VR" }).waitFor();
});

test("a controller drives an arm only while its grip is squeezed", async (t) => {
  const { open, call, until, tool, holder, reason, toolAt, gripperAt } = await setUpCell(t);
  const headset = await Headset.on(await open("?room=cell", TINY));
  const says = (words) => until(async () => assert.match(await headset.words(), words));
  const squeeze = (value) => headset.press("right", "squeeze", value);
  async function takeHold() {
    await squeeze(0);
    await squeeze(1);
    await reason("none");
  }
  await headset.enter();
  await says(/Squeeze a grip/);
  const start = await tool();
  await headset.move("right", [0.2, 1.2, -0.3]);
  await takeHold();
  await toolAt(start.position);
  const from = await headset.inRoom("right");
  await headset.move("right", [0.26, 1.16, -0.33], turn([0, 1, 0], 0.3).toArray());
  const to = await headset.inRoom("right");
  const moved = to.position.clone().sub(from.position);
  assert.ok(Math.abs(moved.length() - 0.08) < 0.02, "the room is at life size");
  const reached = moved.add(new Vector3(...start.position)).toArray();
  await toolAt(reached);
  const turned = turn([0, 1, 0], 0.3).multiply(new Quaternion(...start.rotation));
  await until(async () => assert.ok(turned.angleTo(new Quaternion(...(await tool()).rotation)) < 1e-3));
  await assert.rejects(call("target.set", { target: "hand", position: [0, 0, 0] }), { code: -32003 });
  await headset.press("right", "trigger", 0.75);
  await gripperAt(0.03);

  // The hand goes back with the grip open. Squeezing again moves nothing, and drops nothing.
  await squeeze(0);
  await reason("released");
  await headset.press("right", "trigger", 0);
  await headset.move("right", [0, 1.3, -0.2]);
  await takeHold();
  await call("room.step", { ticks: 60 });
  await toolAt(reached);
  await gripperAt(0.03);

  await headset.does(() => setTracked("right", false));
  await reason("released");
  await says(/Tracking was lost/);
  await headset.does(() => setTracked("right", true));
  assert.equal(await holder(), null, "a grip that is still squeezed does not take the arm again");

  await takeHold();
  await headset.page.evaluate(() => device.updateVisibilityState("hidden"));
  await reason("released");
  await headset.does(() => device.updateVisibilityState("visible"));

  await takeHold();
  await headset.click("left", "y-button");
  await reason("stopped");
  await says(/stopped; reset to go on\nTo reset, pull a trigger/);
  await headset.press("left", "trigger", 1);
  await headset.click("left", "x-button");
  await until(async () => assert.equal((await call("actor.describe", { actor: "robot" })).robot.stopped, null));

  await call("target.claim", { target: "hand" });
  await squeeze(0);
  await squeeze(1);
  await says(/Someone else is holding "hand"/);
  await call("target.release", { target: "hand" });

  await takeHold();
  await headset.leave();
  await reason("released");
  assert.equal(await holder(), null);
});
