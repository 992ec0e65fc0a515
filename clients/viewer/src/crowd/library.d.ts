// The simplifier that comes with three.js, as far as it is used here.

declare module "three/addons/libs/meshopt_simplifier.module.js" {
  export const MeshoptSimplifier: {
    ready: Promise<void>;
    simplifyWithAttributes(
      indices: Uint32Array,
      positions: Float32Array,
      positionStride: number,
      attributes: Float32Array,
      attributeStride: number,
      attributeWeights: number[],
      locks: null,
      targetIndexCount: number,
      targetError: number,
      flags: ("ErrorAbsolute" | "Permissive" | "Prune" | "RegularizeLight")[],
    ): [indices: Uint32Array, error: number];
  };
}
