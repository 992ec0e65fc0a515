import {
  type BinaryActor,
  type BinaryFormat,
  FLOATS_PER_BONE,
  type Frame,
  PLACEMENT_DOUBLES,
  skeletonsOfActors,
  TARGET_DOUBLES,
} from "../frame.ts";
import type { Layout, Place, Placement, Quat, Skeleton } from "../things.ts";
import type { Moment } from "./frame-buffer.ts";
import { positionJumps } from "./jumps.ts";
import { blendPoses, compose, lerp, slerp } from "./maths.ts";
import type { Packed } from "./packed.ts";
import type { Reel } from "./reel.ts";
import { Track } from "./track.ts";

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

/** Parents come before their children. */
function composeAll({ bones, data }: BinaryActor, pose: Float32Array, top: Float32Array): void {
  for (let index = 0; index < bones.length; index++) {
    const parent = bones[index]?.parent ?? null;
    compose(parent === null ? top : data, MATRIX * (parent ?? 0), pose, TRS * index, data, MATRIX * index);
  }
}

/** Blends the frames of one layout, bone by bone, and only then composes them, so no limb shrinks. */
export class Poser {
  /** That of the frames that it gives. */
  readonly #layout: Layout;
  readonly #actors = new Map<string, BinaryActor>();
  readonly #targets = new Map<string, Place>();
  readonly #tracks: { track: Track; actor: BinaryActor }[] = [];
  /** One actor's blended pose, before it is composed. */
  readonly #blended: Float32Array;
  #tick = 0;

  constructor(layout: Layout) {
    this.#layout = layout;
    const stride = FLOATS_PER_BONE[layout.format as BinaryFormat];
    const floatsOf = ({ bones, morphs }: Skeleton) => TRS * bones.length + morphs.length;
    this.#blended = new Float32Array(Math.max(0, ...layout.skeletons.map(floatsOf)));
    for (const [index, [name, skeleton]] of skeletonsOfActors(layout).entries()) {
      const { bones, morphs } = skeleton;
      const [data, weights] = [new Float32Array(stride * bones.length), new Float32Array(morphs.length)];
      const placement: Placement = { position: [0, 0, 0], rotation: [0, 0, 0, 1], scale: 1 };
      const actor = { placement, bones, data, morphs, weights };
      this.#actors.set(name, actor);
      this.#tracks.push({ track: new Track(index, floatsOf(skeleton)), actor });
    }
    for (const name of layout.targets) this.#targets.set(name, { position: [0, 0, 0], rotation: null });
  }

  /** Writes over the actors and targets of the frame that it gave last. `rate` is the room's. */
  pose(moment: Moment<Packed>, reel: Reel, rate: number): Frame<BinaryFormat> {
    const { before, from, to, share } = moment;
    const tick = from.tick + share * (to.tick - from.tick);
    const elapsed = tick - this.#tick;
    this.#tick = tick;
    for (const { track, actor } of this.#tracks) {
      if (!before) track.restart();
      if (track.seek(reel, tick, elapsed, rate)) this.#poseActor(actor, track);
    }
    let at = 0;
    for (const target of this.#targets.values()) {
      this.#placeTarget(target, moment, at, rate);
      at += TARGET_DOUBLES;
    }

    const { stream, epoch, revision } = from;
    const time = from.time + share * (to.time - from.time);
    return { stream, epoch, tick, time, revision, layout: this.#layout, actors: this.#actors, targets: this.#targets };
  }

  #poseActor(actor: BinaryActor, { from, to, share }: Track): void {
    const { placement, bones, data, weights } = actor;
    lerp(from.places, to.places, 0, PLACEMENT_DOUBLES, share, place);
    slerp(from.places, to.places, 3, share, place, 3);
    copyPlace(0, placement.position);
    copyPlace(3, placement.rotation);
    placement.scale = place[7] as number;

    const pose = share > 0 ? this.#blended : from.pose;
    if (share > 0) blendPoses(from.pose, to.pose, bones.length, share, pose);
    for (let morph = 0; morph < weights.length; morph++) weights[morph] = pose[TRS * bones.length + morph] as number;
    const { space } = this.#layout;
    if (space === "local") for (let at = 0; at < data.length; at++) data[at] = pose[at] as number;
    else composeAll(actor, pose, space === "world" ? rootMatrix() : IDENTITY);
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
