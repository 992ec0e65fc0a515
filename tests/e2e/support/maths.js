// The tests' own maths is three.js's, in double precision. Matrices are 16 numbers, column-major.
import assert from "node:assert/strict";
import { Matrix4, Quaternion, Vector3 } from "three";

const matrixOf = (numbers) => new Matrix4().fromArray(numbers);

export const IDENTITY = new Matrix4().toArray();

export const multiply = (a, b) => matrixOf(a).multiply(matrixOf(b)).toArray();
export const invert = (matrix) => matrixOf(matrix).invert().toArray();
export const carry = (matrix, point) => new Vector3(...point).applyMatrix4(matrixOf(matrix)).toArray();
export const column = (matrix, index) => matrix.slice(4 * index, 4 * index + 3);
export const distance = (a, b) => Math.hypot(...a.map((value, index) => value - b[index]));

export function compose(translation, rotation, scale) {
  return new Matrix4()
    .compose(new Vector3(...translation), new Quaternion(...rotation), new Vector3(...scale))
    .toArray();
}

export function turn(axis, degrees) {
  return new Quaternion().setFromAxisAngle(new Vector3(...axis).normalize(), (degrees * Math.PI) / 180).toArray();
}

/** Numbers from 0 up to 1, the same ones for the same seed. */
export function seededRandom(seed) {
  let state = seed;
  return () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
}

export function assertNear(actual, expected, tolerance, what) {
  assert.equal(actual.length, expected.length, what);
  const miss = distance(actual, expected);
  assert.ok(miss <= tolerance, `${what}: [${actual}] is ${miss} from [${expected}], more than ${tolerance}`);
}
