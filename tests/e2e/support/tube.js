// A model with all that is awkward to skin: a tube up the Y axis, on a chain of bones that its skin lists tip first.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratchFolder } from "./folder.js";
import { compose, seededRandom, turn } from "./maths.js";

const BONES = 8;
const BONE_LENGTH = 0.25;
const RINGS = 17;
const AROUND = 8;
const RADIUS = 0.2;
const NO_TURN = [0, 0, 0, 1];
const WIDTHS = { SCALAR: 1, VEC2: 2, VEC3: 3, VEC4: 4, MAT4: 16 };

/** Each of these clips holds a pose in which every bone is turned, and some are scaled. */
const SCALES = {
  bent: {},
  stretched: { 2: [1.6, 0.7, 1], 5: [0.5, 1.4, 2] },
  mirrored: { 0: [-1, 1, 1], 6: [1, 1, -1] },
  flattened: { 5: [1, 0, 1] },
};
export const TUBE_POSES = Object.keys(SCALES);

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

export class Accessors {
  list = [];
  bytes = Buffer.alloc(0);

  add(type, numbers, Kind = Float32Array) {
    const componentType = Kind === Float32Array ? 5126 : 5123;
    const count = numbers.length / WIDTHS[type];
    const extreme = (pick) => times(WIDTHS[type], (i) => pick(...times(count, (at) => numbers[at * WIDTHS[type] + i])));
    const bounds = { min: extreme(Math.min), max: extreme(Math.max) };
    this.list.push({ bufferView: 0, byteOffset: this.bytes.length, componentType, count, type, ...bounds });
    this.bytes = Buffer.concat([this.bytes, Buffer.from(Kind.from(numbers).buffer)]);
    return this.list.length - 1;
  }
}

/** Every bone, in any order and with any sum. Vertex 0 has no weight, and vertex 1 has equal ones. */
function influencesOf(vertex, random) {
  const joints = times(BONES, (slot) => (3 * slot + vertex) % BONES);
  const share = vertex % 3 === 0 ? 0.5 : 1;
  return { joints, weights: joints.map(() => (vertex < 2 ? vertex : 3 * random() * (random() < share))) };
}

function tubePrimitive(accessors, random) {
  const angle = (vertex) => (2 * Math.PI * vertex) / AROUND;
  const normals = times(RINGS * AROUND, (vertex) => [Math.sin(angle(vertex)), 0, Math.cos(angle(vertex))]);
  const height = (vertex) => (Math.floor(vertex / AROUND) * BONES * BONE_LENGTH) / (RINGS - 1);
  const positions = normals.map(([x, , z], vertex) => [RADIUS * x, height(vertex), RADIUS * z]);
  const corners = times((RINGS - 1) * AROUND, (here) => {
    const next = here - (here % AROUND) + ((here + 1) % AROUND);
    return [here, next, next + AROUND, here, next + AROUND, here + AROUND];
  });

  const vectors = (list) => accessors.add("VEC3", list.flat());
  const attributes = { POSITION: vectors(positions), NORMAL: vectors(normals) };
  const influences = positions.map((_, vertex) => influencesOf(vertex, random));
  for (const set of [0, 1]) {
    const four = (key) => influences.flatMap((influence) => influence[key].slice(4 * set, 4 * set + 4));
    attributes[`JOINTS_${set}`] = accessors.add("VEC4", four("joints"), Uint16Array);
    attributes[`WEIGHTS_${set}`] = accessors.add("VEC4", four("weights"));
  }
  const targets = [
    { POSITION: vectors(normals.map((normal) => normal.map((part) => RADIUS * part))) },
    { POSITION: vectors(positions.map(() => [1, 0, 0])) },
    { NORMAL: vectors(positions.map(() => [0, 1, 0])) },
  ];
  return { attributes, targets, indices: accessors.add("SCALAR", corners.flat(), Uint16Array) };
}

function animation(name, input, tracks) {
  return {
    name,
    samplers: tracks.map(({ output }) => ({ input, output })),
    channels: tracks.map(({ node, path }, sampler) => ({ sampler, target: { node, path } })),
  };
}

function poseClip(name, accessors, random) {
  const anyTurn = () => turn([random() - 0.5, 2 * random(), random() - 0.5], 100 * random());
  const tracks = times(BONES, (node) => [
    { node, path: "rotation", output: accessors.add("VEC4", anyTurn()) },
    { node, path: "scale", output: accessors.add("VEC3", SCALES[name][node] ?? [1, 1, 1]) },
  ]);
  return animation(name, accessors.add("SCALAR", [0]), tracks.flat());
}

/**
 * Writes the model, to last as long as the test `t`. Its morphs are `swell`, which doubles the radius, `slide`, 1 along
 * X, and `shade`, which moves nothing and rests at 0.25. The clip `pulse` takes `swell` from 0 to 1 in a second, and
 * `slid` holds `slide` at 1. Both hold the other morphs at 0. `oval` scales the whole by -3 along X.
 */
export function writeTube(t) {
  const random = seededRandom(7919);
  const accessors = new Accessors();
  const joints = times(BONES, (joint) => BONES - 1 - joint);
  const inverseBinds = joints.flatMap((bone) => compose([0, -bone * BONE_LENGTH, 0], NO_TURN, [1, 1, 1]));
  const weightsClip = (name, keys, values) =>
    animation(name, accessors.add("SCALAR", keys), [
      { node: BONES, path: "weights", output: accessors.add("SCALAR", values) },
    ]);
  const bones = times(BONES, (bone) => ({
    name: `bone${bone}`,
    translation: [0, bone > 0 ? BONE_LENGTH : 0, 0],
    children: bone + 1 < BONES ? [bone + 1] : undefined,
  }));

  const model = {
    asset: { version: "2.0" },
    scenes: [{ nodes: [0, BONES] }],
    nodes: [...bones, { name: "tube", mesh: 0, skin: 0 }],
    skins: [{ joints, inverseBindMatrices: accessors.add("MAT4", inverseBinds) }],
    meshes: [
      {
        primitives: [tubePrimitive(accessors, random)],
        weights: [0, 0, 0.25],
        extras: { targetNames: ["swell", "slide", "shade"] },
      },
    ],
    animations: [
      ...TUBE_POSES.map((name) => poseClip(name, accessors, random)),
      animation("oval", accessors.add("SCALAR", [0]), [
        { node: 0, path: "scale", output: accessors.add("VEC3", [-3, 1, 1]) },
      ]),
      weightsClip("pulse", [0, 1], [0, 0, 0, 1, 0, 0]),
      weightsClip("slid", [0], [0, 1, 0]),
    ],
    accessors: accessors.list,
  };
  const { length: byteLength } = accessors.bytes;
  model.bufferViews = [{ buffer: 0, byteLength }];
  model.buffers = [{ byteLength, uri: `data:application/octet-stream;base64,${accessors.bytes.toString("base64")}` }];

  const path = join(scratchFolder(t), "tube.gltf");
  writeFileSync(path, JSON.stringify(model));
  return path;
}
