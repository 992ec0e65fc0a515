import type { Pose } from "../robots/hold.ts";
import type { Berth } from "./berth.ts";
import type { Tracking } from "./tracking.ts";

/** What the wearer does in a room. */
export interface Role {
  /** What to tell the wearer on being placed. */
  readonly greeting: string;
  /** It drives nothing, so another role is worth trying for. */
  readonly idle?: boolean;
  /** Places the wearer, whose head is now at `head` in their own space. */
  place(head: Pose): Berth;
  /** Runs once for each of the headset's frames, and with nothing tracked when those stop. */
  step(tracking: Tracking, berth: Berth): void;
  end(): void;
}
