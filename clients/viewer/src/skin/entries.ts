import type { Skinning } from "sinew-client";
import { type Matrix4, Vector3 } from "three";
import type { Skin } from "./palette.ts";
import { ENTRY_FLOATS, METHOD_CODES } from "./shaders.ts";
import { SplitMatrix } from "./stretch.ts";

const REAL_OFFSET = 12;
const DUAL_OFFSET = 16;

function writeRows({ elements }: Matrix4, floats: Float32Array, start: number): void {
  for (let row = 0; row < 3; row++) {
    for (let column = 0; column < 4; column++) floats[start + 4 * row + column] = elements[4 * column + row] as number;
  }
}

/** Whether most of a skin's matrices turn the mesh inside out. */
export function isMirrored(matrices: Matrix4[]): boolean {
  let mirrors = 0;
  for (const matrix of matrices) if (matrix.determinant() < 0) mirrors++;
  return mirrors > matrices.length / 2;
}

/** Writes poses of one skin as the skinning shaders read them. */
export class Entries {
  readonly #order: Skin["order"];
  readonly #pivots: Vector3[];
  readonly #splits: SplitMatrix[] = [];

  constructor({ inverseBinds, order }: Skin) {
    this.#order = order;
    this.#pivots = inverseBinds.map((matrix) => new Vector3().setFromMatrixPosition(matrix.clone().invert()));
  }

  /** `matrices` are by joint, from the mesh's own space to the room. */
  write(matrices: Matrix4[], method: Skinning, floats: Float32Array, first: number): void {
    floats[first] = METHOD_CODES[method];
    for (const { joint, parent } of this.#order) {
      const matrix = matrices[joint] as Matrix4;
      const start = first + ENTRY_FLOATS * (1 + joint);
      const split = method === "dual_quaternion" ? this.#split(joint, parent, matrix) : null;
      writeRows(split?.stretch ?? matrix, floats, start);
      split?.real.toArray(floats, start + REAL_OFFSET);
      split?.dual.toArray(floats, start + DUAL_OFFSET);
    }
  }

  #split(joint: number, parent: number, matrix: Matrix4): SplitMatrix {
    this.#splits[joint] ??= new SplitMatrix();
    return this.#splits[joint].set(matrix, this.#pivots[joint] as Vector3, this.#splits[parent]);
  }
}
