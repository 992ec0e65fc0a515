import { Vector3 } from "three";

/** How fast the camera makes up its lag, in shares a second: across the ground, and up and down steps. */
const RATES = new Vector3(9, 5, 9);
/** The furthest that it lags, in heights of the actor. */
const LEASH = 0.4;

/** Keeps the camera with an actor that roams. It goes by the room's clock, so the actor holds still in the picture. */
export class Escort {
  readonly actor: string;
  readonly #leash: number;
  readonly #place: Vector3;
  readonly #lag = new Vector3();
  #time: number;

  constructor(actor: string, height: number, place: Vector3, time: number) {
    this.actor = actor;
    this.#leash = LEASH * height;
    this.#place = place.clone();
    this.#time = time;
  }

  /** How far the camera moves, now that the actor is at `place`. `time` is in seconds. */
  step(place: Vector3, time: number): Vector3 {
    const moved = place.clone().sub(this.#place);
    const before = this.#lag.clone();
    const elapsed = Math.max(time - this.#time, 0);
    for (const axis of ["x", "y", "z"] as const) {
      // Exact for a steady walk, so the lag is the same however many frames are skipped.
      const decay = RATES[axis] * elapsed;
      const kept = decay > 0 ? -Math.expm1(-decay) / decay : 0;
      this.#lag[axis] = before[axis] * Math.exp(-decay) + moved[axis] * kept;
    }
    this.#lag.clampLength(0, this.#leash);
    if (this.#lag.length() < 1e-4 * this.#leash) this.#lag.set(0, 0, 0);
    this.#place.copy(place);
    this.#time = time;
    return moved.add(before).sub(this.#lag);
  }
}
