import type { Skinning } from "sinew-client";
import { type Bone, DataTexture, FloatType, Matrix4, RGBAFormat, Skeleton, Vector3 } from "three";
import { ENTRIES_PER_ROW, ENTRY_TEXELS, METHOD_CODES } from "./shaders.ts";
import { SplitMatrix } from "./stretch.ts";

const ENTRY_FLOATS = 4 * ENTRY_TEXELS;
const REAL_OFFSET = 12;
const DUAL_OFFSET = 16;

/** A glTF skin. It is shared by the rig's actors. */
export interface Skin {
  /** These two are by joint. */
  nodes: number[];
  inverseBinds: Matrix4[];
  /** Every joint, parents first, with its nearest ancestor in the skin or -1. */
  order: { joint: number; parent: number }[];
}

function writeRows({ elements }: Matrix4, floats: Float32Array, start: number): void {
  for (let row = 0; row < 3; row++) {
    for (let column = 0; column < 4; column++) floats[start + 4 * row + column] = elements[4 * column + row] as number;
  }
}

/** One actor's pose of one skin, in the texture that the skinning shaders read. */
export class Palette extends Skeleton {
  /** By joint: from the mesh's own space to the room. */
  readonly matrices: Matrix4[];
  /** Whether most joints turn the mesh inside out. */
  mirrored = false;
  readonly #order: Skin["order"];
  readonly #pivots: Vector3[];
  readonly #splits: SplitMatrix[] = [];
  readonly #floats: Float32Array;
  readonly #texture: DataTexture;

  constructor({ inverseBinds, order }: Skin, bones: Bone[]) {
    super(bones, inverseBinds);
    this.matrices = bones.map(() => new Matrix4());
    this.#order = order;
    this.#pivots = inverseBinds.map((matrix) => new Vector3().setFromMatrixPosition(matrix.clone().invert()));

    const rows = Math.ceil((1 + bones.length) / ENTRIES_PER_ROW);
    this.#floats = new Float32Array(rows * ENTRIES_PER_ROW * ENTRY_FLOATS);
    this.#texture = new DataTexture(this.#floats, ENTRIES_PER_ROW * ENTRY_TEXELS, rows, RGBAFormat, FloatType);
    this.boneTexture = this.#texture;
  }

  /** Call after the bones have moved, or the method has changed. */
  follow(method: Skinning): void {
    const floats = this.#floats;
    floats[0] = METHOD_CODES[method];
    let mirrors = 0;
    for (const { joint, parent } of this.#order) {
      const matrix = this.matrices[joint] as Matrix4;
      matrix.multiplyMatrices((this.bones[joint] as Bone).matrixWorld, this.boneInverses[joint] as Matrix4);
      if (matrix.determinant() < 0) mirrors++;

      const start = ENTRY_FLOATS * (1 + joint);
      const split = method === "dual_quaternion" ? this.#split(joint, parent, matrix) : null;
      writeRows(split?.stretch ?? matrix, floats, start);
      split?.real.toArray(floats, start + REAL_OFFSET);
      split?.dual.toArray(floats, start + DUAL_OFFSET);
    }
    this.mirrored = mirrors > this.bones.length / 2;
    this.#texture.needsUpdate = true;
  }

  /** three.js calls this for every picture, to fill the texture its own way. */
  override update(): void {}

  #split(joint: number, parent: number, matrix: Matrix4): SplitMatrix {
    this.#splits[joint] ??= new SplitMatrix();
    return this.#splits[joint].set(matrix, this.#pivots[joint] as Vector3, this.#splits[parent]);
  }
}
