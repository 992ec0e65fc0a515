// A headset's poses on any humanoid, and a trigger on any gripper. The viewer's modules run here, with no browser.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { Euler, Matrix4, Quaternion, Vector3 } from "three";
import { connect } from "../../clients/js/dist/node.js";
import { avatar, oldAvatar, writeFiles } from "../e2e/support/avatar.js";
import { CORPUS, needsCorpus, serve } from "../e2e/support/server.js";
import { character } from "./support/browser.js";
import { importViewer } from "./support/modules.js";
import { assertWithin, eventually } from "./support/viewer-page.js";

const { fitTo, Gripper, Puppet } = await importViewer("xr/fit.ts", "xr/puppet.ts", "robots/gripper.ts");

const room = "studio";
const actor = "figure";
const EYES = 1.7;

const pose = (position, ...turns) => ({
  position: new Vector3(...position),
  rotation: new Quaternion().setFromEuler(new Euler(...turns)),
});

/** A wearer with their forearms ahead and thumbs up, who has walked by `[x, z]` and turned about the vertical. */
function wearer([x, z] = [0, 0], turn = 0) {
  const body = pose([x, 0, z], 0, turn, 0);
  const carried = ({ position, rotation }) => ({
    position: position.applyQuaternion(body.rotation).add(body.position),
    rotation: rotation.premultiply(body.rotation),
  });
  const hand = (side) => ({ pose: carried(pose([0.25 * side, 1.15, -0.25], Math.PI / 2 - 0.5, 0, 0)) });
  return { head: carried(pose([0, EYES, 0], 0, 0, 0)), left: hand(-1), right: hand(1) };
}

async function setUpFigure(t, path, args = []) {
  const server = await serve(t, ["builtin:pose", ...args]);
  const call = (method, params) => client.call(method, { room, ...params });
  async function join() {
    const client = await connect(server.url);
    const stream = await client.play({ room });
    await client.call("room.step", { room });
    await eventually(() => assert.ok(stream.sample()));
    const session = { client, id: (await client.call("client.describe")).client, room: stream.room, stream };
    return {
      session,
      puppet: new Puppet(session, { figureOf: () => undefined }, stream.room.actors.get(actor), fitTo(rig)),
    };
  }
  const client = await connect(server.url);
  await client.call("rig.load", { rig: "worn", path, ...(path.includes("-cm") && { units: 0.01 }) });
  const rig = await client.call("rig.describe", { rig: "worn", rest: true });
  await call("room.create", { clock: "manual" });
  await call("actor.add", { actor, rig: "worn", position: [2, 0, 1], rotation: [0, Math.sin(0.4), 0, Math.cos(0.4)] });
  /** Each role's pose in the room. */
  async function roles() {
    const { bones } = await call("actor.pose", { actor });
    const poses = rig.bones.map(({ role }, index) => {
      const [position, rotation] = [new Vector3(), new Quaternion()];
      new Matrix4().fromArray(bones[index].matrix).decompose(position, rotation, new Vector3());
      return [role, { position, rotation }];
    });
    return Object.fromEntries(poses);
  }
  return { call, join, roles };
}

