// The generated mannequin, as Khronos's validator and three.js read it.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import validator from "gltf-validator";
import { Box3, MathUtils, Triangle, Vector3 } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

const builtModel = (name) => new Uint8Array(readFileSync(new URL(`../../build/${name}.glb`, import.meta.url)));
const bytes = builtModel("mannequin");
const { scene, animations } = await new GLTFLoader().parseAsync(bytes.buffer, "");
const moving = animations.filter(({ duration }) => duration > 0);
const aims = animations.filter(({ name }) => name.startsWith("aim_"));
const [idle, walk, run] = moving;
const movesRoot = ({ name }) => name.startsWith("root.");

// The primitives share their vertices, so any one of them can skin them all.
const primitives = scene.getObjectsByProperty("isSkinnedMesh", true);
const [mesh] = primitives;
const { position, normal, skinIndex, skinWeight } = mesh.geometry.attributes;
const { bones } = mesh.skeleton;
const restRotations = bones.map((bone) => bone.quaternion.clone());

const range = (count) => Array.from({ length: count }, (_, index) => index);
const vertices = range(position.count);
const restPoints = vertices.map((vertex) => new Vector3().fromBufferAttribute(position, vertex));
const triangles = primitives.flatMap(({ geometry: { index } }) =>
  range(index.count / 3).map((triangle) => range(3).map((corner) => index.getX(3 * triangle + corner))),
);

const skinned = (vertex) => mesh.getVertexPosition(vertex, new Vector3());
const jointOf = (name) => scene.getObjectByName(name).getWorldPosition(new Vector3());
const frameCount = (clip) => Math.round(clip.duration * 30);
const footOf = (sign) => vertices.filter((vertex) => restPoints[vertex].y < 0.05 && restPoints[vertex].x * sign > 0);

function influencesOf(vertex) {
  return range(4)
    .map((slot) => ({
      name: bones[skinIndex.getComponent(vertex, slot)].name,
      weight: skinWeight.getComponent(vertex, slot),
    }))
    .filter(({ weight }) => weight > 0);
}

/** What `measure` gives at `perFrame` evenly spaced times in each frame of a clip. */
function overClip(clip, perFrame, measure) {
  const hips = scene.getObjectByName("hips").position;
  const restHips = hips.clone();
  const results = range(Math.max(frameCount(clip) * perFrame, 1)).map((step) => {
    for (const track of clip.tracks) {
      const [name, property] = track.name.split(".");
      scene.getObjectByName(name)[property].fromArray(track.createInterpolant().evaluate(step / perFrame / 30));
    }
    scene.updateMatrixWorld(true);
    return measure();
  });
  hips.copy(restHips);
  scene.getObjectByName("root").position.set(0, 0, 0);
  for (const [index, bone] of bones.entries()) bone.quaternion.copy(restRotations[index]);
  scene.updateMatrixWorld(true);
  return results;
}

/** Degrees between two bones in a row, positive when their joint points along +Z. */
function bendAt(upper, middle, lower) {
  const first = jointOf(middle).sub(jointOf(upper));
  const second = jointOf(lower).sub(jointOf(middle));
  const forward = first.clone().normalize().z > second.clone().normalize().z;
  return MathUtils.radToDeg(first.angleTo(second)) * (forward ? 1 : -1);
}

const leftKnee = () => bendAt("leftUpperLeg", "leftLowerLeg", "leftFoot");
const lowest = (points) => Math.min(...points.map(({ y }) => y));

/** How near the left (1) or right (-1) hand is to the trunk and thigh on its side. */
function gapFromHand(sign) {
  const hand = vertices.filter((vertex) => restPoints[vertex].x * sign > 0.65 && vertex % 8 === 0).map(skinned);
  const flank = vertices
    .filter((vertex) => {
      const { x, y, z } = restPoints[vertex];
      return x * sign > 0 && x * sign < 0.2 && y > 0.5 && y < 1.3 && z > -0.13;
    })
    .map(skinned);
  return Math.min(...hand.map((at) => Math.min(...flank.map((other) => other.distanceTo(at)))));
}

