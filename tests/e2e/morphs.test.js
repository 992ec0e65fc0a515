// Morph weights and skinned vertices, through a room's methods.
import assert from "node:assert/strict";
import { dirname } from "node:path";
import { test } from "node:test";
import { decodeBody } from "./support/frame.js";
import { assertNear, carry, compose, distance, turn } from "./support/maths.js";
import { openRoom, Visitor } from "./support/room.js";
import { CORPUS, needsCorpus, runSinew } from "./support/server.js";
import { writeTube } from "./support/tube.js";

const actor = "a";

/** A room with the tube as the actor "a". `weights` steps it, and gives swell, slide and shade. */
async function openTube(t) {
  const path = writeTube(t);
  const room = await openRoom(t, { args: ["--assets", dirname(path)] });
  await room.client.call("rig.load", { rig: "tube", path: "tube.gltf" });
  await room.call("actor.add", { actor, rig: "tube" });
  async function weights(ticks = 1) {
    await room.step(ticks);
    return Object.values((await room.call("actor.pose", { actor })).morphs);
  }
  return { path, room, weights };
}

test("a morph rests at its default, follows a clip, and is held over it until it is let go", async (t) => {
  const { room, weights } = await openTube(t);
  assert.deepEqual(await weights(), [0, 0, 0.25]);
  await room.call("actor.play", { actor, clip: "pulse" });
  assertNear(await weights(15), [0.25, 0, 0], 1e-6, "a quarter of the way");

  await room.call("morph.set", { actor, morphs: { swell: -2 } });
  await room.call("morph.set", { actor, morphs: { slide: 0.5 } });
  assert.deepEqual(await weights(), [-2, 0.5, 0]);
  assert.deepEqual((await room.call("actor.describe", { actor })).morphs, { swell: -2, slide: 0.5 });
  await room.call("morph.clear", { actor, morph: "swell" });
  assertNear(await weights(14), [0.5, 0.5, 0], 1e-6, "half way");

  await room.call("actor.stop", { actor });
  await room.call("morph.clear", { actor });
  assert.deepEqual(await weights(), [0, 0, 0.25]);
});

test("layers and fades blend morphs", async (t) => {
  const { room, weights } = await openTube(t);
  await room.call("actor.play", { actor, clip: "pulse", time: 0.8, speed: 0 });
  await room.call("actor.play", { actor, clip: "slid", layer: 1, weight: 0.25 });
  assertNear(await weights(), [0.6, 0.25, 0], 1e-6, "a layer at a quarter");
  await room.call("actor.stop", { actor, layer: 1 });
  await room.call("actor.play", { actor, clip: "slid", fade: 1 });
  assertNear(await weights(30), [0.4, 0.5, 0], 1e-6, "half way through a fade");
});

test("a mask counts a morph with the node of its mesh, and an additive layer adds to it", async (t) => {
  const { room, weights } = await openTube(t);
  await room.call("actor.play", { actor, clip: "pulse", time: 0.8, speed: 0 });
  await room.call("actor.play", { actor, clip: "slid", layer: 1, mask: "bone0" });
  assertNear(await weights(), [0.8, 0, 0], 1e-6, "a mask of the skeleton");
  await room.call("actor.play", { actor, clip: "slid", layer: 1, mask: "tube" });
  assertNear(await weights(), [0, 1, 0], 1e-6, "a mask of the mesh");
  await room.call("actor.play", { actor, clip: "pulse", layer: 2, time: 0.5, speed: 0, additive: true, weight: 0.5 });
  assertNear(await weights(), [0.25, 1, 0], 1e-6, "half of an additive layer");
});

test("a bad morph or weight is refused by name, and the others of its call are not set", async (t) => {
  const { room } = await openTube(t);
  const before = await room.hash();
  const refused = [
    ["morph.set", { morphs: { swell: 1, smile: 1 } }, /no morph.*"smile"/],
    ["morph.set", { morphs: { swell: 1, slide: "far" } }, /slide.*number/],
    ["morph.set", { morphs: { slide: 1e9 } }, /slide.*1000/],
    ["morph.set", { morphs: [1, 0, 0] }, /morphs.*object/],
    ["morph.clear", { morph: "smile" }, /"smile"/],
    ["actor.set", { skinning: "dq" }, /skinning.*dual_quaternion/],
  ];
  for (const [method, params, cause] of refused) {
    assert.match((await room.refusal(method, { actor, ...params })).message, cause);
  }
  assert.equal(await room.hash(), before);
});

test("every format streams each actor's weights, whatever bones it chose", async (t) => {
  const { room } = await openTube(t);
  await room.call("actor.add", { actor: "plain", rig: "figure" });
  await room.call("actor.add", { actor: "b", rig: "tube" });
  await room.call("morph.set", { actor: "b", morphs: { slide: 0.75 } });
  for (const format of ["matrices", "trs", "json"]) {
    const { stream } = await room.call("stream.open", { format, bones: ["bone3"] });
    const layout = await room.client.notification("stream.layout", (next) => next.stream === stream);
    const { tick } = await room.step();
    const frame = await room.client.frame((next) => next.stream === stream && next.tick === tick);
    const { actors } = format === "json" ? frame : decodeBody(frame, layout);
    assert.deepEqual(
      [actors.a.morphs, actors.plain.morphs, actors.b.morphs],
      [{ swell: 0, slide: 0, shade: 0.25 }, {}, { swell: 0, slide: 0.75, shade: 0.25 }],
    );
  }
});

