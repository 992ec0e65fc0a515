// What the page and the Draco worker say to each other.

export const ARRAYS = { Int8Array, Uint8Array, Int16Array, Uint16Array, Uint32Array, Float32Array };
export type ArrayName = keyof typeof ARRAYS;

/** The two maps are by three.js's name for an attribute. */
export interface Job {
  bytes: ArrayBuffer;
  ids: Record<string, number>;
  types: Record<string, ArrayName>;
}

export interface Attribute {
  name: string;
  array: InstanceType<(typeof ARRAYS)[ArrayName]>;
  itemSize: number;
}

export type Answer = { indices: Uint32Array; attributes: Attribute[] } | { error: string };
