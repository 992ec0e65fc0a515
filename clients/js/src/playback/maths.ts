// Arithmetic on runs of numbers within typed arrays, which allocates nothing. Callers keep the offsets in range.

import { FLOATS_PER_BONE } from "../frame.ts";

/** Above this cosine of half the angle, a normalised straight blend is within 5e-5 rad of the arc. */
const NEARLY_PARALLEL = 0.998;

/** Blends `count` numbers at `at` of `a` and `b` into the start of `out`. Equal ones stay exact. */
export function lerp(
  a: Float64Array,
  b: Float64Array,
  at: number,
  count: number,
  share: number,
  out: Float64Array,
): void {
  for (let index = 0; index < count; index++) {
    const start = a[at + index] as number;
    out[index] = start + share * ((b[at + index] as number) - start);
  }
}

/** What `weighArc` found: the weights of the two quaternions. */
const weights = new Float64Array(2);

/** For the point `share` of the way along the shorter arc between two unit quaternions whose dot product is `cosine`. */
function weighArc(cosine: number, share: number): void {
  const nearness = Math.abs(cosine);
  const angle = nearness < NEARLY_PARALLEL ? Math.acos(nearness) : 0;
  const ofA = angle > 0 ? Math.sin((1 - share) * angle) : 1 - share;
  const ofB = angle > 0 ? Math.sin(share * angle) : share;
  const scale = 1 / Math.sqrt(ofA * ofA + ofB * ofB + 2 * ofA * ofB * nearness);
  weights[0] = ofA * scale;
  weights[1] = cosine < 0 ? -ofB * scale : ofB * scale;
}

/** Blends the quaternions at `at` of `a` and `b`, along the shorter arc, into `out` at `to`. */
export function slerp(
  a: Float64Array,
  b: Float64Array,
  at: number,
  share: number,
  out: Float64Array,
  to: number,
): void {
  let cosine = 0;
  let differs = false;
  for (let index = at; index < at + 4; index++) {
    cosine += (a[index] as number) * (b[index] as number);
    differs ||= a[index] !== b[index];
  }
  const turns = differs && share > 0;
  if (turns) weighArc(cosine, share);
  for (let index = 0; index < 4; index++) {
    const ofA = a[at + index] as number;
    const ofB = b[at + index] as number;
    out[to + index] = turns ? (weights[0] as number) * ofA + (weights[1] as number) * ofB : ofA;
  }
}

/** Blends the three numbers at `at` of `a` and `b` into `out`. */
function blendVector(a: Float32Array, b: Float32Array, at: number, share: number, out: Float32Array): void {
  out[at] = (a[at] as number) + share * ((b[at] as number) - (a[at] as number));
  out[at + 1] = (a[at + 1] as number) + share * ((b[at + 1] as number) - (a[at + 1] as number));
  out[at + 2] = (a[at + 2] as number) + share * ((b[at + 2] as number) - (a[at + 2] as number));
}

/** Blends two poses of `bones` bones into `out`. A crowd's time goes here, so it shares no code that takes doubles. */
export function blendPoses(a: Float32Array, b: Float32Array, bones: number, share: number, out: Float32Array): void {
  const end = FLOATS_PER_BONE.trs * bones;
  for (let at = 0; at < end; at += FLOATS_PER_BONE.trs) {
    blendVector(a, b, at, share, out);
    blendVector(a, b, at + 7, share, out);
    const ax = a[at + 3] as number;
    const ay = a[at + 4] as number;
    const az = a[at + 5] as number;
    const aw = a[at + 6] as number;
    const bx = b[at + 3] as number;
    const by = b[at + 4] as number;
    const bz = b[at + 5] as number;
    const bw = b[at + 6] as number;
    const turns = ax !== bx || ay !== by || az !== bz || aw !== bw;
    if (turns) weighArc(ax * bx + ay * by + az * bz + aw * bw, share);
    const ofA = turns ? (weights[0] as number) : 1;
    const ofB = turns ? (weights[1] as number) : 0;
    out[at + 3] = ofA * ax + ofB * bx;
    out[at + 4] = ofA * ay + ofB * by;
    out[at + 5] = ofA * az + ofB * bz;
    out[at + 6] = ofA * aw + ofB * bw;
  }
  for (let at = end; at < a.length; at++) out[at] = (a[at] as number) + share * ((b[at] as number) - (a[at] as number));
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
  const scaleX = trs[from + 7] as number;
  const scaleY = trs[from + 8] as number;
  const scaleZ = trs[from + 9] as number;
  // The bone's own axes.
  const xx = scaleX * (1 - 2 * (y * y + z * z));
  const xy = scaleX * 2 * (x * y + w * z);
  const xz = scaleX * 2 * (x * z - w * y);
  const yx = scaleY * 2 * (x * y - w * z);
  const yy = scaleY * (1 - 2 * (x * x + z * z));
  const yz = scaleY * 2 * (y * z + w * x);
  const zx = scaleZ * 2 * (x * z + w * y);
  const zy = scaleZ * 2 * (y * z - w * x);
  const zz = scaleZ * (1 - 2 * (x * x + y * y));
  const shiftX = trs[from] as number;
  const shiftY = trs[from + 1] as number;
  const shiftZ = trs[from + 2] as number;
  for (let row = 0; row < 12; row += 4) {
    const a = parent[at + row] as number;
    const b = parent[at + row + 1] as number;
    const c = parent[at + row + 2] as number;
    out[to + row] = a * xx + b * xy + c * xz;
    out[to + row + 1] = a * yx + b * yy + c * yz;
    out[to + row + 2] = a * zx + b * zy + c * zz;
    out[to + row + 3] = a * shiftX + b * shiftY + c * shiftZ + (parent[at + row + 3] as number);
  }
}
