import type { Mesh } from "three";
import type { Morph } from "../things.ts";
import { findExpression } from "./avatar.ts";
import type { Document } from "./match.ts";
import type { Nodes } from "./nodes.ts";

/** Where one of a frame's weights goes. */
export interface MorphLink {
  morph: number;
  mesh: Mesh;
  target: number;
}

/** three-vrm's `combineMorphs` replaces a mesh's targets with one for each expression. Gives null for any other mesh. */
function linksOfCombined(mesh: Mesh, namesInFile: string[], morphs: Morph[]): MorphLink[] | null {
  const targets = Object.entries(mesh.morphTargetDictionary ?? {});
  const links = targets.map(([name, target]) => ({ morph: findExpression(morphs, name), mesh, target }));
  const asInFile = targets.every(([name, target]) => namesInFile[target] === name);
  return asInFile || links.some(({ morph }) => morph < 0) ? null : links;
}

export function linkMorphs(json: Document, { primitives }: Nodes, morphs: Morph[]): MorphLink[] {
  return primitives.flatMap((meshes, node) =>
    meshes.flatMap((mesh) => {
      const namesInFile = json.meshes?.[json.nodes?.[node]?.mesh ?? -1]?.extras?.targetNames ?? [];
      const count = mesh.morphTargetInfluences?.length ?? 0;
      const direct = morphs.flatMap((each, morph) =>
        each.node === node && each.target < count ? [{ morph, mesh, target: each.target }] : [],
      );
      return linksOfCombined(mesh, namesInFile, morphs) ?? direct;
    }),
  );
}