async function checkFollowing(t, path, args) {
  const { call, join, roles } = await setUpFigure(t, path, args);
  const { session, puppet } = await join();
  const [before, rest] = [await call("room.export"), await roles()];
  await puppet.take();
  const berth = puppet.place(wearer().head);
  assert.ok(Math.abs(berth.position.y) < 1e-6, "the floors are level");
  const facing = new Vector3(Math.sin(0.8), 0, Math.cos(0.8));

  for (const [walk, turn] of [
    [[0, 0], 0],
    [[1.5, -1], 2],
    [[-1, 0.5], -3],
  ]) {
    const tracking = wearer(walk, turn);
    puppet.step(tracking, berth);
    await session.client.call("room.step", { room, ticks: 120 });
    const now = await roles();
    const from = (start, end) => now[end].position.clone().sub(now[start].position).normalize();
    const eyes = berth.inRoom(tracking.head);
    const ahead = new Vector3(0, 0, -1).applyQuaternion(eyes.rotation);
    const near = (what, way, wanted, limit) =>
      assert.ok(way.angleTo(wanted) < limit, `${what} is ${way.angleTo(wanted)} off`);
    const gaze = facing.clone().applyQuaternion(rest.head.rotation.clone().invert()).applyQuaternion(now.head.rotation);
    near("the face", gaze, ahead, 0.06);
    near("the hips", from("rightUpperLeg", "leftUpperLeg").cross(new Vector3(0, 1, 0)), ahead, 0.3);
    assertWithin(0.2 * berth.scale, now.head.position.toArray(), eyes.position.toArray(), "the head");
    const feet = now.leftFoot.position.clone().lerp(now.rightFoot.position, 0.5);
    assertWithin(
      0.25 * berth.scale,
      feet.toArray(),
      eyes.position.clone().setY(rest.leftFoot.position.y).toArray(),
      "the feet",
    );
    for (const side of ["left", "right"]) {
      const hand = `${side}Hand`;
      const { position } = await call("target.describe", { target: `${actor}.headset.${hand}` });
      assertWithin(0.002, now[hand].position.toArray(), position, hand);
      const fist = berth.inRoom(tracking[side].pose).position;
      near("the way from the wrist to the controller", fist.sub(now[hand].position), ahead, 0.03);
      if (!now[`${side}LittleProximal`]) continue;
      near("the fingers", from(hand, `${side}MiddleProximal`), ahead, 0.06);
      near("the knuckles", from(`${side}LittleProximal`, `${side}IndexProximal`), new Vector3(0, 1, 0), 0.5);
    }
  }
  puppet.end();
  await eventually(async () => assert.deepEqual({ ...(await call("room.export")), time: 0 }, { ...before, time: 0 }));
}

test("the built-in mannequin follows a wearer who walks and turns, and is put back", (t) =>
  checkFollowing(t, "builtin:mannequin"));

for (const [name, make] of Object.entries({ "1.0": avatar, "0.x": oldAvatar })) {
  test(`so does a VRM ${name}`, (t) => checkFollowing(t, "a.vrm", ["--assets", writeFiles(t, { "a.vrm": make() })]));
}

for (const file of ["Mannequin.glb", "Mannequin-cm.glb", "HumanMale.vrm", "Godette.vrm"]) {
  test(`so does ${file}`, needsCorpus, (t) => checkFollowing(t, character(file), ["--assets", CORPUS]));
}

test("a second wearer is refused, until the first has lost their connection", async (t) => {
  const { call, join } = await setUpFigure(t, "builtin:mannequin");
  const first = await join();
  await first.puppet.take();
  const second = await join();
  await assert.rejects(second.puppet.take(), /Someone else is holding "figure.headset.head"/);
  first.session.client.close();
  await eventually(async () => {
    await call("room.step");
    await second.puppet.take();
  });
  assert.equal((await call("target.describe", { target: "figure.headset.head" })).holder, second.session.id);
});

const GRIPPERS = [
  ["builtin:arm", "tool", { gripper: 0.04 }, {}],
  ["panda.urdf", "panda_hand", { panda_finger_joint1: 0 }, needsCorpus],
  ["so101.urdf", "gripper_frame_link", { gripper: -0.174533 }, needsCorpus],
  ["ur5.urdf", "tool0", null, needsCorpus],
];
for (const [file, tip, closed, options] of GRIPPERS) {
  test(`the closed end of the gripper of ${file} is found, if it has one`, options, async (t) => {
    const builtIn = file.startsWith("builtin:");
    const client = await connect((await serve(t, builtIn ? [] : ["--assets", join(CORPUS, "robots")])).url);
    await client.call("rig.load", { rig: "robot", path: file });
    const gripper = Gripper.of(await client.call("rig.describe", { rig: "robot", rest: true }), { tip });
    assert.deepEqual(gripper?.goals(1) ?? null, closed);
  });
}