test("held morphs and the skinning method are saved, restored and hashed", async (t) => {
  const { room } = await openTube(t);
  const hashes = [await room.hash()];
  await room.call("morph.set", { actor, morphs: { swell: 0.1 } });
  hashes.push(await room.hash());
  await room.call("actor.set", { actor, skinning: "rigid" });
  hashes.push(await room.hash());
  assert.equal(new Set(hashes).size, 3);

  const copy = await room.create("copy");
  await copy.call("room.restore", await room.call("room.save"));
  await Promise.all([room.step(), copy.step()]);
  assert.equal(await copy.hash(), await room.hash());
  const { morphs, skinning } = await copy.call("actor.describe", { actor });
  assert.deepEqual([morphs, skinning], [{ swell: 0.1 }, "rigid"]);
});

test("a seek back takes back a timed morph.set and a timed change of method", async (t) => {
  const { room } = await openTube(t);
  await room.call("room.schedule", { time: 1, method: "morph.set", params: { actor, morphs: { slide: 1 } } });
  await room.call("room.schedule", { time: 1, method: "actor.set", params: { actor, skinning: "rigid" } });
  for (const [time, ...wanted] of [
    [2, 1, "rigid"],
    [0.5, 0, "linear"],
  ]) {
    await room.call("room.seek", { time });
    const { morphs } = await room.call("actor.pose", { actor });
    assert.deepEqual([morphs.slide, (await room.call("actor.describe", { actor })).skinning], wanted);
  }
});

test("actor.pose skins as sinew pose does, by the actor's method, and places the vertices in the room", async (t) => {
  const { path, room } = await openTube(t);
  const placement = { position: [5, -1e6, 2], rotation: turn([1, 2, 3], 70), scale: 1.5 };
  const toRoom = compose(placement.position, placement.rotation, [1.5, 1.5, 1.5]);
  await room.call("actor.play", { actor, clip: "bent" });
  const samples = [];
  for (const skinning of ["linear", "rigid", "dual_quaternion"]) {
    await room.call("actor.set", { actor, skinning, ...placement });
    await room.step();
    const { stdout } = await runSinew(["pose", path, "--clip", "bent", "--vertices", "--skinning", skinning]);
    const { vertices } = JSON.parse(stdout);
    assert.deepEqual((await room.call("actor.pose", { actor, space: "model", vertices: true })).vertices, vertices);
    const [{ positions }] = (await room.call("actor.pose", { actor, vertices: true })).vertices;
    for (const [vertex, position] of vertices[0].positions.entries()) {
      assertNear(positions[vertex], carry(toRoom, position), 1e-5, `${skinning}, vertex ${vertex}`);
    }
    assert.ok(samples.every((other) => distance(other, positions.at(-1)) > 0.01));
    samples.push(positions.at(-1));
  }
});

test("one name moves every mesh of a face, unless a mesh's own is held", needsCorpus, async (t) => {
  const room = await openRoom(t, { args: ["--assets", CORPUS] });
  await room.client.call("rig.load", { rig: "robot", path: "characters/RobotExpressive.glb" });
  await room.call("actor.add", { actor, rig: "robot" });
  await room.call("morph.set", { actor, morphs: { Angry: 0.75, Angry_3: 0.25 } });
  await room.step();
  const { morphs } = await room.call("actor.pose", { actor });
  assert.deepEqual([morphs.Angry, morphs.Angry_2, morphs.Angry_3, morphs.Sad_2], [0.75, 0.75, 0.25, 0]);
});

test("the built-in scene uses every morph of its face, blends two clips evenly, and holds a smile", async (t) => {
  const { server, client } = await openRoom(t, { args: [] });
  const room = new Visitor(server, client, "morphs");
  const weightsOf = async (actor) => (await room.call("actor.pose", { actor })).morphs;
  await room.call("room.pause");
  const peaks = {};
  for (let time = 0; time < 12; time += 0.25) {
    await room.call("room.seek", { time });
    const [moods, blended, talk] = await Promise.all(["played", "blended", "held"].map(weightsOf));
    assertNear([talk.smile], [0.8], 1e-6, `the held smile at ${time} s`);
    for (const [name, weight] of Object.entries(moods)) {
      peaks[name] = Math.max(peaks[name] ?? 0, weight);
      assertNear([blended[name]], [(weight + (name === "smile" ? 0 : talk[name])) / 2], 1e-5, `${name} at ${time} s`);
    }
  }
  assert.equal(Object.values(peaks).filter((peak) => peak > 0.5).length, 8, JSON.stringify(peaks));
});
