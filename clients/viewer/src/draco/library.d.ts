// The decoder that comes with three.js, as far as it is used here.

declare module "three/addons/libs/draco/gltf/draco_decoder.wasm" {
  const bytes: Uint8Array;
  export default bytes;
}

declare module "three/addons/libs/draco/gltf/draco_wasm_wrapper.js" {
  export interface Mesh {
    num_faces(): number;
    num_points(): number;
  }

  export interface Decoder {
    DecodeArrayToMesh(bytes: Int8Array, size: number, mesh: Mesh): { ok(): boolean; error_msg(): string };
    GetAttributeByUniqueId(mesh: Mesh, id: number): { ptr: number; num_components(): number };
    GetAttributeDataArrayForAllPoints(mesh: Mesh, attribute: object, type: number, size: number, at: number): boolean;
    GetTrianglesUInt32Array(mesh: Mesh, size: number, at: number): boolean;
  }

  export interface Draco extends Record<`DT_${string}`, number> {
    Decoder: new () => Decoder;
    Mesh: new () => Mesh;
    HEAPU8: Uint8Array<ArrayBuffer>;
    _malloc(size: number): number;
    _free(at: number): void;
    destroy(object: object): void;
  }

  export default function start(options: { wasmBinary: Uint8Array }): Promise<Draco>;
}
