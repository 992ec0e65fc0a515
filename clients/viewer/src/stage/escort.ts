import { type Box3, Vector3 } from "three";
import type { Stage } from "./stage.ts";

/** How fast the camera makes up its lag, in shares a second: across the ground, and up and down steps. */
const RATES = new Vector3(9, 5, 9);

// These are in the longest side of the actor's bounds.
/** The furthest that the camera lags. */
const LEASH = 0.4;
/** What is framed with the actor, to either side and above and below. */
const ELBOW_ROOM = new Vector3(0.2, 0.05, 0.2);

export function longestSide(bounds: Box3): number {
  return Math.max(...bounds.getSize(new Vector3()));
}

/** The bounds of an actor that roams, with some of the ground that it is about to cover. */
export function withElbowRoom(bounds: Box3): Box3 {
  return bounds.clone().expandByVector(ELBOW_ROOM.clone().multiplyScalar(longestSide(bounds)));
}

/** Keeps the camera with an actor that roams. It goes by the room's clock, so the actor holds still in the picture. */
export class Escort {
  readonly actor: string;
  readonly #stage: Stage;
  readonly #leash: number;
  readonly #lag = new Vector3();
  #last: { place: Vector3; time: number } | null = null;

  constructor(actor: string, bounds: Box3, stage: Stage) {
    this.actor = actor;
    this.#stage = stage;
    this.#leash = LEASH * longestSide(bounds);
    stage.approach(withElbowRoom(bounds));
  }

  /** Moves the camera, now that the actor is at `place`, and says whether it had to. `time` is in seconds. */
  step(place: Vector3, time: number): boolean {
    const moved = place.clone().sub(this.#last?.place ?? place);
    const elapsed = Math.max(time - (this.#last?.time ?? time), 0);
    this.#last = { place, time };

    const before = this.#lag.clone();
    for (const axis of ["x", "y", "z"] as const) {
      // Exact for a steady walk, so the lag is the same however many frames are skipped.
      const decay = RATES[axis] * elapsed;
      const kept = decay > 0 ? -Math.expm1(-decay) / decay : 0;
      this.#lag[axis] = before[axis] * Math.exp(-decay) + moved[axis] * kept;
    }
    if (this.#lag.length() > this.#leash) this.#lag.setLength(this.#leash);
    if (this.#lag.length() < 1e-4 * this.#leash) this.#lag.set(0, 0, 0);
    return this.#stage.travel(moved.add(before).sub(this.#lag), elapsed);
  }
}
