import type { Clock, FrameHeader } from "../things.ts";
import { PlayClock } from "./play-clock.ts";

/** What the buffer needs to know of a frame. */
export interface Timed extends FrameHeader {
  layout: { rate: number };
}

/** A moment that is `share` of the way between two frames. They are one frame if it is to be shown as it is. */
export interface Moment<F> {
  /** The frame that led up to `from`, if there is one. */
  before: F | null;
  from: F;
  to: F;
  share: number;
}

interface Entry<F> {
  frame: F;
  /** Seconds of ticks since the first frame. */
  at: number;
  /** How it stands to the frame before it. Only one that `follows` may be blended with that. */
  seam: "follows" | "cut" | "gap";
}

/** Frames that are further apart than both of these, in seconds and in the stream's intervals, have a gap between them. */
const LONGEST_BLEND = 0.25;
const MOST_INTERVALS = 2.5;
/** Less than a tick at any rate, and more than rounding. */
const TIME_TOLERANCE = 1e-6;

/** Keeps the frames that are yet to be shown, and says which to show when. It reads no clock: `now` is in seconds. */
export class FrameBuffer<F extends Timed> {
  readonly #maxBuffer: number;
  #clock: PlayClock;
  #entries: Entry<F>[] = [];
  #played = 0;
  #interval = 0;
  #live = false;

  constructor(maxBuffer: number) {
    this.#maxBuffer = maxBuffer;
    this.#clock = new PlayClock(maxBuffer);
  }

  get oldest(): F | null {
    return this.#entries[0]?.frame ?? null;
  }

  get newest(): F | null {
    return this.#entries.at(-1)?.frame ?? null;
  }

  /** Seconds from the moment on show to the next frame that will arrive, but no more than is ever buffered. */
  get lead(): number {
    const ahead = (this.#entries.at(-1)?.at ?? 0) - this.#played;
    return this.#live ? Math.min(ahead + this.#interval, this.#maxBuffer + LONGEST_BLEND) : 0;
  }

  /** Whether a later moment may differ although no frame arrives. */
  moving(now: number): boolean {
    const newest = this.#entries.at(-1);
    if (!newest || !this.#live) return false;
    // While a frame is late, pictures go on, as they measure how late it is.
    return this.#played < newest.at || this.#clock.arriving(now) < newest.at + this.#interval + this.#maxBuffer;
  }

  /** Seconds by which the moment on show is behind a frame that arrives by the quickest way. */
  delay(now: number): number {
    return this.#live ? Math.max(this.#clock.arriving(now) - this.#played, 0) : 0;
  }

  /** Forgets all, as the ticks that follow may be another server's. */
  restart(): void {
    this.#entries = [];
    this.#live = false;
    this.#clock = new PlayClock(this.#maxBuffer);
  }

  /** Says whether the frame may be blended with the one before it. */
  add(now: number, frame: F, room: { rate: number; clock: Clock }): boolean {
    // A manual room's ticks keep no time, so it shows each frame as it comes.
    if (room.clock === "manual" || !this.#live) this.restart();
    this.#live = room.clock === "live";
    this.#interval = Math.max(Math.ceil(room.rate / frame.layout.rate - TIME_TOLERANCE), 1) / room.rate;
    const last = this.#entries.at(-1);
    const elapsed = last ? (frame.tick - last.frame.tick) / room.rate : 0;
    const entry = { frame, at: (last?.at ?? 0) + elapsed, seam: last ? this.#seam(last.frame, frame, elapsed) : "gap" };
    this.#entries.push(entry);
    this.#clock.arrive(now, entry.at, this.#interval, entry.seam !== "follows");
    if (!last) this.#played = entry.at;
    // Frames must not pile up for a program that shows none.
    this.#dropBefore(entry.at - this.#maxBuffer - this.#interval - LONGEST_BLEND);
    return entry.seam === "follows";
  }

  /** Null before the first frame. */
  moment(now: number): Moment<F> | null {
    const first = this.#entries[0];
    if (!first) return null;
    this.#clock.play(now);
    // What lies before a gap is stale.
    const start = this.#entries.reduce((at, entry) => (entry.seam === "gap" ? entry.at : at), first.at);
    this.#played = this.#clock.skipTo(start);

    const index = this.#dropBefore(this.#played);
    const from = this.#entries[index] as Entry<F>;
    const to = this.#entries[index + 1];
    const before = from.seam === "follows" ? (this.#entries[index - 1]?.frame ?? null) : null;
    const share = to?.seam === "follows" ? (this.#played - from.at) / (to.at - from.at) : 0;
    return { before, from: from.frame, to: to && share > 0 ? to.frame : from.frame, share };
  }

  #seam(last: F, next: F, elapsed: number): Entry<F>["seam"] {
    if (elapsed > Math.max(LONGEST_BLEND, MOST_INTERVALS * this.#interval)) return "gap";
    // In play the timeline keeps up with the ticks, and in a pause it stands. All else is a seek or a loop.
    const advanced = next.time - last.time;
    const sought = advanced < -TIME_TOLERANCE || advanced > elapsed + TIME_TOLERANCE;
    return sought || next.epoch !== last.epoch || next.layout !== last.layout ? "cut" : "follows";
  }

  /** Keeps the last two frames up to `time`, and gives the index of the later one. */
  #dropBefore(time: number): number {
    while ((this.#entries[2]?.at ?? Infinity) <= time) this.#entries.shift();
    return (this.#entries[1]?.at ?? Infinity) <= time ? 1 : 0;
  }
}
