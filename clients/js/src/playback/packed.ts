import { type Base, Parcel } from "../compact/parcel.ts";
import type { Head } from "../compact/record.ts";
import { ProtocolError } from "../errors.ts";
import {
  type Bytes,
  FLOATS_PER_BONE,
  floatsAt,
  locateBody,
  PLACEMENT_DOUBLES,
  skeletonsOfActors,
  viewOf,
} from "../frame.ts";
import type { Decoder, FrameStream } from "../stream.ts";
import type { FrameHeader, Layout } from "../things.ts";

/** A frame whose actors are read by their index, when they are needed. Unlike a `Frame`, it costs no objects for each. */
export interface Packed extends FrameHeader {
  layout: Layout;
  /** A frame that has every actor: this one, or one before it. */
  key: Packed;
  /** The position and rotation of each target. */
  places: Float64Array;
  has(actor: number): boolean;
  /** Whether the actor is certain to be the same in both. */
  repeats(other: Packed, actor: number): boolean;
  readHead(actor: number, out: Head): void;
  /** `pose` gets ten floats for each bone, and then the morphs. */
  read(actor: number, base: Base, head: Head, pose: Float32Array): void;
}

export type PackedStream = FrameStream<Layout, Packed>;

/** For each actor and one more, how many floats of bones and of morphs come before its own. */
const starts = new WeakMap<Layout, [bones: number, morphs: number][]>();

function startsOf(layout: Layout): [number, number][] {
  const known = starts.get(layout);
  if (known) return known;
  const sums: [number, number][] = [[0, 0]];
  for (const [, { bones, morphs }] of skeletonsOfActors(layout)) {
    const [boneFloats, weights] = sums.at(-1) as [number, number];
    sums.push([boneFloats + FLOATS_PER_BONE.trs * bones.length, weights + morphs.length]);
  }
  starts.set(layout, sums);
  return sums;
}

/** The bytes are a whole WebSocket message, so the doubles are aligned. */
function unpackTrs(bytes: Bytes, layout: Layout): Packed {
  const view = viewOf(bytes);
  const { header, bodyOffset, bonesOffset, boneFloats, floatCount } = locateBody(view, layout);
  const doubles = new Float64Array(view.buffer, view.byteOffset + bodyOffset, (bonesOffset - bodyOffset) / 8);
  const floats = floatsAt(view, bonesOffset, floatCount);
  const sums = startsOf(layout);
  return {
    ...header,
    layout,
    places: doubles.subarray(PLACEMENT_DOUBLES * layout.actors.length),
    get key() {
      return this;
    },
    has: () => true,
    repeats: () => false,
    readHead: (actor, out) =>
      out.places.set(doubles.subarray(PLACEMENT_DOUBLES * actor, PLACEMENT_DOUBLES * (actor + 1))),
    read(actor, _base, head, pose) {
      const [[bone, morph], [nextBone, nextMorph]] = sums.slice(actor, actor + 2) as [
        [number, number],
        [number, number],
      ];
      this.readHead(actor, head);
      pose.set(floats.subarray(bone, nextBone));
      pose.set(floats.subarray(boneFloats + morph, boneFloats + nextMorph), nextBone - bone);
    },
  };
}

/** For one stream of `compact` or local `trs` frames. */
export function packedDecoder(): Decoder<Layout, Packed> {
  let key: Parcel | null = null;
  return {
    binary(bytes, layout) {
      if (layout.format !== "compact") return unpackTrs(bytes, layout);
      const parcel = new Parcel(bytes, layout, key);
      key = parcel.key;
      return parcel;
    },
    json({ stream }) {
      throw new ProtocolError(`binary stream ${stream} sent a JSON frame`);
    },
  };
}
