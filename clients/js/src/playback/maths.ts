// Arithmetic on runs of numbers within typed arrays, which allocates nothing. Callers keep the offsets in range.

import { FLOATS_PER_BONE } from "../frame.ts";

type Numbers = Float32Array | Float64Array;

/** Above this cosine of half the angle, a normalised straight blend is within 5e-5 rad of the arc. */
const NEARLY_PARALLEL = 0.998;

/** Blends `count` numbers at `at` of `a` and `b` into the start of `out`. Equal ones stay exact. */
export function lerp(a: Numbers, b: Numbers, at: number, count: number, share: number, out: Numbers): void {
  for (let index = 0; index < count; index++) {
    const start = a[at + index] as number;
    out[index] = start + share * ((b[at + index] as number) - start);
  }
}

/** Blends the quaternions at `at` of `a` and `b`, along the shorter arc, into `out` at `to`. */
export function slerp(a: Numbers, b: Numbers, at: number, share: number, out: Numbers, to: number): void {
  let cosine = 0;
  let differs = false;
  for (let index = at; index < at + 4; index++) {
    const ofA = a[index] as number;
    const ofB = b[index] as number;
    cosine += ofA * ofB;
    differs ||= ofA !== ofB;
  }
  let weightA = 1;
  let weightB = 0;
  if (differs && share > 0) {
    const nearness = Math.abs(cosine);
    const angle = nearness < NEARLY_PARALLEL ? Math.acos(nearness) : 0;
    weightA = angle > 0 ? Math.sin((1 - share) * angle) : 1 - share;
    weightB = angle > 0 ? Math.sin(share * angle) : share;
    const length = Math.sqrt(weightA * weightA + weightB * weightB + 2 * weightA * weightB * nearness);
    weightA /= length;
    weightB /= cosine < 0 ? -length : length;
  }
  for (let index = 0; index < 4; index++) {
    out[to + index] = weightA * (a[at + index] as number) + weightB * (b[at + index] as number);
  }
}

/** Blends `count` bones of `trs` data at `at` of `a` and `b` into the start of `out`. */
export function blendBones(
  a: Float32Array,
  b: Float32Array,
  at: number,
  count: number,
  share: number,
  out: Float32Array,
) {
  const length = FLOATS_PER_BONE.trs * count;
  lerp(a, b, at, length, share, out);
  for (let rotation = 3; rotation < length; rotation += FLOATS_PER_BONE.trs) {
    slerp(a, b, at + rotation, share, out, rotation);
  }
}

/** Writes the matrix at `at` of `parent`, times that of the bone at `from` of `trs`, into `out` at `to`. */
export function compose(
  parent: Float32Array,
  at: number,
  trs: Float32Array,
  from: number,
  out: Float32Array,
  to: number,
) {
  const x = trs[from + 3] as number;
  const y = trs[from + 4] as number;
  const z = trs[from + 5] as number;
  const w = trs[from + 6] as number;
  for (let row = 0; row < FLOATS_PER_BONE.matrices; row += 4) {
    const a = parent[at + row] as number;
    const b = parent[at + row + 1] as number;
    const c = parent[at + row + 2] as number;
    const alongX = a + 2 * (b * (x * y + w * z) + c * (x * z - w * y) - a * (y * y + z * z));
    const alongY = b + 2 * (a * (x * y - w * z) + c * (y * z + w * x) - b * (x * x + z * z));
    const alongZ = c + 2 * (a * (x * z + w * y) + b * (y * z - w * x) - c * (x * x + y * y));
    const moved = a * (trs[from] as number) + b * (trs[from + 1] as number) + c * (trs[from + 2] as number);
    out[to + row] = alongX * (trs[from + 7] as number);
    out[to + row + 1] = alongY * (trs[from + 8] as number);
    out[to + row + 2] = alongZ * (trs[from + 9] as number);
    out[to + row + 3] = moved + (parent[at + row + 3] as number);
  }
}