test("the validator has nothing to say, and the file is small", async () => {
  const { issues } = await validator.validateBytes(bytes);
  assert.deepEqual(issues.messages, []);
  assert.ok(bytes.length < 1.5e6, `${bytes.length} bytes`);
  assert.ok(triangles.length < 25000, `${triangles.length} triangles`);
});

test("it stands on the floor in its bind pose, with knees forward and elbows back", () => {
  const bounds = new Box3().setFromPoints(restPoints);
  assert.ok(Math.abs(bounds.min.y) < 5e-4, `soles at ${bounds.min.y}`);
  assert.ok(Math.abs(bounds.max.y - 1.75) < 0.01, `crown at ${bounds.max.y}`);
  for (const vertex of vertices) assert.ok(skinned(vertex).distanceTo(restPoints[vertex]) < 1e-5);
  assert.ok(jointOf("leftHand").x > 0.5);
  assert.ok(jointOf("leftToes").z > jointOf("leftFoot").z);
  assert.ok(leftKnee() > 5);
  assert.ok(bendAt("rightUpperArm", "rightLowerArm", "rightHand") < -5);
});

test("the skin is one closed surface with no handles, facing out", () => {
  const edges = new Set(triangles.flatMap(([a, b, c]) => [`${a} ${b}`, `${b} ${c}`, `${c} ${a}`]));
  assert.equal(edges.size, 3 * triangles.length, "an edge is used twice in one direction");
  for (const edge of edges) assert.ok(edges.has(edge.split(" ").reverse().join(" ")), `edge ${edge} is open`);
  assert.equal(vertices.length - edges.size / 2 + triangles.length, 2, "Euler characteristic");
  for (const corners of triangles) {
    const facing = new Triangle(...corners.map((vertex) => restPoints[vertex])).getNormal(new Vector3());
    const shading = new Vector3();
    for (const vertex of corners) shading.add(new Vector3().fromBufferAttribute(normal, vertex));
    assert.ok(facing.dot(shading) > 0, `folded at ${restPoints[corners[0]].toArray()}`);
  }
});

test("weights sum to 1, stay on their side, and stay near their bone", () => {
  const used = new Set();
  for (const vertex of vertices) {
    const at = restPoints[vertex];
    let sum = 0;
    for (const { name, weight } of influencesOf(vertex)) {
      const reach = /Thumb|Index|Middle|Ring|Little/.test(name) ? 0.075 : /Leg/.test(name) ? 0.5 : 0.35;
      assert.ok(at.distanceTo(jointOf(name)) < reach, `${name} pulls on ${at.toArray()}`);
      assert.ok(!name.startsWith(at.x < 0 ? "left" : "right"), `${name} pulls on ${at.toArray()}`);
      used.add(name);
      sum += weight;
    }
    assert.equal(sum, 1);
  }
  const unused = bones.map(({ name }) => name).filter((name) => !used.has(name));
  assert.deepEqual(unused, ["root", "tail6"]);
});

test("a fingertip moves with its own finger alone", () => {
  for (const vertex of vertices) {
    const names = influencesOf(vertex).map(({ name }) => name);
    if (!names.some((name) => name.endsWith("Distal"))) continue;
    assert.equal(new Set(names.map((name) => name.match(/^[a-z]+[A-Z][a-z]+/)[0])).size, 1, names.join());
  }
});

test("the clips are keyed evenly at 30 Hz, and loop with no jump in pose or speed", () => {
  assert.deepEqual([idle.name, walk.name, run.name], ["idle", "walk", "run"]);
  for (const clip of moving) {
    const last = frameCount(clip);
    for (const track of clip.tracks.filter((each) => !movesRoot(each))) {
      const where = `${clip.name} ${track.name}`;
      assert.deepEqual(track.times, new Float32Array(range(last + 1).map((key) => key / 30)), where);
      const width = track.getValueSize();
      const value = (key) => [...track.values.subarray(key * width, (key + 1) * width)];
      assert.deepEqual(value(last), value(0), where);

      const change = (before, key, after) =>
        Math.hypot(...range(width).map((i) => value(before)[i] - 2 * value(key)[i] + value(after)[i]));
      const sharpest = Math.max(...range(last - 1).map((key) => change(key, key + 1, key + 2)));
      assert.ok(change(last - 1, 0, 1) <= 1.5 * sharpest + 1e-6, where);
    }
  }
});

