// What the page and the simplifying worker say to each other.

/** One mesh. */
export interface Job {
  indices: Uint32Array;
  /** Three numbers for each vertex, and two. */
  positions: Float32Array;
  uvs: Float32Array;
  /** How far each level may stray from the surface, in the units of `positions`. */
  errors: number[];
}

/** For each job, the triangles of each level. They use the mesh's own vertices. */
export type Answer = Uint32Array[][] | { error: string };
