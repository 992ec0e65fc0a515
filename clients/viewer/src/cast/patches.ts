import { Box3, type BufferGeometry, type Matrix4, Mesh, Vector3 } from "three";
import type { Drawable } from "./model.ts";

/** The triangles that mostly follow one joint. Boxes of patches give a posed mesh's bounds without skinning it. */
export interface Patch {
  /** An index into the skin's joints; 0 for a mesh with no skin. */
  joint: number;
  /** In the joint's own space. */
  box: Box3;
  /** Three vertex indices for each triangle. */
  corners: number[];
}

function strongestJoint({ attributes: { skinIndex, skinWeight } }: BufferGeometry, vertices: number[]): number {
  if (!skinIndex || !skinWeight) return 0;
  const sums = new Map<number, number>();
  let strongest = { joint: 0, sum: 0 };
  for (const vertex of vertices) {
    for (let slot = 0; slot < skinIndex.itemSize; slot++) {
      const joint = skinIndex.getComponent(vertex, slot);
      const sum = (sums.get(joint) ?? 0) + skinWeight.getComponent(vertex, slot);
      sums.set(joint, sum);
      if (sum > strongest.sum) strongest = { joint, sum };
    }
  }
  return strongest.joint;
}

/** `inverseBinds` is null for a mesh with no skin, which is one patch. Lines and points give a box alone. */
export function splitIntoPatches(drawable: Drawable, inverseBinds: Matrix4[] | null): Patch[] {
  const { geometry } = drawable;
  const {
    index,
    attributes: { position },
  } = geometry;
  if (!position) return [];
  if (!(drawable instanceof Mesh) || "isInstancedMesh" in drawable) {
    geometry.computeBoundingBox();
    return [{ joint: 0, box: geometry.boundingBox ?? new Box3(), corners: [] }];
  }

  const patches = new Map<number, Patch>();
  const point = new Vector3();
  for (let first = 0; first + 3 <= (index ?? position).count; first += 3) {
    const corners = [first, first + 1, first + 2].map((corner) => index?.getX(corner) ?? corner);
    const joint = inverseBinds ? strongestJoint(geometry, corners) : 0;
    const patch = patches.get(joint) ?? { joint, box: new Box3(), corners: [] };
    patches.set(joint, patch);
    patch.corners.push(...corners);
    const inverseBind = inverseBinds?.[joint];
    for (const corner of corners) {
      point.fromBufferAttribute(position, corner);
      patch.box.expandByPoint(inverseBind ? point.applyMatrix4(inverseBind) : point);
    }
  }
  return [...patches.values()];
}
