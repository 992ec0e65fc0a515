// A model as a crowd draws it: every part has a skin, whose joints are bones of the stream.

import type { Skeleton } from "sinew-client";
import { type BufferGeometry, Matrix4, Mesh } from "three";
import type { Model } from "../cast/model.ts";
import type { Patch } from "../cast/patches.ts";
import type { Skin } from "../skin/palette.ts";

export interface BoundSkin extends Skin {
  /** By joint. */
  bones: number[];
}

export interface Piece {
  template: Mesh;
  geometry: BufferGeometry;
  /** Pieces that share a skin have the same object. One that follows a node has a skin of that one joint. */
  skin: BoundSkin;
  rigid: boolean;
  patches: Patch[];
  /** Where the weights of its morphs start, among the actor's. */
  firstMorph: number;
}

/** Lines, points, a robot's visuals and meshes that have instances of their own are not drawn in crowds. */
export function suitsCrowd(model: Model): boolean {
  const suits = ({ template, mount, patches }: Model[number]) =>
    template instanceof Mesh && !("isInstancedMesh" in template) && !mount && patches.length > 0;
  return model.length > 0 && model.every(suits);
}

export function piecesOf(model: Model, { bones, morphs }: Skeleton): Piece[] {
  const boneOfNode = new Map(bones.map(({ node }, bone) => [node, bone]));
  const skins = new Map<Skin | number, BoundSkin>();
  const placed = model.filter(({ node }) => boneOfNode.has(node));
  return placed.map(({ node, template, skin: own, patches }) => {
    const source = own ?? { nodes: [node], inverseBinds: [new Matrix4()], order: [{ joint: 0, parent: -1 }] };
    const skin = skins.get(own ?? node) ?? { ...source, bones: source.nodes.map((each) => boneOfNode.get(each) ?? 0) };
    skins.set(own ?? node, skin);
    const firstMorph = morphs.findIndex((morph) => morph.node === node);
    return { template: template as Mesh, geometry: template.geometry, skin, rigid: !own, patches, firstMorph };
  });
}
