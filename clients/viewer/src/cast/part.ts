import { type Bone, Box3, Matrix4, Mesh, type Ray, Skeleton, SkinnedMesh, Vector3 } from "three";
import type { Drawable, ModelPart } from "./model.ts";
import type { Patch } from "./patches.ts";

export interface SurfaceHit {
  bone: Bone;
  point: Vector3;
  distance: number;
}

/** Vertices shared between joints leave their patch's box a little. A share of the box's diagonal. */
const BOX_SLACK = 0.15;

const box = new Box3();
const size = new Vector3();
const triangle = [new Vector3(), new Vector3(), new Vector3()] as const;

function instantiate({ template, joints }: ModelPart, bones: Bone[]): Drawable {
  if (!(template instanceof SkinnedMesh)) return template.clone(false);
  const mesh = new (joints ? SkinnedMesh : Mesh)(template.geometry, template.material);
  mesh.morphTargetInfluences = template.morphTargetInfluences?.slice();
  if (mesh instanceof SkinnedMesh) mesh.bind(new Skeleton(bones, template.skeleton.boneInverses), new Matrix4());
  return mesh;
}

/** One actor's copy of a model's part. */
export class Part {
  readonly object: Drawable;
  /** The skin's joints, or the one bone that carries a part with no skin. */
  readonly bones: Bone[];
  readonly #patches: Patch[];

  constructor(source: ModelPart, bones: Bone[]) {
    this.bones = bones;
    this.#patches = source.patches;
    this.object = instantiate(source, bones);
    this.object.matrixAutoUpdate = false;
    this.object.matrixWorldAutoUpdate = false;
    this.object.castShadow = true;
    this.object.receiveShadow = true;
    // three.js would cull a skinned mesh by the first pose that it saw.
    this.object.frustumCulled = !this.skinned;
  }

  get skinned(): boolean {
    return this.object instanceof SkinnedMesh;
  }

  /** Call after the bones have moved. Grows `bounds` to hold the part. */
  follow(bounds: Box3): void {
    const { object, bones } = this;
    if (object instanceof SkinnedMesh) {
      // A skinned mesh's own matrix cancels out, but three.js reads from it which side of a triangle is the front.
      const mirrored = bones.filter(
        (bone, joint) => bone.matrixWorld.determinant() * (object.skeleton.boneInverses[joint]?.determinant() ?? 1) < 0,
      );
      object.matrixWorld.makeScale(mirrored.length > bones.length / 2 ? -1 : 1, 1, 1);
      object.bindMatrixInverse.copy(object.matrixWorld);
    } else if (bones[0]) {
      object.matrixWorld.copy(bones[0].matrixWorld);
    }
    for (const patch of this.#patches) {
      const bone = bones[patch.joint];
      if (bone) bounds.union(box.copy(patch.box).applyMatrix4(bone.matrixWorld));
    }
  }

  /** Where a ray meets the posed surface. Only the patches near the ray are skinned. */
  intersect(ray: Ray): SurfaceHit[] {
    const { object } = this;
    if (!(object instanceof Mesh)) return [];
    const hits: SurfaceHit[] = [];
    for (const patch of this.#patches) {
      const bone = this.bones[patch.joint];
      if (!bone) continue;
      box.copy(patch.box).applyMatrix4(bone.matrixWorld);
      if (!ray.intersectsBox(box.expandByScalar(BOX_SLACK * box.getSize(size).length()))) continue;
      for (const [index, vertex] of patch.corners.entries()) {
        object.getVertexPosition(vertex, triangle[index % 3] as Vector3).applyMatrix4(object.matrixWorld);
        const point = index % 3 === 2 && ray.intersectTriangle(...triangle, false, new Vector3());
        if (point) hits.push({ bone, point, distance: point.distanceTo(ray.origin) });
      }
    }
    return hits;
  }

  dispose(): void {
    if (this.object instanceof SkinnedMesh) this.object.skeleton.dispose();
  }
}
