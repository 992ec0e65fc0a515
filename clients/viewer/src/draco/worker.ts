// Decodes Draco meshes. It is a bundle of its own, so its WebAssembly needs no room in the page's security policy.

import wasmBinary from "three/addons/libs/draco/gltf/draco_decoder.wasm";
import start, { type Decoder, type Draco, type Mesh } from "three/addons/libs/draco/gltf/draco_wasm_wrapper.js";
import { type Answer, ARRAYS, type Job } from "./messages.ts";

const library = start({ wasmBinary });

/** A copy of what `fill` writes into the library's memory. */
function take(draco: Draco, size: number, fill: (at: number) => boolean): ArrayBuffer {
  const at = draco._malloc(size);
  try {
    if (!fill(at)) throw new Error("its data does not fit its accessors");
    return draco.HEAPU8.buffer.slice(at, at + size);
  } finally {
    draco._free(at);
  }
}

function read(draco: Draco, decoder: Decoder, mesh: Mesh, { bytes, ids, types }: Job): Answer {
  const status = decoder.DecodeArrayToMesh(new Int8Array(bytes), bytes.byteLength, mesh);
  if (!status.ok()) throw new Error(status.error_msg());
  const attributes = Object.entries(ids).map(([name, id]) => {
    const attribute = decoder.GetAttributeByUniqueId(mesh, id);
    const type = types[name] ?? "Float32Array";
    const code = draco[`DT_${type.replace("Array", "").toUpperCase()}`];
    if (attribute.ptr === 0 || code === undefined) throw new Error(`it has no attribute ${id}`);
    const itemSize = attribute.num_components();
    const size = mesh.num_points() * itemSize * ARRAYS[type].BYTES_PER_ELEMENT;
    const data = take(draco, size, (at) => decoder.GetAttributeDataArrayForAllPoints(mesh, attribute, code, size, at));
    return { name, array: new ARRAYS[type](data), itemSize };
  });
  const size = mesh.num_faces() * 3 * Uint32Array.BYTES_PER_ELEMENT;
  const indices = new Uint32Array(take(draco, size, (at) => decoder.GetTrianglesUInt32Array(mesh, size, at)));
  return { indices, attributes };
}

async function decode(job: Job): Promise<Answer> {
  const draco = await library;
  const [decoder, mesh] = [new draco.Decoder(), new draco.Mesh()];
  try {
    return read(draco, decoder, mesh, job);
  } finally {
    draco.destroy(mesh);
    draco.destroy(decoder);
  }
}

self.onmessage = async ({ data, ports }: MessageEvent<Job>) => {
  ports[0]?.postMessage(await decode(data).catch((error) => ({ error: `${error.message ?? error}` })));
};
