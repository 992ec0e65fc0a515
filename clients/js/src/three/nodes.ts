// A loaded model's objects by their glTF node index. three.js rewrites names, so only that ties an object to a bone.

import type { Mesh, Object3D } from "three";
import type { GLTF } from "three/addons/loaders/GLTFLoader.js";
import { clone } from "three/addons/utils/SkeletonUtils.js";

export interface Nodes {
  scene: Object3D;
  /** By node index. A node outside the scene has none. */
  objects: (Object3D | undefined)[];
  /** By node index, the primitives of its mesh that have morph targets. */
  primitives: Mesh[][];
}

export function descendantsOf(root: Object3D): Object3D[] {
  const found: Object3D[] = [];
  root.traverse((object) => found.push(object));
  return found;
}

/** The object itself, or those below it that are no nodes, as far as they have morph targets. */
function primitivesOf(object: Object3D, nodes: Set<Object3D>): Mesh[] {
  const parts = object.children.filter((child) => !nodes.has(child));
  const below = parts.flatMap((child) => primitivesOf(child, nodes));
  return (object as Mesh).morphTargetInfluences ? [object as Mesh, ...below] : below;
}

/** The parser is asked for its nodes, since its `associations` lose them in a file of several scenes. */
export async function findNodes({ parser, scene }: GLTF): Promise<Nodes> {
  const all: Object3D[] = await parser.getDependencies("node");
  const [nodes, shown] = [new Set(all), new Set(descendantsOf(scene))];
  return {
    scene,
    objects: all.map((object) => (shown.has(object) ? object : undefined)),
    primitives: all.map((object) => (shown.has(object) ? primitivesOf(object, nodes) : [])),
  };
}

/** A copy with bones of its own. It shares geometry, materials and textures. */
export function cloneNodes({ scene, objects, primitives }: Nodes): Nodes {
  const copy = clone(scene);
  const copies = descendantsOf(copy);
  const copyOf = new Map(descendantsOf(scene).map((object, index) => [object, copies[index]]));
  // three-vrm's colliders lose their shapes in a copy, and would throw when their matrices are next updated.
  for (const object of copies) if ("colliderMatrix" in object) object.removeFromParent();
  return {
    scene: copy,
    objects: objects.map((object) => object && copyOf.get(object)),
    primitives: primitives.map((meshes) => meshes.map((mesh) => copyOf.get(mesh) as Mesh)),
  };
}
