import {
  type Bytes,
  type CompactActor,
  FLOATS_PER_BONE,
  type Frame,
  skeletonsOfActors,
  TARGET_DOUBLES,
} from "../frame.ts";
import type { Layout, Place, Quat, Skeleton, Vec3 } from "../things.ts";
import { Base, Parcel } from "./parcel.ts";
import { Head } from "./record.ts";

const head = new Head();

function placeAt(places: Float64Array, at: number): { position: Vec3; rotation: Quat } {
  const [x, y, z, ...rotation] = places.subarray(at, at + TARGET_DOUBLES);
  return { position: [x, y, z] as Vec3, rotation: rotation as Quat };
}

/** Decodes the frames of one `compact` stream, in the order in which they came. Any but a key frame may be passed over. */
export class CompactDecoder {
  #key: Parcel | null = null;
  #last: Frame<"compact"> | null = null;
  /** By the actor's index. */
  readonly #bases: Base[] = [];

  /** An actor that is not in the frame is as in the last that had it. Throws a `ProtocolError` if it is malformed. */
  decode(bytes: Bytes, layout: Layout): Frame<"compact"> {
    const parcel = new Parcel(bytes, layout, this.#key);
    const { stream, epoch, tick, time, revision } = parcel;
    const actors = new Map<string, CompactActor>();
    for (const [index, [name, skeleton]] of skeletonsOfActors(layout).entries()) {
      const kept = this.#last?.actors.get(name) as CompactActor;
      actors.set(name, parcel.has(index) ? this.#actorOf(parcel, index, skeleton) : kept);
    }
    const targets = new Map<string, Place>();
    for (const [index, name] of layout.targets.entries()) {
      const { position, rotation } = placeAt(parcel.places, TARGET_DOUBLES * index);
      targets.set(name, { position, rotation: rotation.some((part) => part !== 0) ? rotation : null });
    }
    this.#key = parcel.key;
    this.#last = { stream, epoch, tick, time, revision, layout, actors, targets };
    return this.#last;
  }

  #actorOf(parcel: Parcel, index: number, { bones, morphs }: Skeleton): CompactActor {
    const boneFloats = FLOATS_PER_BONE.trs * bones.length;
    const pose = new Float32Array(boneFloats + morphs.length);
    this.#bases[index] ??= new Base();
    parcel.read(index, this.#bases[index], head, pose);
    const placement = { ...placeAt(head.places, 0), scale: head.places[TARGET_DOUBLES] as number };
    const [data, weights] = [pose.subarray(0, boneFloats), pose.subarray(boneFloats)];
    return { tick: parcel.tick, jumps: head.jumps, placement, bones, data, morphs, weights };
  }
}
