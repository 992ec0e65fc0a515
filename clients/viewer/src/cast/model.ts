import { Line, type Material, Mesh, type Object3D, Points, SkinnedMesh, Texture } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { type Patch, splitIntoPatches } from "./patches.ts";

export type Drawable = Mesh | Line | Points;

/** One primitive of a glTF mesh, where the file puts it. */
export interface ModelPart {
  node: number;
  template: Drawable;
  /** The node of each of its skin's joints, or null if it has no skin. */
  joints: number[] | null;
  patches: Patch[];
}

/** What a rig's file gives to draw. It is shared by the rig's actors. */
export type Model = ModelPart[];

function isDrawable(object: Object3D): object is Drawable {
  return object instanceof Mesh || object instanceof Line || object instanceof Points;
}

/** What three.js made of one node's mesh: the node itself, or children that are no nodes. */
function drawablesOf(object: Object3D, nodes: Map<Object3D, number>): Drawable[] {
  const below = object.children.filter((child) => !nodes.has(child)).flatMap((child) => drawablesOf(child, nodes));
  return isDrawable(object) ? [object, ...below] : below;
}

export async function loadModel(url: URL): Promise<Model> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  const { parser } = await new GLTFLoader().parseAsync(await response.arrayBuffer(), "");

  // three.js rewrites names, so only the node's index ties an object to a bone.
  const objects: Object3D[] = await parser.getDependencies("node");
  const nodes = new Map(objects.map((object, node) => [object, node]));
  return objects.flatMap((object, node) =>
    drawablesOf(object, nodes).map((template) => {
      const skinned =
        template instanceof SkinnedMesh && template.skeleton && template.geometry.hasAttribute("skinIndex");
      const joints: number[] | null = skinned ? parser.json.skins[parser.json.nodes[node].skin].joints : null;
      const patches = splitIntoPatches(template, skinned ? template.skeleton.boneInverses : null);
      return { node, template, joints, patches };
    }),
  );
}

function disposeMaterial(material: Material): void {
  for (const value of Object.values(material)) {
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
