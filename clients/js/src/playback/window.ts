// All times are seconds.

import { Recent } from "../recent.ts";
import { MAX_WINDOW } from "../stream.ts";

/** Room in the window for frames and acknowledgements that are late. */
const SLACK = 0.1;
/** A window that is all that holds frames back grows by at least this factor, however long the way. */
const HEADROOM = 1.25;
const LEAST_WINDOW = 2;
/** How often the frames are counted, and for how long the best count stands. */
const PERIOD = 0.5;
const RATES_KEPT = 1.6;
/** Round trips that stay this much above the shortest have met a queue, or take another way now. */
const SUSPECT_RISE = 0.05;
const FIRST_DOUBT = 2;
const LONGEST_DOUBT = 60;

/**
 * Sizes a window to hold the frames of one round trip. It goes by the frames that get through and by the round trip
 * without queues, or else a slow reader's own backlog would pass for distance, and earn it a longer backlog.
 */
export class WindowSizer {
  readonly #rates = new Recent(RATES_KEPT);
  #periodStart: number | null = null;
  #count = 0;
  #roundTrip = Infinity;
  #spread = 0;
  #doubtedSince: number | null = null;
  #patience = FIRST_DOUBT;

  /** For a stream of `rate` frames a second. */
  size(rate: number): number {
    const roundTrip = Number.isFinite(this.#roundTrip) ? this.#roundTrip : 0;
    const span = HEADROOM * roundTrip + Math.min(this.#spread, roundTrip / 2) + SLACK;
    const frames = Math.round(span * Math.min(this.#rates.quantile(1) ?? rate, rate));
    return Math.min(Math.max(frames, LEAST_WINDOW), MAX_WINDOW);
  }

  /** Counts a frame that has arrived. */
  count(now: number): void {
    if (this.#periodStart === null) {
      this.#periodStart = now;
      this.#count = 0;
      return;
    }
    this.#count++;
    if (now - this.#periodStart < PERIOD) return;
    this.#rates.add(now, this.#count / (now - this.#periodStart));
    this.#periodStart = now;
    this.#count = 0;
  }

  /** Frames are being held back on purpose, so their number says nothing. */
  rest(): void {
    this.#periodStart = null;
  }

  /** Takes the last few round trips. Says whether it is time to let the queues drain, and measure one for `settle`. */
  observe(now: number, [shortest, longest]: [number, number], rate: number): boolean {
    this.#roundTrip = Math.min(this.#roundTrip, shortest);
    this.#spread = longest - shortest;
    const starved = (this.#rates.quantile(1) ?? rate) < 0.95 * rate;
    const suspect = starved && shortest > this.#roundTrip + SUSPECT_RISE;
    this.#doubtedSince = suspect ? (this.#doubtedSince ?? now) : null;
    return now - (this.#doubtedSince ?? now) >= this.#patience;
  }

  /** Takes a round trip that was measured with no frame on its way. */
  settle(roundTrip: number): void {
    const longer = roundTrip > this.#roundTrip + SUSPECT_RISE;
    this.#patience = longer ? FIRST_DOUBT : Math.min(4 * this.#patience, LONGEST_DOUBT);
    if (longer) this.#roundTrip = roundTrip;
    this.#doubtedSince = null;
  }
}
