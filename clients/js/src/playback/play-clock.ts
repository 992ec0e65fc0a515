// All times are seconds. `now` is on the local clock; all others count the room's ticks, so they neither pause nor seek.

import { clamp } from "../clock.ts";
import { Recent } from "../recent.ts";

const ARRIVALS_KEPT = 1.5;
const NEEDS_KEPT = 2;
/** The share of pictures for which the next frame is to be there in time. The rest hold for a moment. */
const COVERED = 0.97;
/** Pictures further apart than this hide most jitter by themselves, so being current counts for more. */
const SLOW_PICTURE = 0.04;
const COVERED_WHEN_SLOW = 0.5;
/** Play runs at most this much faster or slower than the clock, which the eye does not notice. */
const MOST_SLEW = 0.1;
/** The time in which a small error is made up. */
const SETTLING = 0.5;
/** Play that is further behind than this skips ahead. */
const MOST_BEHIND = 0.1;

/** Estimates the server's clock from the frames' arrival, and says which moment to show. */
export class PlayClock {
  readonly #maxBuffer: number;
  /** Local time less the frame's, at each arrival. The least of these met no queue on its way. */
  readonly #arrivals = new Recent(ARRIVALS_KEPT);
  /**
   * Local time less the newest frame's, at each picture: the lag that would just have done. Unlike the arrivals, it does
   * not take a page that is busy drawing for a network that is late.
   */
  readonly #needs = new Recent(NEEDS_KEPT);
  #offset = Infinity;
  #newest = 0;
  #interval = 0;
  #played = -Infinity;
  #playedAt = 0;
  #cut = true;

  constructor(maxBuffer: number) {
    this.#maxBuffer = maxBuffer;
  }

  /** The time of a frame that would arrive now, by the quickest way. The server is ahead of it by that way. */
  arriving(now: number): number {
    return now - this.#offset;
  }

  /** `interval` is the time to the next frame. After a `cut`, play need not be smooth. */
  arrive(now: number, time: number, interval: number, cut: boolean): void {
    this.#arrivals.add(now, now - time);
    const offset = this.#arrivals.least;
    // A seek takes a tick out of turn, so the server's clock can leap ahead.
    const leap = this.#offset - offset;
    if (leap > 0) this.#needs.revise((need) => Math.max(need - leap, offset));
    this.#offset = offset;
    this.#newest = time;
    this.#interval = interval;
    this.#cut ||= cut;
  }

  /** The moment to show now. It never goes back, nor past the newest frame. */
  play(now: number): number {
    const need = now - this.#newest;
    const most = this.#offset + this.#interval + this.#maxBuffer;
    // More than that is an outage, which no buffer would have covered.
    if (need <= most) this.#needs.add(now, need);
    const elapsed = now - this.#playedAt;
    const covered = elapsed > SLOW_PICTURE ? COVERED_WHEN_SLOW : COVERED;
    const lag = clamp(this.#needs.quantile(covered) ?? 0, this.#offset, most);

    const error = now - lag - (this.#played + elapsed);
    const correction = clamp(error * Math.min(elapsed / SETTLING, 1), -MOST_SLEW * elapsed, MOST_SLEW * elapsed);
    const wanted = this.#cut || error > MOST_BEHIND ? now - lag : this.#played + elapsed + correction;
    this.#cut = false;
    this.#playedAt = now;
    return this.skipTo(Math.min(wanted, this.#newest));
  }

  /** Gives the moment that is now on show. */
  skipTo(time: number): number {
    this.#played = Math.max(this.#played, time);
    return this.#played;
  }
}
