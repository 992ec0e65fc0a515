// What three.js needs to load models in Node, and the comparison of a model with the server's pose.
import assert from "node:assert/strict";
import { VRMLoaderPlugin } from "@pixiv/three-vrm";
import { Matrix4, Texture, Vector3 } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

globalThis.self ??= globalThis;
globalThis.ProgressEvent ??= class {};

/** Loads a file's bytes or its JSON, with three-vrm, and with blank textures. */
export function parse(file) {
  const loader = new GLTFLoader().register(() => ({ name: "blank", loadTexture: async () => new Texture() }));
  loader.register((parser) => new VRMLoaderPlugin(parser));
  const data = Buffer.isBuffer(file) ? Uint8Array.from(file).buffer : JSON.stringify(file);
  return loader.parseAsync(data, "");
}

/** A bone's origin, and points 10 cm along its axes whatever its scale, so that a wrong turn shows too. */
function marksOf(matrix) {
  const reach = 0.1 / (matrix.getMaxScaleOnAxis() || 1);
  const points = [new Vector3(), new Vector3(reach, 0, 0), new Vector3(0, reach, 0), new Vector3(0, 0, reach)];
  return points.map((point) => point.applyMatrix4(matrix));
}

/** The furthest, in metres, that any bone of a model is from a pose in `world` space. */
export function boneError(model, { bones }) {
  model.object.updateMatrixWorld();
  const errors = bones.flatMap(({ name, matrix }) => {
    const expected = marksOf(new Matrix4().fromArray(matrix));
    return marksOf(model.bone(name).matrixWorld).map((mark, index) => mark.distanceTo(expected[index]));
  });
  return Math.max(...errors);
}

/** The same for its vertices, as three.js morphs and skins them. Each primitive is found under its node's object. */
export function vertexError(model, { bones, vertices }) {
  model.object.updateMatrixWorld();
  assert.ok(vertices.length > 0);
  const nodes = new Set(bones.map(({ name }) => model.bone(name)));
  let worst = 0;
  for (const { node, primitive, positions } of vertices) {
    const object = model.bone(bones.find((bone) => bone.node === node).name);
    const parts = [object, ...object.children.filter((child) => !nodes.has(child))];
    const mesh = parts.filter(({ isMesh }) => isMesh)[primitive];
    for (const [index, position] of positions.entries()) {
      const drawn = mesh.localToWorld(mesh.getVertexPosition(index, new Vector3()));
      worst = Math.max(worst, drawn.distanceTo(new Vector3(...position)));
    }
  }
  return worst;
}
