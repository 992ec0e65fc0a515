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
import { blendTrs, compose, lerp, slerp } from "./maths.ts";
import type { Packed } from "./packed.ts";

const { trs: TRS, matrices: MATRIX } = FLOATS_PER_BONE;
const IDENTITY = Float32Array.of(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0);

// Scratch memory.
const local = new Float64Array(TRS);
const root = new Float32Array(MATRIX);

function hasRotation({ places }: Packed, at: number): boolean {
  return places[at + 3] !== 0 || places[at + 4] !== 0 || places[at + 5] !== 0 || places[at + 6] !== 0;
}

function matrixOf({ position, rotation, scale }: Placement): Float32Array {
  local.set(position);
  local.set(rotation, 3);
  local.fill(scale, 7);
  compose(IDENTITY, 0, local, root, 0);
  return root;
}

/** Blends the local `trs` frames of one layout, bone by bone, and only then composes them, so no limb shrinks. */
export class Poser {
  /** That of the frames that it gives. */
  readonly #layout: Layout;
  readonly #actors = new Map<string, BinaryActor>();
  readonly #targets = new Map<string, Place>();
  readonly #boneCount: number;

  constructor(layout: Layout) {
    this.#layout = layout;
    const skeletons = skeletonsOfActors(layout);
    const stride = FLOATS_PER_BONE[layout.format as BinaryFormat];
    this.#boneCount = skeletons.reduce((sum, [, { bones }]) => sum + bones.length, 0);
    const morphCount = skeletons.reduce((sum, [, { morphs }]) => sum + morphs.length, 0);
    const floats = new Float32Array(stride * this.#boneCount + morphCount);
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
    let place = 0;
    let bone = 0;
    let weight = TRS * this.#boneCount;
    for (const actor of this.#actors.values()) {
      const own = positionJumps(moment, place, rate) || rotationJumps(moment, place, rate) ? 0 : share;
      const { placement, bones, weights } = actor;
      lerp(from.places, to.places, place, 3, own, placement.position, 0);
      slerp(from.places, to.places, place + 3, own, placement.rotation, 0);
      lerp(from.places, to.places, place + 7, 1, own, local, 0);
      placement.scale = local[0] as number;
      this.#poseBones(actor, from.floats, to.floats, bone, own);
      lerp(from.floats, to.floats, weight, weights.length, own, weights, 0);
      place += PLACEMENT_DOUBLES;
      bone += TRS * bones.length;
      weight += weights.length;
    }
    for (const target of this.#targets.values()) {
      this.#placeTarget(target, moment, place, rate);
      place += TARGET_DOUBLES;
    }

    const { stream, epoch, revision } = from;
    const tick = from.tick + share * (to.tick - from.tick);
    const time = from.time + share * (to.time - from.time);
    return { stream, epoch, tick, time, revision, layout: this.#layout, actors: this.#actors, targets: this.#targets };
  }

  #poseBones({ bones, data, placement }: BinaryActor, a: Float32Array, b: Float32Array, at: number, share: number) {
    const { space } = this.#layout;
    if (space === "local") {
      for (let offset = 0; offset < data.length; offset += TRS) blendTrs(a, b, at + offset, share, data, offset);
      return;
    }
    const top = space === "world" ? matrixOf(placement) : IDENTITY;
    // Parents come before their children.
    for (let index = 0; index < bones.length; index++) {
      const parent = bones[index]?.parent ?? null;
      blendTrs(a, b, at + TRS * index, share, local, 0);
      compose(parent === null ? top : data, MATRIX * (parent ?? 0), local, data, MATRIX * index);
    }
  }

  #placeTarget(target: Place, moment: Moment<Packed>, at: number, rate: number): void {
    const { from, to } = moment;
    const share = positionJumps(moment, at, rate) ? 0 : moment.share;
    lerp(from.places, to.places, at, 3, share, target.position, 0);
    target.rotation = hasRotation(from, at) ? (target.rotation ?? ([0, 0, 0, 1] as Quat)) : null;
    if (target.rotation) slerp(from.places, to.places, at + 3, hasRotation(to, at) ? share : 0, target.rotation, 0);
  }
}
