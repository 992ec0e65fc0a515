// The vertices that the viewer's shaders put out, against those of the server's CPU and of the corpus.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { assertNear, column, distance, turn } from "../e2e/support/maths.js";
import { needsCorpus } from "../e2e/support/server.js";
import { TUBE_POSES, writeTube } from "../e2e/support/tube.js";
import { character, setUp } from "./support/browser.js";
import { between } from "./support/viewer-page.js";

const METHODS = ["linear", "rigid", "dual_quaternion"];
/** For each unit of the distance from the origin. */
const TOLERANCE = 2e-5;

/** A page on an empty manual room. `draw` steps the room and gives an actor's vertices as the page then draws them. */
async function setUpRoom(t, args) {
  const { client, open } = await setUp(t, args, { recording: true });
  const room = "r";
  await client.call("room.create", { room, clock: "manual" });
  const viewer = await open(`?room=${room}`);
  await viewer.says("no actors yet");
  const call = (method, params) => client.call(method, { room, ...params });
  async function draw(actor) {
    const { tick } = await call("room.step");
    await viewer.showing(actor);
    return viewer.vertices(actor, tick);
  }
  return { client, call, draw };
}

function worstMiss(drawn, wanted) {
  assert.equal(drawn.length, wanted.length);
  const extent = wanted.reduce((most, point) => Math.max(most, Math.hypot(...point)), 1);
  return drawn.reduce((worst, point, vertex) => Math.max(worst, distance(point, wanted[vertex])), 0) / extent;
}

/** Holds the picture and its shadow against the CPU, under each method. Gives the CPU's first part for each. */
async function checkMethods(t, { call, draw }, actor, what) {
  const firstParts = [];
  let worst = 0;
  for (const skinning of METHODS) {
    await call("actor.set", { actor, skinning });
    const drawn = await draw(actor);
    const { vertices } = await call("actor.pose", { actor, vertices: true });
    assert.equal(drawn.length, vertices.length);
    for (const { node, primitive, positions } of vertices) {
      const part = drawn.filter((candidate) => candidate.node === node)[primitive];
      const miss = Math.max(worstMiss(part.positions, positions), worstMiss(part.shadow, positions));
      assert.ok(miss < TOLERANCE, `${what}, ${skinning}, node ${node}: a vertex is ${miss} of the extent off`);
      worst = Math.max(worst, miss);
    }
    firstParts.push(vertices[0].positions);
  }
  t.diagnostic(`${what}: within ${worst.toExponential(1)}`);
  return firstParts;
}

test("the GPU and the CPU agree under each method, with eight weights, morphs and any scale", async (t) => {
  const room = await setUpRoom(t, [writeTube(t)]);
  const actor = "a";
  await room.call("actor.add", {
    actor,
    rig: "tube",
    position: [1, 2, -3],
    rotation: turn([1, 2, 3], 130),
    scale: 1.5,
  });
  await room.call("morph.set", { actor, morphs: { swell: 0.6, slide: -0.3, shade: 1 } });
  for (const clip of TUBE_POSES) {
    await room.call("actor.play", { actor, clip });
    const [linear, rigid, dual] = await checkMethods(t, room, actor, clip);
    assert.ok(Math.min(worstMiss(linear, rigid), worstMiss(linear, dual), worstMiss(rigid, dual)) > 0.01);
  }
});

test("each actor of a rig has its own method and weights", async (t) => {
  const { call, draw } = await setUpRoom(t, [writeTube(t)]);
  for (const [index, skinning] of METHODS.entries()) {
    await call("actor.add", { actor: skinning, rig: "tube", skinning });
    await call("actor.play", { actor: skinning, clip: "bent" });
    await call("morph.set", { actor: skinning, morphs: { slide: index } });
  }
  for (const actor of METHODS) {
    const [drawn] = await draw(actor);
    const { vertices } = await call("actor.pose", { actor, vertices: true });
    assert.ok(worstMiss(drawn.positions, vertices[0].positions) < TOLERANCE, actor);
  }
});

test("a prop is drawn on its bone in the same picture, and stays where it is let go", async (t) => {
  const { client, call, draw } = await setUpRoom(t, [writeTube(t)]);
  await client.call("rig.load", { rig: "figure", path: "builtin:mannequin" });
  await call("actor.add", { actor: "prop", rig: "tube", scale: 0.2 });
  await call("actor.add", { actor: "runner", rig: "figure" });
  await call("actor.play", { actor: "runner", clip: "run" });
  await call("actor.attach", { actor: "prop", frame: { actor: "runner", bone: "rightHand" } });
  // Two opposite vertices of the tube's first ring, which lies about its origin.
  const originOf = ([{ positions }]) => between(positions[0], positions[4]);

  let hand;
  for (let picture = 0; picture < 3; picture++) {
    const origin = originOf(await draw("prop"));
    const { bones } = await call("actor.pose", { actor: "runner" });
    hand = column(bones.find(({ name }) => name === "rightHand").matrix, 3);
    assertNear(origin, hand, 1e-4, "the prop");
  }
  await call("actor.detach", { actor: "prop" });
  await call("room.step", { ticks: 10 });
  assertNear(originOf(await draw("prop")), hand, 1e-4, "the prop that was let go");
});

test("normals stay square to a surface that is squashed and mirrored, and point out of it", async (t) => {
  const { call, draw } = await setUpRoom(t, [writeTube(t)]);
  const actor = "a";
  await call("actor.add", { actor, rig: "tube" });
  await call("actor.play", { actor, clip: "oval" });
  await call("morph.set", { actor, morphs: { shade: 0 } });
  for (const skinning of METHODS) {
    await call("actor.set", { actor, skinning });
    const [{ positions, normals }] = await draw(actor);
    for (const [vertex, [x, , z]] of positions.entries()) {
      // The gradient of an ellipse that is three times as wide as it is deep.
      const length = Math.hypot(x / 9, z);
      assertNear(normals[vertex], [x / 9 / length, 0, z / length], 1e-3, `${skinning}, vertex ${vertex}`);
    }
  }
});

const CORPUS_CASES = [
  "RobotExpressive.glb",
  "Mannequin-cm.glb",
  "Mannequin-quantized.glb",
  "CesiumMan.glb",
  "AnimatedMorphCube.glb",
  ...["02", "03", "07", "09", "11"].map((number) => `asset-generator/Animation_Skin_${number}.gltf`),
];

test("the GPU agrees with the corpus's answers, and with the CPU on its models", needsCorpus, async (t) => {
  const room = await setUpRoom(t, ["--assets", character("")]);
  const { client, call, draw } = room;
  for (const path of CORPUS_CASES) {
    const { samples } = JSON.parse(readFileSync(character(path.replace(/\.\w+$/, ".pose.json"))));
    const { clip, time, vertices } = samples.at(-1);
    await client.call("rig.load", { rig: path, path });
    await call("actor.add", { actor: path, rig: path });
    if (clip !== null) await call("actor.play", { actor: path, clip, time, speed: 0, loop: false });

    const parts = await draw(path);
    const drawn = vertices.map(
      ({ node, primitive, vertex }) => parts.filter((part) => part.node === node)[primitive].positions[vertex],
    );
    const wanted = vertices.map(({ position }) => position);
    assert.ok(drawn.length > 0 && worstMiss(drawn, wanted) < 2e-4, path);
    await checkMethods(t, room, path, path);
    await call("actor.remove", { actor: path });
  }
});
