import {
  MToonMaterial,
  type VRMExpressionBind,
  VRMExpressionMaterialColorBind,
  VRMExpressionTextureTransformBind,
} from "@pixiv/three-vrm";
import type { Morph } from "sinew-client";
import type { Color, Material } from "three";
import type { Drawable } from "./model.ts";
import { takesTint } from "./tint.ts";
import type { MaterialBind } from "./vrm-file.ts";

function scrolls(material: Material): boolean {
  if (!(material instanceof MToonMaterial)) return false;
  const { uvAnimationScrollXSpeedFactor: x, uvAnimationScrollYSpeedFactor: y } = material;
  return x !== 0 || y !== 0 || material.uvAnimationRotationSpeedFactor !== 0;
}

function bindAgain(bind: MaterialBind["bind"], material: Material): VRMExpressionBind {
  if (bind instanceof VRMExpressionTextureTransformBind) {
    return new VRMExpressionTextureTransformBind({ material, scale: bind.scale, offset: bind.offset });
  }
  const { type, targetValue, targetAlpha } = bind;
  return new VRMExpressionMaterialColorBind({ material, type, targetValue, targetAlpha });
}

/** One actor's copies of the materials that change: by its tint, by a VRM's expressions, or as MToon's textures scroll. */
export class OwnMaterials {
  readonly tint: Color | null;
  readonly #morphs: Morph[];
  /** By the material that the rig's actors share. */
  readonly #copies = new Map<Material, Material>();
  readonly #binds: { morph: number; bind: VRMExpressionBind }[] = [];
  #scrolls = false;
  #time = 0;

  constructor(morphs: Morph[], tint: Color | null) {
    this.tint = tint;
    this.#morphs = morphs;
  }

  /** Gives the object its copies, if it needs any. `binds` are those of its surface, and go for its outline too. */
  adopt(object: Drawable, binds: MaterialBind[]): void {
    const { material } = object;
    const scrolling = [material].flat().some(scrolls);
    if (binds.length === 0 && !scrolling && !this.tint) return;
    this.#scrolls ||= scrolling;
    const copy = (shared: Material) => this.#copyOf(shared, binds);
    object.material = Array.isArray(material) ? material.map(copy) : copy(material);
  }

  /** `weights` are those of all the actor's morphs. */
  express(weights: Float32Array): void {
    for (const { bind } of this.#binds) bind.clearAppliedWeight();
    for (const { morph, bind } of this.#binds) bind.applyWeight(weights[morph] ?? 0);
    this.#update(0);
  }

  /** Takes the room's time, and says whether anything looks different. */
  scrollTo(time: number): boolean {
    if (!this.#scrolls || time === this.#time) return false;
    this.#update(time - this.#time);
    this.#time = time;
    return true;
  }

  dispose(): void {
    for (const copy of this.#copies.values()) copy.dispose();
  }

  #copyOf(shared: Material, binds: MaterialBind[]): Material {
    const known = this.#copies.get(shared);
    if (known) return known;
    const copy = shared.clone();
    this.#copies.set(shared, copy);
    if (this.tint && takesTint(copy)) copy.color.multiply(this.tint);
    for (const { expression, bind } of binds) {
      const morph = this.#morphs.findIndex(({ name, node }) => node === null && name === expression);
      this.#binds.push({ morph, bind: bindAgain(bind, copy) });
    }
    return copy;
  }

  #update(seconds: number): void {
    for (const copy of this.#copies.values()) {
      if (copy instanceof MToonMaterial) copy.update(seconds);
    }
  }
}
