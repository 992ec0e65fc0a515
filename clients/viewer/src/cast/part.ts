import { type Bone, Box3, Matrix4, Mesh, type Ray, SkinnedMesh, Sphere, Vector3 } from "three";
import { influencesOf } from "../skin/influences.ts";
import type { Palette } from "../skin/palette.ts";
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
const unposed = new Vector3();
const moved = new Vector3();
const triangle = [new Vector3(), new Vector3(), new Vector3()] as const;

function instantiate(template: Drawable, palette: Palette | null): Drawable {
  if (!palette) return template.clone(false);
  const mesh = new SkinnedMesh(template.geometry, template.material);
  mesh.renderOrder = template.renderOrder;
  mesh.bind(palette, new Matrix4());
  // To sort by depth, three.js would skin every vertex for a sphere of its own.
  mesh.boundingSphere = new Sphere();
  return mesh;
}

/** One actor's copy of a model's part. */
export class Part {
  readonly node: number;
  readonly object: Drawable;
  /** The skin's joints, or the one bone that carries a part with no skin. */
  readonly #bones: Bone[];
  readonly #palette: Palette | null;
  readonly #offset: Matrix4 | undefined;
  readonly #patches: Patch[];
  readonly #firstMorph: number;
  readonly #bounds = new Box3();

  /** `firstMorph` is where the weights of the node's morphs start, among the actor's. */
  constructor({ node, mount, template, patches }: ModelPart, bone: Bone, palette: Palette | null, firstMorph: number) {
    this.node = node;
    this.#offset = mount?.offset;
    this.#bones = palette?.bones ?? [bone];
    this.#palette = palette;
    this.#patches = patches;
    this.#firstMorph = firstMorph;
    this.object = instantiate(template, palette);
    this.object.matrixAutoUpdate = false;
    this.object.matrixWorldAutoUpdate = false;
    this.object.castShadow = true;
    this.object.receiveShadow = true;
    // three.js cannot tell how far a skin or a morph takes the vertices.
    this.object.frustumCulled = !palette && !this.object.morphTargetInfluences;
  }

  /** Call after the bones and the palette have moved. Gives a box round the part, which lasts until the next call. */
  follow(weights: Float32Array): Box3 {
    const { object } = this;
    const influences = object.morphTargetInfluences ?? [];
    for (const target of influences.keys()) influences[target] = weights[this.#firstMorph + target] ?? 0;

    this.#bounds.makeEmpty();
    for (const patch of this.#patches) {
      const bone = this.#bones[patch.joint];
      if (bone) this.#bounds.union(box.copy(patch.box).applyMatrix4(bone.matrixWorld));
    }

    if (object instanceof SkinnedMesh) {
      // A skinned mesh's own matrix cancels out, but three.js reads from it which side of a triangle is the front.
      object.matrixWorld.makeScale(this.#palette?.mirrored ? -1 : 1, 1, 1);
      object.bindMatrixInverse.copy(object.matrixWorld);
      if (object.boundingSphere) this.#bounds.getBoundingSphere(object.boundingSphere).applyMatrix4(object.matrixWorld);
    } else if (this.#bones[0]) {
      object.matrixWorld.copy(this.#bones[0].matrixWorld);
      if (this.#offset) object.matrixWorld.multiply(this.#offset);
    }
    return this.#bounds;
  }

  /** Where a ray meets the posed surface. Only the patches near the ray are skinned. */
  intersect(ray: Ray): SurfaceHit[] {
    const { object } = this;
    if (!(object instanceof Mesh)) return [];
    const hits: SurfaceHit[] = [];
    for (const patch of this.#patches) {
      const bone = this.#bones[patch.joint];
      if (!bone) continue;
      box.copy(patch.box).applyMatrix4(bone.matrixWorld);
      if (!ray.intersectsBox(box.expandByScalar(BOX_SLACK * box.getSize(size).length()))) continue;
      for (const [index, vertex] of patch.corners.entries()) {
        this.#place(object, vertex, triangle[index % 3] as Vector3);
        const point = index % 3 === 2 && ray.intersectTriangle(...triangle, false, new Vector3());
        if (point) hits.push({ bone, point, distance: point.distanceTo(ray.origin) });
      }
    }
    return hits;
  }

  /** Skins linearly whatever the method, which is near enough for a pointer. */
  #place(mesh: Mesh, vertex: number, out: Vector3): void {
    // The plain mesh's method morphs and does not skin.
    Mesh.prototype.getVertexAttribute.call(mesh, "position", vertex, unposed);
    if (!this.#palette) {
      out.copy(unposed).applyMatrix4(mesh.matrixWorld);
      return;
    }
    out.set(0, 0, 0);
    for (const { joint, weight } of influencesOf(mesh.geometry, vertex)) {
      const matrix = this.#palette.matrices[joint];
      if (matrix) out.addScaledVector(moved.copy(unposed).applyMatrix4(matrix), weight);
    }
  }
}
