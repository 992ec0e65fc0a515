export interface BackoffOptions {
  /** The longest wait before the first try, in seconds; 0.5 by default. */
  first?: number;
  /** The longest wait before any try; 8 by default. */
  longest?: number;
}

/** A connection that ends sooner than this, in seconds, counts as one more failure. */
const SOUND_AFTER = 5;

/** Waits that double. Each is shortened at random by up to half, so that clients lost together come back apart. */
export class Backoff {
  readonly #first: number;
  readonly #longest: number;
  #failures = 0;

  constructor({ first = 0.5, longest = 8 }: BackoffOptions = {}) {
    if (!(first > 0 && longest > 0)) throw new RangeError('"first" and "longest" must be seconds above 0');
    this.#first = first;
    this.#longest = longest;
  }

  /** Seconds to wait before the next try. `lasted` is how long the last one stayed connected. */
  next(lasted = 0): number {
    if (lasted >= SOUND_AFTER) this.#failures = 0;
    return Math.min(this.#first * 2 ** this.#failures++, this.#longest) * (1 - Math.random() / 2);
  }
}
