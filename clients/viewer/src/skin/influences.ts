import { BufferAttribute, type BufferGeometry } from "three";

/** One of the joints that move a vertex. */
export interface Influence {
  joint: number;
  weight: number;
}

const SET_SIZE = 4;
/** glTF's JOINTS_0, WEIGHTS_0, JOINTS_1 and WEIGHTS_1, as three.js names them. */
const SETS = [
  { joints: "skinIndex", weights: "skinWeight" },
  { joints: "joints_1", weights: "weights_1" },
] as const;

export function canBeSkinned(geometry: BufferGeometry): boolean {
  return geometry.hasAttribute(SETS[0].joints) && geometry.hasAttribute(SETS[0].weights);
}

/** Those of a vertex's joints that have any weight. */
export function influencesOf({ attributes }: BufferGeometry, vertex: number): Influence[] {
  const influences: Influence[] = [];
  for (const set of SETS) {
    const [joints, weights] = [attributes[set.joints], attributes[set.weights]];
    for (let slot = 0; joints && weights && slot < SET_SIZE; slot++) {
      const weight = weights.getComponent(vertex, slot);
      if (weight > 0) influences.push({ joint: joints.getComponent(vertex, slot), weight });
    }
  }
  return influences;
}

/** New attributes, by name. The file's are left as they are, as other geometries may share them. */
function rank(geometry: BufferGeometry): Map<string, BufferAttribute> {
  const firstJoints = geometry.getAttribute(SETS[0].joints);
  const { count } = firstJoints;
  const ranked = SETS.map((names) => ({
    names,
    joints: new BufferAttribute(new Uint16Array(SET_SIZE * count), SET_SIZE),
    weights: new BufferAttribute(new Float32Array(SET_SIZE * count), SET_SIZE),
  }));

  for (let vertex = 0; vertex < count; vertex++) {
    const influences = influencesOf(geometry, vertex).sort((a, b) => b.weight - a.weight);
    if (influences.length === 0) influences.push({ joint: firstJoints.getX(vertex), weight: 1 });
    const total = influences.reduce((sum, { weight }) => sum + weight, 0);
    for (const [place, { joint, weight }] of influences.entries()) {
      const set = ranked[Math.floor(place / SET_SIZE)];
      set?.joints.setComponent(vertex, place % SET_SIZE, joint);
      set?.weights.setComponent(vertex, place % SET_SIZE, weight / total);
    }
  }
  return new Map(
    ranked.flatMap(({ names, joints, weights }) => [
      [names.joints, joints],
      [names.weights, weights],
    ]),
  );
}

/**
 * Gives every vertex eight influences, strongest first, with weights that sum to 1. A vertex with no weight follows its
 * first joint. Geometries that shared their influences still do.
 */
export function rankInfluences(geometries: Set<BufferGeometry>): void {
  const numbers = new Map<unknown, number>();
  const known = new Map<string, Map<string, BufferAttribute>>();
  for (const geometry of geometries) {
    const sources = SETS.flatMap(({ joints, weights }) => [geometry.attributes[joints], geometry.attributes[weights]]);
    for (const source of sources) numbers.set(source, numbers.get(source) ?? numbers.size);
    const key = sources.map((source) => numbers.get(source)).join();
    const ranked = known.get(key) ?? rank(geometry);
    known.set(key, ranked);
    for (const [name, attribute] of ranked) geometry.setAttribute(name, attribute);
  }
}
