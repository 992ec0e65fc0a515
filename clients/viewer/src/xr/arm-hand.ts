import type { Arms } from "../robots/arms.ts";
import { Clutch } from "../robots/clutch.ts";
import type { Arm } from "../robots/description.ts";
import type { Session } from "../session.ts";
import type { Berth } from "./berth.ts";
import type { Controller } from "./tracking.ts";

/** The grip engages above one and lets go below the other, so that a hand that wavers does neither. */
const SQUEEZED = 0.6;
const RELAXED = 0.4;
/** How near the trigger must come to the gripper's closure to take it over. */
const TRIGGER_MATCH = 0.05;
const TRIGGER_STEP = 0.005;

interface Engagement {
  arm: Arm;
  clutch: Clutch;
  /** The trigger less the gripper's closure when the grip was squeezed. */
  gap: number | null;
  /** The last closure sent, once the trigger has taken over. */
  sent: number | null;
  sending: boolean;
}

/** One controller, which drives an arm while its grip is squeezed. */
export class ArmHand {
  readonly #session: Session;
  readonly #arms: Arms;
  readonly #tell: (problem: unknown) => void;
  #engagement: Engagement | null = null;
  /** Whether the grip has been open since it last engaged or was cut off. Only then does a squeeze count. */
  #ready = false;

  constructor(session: Session, arms: Arms, tell: (problem: unknown) => void) {
    this.#session = session;
    this.#arms = arms;
    this.#tell = tell;
  }

  get target(): string | undefined {
    return this.#engagement?.arm.target;
  }

  /** `free` is the arm that a squeeze would take. */
  step(controller: Controller | null, berth: Berth, free: Arm | undefined): void {
    if (!controller?.pose) {
      if (this.#engagement) this.#tell("Tracking was lost, so the arm has been let go. Squeeze again to go on.");
      this.release();
      return;
    }
    if (controller.grip < RELAXED || this.#engagement?.clutch.ended) this.release();
    if (controller.grip > SQUEEZED && this.#ready) {
      this.#ready = false;
      if (free) this.#engage(free);
    }
    if (controller.grip < RELAXED) this.#ready = true;
    if (!this.#engagement) return;
    const { position, rotation } = berth.inRoom(controller.pose);
    this.#engagement.clutch.move(position, rotation);
    this.#workGripper(this.#engagement, controller.trigger);
  }

  release(): void {
    this.#engagement?.clutch.release();
    this.#engagement = null;
    this.#ready = false;
  }

  #engage(arm: Arm): void {
    const clutch = new Clutch(this.#session, arm.target, this.#tell);
    this.#engagement = { arm, clutch, gap: null, sent: null, sending: false };
  }

  /** The trigger takes over only once it has reached the gripper, so that taking hold again drops nothing. */
  #workGripper(engagement: Engagement, trigger: number): void {
    const closure = this.#arms.closureOf(engagement.arm);
    if (closure === null || engagement.sending) return;
    if (engagement.sent === null) {
      const gap = trigger - closure;
      engagement.gap ??= gap;
      if (Math.abs(gap) > TRIGGER_MATCH && gap * engagement.gap > 0) return;
      engagement.sent = closure;
    }
    if (Math.abs(trigger - engagement.sent) < TRIGGER_STEP) return;
    engagement.sent = trigger;
    engagement.sending = true;
    this.#arms
      .grip(engagement.arm, trigger)
      .catch((error) => engagement.clutch.ended || this.#tell(error))
      .finally(() => {
        engagement.sending = false;
      });
  }
}
