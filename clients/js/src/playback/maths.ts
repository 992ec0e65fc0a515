// Arithmetic on runs of numbers within arrays, which allocates nothing. Callers keep the offsets in range.

import { FLOATS_PER_BONE } from "../frame.ts";

export type Numbers = Float32Array | Float64Array | number[];

/** Above this cosine of half the angle, a normalised straight blend is within 2e-5 rad of the arc. */
const NEARLY_PARALLEL = 0.998;

/** Blends `count` numbers at `at` of `a` and `b` into `out` at `to`. Equal ones stay exact. */
export function lerp(a: Numbers, b: Numbers, at: number, count: number, share: number, out: Numbers, to: number): void {
  for (let index = 0; index < count; index++) {
    const start = a[at + index] as number;
    out[to + index] = start + share * ((b[at + index] as number) - start);
  }
}

/** Likewise for a quaternion, along the shorter arc. */
export function slerp(a: Numbers, b: Numbers, at: number, share: number, out: Numbers, to: number): void {
  let cosine = 0;
  let differs = false;
  for (let index = at; index < at + 4; index++) {
    cosine += (a[index] as number) * (b[index] as number);
    differs ||= a[index] !== b[index];
  }
  if (!differs || share === 0) {
    lerp(a, a, at, 4, 0, out, to);
    return;
  }
  const nearness = Math.abs(cosine);
  const angle = nearness < NEARLY_PARALLEL ? Math.acos(nearness) : 0;
  const ofA = angle > 0 ? Math.sin((1 - share) * angle) : 1 - share;
  const ofB = angle > 0 ? Math.sin(share * angle) : share;
  const length = Math.sqrt(ofA * ofA + ofB * ofB + 2 * ofA * ofB * nearness);
  const weightA = ofA / length;
  const weightB = (cosine < 0 ? -ofB : ofB) / length;
  for (let index = 0; index < 4; index++) {
    out[to + index] = weightA * (a[at + index] as number) + weightB * (b[at + index] as number);
  }
}

/** Likewise for a translation, a rotation and a scale. */
export function blendTrs(a: Numbers, b: Numbers, at: number, share: number, out: Numbers, to: number): void {
  lerp(a, b, at, 3, share, out, to);
  slerp(a, b, at + 3, share, out, to + 3);
  lerp(a, b, at + 7, 3, share, out, to + 7);
}

/** Writes the matrix at `at` of `parent`, times that of `trs`, into `out` at `to`. Matrices are three rows of four. */
export function compose(parent: Numbers, at: number, trs: Float64Array, out: Numbers, to: number): void {
  const x = trs[3] as number;
  const y = trs[4] as number;
  const z = trs[5] as number;
  const w = trs[6] as number;
  for (let row = 0; row < FLOATS_PER_BONE.matrices; row += 4) {
    const a = parent[at + row] as number;
    const b = parent[at + row + 1] as number;
    const c = parent[at + row + 2] as number;
    const alongX = a + 2 * (b * (x * y + w * z) + c * (x * z - w * y) - a * (y * y + z * z));
    const alongY = b + 2 * (a * (x * y - w * z) + c * (y * z + w * x) - b * (x * x + z * z));
    const alongZ = c + 2 * (a * (x * z + w * y) + b * (y * z - w * x) - c * (x * x + y * y));
    const moved = a * (trs[0] as number) + b * (trs[1] as number) + c * (trs[2] as number);
    out[to + row] = alongX * (trs[7] as number);
    out[to + row + 1] = alongY * (trs[8] as number);
    out[to + row + 2] = alongZ * (trs[9] as number);
    out[to + row + 3] = moved + (parent[at + row + 3] as number);
  }
}
