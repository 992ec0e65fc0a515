import type { Skinning } from "sinew-client";
import { type Bone, DataTexture, FloatType, Matrix4, RGBAFormat, Skeleton } from "three";
import { Entries, isMirrored } from "./entries.ts";
import { ENTRIES_PER_ROW, ENTRY_FLOATS, ENTRY_TEXELS } from "./shaders.ts";

/** A glTF skin. It is shared by the rig's actors. */
export interface Skin {
  /** These two are by joint. */
  nodes: number[];
  inverseBinds: Matrix4[];
  /** Every joint, parents first, with its nearest ancestor in the skin or -1. */
  order: { joint: number; parent: number }[];
}

/** One actor's pose of one skin, in the texture that the skinning shaders read. */
export class Palette extends Skeleton {
  /** By joint: from the mesh's own space to the room. */
  readonly matrices: Matrix4[];
  /** Whether most joints turn the mesh inside out. */
  mirrored = false;
  readonly #entries: Entries;
  readonly #floats: Float32Array;
  readonly #texture: DataTexture;

  constructor(skin: Skin, bones: Bone[]) {
    super(bones, skin.inverseBinds);
    this.matrices = bones.map(() => new Matrix4());
    this.#entries = new Entries(skin);

    const rows = Math.ceil((1 + bones.length) / ENTRIES_PER_ROW);
    this.#floats = new Float32Array(rows * ENTRIES_PER_ROW * ENTRY_FLOATS);
    this.#texture = new DataTexture(this.#floats, ENTRIES_PER_ROW * ENTRY_TEXELS, rows, RGBAFormat, FloatType);
    this.boneTexture = this.#texture;
  }

  /** Call after the bones have moved, or the method has changed. */
  follow(method: Skinning): void {
    for (const [joint, matrix] of this.matrices.entries()) {
      matrix.multiplyMatrices((this.bones[joint] as Bone).matrixWorld, this.boneInverses[joint] as Matrix4);
    }
    this.#entries.write(this.matrices, method, this.#floats, 0);
    this.mirrored = isMirrored(this.matrices);
    this.#texture.needsUpdate = true;
  }

  /** three.js calls this for every picture, to fill the texture its own way. */
  override update(): void {}
}
