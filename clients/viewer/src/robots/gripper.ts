import type { JointValues, Rig, RobotJoint } from "sinew-client";
import { MathUtils, Vector3 } from "three";
import { restOf } from "../cast/rest.ts";
import { type Arm, jointsBelow } from "./description.ts";

/** More joints than this make a hand, which one value cannot work. */
const MOST_JOINTS = 2;

interface Finger {
  joint: string;
  open: number;
  closed: number;
}

/** A URDF does not say which way a gripper closes, so this asks whether the joint takes its finger toward the others. */
function closesUpward(rig: Rig, joint: RobotJoint, middle: Vector3): boolean {
  const { position, rotation } = restOf(rig, joint.bone);
  const way = new Vector3(...joint.axis).applyQuaternion(rotation);
  const palm = restOf(rig, rig.bones[joint.bone]?.parent ?? joint.bone).position;
  if (joint.type !== "prismatic") way.cross(middle.clone().sub(palm)).normalize();
  return way.dot(middle.clone().sub(position)) > 1e-4;
}

/** The joints below an arm's chain, as one value: its closure, from 0 for open to 1 for closed. */
export class Gripper {
  readonly #fingers: Finger[];

  /** `rig` must have its rest pose. Gives null if the arm has no gripper. */
  static of(rig: Rig, arm: Arm): Gripper | null {
    const joints = jointsBelow(rig, arm);
    const middle = new Vector3();
    for (const { bone } of joints) middle.addScaledVector(restOf(rig, bone).position, 1 / joints.length);
    const fingers = joints.flatMap((joint): Finger[] => {
      const { name, lower, upper, mimic } = joint;
      if (mimic || lower === null || upper === null || lower === upper) return [];
      const [open, closed] = closesUpward(rig, joint, middle) ? [lower, upper] : [upper, lower];
      return [{ joint: name, open, closed }];
    });
    return fingers.length > 0 && fingers.length <= MOST_JOINTS ? new Gripper(fingers) : null;
  }

  private constructor(fingers: Finger[]) {
    this.#fingers = fingers;
  }

  goals(closure: number): JointValues {
    return Object.fromEntries(
      this.#fingers.map(({ joint, open, closed }) => [joint, MathUtils.lerp(open, closed, closure)]),
    );
  }

  closureOf(joints: JointValues): number {
    const { joint, open, closed } = this.#fingers[0] as Finger;
    return MathUtils.clamp(MathUtils.inverseLerp(open, closed, joints[joint] ?? open), 0, 1);
  }
}
