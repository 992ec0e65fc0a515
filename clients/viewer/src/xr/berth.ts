import { Quaternion, Vector3 } from "three";
import type { Pose } from "../robots/hold.ts";

export const UP: Readonly<Vector3> = new Vector3(0, 1, 0);

/** Of a direction, about the vertical: 0 along +Z. */
export function headingOf({ x, z }: Vector3): number {
  return Math.atan2(x, z);
}

/** Goes by the line through the ears, which stays level when a head looks up or down. */
function headingOfHead({ rotation }: Pose): number {
  return headingOf(new Vector3(1, 0, 0).applyQuaternion(rotation)) + Math.PI / 2;
}

/** How the wearer's own space lies in the room. */
export class Berth {
  readonly position: Vector3;
  readonly rotation: Quaternion;
  /** The room's metres for one of the wearer's. */
  readonly scale: number;

  /** Puts the wearer's `head` at `eyes` in the room, facing `heading`. */
  constructor(head: Pose, eyes: Vector3, heading: number, scale = 1) {
    this.scale = scale;
    this.rotation = new Quaternion().setFromAxisAngle(UP, heading - headingOfHead(head));
    this.position = head.position.clone().applyQuaternion(this.rotation).multiplyScalar(-scale).add(eyes);
  }

  inRoom({ position, rotation }: Pose): Pose {
    return {
      position: position.clone().applyQuaternion(this.rotation).multiplyScalar(this.scale).add(this.position),
      rotation: rotation.clone().premultiply(this.rotation),
    };
  }
}
