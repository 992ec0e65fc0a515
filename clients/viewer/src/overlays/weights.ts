import { type Material, SkinnedMesh } from "three";
import type { Selection } from "../selection.ts";
import { ALL_JOINTS, HEAT, NO_JOINT, WeightMaterial } from "../skin/weight-material.ts";
import type { Drawing, Overlay, OverlayKind } from "./overlay.ts";

/** Lends the skinned meshes a material that shows their weights. */
class Weights implements Overlay {
  readonly #selection: Selection;
  readonly #painted = new Map<SkinnedMesh, { own: Material | Material[]; paint: WeightMaterial }>();

  constructor(selection: Selection) {
    this.#selection = selection;
  }

  draw({ figures, repaint }: Drawing): string {
    const { actor, bone } = this.#selection;
    const chosen = bone === null ? undefined : figures.find(({ name }) => name === actor);
    const objects = (chosen ? [chosen] : figures).flatMap(({ parts }) => parts.map(({ object }) => object));
    const meshes = new Set(objects.filter((object) => object instanceof SkinnedMesh));
    for (const mesh of this.#painted.keys()) {
      if (meshes.has(mesh)) continue;
      this.#restore(mesh);
      repaint();
    }

    let weighted = false;
    for (const mesh of meshes) {
      const index = chosen ? mesh.skeleton.bones.findIndex(({ name }) => name === bone) : -1;
      if (this.#paint(mesh, index >= 0 ? index : chosen ? NO_JOINT : ALL_JOINTS)) repaint();
      weighted ||= index >= 0;
    }
    if (meshes.size === 0) return chosen ? "The selected actor has no skin." : "No actor here has a skin.";
    if (!chosen) return "Each bone has a colour. Select one to see its weights.";
    return weighted ? "" : "The selected bone is no joint of the skin.";
  }

  dispose(): void {
    for (const mesh of this.#painted.keys()) this.#restore(mesh);
  }

  /** Says whether it looks different. */
  #paint(mesh: SkinnedMesh, joint: number): boolean {
    const known = this.#painted.get(mesh);
    if (known?.paint.joint.value === joint) return false;
    const paint = known?.paint ?? new WeightMaterial(!mesh.geometry.hasAttribute("normal"));
    if (!known) this.#painted.set(mesh, { own: mesh.material, paint });
    paint.joint.value = joint;
    mesh.material = paint;
    return true;
  }

  #restore(mesh: SkinnedMesh): void {
    const known = this.#painted.get(mesh);
    if (known) mesh.material = known.own;
    known?.paint.dispose();
    this.#painted.delete(mesh);
  }
}

export const WEIGHTS: OverlayKind = {
  id: "weights",
  title: "Skin weights",
  about: "How strongly bones move the skin.",
  legend: HEAT.map((color, index) => [color, String(index / (HEAT.length - 1))]),
  create: ({ selection }) => new Weights(selection),
};
