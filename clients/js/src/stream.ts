import type { Connection } from "./connection.ts";
import { ProtocolError } from "./errors.ts";
import { decodeFrame, decodeHeader, decodeJsonFrame, type Frame } from "./frame.ts";
import type { StreamParams } from "./methods.ts";
import { Subscription } from "./subscription.ts";
import type { Format, Layout } from "./things.ts";

export interface StreamOptions<F extends Format> extends StreamParams<F> {
  /** With a `window`, each frame is acknowledged once its listeners have run, unless this leaves it to `ack`. */
  manualAck?: boolean;
}

/** What all of a client's streams of one id have in common. The server keeps the window that was asked for last. */
export interface SharedStream {
  window: number;
  acknowledged: number;
}

/** A room's frames, decoded by the layout in force. */
export class Stream<F extends Format = "matrices"> extends Subscription<{ layout: Layout; frame: Frame<F> }> {
  readonly id: number;
  readonly #connection: Connection;
  readonly #options: StreamOptions<F>;
  readonly #shared: SharedStream;
  #layout: Layout | null = null;
  #latest: Frame<F> | null = null;

  constructor(
    connection: Connection,
    id: number,
    options: StreamOptions<F>,
    shared: SharedStream,
    release: () => void,
  ) {
    super(connection, release);
    this.id = id;
    this.#connection = connection;
    this.#options = options;
    this.#shared = shared;
    this.untilClosed(
      connection.on("stream.layout", (layout) => {
        if (layout.stream !== id) return;
        this.#layout = layout;
        this.emit("layout", layout);
      }),
      connection.on("binary", (bytes) => {
        this.#receive(() => (decodeHeader(bytes).stream === id ? decodeFrame(bytes, this.#currentLayout()) : null));
      }),
      connection.on("stream.frame", (message) => {
        this.#receive(() => (message.stream === id ? decodeJsonFrame(message, this.#currentLayout()) : null));
      }),
      connection.on("stream.closed", ({ stream }) => {
        if (stream === id) this.end();
      }),
    );
  }

  get layout(): Layout | null {
    return this.#layout;
  }

  /** The newest frame so far. */
  get latest(): Frame<F> | null {
    return this.#latest;
  }

  /** Says that a frame, and all before it, have been used. */
  ack({ tick }: { tick: number }): void {
    if (this.closed || !this.#shared.window || tick <= this.#shared.acknowledged) return;
    this.#shared.acknowledged = tick;
    this.#connection.notify("stream.ack", { stream: this.id, tick });
  }

  #currentLayout(): Layout {
    if (!this.#layout) throw new ProtocolError(`stream ${this.id} sent a frame before its layout`);
    return this.#layout;
  }

  /** `decode` gives null for another stream's frame. */
  #receive(decode: () => Frame<Format> | null): void {
    let frame: Frame<F> | null;
    try {
      frame = decode() as Frame<F> | null;
    } catch (error) {
      this.#connection.close(error as Error);
      return;
    }
    if (!frame) return;
    this.#latest = frame;
    try {
      this.emit("frame", frame);
    } finally {
      if (!this.#options.manualAck) this.ack(frame);
    }
  }
}
