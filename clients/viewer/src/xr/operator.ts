import { Vector3 } from "three";
import type { Arms } from "../robots/arms.ts";
import type { Arm } from "../robots/description.ts";
import type { Pose } from "../robots/hold.ts";
import type { Session } from "../session.ts";
import { ArmHand } from "./arm-hand.ts";
import type { Berth } from "./berth.ts";
import { berthBefore, type Outlook } from "./onlooker.ts";
import type { Role } from "./role.ts";
import { SIDES, type Side, type Tracking } from "./tracking.ts";

/** The wearer as a robot's operator, with an arm for each hand or one for either. */
export class Operator implements Role {
  readonly greeting =
    "Squeeze a grip to move the arm, and pull its trigger to close the gripper.\nB, Y or a press on a stick stops the robot.";
  readonly #arms: Arms;
  readonly #actor: string;
  readonly #outlook: () => Outlook;
  readonly #hands: Record<Side, ArmHand>;
  /** The arms' targets, from left to right as the wearer first saw their tools. */
  #order: string[] = [];

  constructor(session: Session, arms: Arms, actor: string, outlook: () => Outlook, tell: (problem: unknown) => void) {
    this.#arms = arms;
    this.#actor = actor;
    this.#outlook = outlook;
    this.#hands = { left: new ArmHand(session, arms, tell), right: new ArmHand(session, arms, tell) };
  }

  place(head: Pose): Berth {
    // The hands are about to jump in the room.
    this.end();
    const berth = berthBefore(this.#outlook(), head);
    const right = new Vector3(1, 0, 0).applyQuaternion(berth.inRoom(head).rotation);
    const across = (arm: Arm) => this.#arms.toolOf(arm)?.dot(right) ?? 0;
    const own = this.#arms.all.filter(({ actor }) => actor === this.#actor);
    this.#order = own.sort((a, b) => across(a) - across(b)).map(({ target }) => target);
    return berth;
  }

  step(tracking: Tracking, berth: Berth): void {
    if (SIDES.some((side) => tracking[side]?.stop)) this.end();
    else for (const side of SIDES) this.#hands[side].step(tracking[side], berth, this.#freeArm(side));
  }

  end(): void {
    for (const side of SIDES) this.#hands[side].release();
  }

  #freeArm(side: Side): Arm | undefined {
    const wanted = this.#order.at(side === "left" ? 0 : -1);
    if (SIDES.some((either) => this.#hands[either].target === wanted)) return undefined;
    return this.#arms.all.find(({ target }) => target === wanted);
  }
}
