// Simplifies meshes. It takes WebAssembly, which the page's security policy allows only in a worker.

import { MeshoptSimplifier } from "three/addons/libs/meshopt_simplifier.module.js";
import type { Answer, Job } from "./messages.ts";

const UV_WEIGHTS = [1, 1];

/** Even triangles bend better than long ones. Seams may close, or a mesh with flat faces could lose none. */
function simplify({ indices, positions, uvs }: Job, error: number): Uint32Array {
  return MeshoptSimplifier.simplifyWithAttributes(indices, positions, 3, uvs, 2, UV_WEIGHTS, null, 0, error, [
    "ErrorAbsolute",
    "Permissive",
    "Prune",
    "RegularizeLight",
  ])[0];
}

async function answer(jobs: Job[]): Promise<Answer> {
  await MeshoptSimplifier.ready;
  return jobs.map((job) => job.errors.map((error) => simplify(job, error)));
}

self.onmessage = async ({ data }: MessageEvent<Job[]>) => {
  self.postMessage(await answer(data).catch((error) => ({ error: `${error.message ?? error}` })));
};
