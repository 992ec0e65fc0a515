import { localTime, pageIsHidden } from "../clock.ts";
import type { Connection } from "../connection.ts";
import { RpcError } from "../errors.ts";
import type { Link } from "../link.ts";
import type { StreamParams } from "../methods.ts";
import type { RoomMirror } from "../mirror.ts";
import { Subscription } from "../subscription.ts";
import type { Layout, Vec3 } from "../things.ts";
import { Flow } from "./flow.ts";
import type { Packed, PackedStream } from "./packed.ts";

/** How exact a playback is, and how it chooses by distance. All are as in `stream.open`. */
export interface Tuning
  extends Pick<StreamParams, "accuracy" | "angle_accuracy" | "around" | "within" | "far" | "far_rate"> {
  /** `compact` by default. `trs` is exact, and takes twenty times the bytes. */
  format?: "compact" | "trs";
}

export interface SourceHost {
  connection: Connection;
  link: Link;
  room: RoomMirror;
  open(tuning: Tuning): Promise<PackedStream>;
  /** The stream could not be opened again, and the source has ended. */
  onError(error: RpcError): void;
}

/** A hidden page that has used no frame for this many seconds lets go of its stream. */
const HIDDEN_PATIENCE = 0.5;

/** A playback's frames. They come from one stream after another, as it is tuned again or its page is hidden and shown. */
export class Source extends Subscription<{ layout: Layout; frame: Packed }> {
  readonly #host: SourceHost;
  #tuning: Tuning;
  /** Where `moveTo` has put the centre. */
  #centre: Vec3 | null = null;
  #stream: PackedStream;
  #flow: Flow;
  #stopListening: (() => void)[] = [];
  /** Counts the streams that were asked for. Only the last is wanted. */
  #asked = 0;
  #asleep = false;
  #usedAt = -Infinity;
  #timer: ReturnType<typeof setTimeout> | undefined;

  /** `stream` is open already, with `tuning`. */
  constructor(host: SourceHost, stream: PackedStream, tuning: Tuning) {
    const { connection, room } = host;
    super(connection, () => {});
    this.#host = host;
    this.#tuning = tuning;
    this.#stream = stream;
    this.#flow = this.#follow(stream);
    const review = () => this.#review();
    globalThis.document?.addEventListener("visibilitychange", review);
    this.untilClosed(
      room.on("change", ({ kind }) => kind === "room" && review()),
      connection.on("reconnect", review),
      () => globalThis.document?.removeEventListener("visibilitychange", review),
      () => clearTimeout(this.#timer),
      () => this.#letGo(),
    );
    review();
  }

  /** The present one, or the last. */
  get stream(): PackedStream {
    return this.#stream;
  }

  /** Call for each frame that it gives. */
  arrived(now: number): void {
    this.#flow.arrived(now);
  }

  /** A page that is hidden may still draw, as in a headset. */
  used(): void {
    this.#usedAt = localTime();
    this.#flow.used();
    this.#wake();
  }

  /** If the server refuses, the stream that was there goes on. */
  async tune(tuning: Tuning): Promise<void> {
    const asked = ++this.#asked;
    const stream = await this.#host.open(tuning);
    if (this.closed || asked !== this.#asked) return stream.close();
    if (tuning !== this.#tuning) this.#centre = null;
    this.#tuning = tuning;
    this.#asleep = false;
    this.#letGo();
    this.#stream = stream;
    this.#flow = this.#follow(stream);
    this.#review();
    if (stream.layout) this.#takeLayout(stream.layout);
    if (stream.latest) this.emit("frame", stream.latest);
  }

  moveTo(position: Vec3): void {
    if (!this.#tuning.around?.movable) throw new RangeError('only a playback "around" a "movable" position can move');
    this.#centre = [...position];
    this.#sendCentre();
  }

  #follow(stream: PackedStream): Flow {
    this.#stopListening = [
      stream.on("layout", (layout) => this.#takeLayout(layout)),
      stream.on("frame", (frame) => this.emit("frame", frame)),
      stream.on("close", () => this.end()),
    ];
    return new Flow(stream, this.#host.room, this.#host.link);
  }

  /** A stream that was opened again is back where it was first opened, and starts with a layout. */
  #takeLayout(layout: Layout): void {
    this.#sendCentre();
    this.emit("layout", layout);
  }

  #sendCentre(): void {
    const { id, closed } = this.#stream;
    // It fails only if the stream has ended meanwhile, which has an event of its own.
    if (this.#centre && !closed)
      this.#host.connection.call("stream.move", { stream: id, position: this.#centre }).catch(() => {});
  }

  #letGo(): void {
    for (const stop of this.#stopListening) stop();
    this.#stream.close();
  }

  /** A manual room keeps its stream: it costs nothing between steps, and a new one would miss the last. */
  #review(): void {
    clearTimeout(this.#timer);
    if (!pageIsHidden() || this.#host.room.clock === "manual") this.#wake();
    else if (!this.#asleep) this.#timer = setTimeout(() => this.#sleepIfUnused(), 1000 * HIDDEN_PATIENCE);
  }

  #sleepIfUnused(): void {
    this.#asleep = localTime() - this.#usedAt >= HIDDEN_PATIENCE / 2;
    if (this.#asleep) this.#letGo();
    else this.#review();
  }

  #wake(): void {
    if (!this.#asleep || this.closed) return;
    this.#asleep = false;
    this.tune(this.#tuning).catch((error) => {
      // If it is the connection that failed, the next one tries again.
      this.#asleep = true;
      if (!(error instanceof RpcError)) return;
      this.end();
      this.#host.onError(error);
    });
  }
}
