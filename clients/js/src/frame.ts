import { ProtocolError } from "./errors.ts";
import type {
  Bone,
  Format,
  FrameHeader,
  JsonFrameMessage,
  Layout,
  Morph,
  Place,
  Placement,
  Pose,
  Quat,
  Skeleton,
  Vec3,
} from "./things.ts";

const MAGIC = 0xf5;
const VERSION = 1;
export const START_BYTES = 8;
const HEADER_BYTES = 48;
export const PLACEMENT_DOUBLES = 8;
export const TARGET_DOUBLES = 7;
const FORMATS = ["matrices", "trs", undefined, "joints", "compact"] as const;

export type BinaryFormat = "matrices" | "trs";

export const FLOATS_PER_BONE = { matrices: 12, trs: 10 } as const;

export interface BinaryActor {
  placement: Placement;
  bones: Bone[];
  /**
   * A view of the received bytes. For each bone, `matrices` has the top three rows of its matrix,
   * and `trs` its translation, rotation and scale.
   */
  data: Float32Array;
  morphs: Morph[];
  /** Another such view, with a weight for each of `morphs`. */
  weights: Float32Array;
}

/** `data` is as in a local `trs` frame. */
export interface CompactActor extends BinaryActor {
  /** That of the last frame that had this actor. A stream with `far` leaves distant ones out of some. */
  tick: number;
  /** It changes when the actor is put in its place rather than moved there, and counts modulo 256. */
  jumps: number;
}

export interface JsonActor extends Pose {
  placement: Placement;
}

/** One tick of a room. Actors and targets are in the layout's order, and targets in the room's frame. */
export interface Frame<F extends Format = "matrices"> extends FrameHeader {
  layout: Layout;
  actors: Map<string, F extends "json" ? JsonActor : F extends "compact" ? CompactActor : BinaryActor>;
  targets: Map<string, Place>;
}

export interface BinaryHeader extends FrameHeader {
  format: BinaryFormat | "joints";
  length: number;
  actorCount: number;
  targetCount: number;
  bodyOffset: number;
}

export type Bytes = ArrayBuffer | ArrayBufferView;

export function viewOf(bytes: Bytes): DataView {
  return ArrayBuffer.isView(bytes)
    ? new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength)
    : new DataView(bytes);
}

/** Reads what every binary frame starts with. Throws a `ProtocolError` if it is no whole frame. */
export function readStart(view: DataView): { format: BinaryHeader["format"] | "compact"; length: number } {
  if (view.byteLength < START_BYTES) throw new ProtocolError(`a frame is cut off after ${view.byteLength} bytes`);
  if (view.getUint8(0) !== MAGIC) throw new ProtocolError("a binary message is not a frame");
  if (view.getUint8(1) !== VERSION) throw new ProtocolError(`frame version ${view.getUint8(1)} is unknown`);
  const format = FORMATS[view.getUint8(2)];
  if (!format) throw new ProtocolError(`frame format ${view.getUint8(2)} is unknown`);
  const length = view.getUint32(4, true);
  if (length > view.byteLength)
    throw new ProtocolError(`a frame of ${length} bytes is cut off after ${view.byteLength}`);
  return { format, length };
}

/** Reads the header of a binary frame that is not `compact`. Throws a `ProtocolError` if it is no whole frame. */
export function decodeHeader(bytes: Bytes): BinaryHeader {
  const view = viewOf(bytes);
  const u32 = (offset: number) => view.getUint32(offset, true);
  const { format, length } = readStart(view);
  if (format === "compact") throw new ProtocolError("a compact frame takes a CompactDecoder");
  if (view.byteLength < HEADER_BYTES) throw new ProtocolError(`a frame is cut off after ${view.byteLength} bytes`);
  const bodyOffset = u32(44);
  if (bodyOffset < HEADER_BYTES || bodyOffset % 8 !== 0) {
    throw new ProtocolError(`a frame's body cannot start at offset ${bodyOffset}`);
  }
  return {
    format,
    length,
    stream: u32(8),
    epoch: u32(12),
    tick: Number(view.getBigUint64(16, true)),
    time: view.getFloat64(24, true),
    revision: u32(32),
    actorCount: u32(36),
    targetCount: u32(40),
    bodyOffset,
  };
}

export function skeletonsOfActors(layout: Layout): [actor: string, skeleton: Skeleton][] {
  return layout.actors.map(({ actor, skeleton }) => {
    const found = layout.skeletons[skeleton];
    if (!found) throw new ProtocolError(`the layout has no skeleton ${skeleton} for actor "${actor}"`);
    return [actor, found];
  });
}

export function checkRevision(header: FrameHeader, layout: { stream: number; revision: number }): void {
  if (header.stream !== layout.stream || header.revision !== layout.revision) {
    throw new ProtocolError(
      `a frame of stream ${header.stream} needs layout revision ${header.revision}, ` +
        `not revision ${layout.revision} of stream ${layout.stream}`,
    );
  }
}

/** Reads the position and rotation that both a placement and a target start with. */
export function readPlace(view: DataView, offset: number): { position: Vec3; rotation: Quat } {
  const at = (index: number) => view.getFloat64(offset + 8 * index, true);
  return { position: [at(0), at(1), at(2)], rotation: [at(3), at(4), at(5), at(6)] };
}

/** Copies only where the floats do not start on a multiple of four, as in a slice of a TCP read. */
export function floatsAt(view: DataView, offset: number, count: number): Float32Array {
  const start = view.byteOffset + offset;
  if (start % 4 === 0) return new Float32Array(view.buffer, start, count);
  return new Float32Array(view.buffer.slice(start, start + 4 * count));
}

