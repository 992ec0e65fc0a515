import { FLOATS_PER_BONE, readMatrix } from "sinew-client";
import { Matrix4, Skeleton } from "three";
import { Entries, isMirrored } from "../skin/entries.ts";
import { ENTRIES_PER_ROW, ENTRY_FLOATS, ENTRY_TEXELS, METHOD_CODES } from "../skin/shaders.ts";
import type { Member } from "./member.ts";
import type { BoundSkin } from "./pieces.ts";
import { Sheet } from "./sheet.ts";

/** No GPU that has WebGL 2 stops short of this. */
export const MOST_ROWS = 2048;
/** Splitting matrices is dear, and in an actor that is smaller than this it does not show. */
const LEAST_PIXELS_TO_SPLIT = 60;

/** Writes the three rows at `from` of `rows`, times the column-major `matrix`, into `out` at `to`. */
function multiplyRows(rows: Float32Array, from: number, matrix: number[], out: Float32Array, to: number): void {
  for (let row = 0; row < FLOATS_PER_BONE.matrices; row += 4) {
    const x = rows[from + row] as number;
    const y = rows[from + row + 1] as number;
    const z = rows[from + row + 2] as number;
    const shift = rows[from + row + 3] as number;
    out[to + row] = x * (matrix[0] as number) + y * (matrix[1] as number) + z * (matrix[2] as number);
    out[to + row + 1] = x * (matrix[4] as number) + y * (matrix[5] as number) + z * (matrix[6] as number);
    out[to + row + 2] = x * (matrix[8] as number) + y * (matrix[9] as number) + z * (matrix[10] as number);
    out[to + row + 3] = x * (matrix[12] as number) + y * (matrix[13] as number) + z * (matrix[14] as number) + shift;
  }
}

/** The poses of one skin for many actors, one after another in the texture that the skinning shaders read. */
export class Palettes extends Skeleton {
  /** Whether the first actor is turned inside out. */
  mirrored = false;
  readonly #skin: BoundSkin;
  readonly #entries: Entries;
  readonly #sheet = new Sheet(ENTRIES_PER_ROW * ENTRY_TEXELS, 4, MOST_ROWS);
  readonly #matrices: Matrix4[];
  #joints: number[] = [];

  constructor(skin: BoundSkin) {
    super();
    this.#skin = skin;
    this.#entries = new Entries(skin);
    this.#matrices = skin.bones.map(() => new Matrix4());
  }

  /** Only the joints that move a vertex are kept up: a coarse mesh has lost its fingers. */
  use(joints: Set<number>): void {
    this.#joints = [...new Set([...this.#joints, ...joints])].filter((joint) => joint < this.#skin.bones.length);
  }

  /** Takes `count` members from `first` on. */
  follow(members: Member[], first: number, count: number): void {
    const entriesEach = 1 + this.#skin.bones.length;
    this.#sheet.open(Math.ceil((count * entriesEach) / ENTRIES_PER_ROW));
    const { floats, texture } = this.#sheet;
    this.boneTexture = texture;
    floats[1] = entriesEach;
    for (let index = 0; index < count; index++) {
      const member = members[first + index] as Member;
      const start = ENTRY_FLOATS * entriesEach * index;
      const splits = member.skinning === "dual_quaternion" && member.pixels >= LEAST_PIXELS_TO_SPLIT;
      if (splits) this.#entries.write(this.#matricesOf(member), member.skinning, floats, start);
      else this.#writeWhole(member, floats, start);
    }
    this.mirrored = isMirrored(this.#matricesOf(members[first] as Member));
  }

  /** three.js calls this for every picture, to fill the texture its own way. */
  override update(): void {}

  #writeWhole({ pose, skinning }: Member, floats: Float32Array, start: number): void {
    const { bones, inverseBinds } = this.#skin;
    floats[start] = skinning === "rigid" ? METHOD_CODES.rigid : METHOD_CODES.linear;
    for (const joint of this.#joints) {
      const from = FLOATS_PER_BONE.matrices * (bones[joint] as number);
      const { elements } = inverseBinds[joint] as Matrix4;
      multiplyRows(pose.data, from, elements, floats, start + ENTRY_FLOATS * (1 + joint));
    }
  }

  #matricesOf({ pose }: Member): Matrix4[] {
    const { bones, inverseBinds } = this.#skin;
    for (const [joint, matrix] of this.#matrices.entries()) {
      readMatrix(pose.data, bones[joint] as number, matrix.elements);
      matrix.multiply(inverseBinds[joint] as Matrix4);
    }
    return this.#matrices;
  }
}