test("a twist bone is keyed with half of its hand's roll", () => {
  const roll = (name) => {
    const { y, w } = scene.getObjectByName(name).quaternion;
    return 2 * Math.atan2(y, w);
  };
  for (const side of ["left", "right"]) {
    for (const [hand, twist] of overClip(walk, 1, () => [roll(`${side}Hand`), roll(`${side}LowerArmTwist`)])) {
      assert.ok(Math.abs(hand) > 0.05);
      assert.ok(Math.abs(twist - hand / 2) < 1e-4);
    }
  }
});

for (const clip of moving) {
  test(`${clip.name}: feet neither sink nor skate`, () => {
    for (const foot of [footOf(1), footOf(-1)]) {
      const depth = lowest(overClip(clip, 2, () => ({ y: lowest(foot.map(skinned)) })));
      assert.ok(Math.abs(depth) < 0.004, `the sole's lowest is ${depth} m`);

      // Whatever touches the floor in two frames running must have moved with it.
      const frames = overClip(clip, 1, () => foot.map(skinned));
      const travels = clip.tracks.some(movesRoot);
      const ground = new Vector3(0, 0, travels ? 0 : -clip.userData.speed / 30);
      for (const [frame, points] of (travels ? frames.slice(0, -1) : frames).entries()) {
        for (const [index, next] of frames[(frame + 1) % frames.length].entries()) {
          if (Math.max(points[index].y, next.y) > 0.001) continue;
          const slip = points[index].clone().add(ground).distanceTo(next);
          assert.ok(slip < 0.003, `frame ${frame}: slips ${slip} m`);
        }
      }
    }
  });

  test(`${clip.name}: the hands pass clear of the body`, () => {
    const gaps = overClip(clip, clip === idle ? 0.1 : 1, () => gapFromHand(1));
    assert.ok(Math.min(...gaps) > 0.012, `${Math.min(...gaps)} m`);
  });

  test(`${clip.name}: the knee never locks`, () => {
    const straightest = Math.min(...overClip(clip, 2, leftKnee));
    assert.ok(straightest > 3, `${straightest} degrees`);
  });
}

test("both gaits start as the left foot lands; the walk always has a foot down, and the run flies", () => {
  const feet = [footOf(1), footOf(-1)];
  const [walking, running] = [walk, run].map((clip) =>
    overClip(clip, 1, () => feet.map((foot) => lowest(foot.map(skinned)) < 0.002)),
  );
  for (const contacts of [walking, running]) assert.deepEqual([contacts.at(-1)[0], contacts[0][0]], [false, true]);
  assert.ok(walking.every(([left, right]) => left || right));
  assert.ok(walking.some(([left, right]) => left && right));
  assert.ok(running.filter(([left, right]) => !left && !right).length > running.length / 5);
});

test("the nine aim poses point along their grid, on the same feet, with the hands clear of the body", () => {
  const level = [new Vector3(1, 0, 0), new Vector3(0, 0, 1), new Vector3(-1, 0, 0)];
  const directions = [...level.map(() => new Vector3(0, 1, 0)), ...level, ...level.map(() => new Vector3(0, -1, 0))];
  assert.equal(aims.length, 9);
  const [feet] = overClip(aims[4], 1, () => [...footOf(1), ...footOf(-1)].map(skinned));
  assert.ok(Math.abs(lowest(feet)) < 0.001);
  for (const [index, clip] of aims.entries()) {
    overClip(clip, 1, () => {
      const line = jointOf("rightIndexDistal").sub(jointOf("rightUpperArm"));
      assert.ok(line.angleTo(directions[index]) < 1e-3, clip.name);
      assert.deepEqual([...footOf(1), ...footOf(-1)].map(skinned), feet, clip.name);
      for (const sign of [1, -1]) assert.ok(gapFromHand(sign) > 0.012, `${clip.name}: ${gapFromHand(sign)} m`);
    });
  }
});

test("the validator has nothing to say of the other models either", async () => {
  for (const name of ["forearm", "club", "face"]) {
    const { issues } = await validator.validateBytes(builtModel(name));
    assert.deepEqual(issues.messages, [], name);
  }
});
