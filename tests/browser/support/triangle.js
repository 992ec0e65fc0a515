import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/**
 * Writes a model that lasts as long as the test `t`: a red triangle with no skin, from (0, 0) to (1, 0) and (0, 1),
 * under the bone `carrier`. The nodes are listed children first. Its one clip, `clip`, holds the carrier in place.
 */
export function writeTriangle(t, { carrier = "arm.L", mesh = "plate", clip = "hold", scale = [1, 1, 1] } = {}) {
  const floats = Float32Array.of(...[0, 0, 0, 1, 0, 0, 0, 1, 0], ...[0, 1], ...[0, 0, 0, 0, 0, 0]);
  const accessor = (first, count, type, more) => ({
    bufferView: 0,
    byteOffset: 4 * first,
    componentType: 5126,
    count,
    type,
    ...more,
  });
  const model = {
    asset: { version: "2.0" },
    scenes: [{ nodes: [1] }],
    nodes: [
      { name: mesh, mesh: 0 },
      { name: carrier, children: [0], scale },
    ],
    meshes: [{ primitives: [{ attributes: { POSITION: 0 }, material: 0 }] }],
    materials: [{ pbrMetallicRoughness: { baseColorFactor: [1, 0, 0, 1], metallicFactor: 0 } }],
    animations: [
      {
        name: clip,
        samplers: [{ input: 1, output: 2 }],
        channels: [{ sampler: 0, target: { node: 1, path: "translation" } }],
      },
    ],
    accessors: [
      accessor(0, 3, "VEC3", { min: [0, 0, 0], max: [1, 1, 0] }),
      accessor(9, 2, "SCALAR", { min: [0], max: [1] }),
      accessor(11, 2, "VEC3"),
    ],
    bufferViews: [{ buffer: 0, byteLength: floats.byteLength }],
    buffers: [
      {
        byteLength: floats.byteLength,
        uri: `data:application/octet-stream;base64,${Buffer.from(floats.buffer).toString("base64")}`,
      },
    ],
  };
  const folder = mkdtempSync(join(tmpdir(), "sinew-"));
  t.after(() => rmSync(folder, { recursive: true }));
  const path = join(folder, "triangle.gltf");
  writeFileSync(path, JSON.stringify(model));
  return path;
}

export function isRed([red, green, blue]) {
  return red > 120 && red > 2 * green && red > 2 * blue;
}
