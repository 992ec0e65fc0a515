import { Box3, type BufferGeometry, type Matrix4, Mesh, Vector3 } from "three";
import { influencesOf } from "../skin/influences.ts";
import type { Drawable } from "./model.ts";

/** The triangles that mostly follow one joint. Boxes of patches give a posed mesh's bounds without skinning it. */
export interface Patch {
  /** An index into the skin's joints; 0 for a mesh with no skin. */
  joint: number;
  /** In the joint's own space, with room for any one morph at full weight. */
  box: Box3;
  /** Three vertex indices for each triangle. */
  corners: number[];
}

function strongestJoint(geometry: BufferGeometry, vertices: number[]): number {
  const sums = new Map<number, number>();
  let strongest = { joint: 0, sum: 0 };
  for (const vertex of vertices) {
    for (const { joint, weight } of influencesOf(geometry, vertex)) {
      const sum = (sums.get(joint) ?? 0) + weight;
      sums.set(joint, sum);
      if (sum > strongest.sum) strongest = { joint, sum };
    }
  }
  return strongest.joint;
}

function boxRound(geometry: BufferGeometry, vertices: Set<number>, inverseBind: Matrix4 | undefined): Box3 {
  const [box, base, point] = [new Box3(), new Vector3(), new Vector3()];
  const add = () => box.expandByPoint(inverseBind ? point.applyMatrix4(inverseBind) : point);
  for (const vertex of vertices) {
    point.copy(base.fromBufferAttribute(geometry.getAttribute("position"), vertex));
    add();
    for (const offsets of geometry.morphAttributes.position ?? []) {
      point.fromBufferAttribute(offsets, vertex).add(base);
      add();
    }
  }
  return box;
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

  const cornersOfJoint = new Map<number, number[]>();
  for (let first = 0; first + 3 <= (index ?? position).count; first += 3) {
    const triangle = [first, first + 1, first + 2].map((corner) => index?.getX(corner) ?? corner);
    const joint = inverseBinds ? strongestJoint(geometry, triangle) : 0;
    const corners = cornersOfJoint.get(joint) ?? [];
    cornersOfJoint.set(joint, corners);
    corners.push(...triangle);
  }
  return [...cornersOfJoint].map(([joint, corners]) => ({
    joint,
    box: boxRound(geometry, new Set(corners), inverseBinds?.[joint]),
    corners,
  }));
}
