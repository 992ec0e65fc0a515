// What three.js's GLTFLoader asks of a DRACOLoader. Its own starts workers from blobs, which the page's security policy
// does not allow.

import { BufferAttribute, BufferGeometry } from "three";
import type { Answer, Job } from "./messages.ts";

/** For one model. The worker is fetched at the first mesh that needs it. */
export class DracoDecoder {
  #worker: Worker | undefined;

  /** GLTFLoader calls this for any file that lists the extension, even if no mesh uses it. */
  preload(): void {}

  decodeDracoFile(
    bytes: ArrayBuffer,
    done: (geometry: BufferGeometry) => void,
    ids: Job["ids"],
    types: Job["types"],
    _colorSpace: string,
    fail: (error: Error) => void,
  ): void {
    this.#worker ??= new Worker("draco-worker.js");
    this.#worker.addEventListener("error", () => fail(new Error("the Draco decoder could not be loaded")));
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = ({ data }: MessageEvent<Answer>) => {
      port1.close();
      if ("error" in data) return fail(new Error(`a Draco mesh is damaged: ${data.error}`));
      const geometry = new BufferGeometry().setIndex(new BufferAttribute(data.indices, 1));
      for (const { name, array, itemSize } of data.attributes) {
        geometry.setAttribute(name, new BufferAttribute(array, itemSize));
      }
      done(geometry);
    };
    this.#worker.postMessage({ bytes, ids, types } satisfies Job, [port2]);
  }

  dispose(): void {
    this.#worker?.terminate();
  }
}
