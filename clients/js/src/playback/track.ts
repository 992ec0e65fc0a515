import { Base } from "../compact/parcel.ts";
import { Head } from "../compact/record.ts";
import { positionJumps, rotationJumps } from "./jumps.ts";
import type { Packed } from "./packed.ts";
import type { Reel } from "./reel.ts";

/** In seconds. Key frames come this often, and have every actor. */
export const LONGEST_LAG = 1;
/** An actor that was behind makes up this share of the time that passes. */
const CATCHING_UP = 0.1;

/** An actor as one frame has it. */
class Sample extends Head {
  tick = 0;
  frame: Packed | null = null;
  readonly pose: Float32Array;

  constructor(floats: number) {
    super();
    this.pose = new Float32Array(floats);
  }
}

// Scratch memory.
const earlier = new Sample(0);

/**
 * One actor's way through a reel. If only some frames have it, it is played as much later than the room as it takes for
 * the next of those to be there in time.
 */
export class Track {
  // A moment.
  before: Sample | null = null;
  from: Sample;
  to: Sample;
  share = 0;
  readonly #actor: number;
  readonly #base = new Base();
  /** In ticks. */
  #lag = 0;
  /** A frame with the pose that was last asked for, if that was no blend. */
  #held: Packed | null = null;

  /** `floats` is the length of its pose. */
  constructor(actor: number, floats: number) {
    this.#actor = actor;
    this.from = new Sample(floats);
    this.to = new Sample(floats);
  }

  /** After a cut it starts from the newest pose that there is. */
  restart(): void {
    this.#lag = 0;
  }

  /** Goes to the room's `tick`, which is `elapsed` ticks on. Says whether the pose may differ from the last. */
  seek(reel: Reel, tick: number, elapsed: number, rate: number): boolean {
    const { frames, takes } = reel;
    const newest = this.#lastBefore(reel, frames.length);
    const wanting = Math.min(tick - (frames[newest] as Packed).tick, LONGEST_LAG * rate);
    this.#lag = Math.max(this.#lag - CATCHING_UP * elapsed, wanting, 0);
    const own = this.#lag === wanting ? Math.round(tick - wanting) : tick - this.#lag;

    let first = newest;
    let second = newest;
    while (first > 0 && (frames[first] as Packed).tick > own) {
      second = first;
      first = this.#lastBefore(reel, first);
    }
    const from = frames[first] as Packed;
    const to = frames[second] as Packed;
    const blends = own > from.tick && to !== from && takes[first] === takes[second] && !to.repeats(from, this.#actor);
    if (!blends && this.#held && (from === this.#held || from.repeats(this.#held, this.#actor))) return false;
    this.#held = blends ? null : from;

    if (this.to.frame === from) this.#swap();
    this.#load(this.from, from);
    this.share = blends ? (own - from.tick) / (to.tick - from.tick) : 0;
    if (blends) this.#load(this.to, to);
    if (blends && this.#jumps(reel, first, rate)) this.share = 0;
    return true;
  }

  /** The index of the last frame before `end` that has the actor. The first of a reel has all. */
  #lastBefore({ frames }: Reel, end: number): number {
    let index = end - 1;
    while (index > 0 && !(frames[index] as Packed).has(this.#actor)) index--;
    return index;
  }

  #swap(): void {
    const { from } = this;
    this.from = this.to;
    this.to = from;
  }

  #load(sample: Sample, frame: Packed): void {
    if (sample.frame === frame) return;
    frame.read(this.#actor, this.#base, sample, sample.pose);
    sample.frame = frame;
    sample.tick = frame.tick;
  }

  /** What led up to the step is read only if the step is fast. */
  #jumps(reel: Reel, first: number, rate: number): boolean {
    if (this.from.jumps !== this.to.jumps) return true;
    this.before = null;
    if (!positionJumps(this, 0, rate) && !rotationJumps(this, 0, rate)) return false;
    const index = this.#lastBefore(reel, first);
    const frame = reel.frames[index];
    if (!frame || reel.takes[index] !== reel.takes[first]) return true;
    frame.readHead(this.#actor, earlier);
    earlier.tick = frame.tick;
    this.before = earlier;
    return positionJumps(this, 0, rate) || rotationJumps(this, 0, rate);
  }
}
