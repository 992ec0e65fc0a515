import type { Rig } from "sinew-client";
import { Matrix4, Quaternion, Vector3 } from "three";

/** A bone's pose in model space, in a rig that was described with `rest`. */
export function restOf({ bones }: Rig, bone: number): { position: Vector3; rotation: Quaternion } {
  const [position, rotation] = [new Vector3(), new Quaternion()];
  const numbers = bones[bone]?.rest;
  if (numbers) new Matrix4().fromArray(numbers).decompose(position, rotation, new Vector3());
  return { position, rotation: rotation.normalize() };
}
