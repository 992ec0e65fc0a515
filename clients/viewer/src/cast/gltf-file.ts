// Reading a GLB with three.js, apart from what it would read otherwise than the server does.

import { type BufferAttribute, Matrix4, type Object3D, type Texture } from "three";
import type { DRACOLoader } from "three/addons/loaders/DRACOLoader.js";
import { GLTFLoader, type GLTFParser } from "three/addons/loaders/GLTFLoader.js";
import { DracoDecoder } from "../draco/decoder.ts";
import type { Skin } from "../skin/palette.ts";
import { type VrmLook, vrmLookOf, vrmPlugin } from "./vrm-file.ts";

type Attributes = Record<string, number | undefined>;

/** As much of glTF's JSON as is looked at here. */
interface Document {
  extensionsRequired?: string[];
  textures?: { source?: number }[];
  nodes?: { skin?: number; children?: number[] }[];
  skins?: { joints: number[]; inverseBindMatrices?: number }[];
  meshes?: { primitives: { attributes: Attributes; targets?: Attributes[] }[] }[];
  accessors?: { type: string; count: number; componentType: number; min?: number[]; max?: number[] }[];
}

const FLOAT = 5126;

/** Each node by its index, with its skin if it has one. No mesh is skinned yet. */
export type GltfNodes = { object: Object3D; skin: Skin | undefined }[];

/** With no skins to bind, three.js leaves the weights alone. It would scale the first four of eight to sum to 1. */
function takeSkins({ nodes = [] }: Document): (number | undefined)[] {
  const skins = nodes.map(({ skin }) => skin);
  for (const node of nodes) delete node.skin;
  return skins;
}

/** A target that lacks an attribute leaves it as it is. three.js would add the attribute to itself, so it gets zeros. */
function completeTargets({ meshes = [], accessors = [] }: Document): void {
  for (const { attributes, targets = [] } of meshes.flatMap(({ primitives }) => primitives)) {
    for (const name of ["POSITION", "NORMAL", "COLOR_0"]) {
      const base = accessors[attributes[name] ?? -1];
      const lacking = targets.filter((target) => target[name] === undefined);
      if (!base || lacking.length === 0 || (name !== "POSITION" && lacking.length === targets.length)) continue;
      accessors.push({ type: base.type, count: base.count, componentType: FLOAT, min: [0, 0, 0], max: [0, 0, 0] });
      for (const target of lacking) target[name] = accessors.length - 1;
    }
  }
}

/** KTX2 is not decoded. Such a texture gives way to its fallback, or is left out. */
function forgoKtx2(json: Document): (texture: number) => Promise<Texture> | null {
  json.extensionsRequired = json.extensionsRequired?.filter((name) => name !== "KHR_texture_basisu") ?? [];
  // three.js takes null for a texture that failed, though its types do not say so.
  const none = Promise.resolve(null as unknown as Texture);
  return (texture) => (json.textures?.[texture]?.source === undefined ? none : null);
}

function orderJoints(joints: number[], parentOfNode: Map<number, number>): Skin["order"] {
  const jointOfNode = new Map(joints.map((node, joint) => [node, joint]));
  const links = joints.map((node, joint) => {
    const link = { joint, parent: -1, depth: 0 };
    for (let above = parentOfNode.get(node); above !== undefined; above = parentOfNode.get(above)) {
      if (link.parent < 0) link.parent = jointOfNode.get(above) ?? -1;
      link.depth++;
    }
    return link;
  });
  return links.sort((a, b) => a.depth - b.depth);
}

function readMatrix(accessor: BufferAttribute, index: number): Matrix4 {
  return new Matrix4().fromArray(Array.from({ length: 16 }, (_, cell) => accessor.getComponent(index, cell)));
}

function readSkins(parser: GLTFParser): Promise<Skin[]> {
  const { nodes = [], skins = [] }: Document = parser.json;
  const parentOfNode = new Map(nodes.flatMap(({ children = [] }, node) => children.map((child) => [child, node])));
  return Promise.all(
    skins.map(async ({ joints, inverseBindMatrices: index }) => {
      const accessor = index === undefined ? null : await parser.getDependency("accessor", index);
      const inverseBinds = joints.map((_, joint) => (accessor ? readMatrix(accessor, joint) : new Matrix4()));
      return { nodes: joints, inverseBinds, order: orderJoints(joints, parentOfNode) };
    }),
  );
}

export async function readGltf(bytes: ArrayBuffer): Promise<{ nodes: GltfNodes } & VrmLook> {
  let skinOfNode: (number | undefined)[] = [];
  const loader = new GLTFLoader().register(({ json }) => {
    skinOfNode = takeSkins(json);
    completeTargets(json);
    return { name: "sinew", loadTexture: forgoKtx2(json) };
  });
  loader.register(vrmPlugin);
  const draco = new DracoDecoder();
  loader.setDRACOLoader(draco as unknown as DRACOLoader);
  try {
    const gltf = await loader.parseAsync(bytes, "");
    const { parser } = gltf;
    const skins = await readSkins(parser);
    const objects: Object3D[] = await parser.getDependencies("node");
    const nodes = objects.map((object, node) => ({ object, skin: skins[skinOfNode[node] ?? -1] }));
    return { nodes, ...vrmLookOf(gltf) };
  } finally {
    draco.dispose();
  }
}
