import type { Placement } from "sinew-client";
import { Matrix4, Quaternion, Vector3 } from "three";

/** From an actor's model space to the room. */
export function matrixOf({ position, rotation, scale }: Placement): Matrix4 {
  return new Matrix4().compose(new Vector3(...position), new Quaternion(...rotation), new Vector3().setScalar(scale));
}
