import { Quaternion, Vector3 } from "three";

const SEGMENTS_IN_A_TURN = 40;

/** Points for the angles from `from` to `to`, close enough to look like a curve. */
export function sweep(from: number, to: number, pointAt: (angle: number) => Vector3): Vector3[] {
  const segments = Math.max(1, Math.ceil((SEGMENTS_IN_A_TURN * Math.abs(to - from)) / (2 * Math.PI)));
  return Array.from({ length: segments + 1 }, (_, index) => pointAt(from + ((to - from) * index) / segments));
}

/** A circle about the unit vector `normal`. */
export function ring(centre: Vector3, normal: Vector3, radius: number): Vector3[] {
  const turn = new Quaternion().setFromUnitVectors(new Vector3(0, 0, 1), normal);
  const pointAt = (angle: number) => new Vector3(Math.cos(angle), Math.sin(angle), 0).applyQuaternion(turn);
  return sweep(0, 2 * Math.PI, (angle) => pointAt(angle).multiplyScalar(radius).add(centre));
}

export function step(from: Vector3, direction: Vector3, distance: number): Vector3 {
  return from.clone().addScaledVector(direction, distance);
}
