import type { Connection } from "./connection.ts";
import { Emitter } from "./emitter.ts";

/** Something that the server keeps sending until it is closed, its room is removed, or the connection ends. */
export abstract class Subscription<Events> extends Emitter<Events & { close: undefined }> {
  readonly #cleanups: (() => void)[] = [];
  readonly #release: () => void;
  #closed = false;

  /** `release` tells the server that the subscription is no longer wanted. */
  constructor(connection: Connection, release: () => void) {
    super();
    this.#release = release;
    this.untilClosed(connection.on("close", () => this.end()));
  }

  get closed(): boolean {
    return this.#closed;
  }

  close(): void {
    if (this.#closed) return;
    this.end();
    this.#release();
  }

  protected untilClosed(...cleanups: (() => void)[]): void {
    this.#cleanups.push(...cleanups);
  }

  /** Ends the subscription on this side alone. */
  end(): void {
    if (this.#closed) return;
    this.#closed = true;
    for (const cleanup of this.#cleanups) cleanup();
    (this as Subscription<unknown>).emit("close", undefined);
  }
}
