import type { Acks } from "./acks.ts";
import { CompactDecoder } from "./compact/decoder.ts";
import { streamOf } from "./compact/parcel.ts";
import type { Connection } from "./connection.ts";
import { ProtocolError } from "./errors.ts";
import { type Bytes, decodeFrame, decodeJsonFrame, type Frame } from "./frame.ts";
import { decodeJointFrame, decodeJsonJointFrame } from "./joint-frame.ts";
import type { JointStreamParams, StreamParams } from "./methods.ts";
import type { JointFrame, JointLayout } from "./robots.ts";
import { Subscription } from "./subscription.ts";
import type { Format, FrameHeader, Layout, Vec3 } from "./things.ts";

export interface Acknowledging {
  window?: number;
  /** With a `window`, each frame is acknowledged once its listeners have run, unless this leaves it to `ack`. */
  manualAck?: boolean;
}

export type StreamOptions<F extends Format> = StreamParams<F> & Acknowledging;
export type JointStreamOptions = Omit<JointStreamParams, "space"> & Acknowledging;

/** How the frames of one kind of stream are read. */
export interface Decoder<Shape, Decoded> {
  binary(bytes: Bytes, layout: Shape): Decoded;
  json(message: FrameHeader, layout: Shape): Decoded;
}

/** For one stream, as a `compact` one needs its key frame. */
export function bonesDecoder(): Decoder<Layout, Frame<Format>> {
  const compact = new CompactDecoder();
  return {
    binary: (bytes, layout) =>
      layout.format === "compact" ? compact.decode(bytes, layout) : decodeFrame(bytes, layout),
    json: decodeJsonFrame,
  };
}

export const JOINTS: Decoder<JointLayout, JointFrame> = { binary: decodeJointFrame, json: decodeJsonJointFrame };

export type Stream<F extends Format = "matrices"> = FrameStream<Layout, Frame<F>>;
export type JointStream = FrameStream<JointLayout, JointFrame>;

/** What all of a client's streams of one id have in common. The server keeps the window that was asked for last. */
export interface SharedStream {
  window: number;
  /** The ticks of the frames that have come and are not yet used, if there is a window. */
  unused: number[];
  acks: Acks;
}

export const MAX_WINDOW = 1024;

/** The id of a stream that waits to be opened again. A server that has restarted may give its old one to another. */
export const NO_STREAM = -1;

/** A room's frames, decoded by the layout in force. */
export class FrameStream<Shape, Decoded extends FrameHeader> extends Subscription<{ layout: Shape; frame: Decoded }> {
  readonly #connection: Connection;
  readonly #options: Acknowledging;
  #id: number;
  #shared: SharedStream;
  #layout: Shape | null = null;
  #latest: Decoded | null = null;

  constructor(
    connection: Connection,
    id: number,
    decoder: Decoder<Shape, Decoded>,
    options: Acknowledging,
    shared: SharedStream,
    release: () => void,
  ) {
    super(connection, release);
    this.#id = id;
    this.#connection = connection;
    this.#options = options;
    this.#shared = shared;
    this.untilClosed(
      connection.on("stream.layout", (layout) => {
        if (layout.stream !== this.#id) return;
        this.#layout = layout as Shape;
        this.emit("layout", this.#layout);
      }),
      connection.on("binary", (bytes) => {
        this.#receive(() => (streamOf(bytes) === this.#id ? decoder.binary(bytes, this.#currentLayout()) : null));
      }),
      connection.on("stream.frame", (message) => {
        this.#receive(() => (message.stream === this.#id ? decoder.json(message, this.#currentLayout()) : null));
      }),
      connection.on("disconnect", () => {
        this.#id = NO_STREAM;
      }),
      connection.on("stream.closed", ({ stream }) => {
        if (stream === this.#id) this.end();
      }),
    );
  }

  /** It may change with a reconnection. */
  get id(): number {
    return this.#id;
  }

  get window(): number {
    return this.#shared.window;
  }

  get layout(): Shape | null {
    return this.#layout;
  }

  /** The newest frame so far. */
  get latest(): Decoded | null {
    return this.#latest;
  }

  /** Says that a frame, and all before it, have been used. The server hears of it within 50 ms. */
  ack({ tick }: { tick: number }): void {
    const { window, unused, acks } = this.#shared;
    // A frame from before a reconnection may have a tick that the server has yet to reach.
    if (!this.#open || tick > (unused.at(-1) ?? -1)) return;
    const later = unused.findIndex((each) => each > tick);
    const used = unused.splice(0, later < 0 ? unused.length : later);
    if (used.length > 0) acks.add(this.id, tick, used.length, window);
  }

  /** Changes how many frames may be on their way. No frame is lost by it. */
  setWindow(window: number): void {
    if (!Number.isInteger(window) || window < 0 || window > MAX_WINDOW) {
      throw new RangeError(`a window is a whole number from 0 to ${MAX_WINDOW}, not ${window}`);
    }
    if (window === this.#shared.window) return;
    this.#shared.window = window;
    // It fails only if the stream has ended meanwhile, which has an event of its own.
    if (this.#open) this.#connection.call("stream.set", { stream: this.id, window }).catch(() => {});
  }

  /** Moves the centre of a stream that was opened `around` a `movable` position. */
  moveTo(position: Vec3): void {
    if (this.#open) this.#connection.notify("stream.move", { stream: this.id, position });
  }

  /** Carries on as the stream that a new connection has opened. */
  resume(id: number, shared: SharedStream): void {
    this.#id = id;
    this.#shared = shared;
  }

  get #open(): boolean {
    return !this.closed && this.#id !== NO_STREAM;
  }

  #currentLayout(): Shape {
    if (!this.#layout) throw new ProtocolError(`stream ${this.id} sent a frame before its layout`);
    return this.#layout;
  }

  /** `decode` gives null for another stream's frame. */
  #receive(decode: () => Decoded | null): void {
    let frame: Decoded | null;
    try {
      frame = decode();
    } catch (error) {
      this.#connection.close(error as Error);
      return;
    }
    if (!frame) return;
    this.#latest = frame;
    const { window, unused } = this.#shared;
    if (window && frame.tick !== unused.at(-1)) unused.push(frame.tick);
    try {
      this.emit("frame", frame);
    } finally {
      if (!this.#options.manualAck) this.ack(frame);
    }
  }
}
