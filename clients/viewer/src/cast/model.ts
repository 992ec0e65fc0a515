import { Line, type Material, type Matrix4, Mesh, type Object3D, Points, ShaderMaterial, Texture } from "three";
import { fetchWithToken } from "../access/token.ts";
import { canBeSkinned, rankInfluences } from "../skin/influences.ts";
import type { Skin } from "../skin/palette.ts";
import { readGltf } from "./gltf-file.ts";
import { type Patch, splitIntoPatches } from "./patches.ts";
import type { MaterialBind } from "./vrm-file.ts";

export type Drawable = Mesh | Line | Points;

/** One primitive of a glTF mesh, or of a robot's visual, where the file puts it. */
export interface ModelPart {
  node: number;
  /** A robot has no nodes: its part rides on a bone, at an offset in that bone's space. */
  mount?: { bone: number; offset: Matrix4 };
  template: Drawable;
  /** null if it follows its node. */
  skin: Skin | null;
  patches: Patch[];
  /** What a VRM's expressions do to its material. */
  binds?: MaterialBind[];
  /** It is of a VRM 0.x avatar, which faces -Z. */
  facesBack?: boolean;
}

/** What a rig's file gives to draw. It is shared by the rig's actors. */
export type Model = ModelPart[];

function isDrawable(object: Object3D): object is Drawable {
  return object instanceof Mesh || object instanceof Line || object instanceof Points;
}

/** What three.js made of one node's mesh: the node itself, or children that are no nodes. */
function drawablesOf(object: Object3D, nodes: Set<Object3D>): Drawable[] {
  const below = object.children.filter((child) => !nodes.has(child)).flatMap((child) => drawablesOf(child, nodes));
  return isDrawable(object) ? [object, ...below] : below;
}

export async function fetchModel(url: URL): Promise<ArrayBuffer> {
  const response = await fetchWithToken(url);
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  return response.arrayBuffer();
}

export async function loadModel(url: URL): Promise<Model> {
  const { nodes, binds, facesBack } = await readGltf(await fetchModel(url));

  // three.js rewrites names, so only the node's index ties an object to a bone.
  const objects = new Set(nodes.map(({ object }) => object));
  const parts = nodes.flatMap(({ object, skin }, node) =>
    drawablesOf(object, objects).map((template) => {
      const skinned = skin && template instanceof Mesh && canBeSkinned(template.geometry);
      const [surface] = [template.material].flat();
      return {
        node,
        template,
        skin: skinned ? skin : null,
        binds: binds.filter(({ bind }) => bind.material === surface),
      };
    }),
  );
  rankInfluences(new Set(parts.filter(({ skin }) => skin).map(({ template }) => template.geometry)));
  return parts.map((part) => ({
    ...part,
    facesBack,
    patches: splitIntoPatches(part.template, part.skin?.inverseBinds ?? null),
  }));
}

export function disposeMaterial(material: Material): void {
  const uniforms = material instanceof ShaderMaterial ? Object.values(material.uniforms) : [];
  for (const value of [...Object.values(material), ...uniforms.map((uniform) => uniform.value)]) {
    if (value instanceof Texture) value.dispose();
  }
  material.dispose();
}

export function disposeModel(model: Model): void {
  for (const { template } of model) {
    template.geometry.dispose();
    for (const material of [template.material].flat()) disposeMaterial(material);
  }
}
