import type { LimitMark } from "sinew-client";
import { Matrix4, Quaternion, Vector3 } from "three";

const UNITS = [new Vector3(1, 0, 0), new Vector3(0, 1, 0), new Vector3(0, 0, 1)];

/** Unit axes in the room, as the columns of a matrix. */
function axesOf(space: Matrix4, rotation: number[]): Matrix4 {
  const turn = new Quaternion().fromArray(rotation);
  const axes = UNITS.map((unit) => unit.clone().applyQuaternion(turn).transformDirection(space));
  return new Matrix4().makeBasis(...(axes as [Vector3, Vector3, Vector3]));
}

/** A limit as it stands in a frame, with the angles that its bone is drawn at. */
export class LimitPose {
  readonly origin: Vector3;
  /** From the limit's axes to the room's, with every angle at 0, and as the bone is now. */
  readonly zero: Matrix4;
  readonly now: Matrix4;
  /** The range about X. One that has no ends is a whole turn. */
  readonly min: number;
  readonly max: number;
  readonly goesRound: boolean;
  readonly twist: number;
  /** A cone's rotation vector, in the limit's axes. */
  readonly swing = new Vector3();

  constructor(limit: LimitMark, parent: Matrix4, bone: Matrix4) {
    this.origin = new Vector3().setFromMatrixPosition(bone);
    this.zero = axesOf(parent, limit.zero);
    this.now = axesOf(bone, limit.frame);
    const [min, max] = [limit.min ?? -Infinity, limit.max ?? Infinity];
    this.goesRound = max - min > 2 * Math.PI - 1e-3;
    [this.min, this.max] = this.goesRound ? [-Math.PI, Math.PI] : [min, max];

    const turn = new Quaternion().setFromRotationMatrix(this.zero.clone().transpose().multiply(this.now)).normalize();
    const pointer = new Vector3(0, 1, 0).applyQuaternion(turn);
    const angle = limit.type === "cone" ? 2 * Math.atan2(turn.x, turn.w) : Math.atan2(pointer.z, pointer.y);
    const middle = (this.min + this.max) / 2;
    this.twist = angle - 2 * Math.PI * Math.round((angle - middle) / (2 * Math.PI));

    const along = new Vector3(1, 0, 0).applyQuaternion(turn);
    this.swing.set(0, -along.z, along.y).setLength(Math.atan2(Math.hypot(along.y, along.z), along.x));
  }

  /** The point that lies `distance` away along a direction of `axes`. */
  along(axes: Matrix4, direction: Vector3, distance: number): Vector3 {
    return direction.clone().transformDirection(axes).multiplyScalar(distance).add(this.origin);
  }
}
