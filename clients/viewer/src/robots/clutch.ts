import type { Call } from "sinew-client";
import type { Quaternion, Vector3 } from "three";
import { callAll } from "../calls.ts";
import { blameHolder } from "../people/holders.ts";
import type { Session } from "../session.ts";
import { CLAIM_SECONDS } from "./hold.ts";

/** Enough for a slow link to carry a steady motion, and few enough that a stalled one queues little. */
const MOST_UNANSWERED = 8;

/** One engagement of an arm's clutch. The arm moves as the hand has since the first `move`. */
export class Clutch {
  readonly #session: Session;
  readonly #where: { room: string; target: string };
  readonly #onError: (error: unknown) => void;
  #claimed = false;
  #unanswered = 0;
  #ended = false;

  /** A refusal ends it, and goes to `onError`. */
  constructor(session: Session, target: string, onError: (error: unknown) => void) {
    this.#session = session;
    this.#where = { room: session.room.name, target };
    this.#onError = onError;
  }

  get ended(): boolean {
    return this.#ended;
  }

  /** Call once a frame, even at rest, as an arm brakes when its operator falls silent. The axes are the room's. */
  move(position: Vector3, rotation?: Quaternion): void {
    if (this.#ended || this.#unanswered >= MOST_UNANSWERED) return;
    const hand = { position: position.toArray(), ...(rotation && { rotation: rotation.toArray() }) };
    const claim: Call[] = this.#claimed ? [] : [["target.claim", { ...this.#where, ttl: CLAIM_SECONDS }]];
    this.#claimed = true;
    void this.#call([...claim, ["target.clutch", { ...this.#where, ...hand }]]);
  }

  /** Lets go, which brakes the arm. */
  release(): void {
    if (this.#ended) return;
    this.#ended = true;
    const calls: Call[] = [
      ["target.clutch", { ...this.#where, engaged: false }],
      ["target.release", this.#where],
    ];
    // These fail only if the arm is no longer this page's.
    this.#session.client.batch(calls).catch(() => {});
  }

  async #call(calls: Call[]): Promise<void> {
    this.#unanswered++;
    try {
      await callAll(this.#session, calls);
    } catch (error) {
      if (!this.#ended) this.#onError(blameHolder(this.#session, this.#where.target, error));
      this.release();
    }
    this.#unanswered--;
  }
}
