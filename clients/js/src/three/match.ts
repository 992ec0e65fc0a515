// Whether a glTF file is the one that an actor's rig was made from.

import type { Bone, Morph, Skeleton } from "../things.ts";

/** As much of glTF's JSON as is looked at. */
export interface Document {
  nodes?: { name?: string; children?: number[]; mesh?: number }[];
  meshes?: { primitives: { targets?: unknown[] }[]; extras?: { targetNames?: string[] } }[];
}

/** The model is not the one that the actor has on the server. */
export class ModelMismatchError extends Error {
  override readonly name = "ModelMismatchError";
}

/** The server cuts a long name short, and adds to one that is taken, so only the start of a name is compared. */
const COMPARED_CHARACTERS = 48;

function boneMisfit({ nodes = [] }: Document, { name, node, parent }: Bone, bones: Bone[]): string | null {
  if (node === null) return `its bone "${name}" comes from no glTF file`;
  const own = nodes[node];
  if (!own) return `its bone "${name}" is node ${node}, and the model has ${nodes.length} nodes`;
  if (!name.startsWith(own.name?.slice(0, COMPARED_CHARACTERS) ?? "")) {
    return `its bone "${name}" is node ${node}, which the model calls "${own.name}"`;
  }
  const above = parent === null ? undefined : bones[parent];
  if (above && !nodes[above.node ?? -1]?.children?.includes(node)) {
    return `its bone "${name}" is a child of "${above.name}", and node ${node} of the model is not`;
  }
  return null;
}

function morphMisfit({ nodes = [], meshes = [] }: Document, { name, node, target }: Morph): string | null {
  if (node === null) return null;
  const primitives = meshes[nodes[node]?.mesh ?? -1]?.primitives ?? [];
  if (primitives.some(({ targets = [] }) => target < targets.length)) return null;
  return `its morph "${name}" is target ${target} of node ${node}, which the model lacks`;
}

/** The first way in which the file differs from an actor's skeleton, as a clause about the actor, or null. */
export function findMisfit(json: Document, { bones, morphs }: Skeleton): string | null {
  const misfits = [
    ...bones.map((bone) => boneMisfit(json, bone, bones)),
    ...morphs.map((morph) => morphMisfit(json, morph)),
  ];
  return misfits.find((misfit) => misfit !== null) ?? null;
}