const counts = new WeakMap<Layout, { bones: number; morphs: number }>();

function countsOf(layout: Layout): { bones: number; morphs: number } {
  const known = counts.get(layout);
  if (known) return known;
  const sums = { bones: 0, morphs: 0 };
  for (const [, { bones, morphs }] of skeletonsOfActors(layout)) {
    sums.bones += bones.length;
    sums.morphs += morphs.length;
  }
  counts.set(layout, sums);
  return sums;
}

/** Where the parts of a `matrices` or `trs` frame are. Throws a `ProtocolError` if it misfits `layout`. */
export function locateBody(view: DataView, layout: Layout) {
  const { format, length, actorCount, targetCount, bodyOffset, ...header } = decodeHeader(view);
  checkRevision(header, layout);
  const counted = actorCount === layout.actors.length && targetCount === layout.targets.length;
  if (format === "joints" || format !== layout.format || !counted) {
    throw new ProtocolError(`a ${format} frame of ${actorCount} actors and ${targetCount} targets misfits its layout`);
  }

  const { bones, morphs } = countsOf(layout);
  const targetsOffset = bodyOffset + 8 * PLACEMENT_DOUBLES * actorCount;
  const bonesOffset = targetsOffset + 8 * TARGET_DOUBLES * targetCount;
  const boneFloats = FLOATS_PER_BONE[format] * bones;
  const floatCount = boneFloats + morphs;
  const needed = bonesOffset + 4 * floatCount;
  if (length < needed) throw new ProtocolError(`a frame has ${length} bytes where its layout needs ${needed}`);
  return { header, format, bodyOffset, targetsOffset, bonesOffset, boneFloats, floatCount };
}

/** Decodes a `matrices` or `trs` frame without copying its bones. Throws a `ProtocolError` if it misfits `layout`. */
export function decodeFrame(bytes: Bytes, layout: Layout): Frame<BinaryFormat> {
  const view = viewOf(bytes);
  const { header, format, bodyOffset, targetsOffset, bonesOffset, boneFloats, floatCount } = locateBody(view, layout);
  const skeletons = skeletonsOfActors(layout);
  const frame: Frame<BinaryFormat> = { ...header, layout, actors: new Map(), targets: new Map() };
  const floats = floatsAt(view, bonesOffset, floatCount);
  let nextBone = 0;
  let nextWeight = boneFloats;
  for (const [index, [name, { bones, morphs }]] of skeletons.entries()) {
    const offset = bodyOffset + 8 * PLACEMENT_DOUBLES * index;
    const placement = { ...readPlace(view, offset), scale: view.getFloat64(offset + 8 * TARGET_DOUBLES, true) };
    const data = floats.subarray(nextBone, nextBone + FLOATS_PER_BONE[format] * bones.length);
    const weights = floats.subarray(nextWeight, nextWeight + morphs.length);
    nextBone += data.length;
    nextWeight += weights.length;
    frame.actors.set(name, { placement, bones, data, morphs, weights });
  }
  for (const [index, name] of layout.targets.entries()) {
    const { position, rotation } = readPlace(view, targetsOffset + 8 * TARGET_DOUBLES * index);
    frame.targets.set(name, { position, rotation: rotation.some((part) => part !== 0) ? rotation : null });
  }
  return frame;
}

/** An object would put names such as "2" first, so the order comes from the layout. */
export function inOrder<T>(names: string[], values: Record<string, T>): Map<string, T> {
  return new Map(
    names.map((name) => {
      if (!Object.hasOwn(values, name)) throw new ProtocolError(`a frame lacks "${name}", which its layout has`);
      return [name, values[name] as T];
    }),
  );
}

/** Gives the parameters of a `stream.frame` notification the shape of a decoded binary frame. */
export function decodeJsonFrame({ actors, targets, ...header }: JsonFrameMessage, layout: Layout): Frame<"json"> {
  checkRevision(header, layout);
  const actorNames = layout.actors.map(({ actor }) => actor);
  return { ...header, layout, actors: inOrder(actorNames, actors), targets: inOrder(layout.targets, targets) };
}

/** Writes a bone of a `matrices` frame into `out` as a column-major 4×4 matrix, as WebGL and three.js take it. */
export function readMatrix<Out extends { [index: number]: number }>(data: Float32Array, bone: number, out: Out): Out {
  const start = FLOATS_PER_BONE.matrices * bone;
  checkBone(data, bone, start);
  for (let column = 0; column < 4; column++) {
    for (let row = 0; row < 3; row++) out[4 * column + row] = data[start + 4 * row + column] as number;
    out[4 * column + 3] = column === 3 ? 1 : 0;
  }
  return out;
}

/** Views of one bone of a `trs` or `compact` frame. */
export function readTrs(data: Float32Array, bone: number): Record<"translation" | "rotation" | "scale", Float32Array> {
  const start = FLOATS_PER_BONE.trs * bone;
  checkBone(data, bone, start);
  return {
    translation: data.subarray(start, start + 3),
    rotation: data.subarray(start + 3, start + 7),
    scale: data.subarray(start + 7, start + 10),
  };
}

function checkBone(data: Float32Array, bone: number, start: number): void {
  if (!Number.isInteger(bone) || bone < 0 || start >= data.length) throw new RangeError(`the pose has no bone ${bone}`);
}
