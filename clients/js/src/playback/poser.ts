import {
  type BinaryActor,
  type BinaryFormat,
  FLOATS_PER_BONE,
  type Frame,
  PLACEMENT_DOUBLES,
  skeletonsOfActors,
  TARGET_DOUBLES,
} from "../frame.ts";
import type { Layout, Place, Placement, Quat } from "../things.ts";
import type { Moment } from "./frame-buffer.ts";
import { positionJumps, rotationJumps } from "./jumps.ts";
import { blendBones, compose, lerp, slerp } from "./maths.ts";
import type { Packed } from "./packed.ts";

const { trs: TRS, matrices: MATRIX } = FLOATS_PER_BONE;
const IDENTITY = Float32Array.of(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0);

// Scratch memory.
const place = new Float64Array(PLACEMENT_DOUBLES);
const rootTrs = new Float32Array(TRS);
const root = new Float32Array(MATRIX);

function copyPlace(start: number, out: number[]): void {
  for (let index = 0; index < out.length; index++) out[index] = place[start + index] as number;
}

function hasRotation({ places }: Packed, at: number): boolean {
  return places[at + 3] !== 0 || places[at + 4] !== 0 || places[at + 5] !== 0 || places[at + 6] !== 0;
}

/** Of the placement that is in `place`. */
function rootMatrix(): Float32Array {
  rootTrs.set(place);
  rootTrs.fill(place[7] as number, 7);
  compose(IDENTITY, 0, rootTrs, 0, root, 0);
  return root;
}

/** Blends the local `trs` frames of one layout, bone by bone, and only then composes them, so no limb shrinks. */
export class Poser {
  /** That of the frames that it gives. */
  readonly #layout: Layout;
  readonly #actors = new Map<string, BinaryActor>();
  readonly #targets = new Map<string, Place>();
  readonly #boneCount: number;
  /** One actor's blended bones, before they are composed. */
  readonly #locals: Float32Array;

  constructor(layout: Layout) {
    this.#layout = layout;
    const skeletons = skeletonsOfActors(layout);
    const stride = FLOATS_PER_BONE[layout.format as BinaryFormat];
    this.#boneCount = skeletons.reduce((sum, [, { bones }]) => sum + bones.length, 0);
    const morphCount = skeletons.reduce((sum, [, { morphs }]) => sum + morphs.length, 0);
    const floats = new Float32Array(stride * this.#boneCount + morphCount);
    this.#locals = new Float32Array(TRS * Math.max(0, ...layout.skeletons.map(({ bones }) => bones.length)));
    let next = 0;
    for (const [name, { bones, morphs }] of skeletons) {
      const data = floats.subarray(next, next + stride * bones.length);
      const weights = floats.subarray(next + data.length, next + data.length + morphs.length);
      next += data.length + weights.length;
      const placement: Placement = { position: [0, 0, 0], rotation: [0, 0, 0, 1], scale: 1 };
      this.#actors.set(name, { placement, bones, data, morphs, weights });
    }
    for (const name of layout.targets) this.#targets.set(name, { position: [0, 0, 0], rotation: null });
  }

  /** Writes over the actors and targets of the frame that it gave last. `rate` is the room's. */
  pose(moment: Moment<Packed>, rate: number): Frame<BinaryFormat> {
    const { from, to, share } = moment;
    let at = 0;
    let bone = 0;
    let weight = TRS * this.#boneCount;
    for (const actor of this.#actors.values()) {
      const own = positionJumps(moment, at, rate) || rotationJumps(moment, at, rate) ? 0 : share;
      const { placement, bones, weights } = actor;
      lerp(from.places, to.places, at, PLACEMENT_DOUBLES, own, place);
      slerp(from.places, to.places, at + 3, own, place, 3);
      copyPlace(0, placement.position);
      copyPlace(3, placement.rotation);
      placement.scale = place[7] as number;
      const isLocal = this.#layout.space === "local";
      blendBones(from.floats, to.floats, bone, bones.length, own, isLocal ? actor.data : this.#locals);
      if (!isLocal) this.#compose(actor, this.#layout.space === "world" ? rootMatrix() : IDENTITY);
      lerp(from.floats, to.floats, weight, weights.length, own, weights);
      at += PLACEMENT_DOUBLES;
      bone += TRS * bones.length;
      weight += weights.length;
    }
    for (const target of this.#targets.values()) {
      this.#placeTarget(target, moment, at, rate);
      at += TARGET_DOUBLES;
    }

    const { stream, epoch, revision } = from;
    const tick = from.tick + share * (to.tick - from.tick);
    const time = from.time + share * (to.time - from.time);
    return { stream, epoch, tick, time, revision, layout: this.#layout, actors: this.#actors, targets: this.#targets };
  }

  /** Parents come before their children. */
  #compose({ bones, data }: BinaryActor, top: Float32Array): void {
    for (let index = 0; index < bones.length; index++) {
      const parent = bones[index]?.parent ?? null;
      compose(parent === null ? top : data, MATRIX * (parent ?? 0), this.#locals, TRS * index, data, MATRIX * index);
    }
  }

  #placeTarget(target: Place, moment: Moment<Packed>, at: number, rate: number): void {
    const { from, to } = moment;
    const share = positionJumps(moment, at, rate) ? 0 : moment.share;
    lerp(from.places, to.places, at, 3, share, place);
    slerp(from.places, to.places, at + 3, hasRotation(from, at) && hasRotation(to, at) ? share : 0, place, 3);
    copyPlace(0, target.position);
    target.rotation = hasRotation(from, at) ? (target.rotation ?? ([0, 0, 0, 1] as Quat)) : null;
    if (target.rotation) copyPlace(3, target.rotation);
  }
}
