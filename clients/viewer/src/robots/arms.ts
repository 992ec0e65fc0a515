import type { JointFrame } from "sinew-client";
import { Vector3 } from "three";
import type { Session } from "../session.ts";
import type { Arm } from "./description.ts";
import { Gripper } from "./gripper.ts";

/** The room's arms with their tools and grippers, for whatever drives them by hand. */
export class Arms {
  all: Arm[] = [];
  /** The newest of the room's joint frames. */
  frame: JointFrame | null = null;
  readonly #session: Session;
  readonly #onChange: () => void;
  /** By rig and tip; null while the rig is being described, or if there is none. */
  readonly #grippers = new Map<string, Gripper | null>();

  constructor(session: Session, onChange: () => void) {
    this.#session = session;
    this.#onChange = onChange;
  }

  /** In the room. */
  toolOf({ actor, solver }: Arm): Vector3 | null {
    const state = this.frame?.actors.get(actor)?.arms[solver];
    return state ? new Vector3(...state.position) : null;
  }

  /** From 0 for open to 1 for closed, as commanded, or null if the arm has no gripper. */
  closureOf(arm: Arm): number | null {
    const joints = this.frame?.actors.get(arm.actor)?.joints;
    return (joints && this.#gripperOf(arm)?.closureOf(joints)) ?? null;
  }

  async grip(arm: Arm, closure: number): Promise<void> {
    const { client, room } = this.#session;
    const joints = this.#gripperOf(arm)?.goals(closure);
    if (joints) await client.call("joint.move", { room: room.name, actor: arm.actor, joints });
  }

  #gripperOf(arm: Arm): Gripper | null {
    const { client, room } = this.#session;
    const rig = room.actors.get(arm.actor)?.rig_hash;
    const key = `${rig} ${arm.tip}`;
    if (rig && !this.#grippers.has(key)) {
      this.#grippers.set(key, null);
      client.call("rig.describe", { rig, rest: true }).then(
        (described) => {
          this.#grippers.set(key, Gripper.of(described, arm));
          this.#onChange();
        },
        // The robot or the connection has gone.
        () => {},
      );
    }
    return this.#grippers.get(key) ?? null;
  }
}
