import { ProtocolError } from "../errors.ts";
import { FLOATS_PER_BONE, skeletonsOfActors } from "../frame.ts";
import type { Layout, Skeleton } from "../things.ts";

export const ROTATION_SIZE = 4;

/** A skeleton's rest pose and channels, ready for reading. The last three are by channel. */
export interface Shape {
  rest: Float32Array;
  offsets: Uint32Array;
  sizes: Uint8Array;
  steps: Float64Array;
}

/** What a layout says of how its compact frames are read. */
export interface Shapes {
  /** By the actor's index. */
  ofActor: Shape[];
  steps: NonNullable<Layout["steps"]>;
}

const known = new WeakMap<Layout, Shapes>();

function shapeOf({ bones, morphs, rest, channels }: Skeleton): Shape {
  const length = FLOATS_PER_BONE.trs * bones.length + morphs.length;
  if (rest?.length !== length || !channels) throw new ProtocolError("a compact layout lacks a rest pose or channels");
  for (const [offset, size] of channels) {
    const fits = offset >= 0 && size >= 1 && size <= ROTATION_SIZE && offset + size <= length;
    if (!fits) throw new ProtocolError(`a compact layout has a channel of ${size} floats from ${offset}, of ${length}`);
  }
  return {
    rest: Float32Array.from(rest),
    offsets: Uint32Array.from(channels, ([offset]) => offset),
    sizes: Uint8Array.from(channels, ([, size]) => size),
    steps: Float64Array.from(channels, ([, , step]) => step),
  };
}

/** Throws a `ProtocolError` if the layout is not one of compact frames. */
export function shapesOf(layout: Layout): Shapes {
  const kept = known.get(layout);
  if (kept) return kept;
  const { format, steps, skeletons } = layout;
  if (format !== "compact" || !steps) throw new ProtocolError(`a compact frame misfits a layout of ${format} frames`);
  const ofSkeleton = new Map(skeletons.map((skeleton) => [skeleton, shapeOf(skeleton)]));
  const shapes = { ofActor: skeletonsOfActors(layout).map(([, skeleton]) => ofSkeleton.get(skeleton) as Shape), steps };
  known.set(layout, shapes);
  return shapes;
}
