import type { Connection } from "./connection.ts";

/** No acknowledgement waits for longer, as frames that the server skipped may fill the rest of a window. */
const LONGEST_WAIT_MS = 50;

/** Gathers a connection's acknowledgements into few messages, as each costs the server half as much as a frame. */
export class Acks {
  readonly #connection: Connection;
  /** By stream. */
  readonly #owed = new Map<number, { tick: number; frames: number }>();
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(connection: Connection) {
    this.#connection = connection;
    connection.on("disconnect", () => this.#forgetAll());
    connection.on("close", () => this.#forgetAll());
    connection.on("stream.closed", ({ stream }) => this.forget(stream));
  }

  /** `frames` more have been used, up to `tick`. All that is owed goes out once half of a `window` is. */
  add(stream: number, tick: number, frames: number, window: number): void {
    const owed = { tick, frames: frames + (this.#owed.get(stream)?.frames ?? 0) };
    this.#owed.set(stream, owed);
    if (owed.frames >= Math.floor(window / 2)) this.flush();
    else this.#timer ??= setTimeout(() => this.flush(), LONGEST_WAIT_MS);
  }

  flush(): void {
    const owed = [...this.#owed].map(([stream, { tick }]) => ["stream.ack", { stream, tick }] as const);
    this.#forgetAll();
    this.#connection.notifyAll(owed);
  }

  forget(stream: number): void {
    this.#owed.delete(stream);
  }

  #forgetAll(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#owed.clear();
  }
}
