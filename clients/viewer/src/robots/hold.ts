import type { Call } from "sinew-client";
import type { Quaternion, Vector3 } from "three";
import { callAll } from "../calls.ts";
import type { Cast } from "../cast/cast.ts";
import { blameHolder } from "../people/holders.ts";
import { frameInRoom } from "../posing/drags.ts";
import type { Session } from "../session.ts";

/** Keeps the arm this page's through a slow picture. It does not keep the arm moving. */
export const CLAIM_SECONDS = 3;
const LONGEST_REPEAT_MS = 40;

/** In the room. */
export interface Pose {
  position: Vector3;
  rotation: Quaternion;
}

export interface HoldHost {
  session: Session;
  cast: Cast;
  onChange(): void;
  onError(error: unknown): void;
}

/** This page's hold on an arm's target. It repeats the pose, as an arm brakes when its operator falls silent. */
export class Hold {
  readonly pose: Pose;
  /** Whether the rotation is sent. A target that has none gets one only by being turned. */
  turned: boolean;
  readonly #host: HoldHost;
  readonly #where: { room: string; target: string };
  readonly #timer: number;
  #waiting = false;
  #ended = false;

  /** `timeout` is the arm's, in seconds. */
  constructor(host: HoldHost, target: string, timeout: number, { position, rotation }: Pose) {
    const { room, stream } = host.session;
    this.#host = host;
    this.#where = { room: room.name, target };
    this.pose = { position: position.clone(), rotation: rotation.clone() };
    this.turned = Boolean(stream.latest?.targets.get(target)?.rotation);
    this.#timer = setInterval(() => this.send(), Math.min(LONGEST_REPEAT_MS, (1000 * timeout) / 4));
    void this.#call([["target.claim", { ...this.#where, ttl: CLAIM_SECONDS }], this.#setting(false)]);
  }

  get ended(): boolean {
    return this.#ended;
  }

  /** One call is under way at a time, so that a slow link queues no old poses. */
  send(): void {
    if (!this.#ended && !this.#waiting) void this.#call([this.#setting(false)]);
  }

  /** Lets go, and leaves the arm to finish its move. */
  finish(): void {
    if (!this.#ended) void this.#call([this.#setting(true)]);
    this.abandon();
  }

  /** Lets go, which brakes the arm. */
  abandon(): void {
    if (this.#ended) return;
    this.#ended = true;
    clearInterval(this.#timer);
    // A release fails only if the claim is not this page's.
    this.#host.session.client.call("target.release", this.#where).catch(() => {});
    this.#host.onChange();
  }

  /** An attached target stays attached. */
  #setting(unattended: boolean): Call {
    const { session, cast } = this.#host;
    const [position, rotation] = [this.pose.position.clone(), this.pose.rotation.clone()];
    const frame = session.room.targets.get(this.#where.target)?.frame;
    const anchor = frame && frameInRoom(session, cast, frame);
    if (anchor) {
      const back = anchor.rotation.invert();
      position.sub(anchor.origin).applyQuaternion(back);
      rotation.premultiply(back);
    }
    const place = { position: position.toArray(), ...(this.turned && { rotation: rotation.toArray() }) };
    return ["target.set", { ...this.#where, ...place, ...(anchor && { frame }), unattended }];
  }

  async #call(calls: Call[]): Promise<void> {
    this.#waiting = true;
    try {
      await callAll(this.#host.session, calls);
    } catch (error) {
      this.abandon();
      this.#host.onError(blameHolder(this.#host.session, this.#where.target, error));
    }
    this.#waiting = false;
  }
}
