import { type Actor, type BinaryActor, FLOATS_PER_BONE, type Skinning } from "sinew-client";
import { Box3, type Color, Vector3 } from "three";
import { KeptPose } from "../cast/kept-pose.ts";
import { tintOf } from "../cast/tint.ts";
import type { Piece } from "./pieces.ts";

/** Patches that are smaller than this share of the largest, such as fingers, are left out of the bounds. */
const LEAST_PATCH = 0.2;

/** A box that rides on a bone. */
export interface Block {
  bone: number;
  centre: Vector3;
  half: Vector3;
}

/** The few boxes that give a member's bounds. */
export function blocksOf(pieces: Piece[]): Block[] {
  const boxes = new Map<number, Box3>();
  for (const { skin, patches } of pieces) {
    for (const { joint, box } of patches) {
      const bone = skin.bones[joint];
      if (bone !== undefined) boxes.set(bone, (boxes.get(bone) ?? new Box3()).union(box));
    }
  }
  const blocks = [...boxes].map(([bone, box]) => ({
    bone,
    centre: box.getCenter(new Vector3()),
    half: box.getSize(new Vector3()).divideScalar(2),
  }));
  const largest = Math.max(...blocks.map(({ half }) => half.length()));
  return blocks.filter(({ half }) => half.length() >= LEAST_PATCH * largest);
}

// Scratch memory.
const lowest = new Float64Array(3);
const highest = new Float64Array(3);

/** An actor of a crowd. It has no objects in the scene. */
export class Member {
  readonly name: string;
  readonly pose = new KeptPose();
  readonly bounds = new Box3();
  scale = 1;
  skinning: Skinning = "linear";
  tint: Color | null = null;
  /** It is drawn as a figure of its own for now. */
  singledOut = false;
  /** Its size in the last picture, in pixels; 0 if it was out of sight. */
  pixels = 0;
  #described: Actor | undefined;

  constructor(name: string) {
    this.name = name;
  }

  /** Takes an actor of a world-space `matrices` frame, and says whether it looks different from before. */
  follow(actor: BinaryActor, described: Actor | undefined, blocks: Block[]): boolean {
    const dressed = described !== this.#described && this.#dress(described);
    if (!this.pose.take(actor)) return dressed;
    this.scale = actor.placement.scale;
    this.#measure(blocks);
    return true;
  }

  #dress(described: Actor | undefined): boolean {
    const { skinning, tint } = this;
    this.#described = described;
    this.skinning = described?.skinning ?? "linear";
    this.tint = tintOf(described);
    return skinning !== this.skinning || tint?.getHex() !== this.tint?.getHex();
  }

  #measure(blocks: Block[]): void {
    const { data } = this.pose;
    lowest.fill(Infinity);
    highest.fill(-Infinity);
    for (const { bone, centre, half } of blocks) {
      for (let axis = 0; axis < 3; axis++) {
        const row = FLOATS_PER_BONE.matrices * bone + 4 * axis;
        const x = data[row] as number;
        const y = data[row + 1] as number;
        const z = data[row + 2] as number;
        const middle = x * centre.x + y * centre.y + z * centre.z + (data[row + 3] as number);
        const reach = Math.abs(x) * half.x + Math.abs(y) * half.y + Math.abs(z) * half.z;
        if (middle - reach < (lowest[axis] as number)) lowest[axis] = middle - reach;
        if (middle + reach > (highest[axis] as number)) highest[axis] = middle + reach;
      }
    }
    this.bounds.min.fromArray(lowest);
    this.bounds.max.fromArray(highest);
  }
}
