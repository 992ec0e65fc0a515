// What three-vrm adds to a model. It is known by its shape, so that those who load no avatars need not install it.

import type { Material, Mesh } from "three";
import type { Morph } from "../things.ts";
import { descendantsOf, type Nodes } from "./nodes.ts";

interface Bind {
  /** Binds to morph targets have none. The server applies those. */
  material?: Material;
  applyWeight(weight: number): void;
  clearAppliedWeight(): void;
}

/** MToon's `update` scrolls its textures and refreshes its uniforms. */
type Updating = Material & { update?(seconds: number): void };

export interface Vrm {
  materials?: Updating[];
  expressionManager?: { expressions: { expressionName: string; binds: readonly Bind[] }[] };
  update(seconds: number): void;
}

/** The index of a VRM's expression among an actor's morphs, or -1. */
export function findExpression(morphs: Morph[], expression: string): number {
  return morphs.findIndex(({ name, node }) => node === null && name === expression);
}

/** The materials that a VRM's expressions and the room's time change. */
export class AvatarMaterials {
  #materials: Updating[];
  #binds: { expression: string; morph: number; bind: Bind }[];
  #copies: Material[] = [];
  #time: number | null = null;

  constructor({ materials = [], expressionManager }: Vrm) {
    this.#materials = materials;
    this.#binds = (expressionManager?.expressions ?? []).flatMap(({ expressionName: expression, binds }) =>
      binds.filter(({ material }) => material).map((bind) => ({ expression, morph: -1, bind })),
    );
  }

  /** Gives a clone materials of its own, so that it does not blush with the model that it was made from. */
  separate({ scene }: Nodes): void {
    // A bind takes its material's present values for the neutral ones.
    this.#clear();
    const changing = new Set([...this.#materials, ...this.#binds.map(({ bind }) => bind.material as Material)]);
    const copies = new Map([...changing].map((material) => [material, material.clone()]));
    const own = (material: Material) => copies.get(material) ?? material;
    for (const mesh of descendantsOf(scene) as Mesh[]) {
      if (mesh.material) mesh.material = Array.isArray(mesh.material) ? mesh.material.map(own) : own(mesh.material);
    }
    this.#copies = [...copies.values()];
    this.#materials = this.#materials.map(own);
    for (const entry of this.#binds) {
      const Kind = entry.bind.constructor as new (settings: object) => Bind;
      entry.bind = new Kind({ ...entry.bind, material: own(entry.bind.material as Material) });
    }
  }

  match(morphs: Morph[]): void {
    for (const entry of this.#binds) entry.morph = findExpression(morphs, entry.expression);
  }

  /** `weights` are those of the morphs last matched, and `time` is the room's. */
  show(weights: Float32Array, time: number): void {
    this.#clear();
    for (const { morph, bind } of this.#binds) bind.applyWeight(weights[morph] ?? 0);
    for (const material of this.#materials) material.update?.(time - (this.#time ?? time));
    this.#time = time;
  }

  dispose(): void {
    this.#clear();
    for (const copy of this.#copies) copy.dispose();
  }

  #clear(): void {
    for (const { bind } of this.#binds) bind.clearAppliedWeight();
  }
}
