import type { Client } from "sinew-client";

/** A list of rigs older than this is asked for again, as the server does not announce them. */
const FRESH_MS = 2000;

/** The server's rigs and their clips, for playing `from`. Each is fetched when it is first wanted. */
export class Lenders {
  readonly #client: Client;
  readonly #onChange: () => void;
  /** By the rig's name. */
  #hashes = new Map<string, string>();
  /** By the rig's hash. */
  readonly #clips = new Map<string, string[]>();
  #listedAt = -Infinity;

  constructor(client: Client, onChange: () => void) {
    this.#client = client;
    this.#onChange = onChange;
  }

  get names(): string[] {
    return [...this.#hashes.keys()];
  }

  clipsOf(rig: string): string[] {
    const hash = this.#hashes.get(rig);
    if (hash === undefined) return [];
    if (!this.#clips.has(hash)) void this.#describe(hash);
    return this.#clips.get(hash) ?? [];
  }

  /** A failure leaves the list as it is; playing from a rig that has gone is then refused in words. */
  async update(): Promise<void> {
    if (performance.now() - this.#listedAt < FRESH_MS) return;
    this.#listedAt = performance.now();
    const list = await this.#client.call("rig.list").catch(() => null);
    if (list) this.#hashes = new Map(list.rigs.map(({ rig, hash }) => [rig, hash]));
    this.#onChange();
  }

  async #describe(hash: string): Promise<void> {
    this.#clips.set(hash, []);
    const rig = await this.#client.call("rig.describe", { rig: hash }).catch(() => null);
    this.#clips.set(hash, rig?.clips.map(({ name }) => name) ?? []);
    this.#onChange();
  }
}
