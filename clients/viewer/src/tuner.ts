import type { Playback, Tuning } from "sinew-client";
import { MathUtils, Vector3 } from "three";

/** The finest that the server offers, so that a robot or a small model holds still however close the camera is. */
export const FINE: Tuning = { accuracy: 1e-5, angle_accuracy: 1e-4 };

/** A room is large from the first of these counts of actors, until it is under the second. */
const LARGE_FROM = 64;
const SMALL_UNDER = 48;
/** In metres, until a crowd has been measured. */
const USUAL_SIZE = 2;
// These are in sizes of an actor.
const ACCURACY = 1 / 2000;
const FAR = 12;
/** The server hears of the camera when it has moved this far. */
const STRIDE = 1;
const FAR_RATE = 10;

/** Keeps a large room's stream small: less exact, and slower for the actors that are far from the camera. */
export class Tuner {
  readonly #playback: Playback;
  readonly #onError: (error: unknown) => void;
  readonly #told = new Vector3();
  /** An actor's size as the stream was tuned for it, or 0 if it is `FINE`. */
  #size = 0;
  #byDistance = false;
  #busy = false;

  constructor(playback: Playback, onError: (error: unknown) => void) {
    this.#playback = playback;
    this.#onError = onError;
  }

  /** Call for each picture. `eye` is where the camera is, and `measured` the size of an actor of a crowd. */
  update(eye: Vector3, measured: number | null): void {
    const { room, closed } = this.#playback;
    if (this.#busy || closed) return;
    const large = room.actors.size >= (this.#size > 0 ? SMALL_UNDER : LARGE_FROM);
    const wanted = measured ?? (this.#size || USUAL_SIZE);
    const suits = wanted < 2 * this.#size && wanted > this.#size / 2;
    const size = large ? (suits ? this.#size : wanted) : 0;
    // A manual room's next frame may be its last, so each must have every actor.
    const byDistance = large && room.clock === "live";
    if (size !== this.#size || byDistance !== this.#byDistance) void this.#tune(eye, size, byDistance);
    else if (byDistance && eye.distanceTo(this.#told) > STRIDE * size)
      this.#playback.moveTo(this.#told.copy(eye).toArray());
  }

  async #tune(eye: Vector3, size: number, byDistance: boolean): Promise<void> {
    const around = { position: this.#told.copy(eye).toArray(), movable: true };
    const accuracy = MathUtils.clamp(ACCURACY * size, 1e-5, 1);
    const distances = byDistance && { around, far: MathUtils.clamp(FAR * size, 1e-3, 1e9), far_rate: FAR_RATE };
    this.#size = size;
    this.#byDistance = byDistance;
    this.#busy = true;
    try {
      await this.#playback.tune(size > 0 ? { accuracy, ...distances } : FINE);
    } catch (error) {
      // It stays busy, as the stream that it has will do.
      if (!this.#playback.closed) this.#onError(error);
      return;
    }
    this.#busy = false;
  }
}
