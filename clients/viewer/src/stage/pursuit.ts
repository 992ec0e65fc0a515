import { type Box3, Vector3 } from "three";

/** How long a side may grow, in diagonals of what was framed at first. Past that the camera travels along. */
const MAX_SPREAD = 2.5;
const HALF_LIFE_SECONDS = 0.2;
/** A share of that diagonal, within which the camera has arrived. */
const ARRIVED = 1e-3;

/** Eases what the camera frames toward all the places where a subject has been. A looping scene soon settles. */
export class Pursuit {
  readonly #goal: Box3;
  readonly #diagonal: number;
  #lastTime: number | null = null;

  constructor(framed: Box3) {
    this.#goal = framed.clone();
    this.#diagonal = framed.getSize(new Vector3()).length();
  }

  /** Moves `framed` on to `time`, in seconds, and says whether it had anywhere to go. */
  step(framed: Box3, subject: Box3, time: number): boolean {
    const goal = this.#goal;
    const longest = MAX_SPREAD * this.#diagonal;
    goal.min.max(subject.max.clone().subScalar(longest));
    goal.max.min(subject.min.clone().addScalar(longest));
    goal.union(subject);

    const left = framed.min.distanceTo(goal.min) + framed.max.distanceTo(goal.max);
    const moving = left > ARRIVED * this.#diagonal;
    if (moving) {
      const share = 1 - 0.5 ** ((time - (this.#lastTime ?? time)) / HALF_LIFE_SECONDS);
      framed.min.lerp(goal.min, share);
      framed.max.lerp(goal.max, share);
    }
    this.#lastTime = moving ? time : null;
    return moving;
  }
}
