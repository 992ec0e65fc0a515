import type { Bone } from "sinew-client";
import type { Vector3 } from "three";

/** A bone that moves the body, as opposed to the file's scene nodes, meshes and markers. */
export interface Joint {
  name: string;
  /** Its humanoid role, once the rig is described. */
  role: string | null;
  /** In the room, as last drawn. */
  position: Vector3;
  /** Where its bone ends in the room, if the rig says so. */
  end?: Vector3;
  parent: Joint | null;
  children: Joint[];
}

export interface JointTree {
  joints: Joint[];
  /** For each bone, its own joint or the nearest one above it. */
  ofBone: (Joint | null)[];
}

/** `bones` has parents first. */
export function linkJoints(bones: Bone[], positions: Vector3[], isJoint: (bone: number) => boolean): JointTree {
  const tree: JointTree = { joints: [], ofBone: [] };
  for (const [index, bone] of bones.entries()) {
    const parent = bone.parent === null ? null : (tree.ofBone[bone.parent] ?? null);
    const position = positions[index];
    const joint = position && isJoint(index) ? { name: bone.name, role: null, position, parent, children: [] } : null;
    tree.ofBone.push(joint ?? parent);
    if (!joint) continue;
    tree.joints.push(joint);
    parent?.children.push(joint);
  }
  return tree;
}

/** The distance to the joint's parent. */
export function lengthOf(joint: Joint): number {
  return joint.parent ? joint.position.distanceTo(joint.parent.position) : 0;
}
