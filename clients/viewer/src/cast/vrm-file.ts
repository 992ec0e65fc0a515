// The materials of a VRM file, by three-vrm. All that moves bones or morphs is left to the server.

import {
  MToonMaterial,
  type VRMExpressionManager,
  VRMExpressionMaterialColorBind,
  VRMExpressionTextureTransformBind,
  VRMLoaderPlugin,
} from "@pixiv/three-vrm";
import { Mesh, type Object3D } from "three";
import type { GLTF, GLTFLoaderPlugin, GLTFParser } from "three/addons/loaders/GLTFLoader.js";

/** What an expression does to a material. */
export interface MaterialBind {
  expression: string;
  bind: VRMExpressionMaterialColorBind | VRMExpressionTextureTransformBind;
}

export interface VrmLook {
  binds: MaterialBind[];
  /** It is VRM 0.x, which faces -Z. */
  facesBack: boolean;
}

const EXTENSIONS = ["VRM", "VRMC_vrm", "VRMC_materials_mtoon"];

/** It reads only materials and expressions. */
class MaterialsPlugin extends VRMLoaderPlugin {
  override async afterRoot(gltf: GLTF): Promise<void> {
    // The server has warned of a broken expression, and the avatar is still worth showing.
    await this.expressionPlugin.afterRoot(gltf).catch((error) => console.warn("VRM expressions:", error));
    gltf.scene.traverse(prepare);
  }
}

function prepare(object: Object3D): void {
  if (!(object instanceof Mesh)) return;
  // The surface and its outline each draw all of the mesh. three-vrm counts too few vertices where there is no index.
  for (const group of object.geometry.groups) group.count = Number.POSITIVE_INFINITY;
  for (const material of [object.material].flat()) {
    if (material instanceof MToonMaterial) material.update(0);
  }
}

/** For `GLTFLoader.register`. */
export function vrmPlugin(parser: GLTFParser): GLTFLoaderPlugin {
  const used: unknown = parser.json.extensionsUsed;
  const applies = Array.isArray(used) && EXTENSIONS.some((name) => used.includes(name));
  return applies ? new MaterialsPlugin(parser) : { name: "no VRM" };
}

function materialBindsOf({ userData }: GLTF): MaterialBind[] {
  const manager: VRMExpressionManager | null | undefined = userData.vrmExpressionManager;
  return (manager?.expressions ?? []).flatMap(({ expressionName, binds }) =>
    binds
      .filter(
        (bind) => bind instanceof VRMExpressionMaterialColorBind || bind instanceof VRMExpressionTextureTransformBind,
      )
      .map((bind) => ({ expression: expressionName, bind })),
  );
}

export function vrmLookOf(gltf: GLTF): VrmLook {
  const { VRM, VRMC_vrm } = gltf.parser.json.extensions ?? {};
  return { binds: materialBindsOf(gltf), facesBack: Boolean(VRM && !VRMC_vrm) };
}
