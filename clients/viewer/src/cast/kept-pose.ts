import type { BinaryActor } from "sinew-client";

export type Posed = Pick<BinaryActor, "data" | "weights">;

function sameFloats(a: Float32Array, b: Float32Array): boolean {
  if (a.length !== b.length) return false;
  for (let index = 0; index < a.length; index++) if (a[index] !== b[index]) return false;
  return true;
}

function copyOver(kept: Float32Array, floats: Float32Array): Float32Array {
  if (kept.length !== floats.length) return floats.slice();
  kept.set(floats);
  return kept;
}

/** A playback writes each frame over the last, so what is to be compared must be copied. */
export class KeptPose implements Posed {
  data: Float32Array = new Float32Array();
  weights: Float32Array = new Float32Array();

  /** Says whether it differs from the pose before. */
  take({ data, weights }: Posed): boolean {
    if (sameFloats(data, this.data) && sameFloats(weights, this.weights)) return false;
    this.data = copyOver(this.data, data);
    this.weights = copyOver(this.weights, weights);
    return true;
  }
}
