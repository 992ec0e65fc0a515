import { localTime, pageIsHidden } from "../clock.ts";
import type { Link } from "../link.ts";
import type { RoomMirror } from "../mirror.ts";
import type { PackedStream } from "./packed.ts";
import { WindowSizer } from "./window.ts";

/** A program that has left frames unused for this many seconds wants no more. */
const IDLE_AFTER = 1;

/**
 * Acknowledges a stream's frames while they are wanted, and keeps its window sized. Without acknowledgements the server
 * sends nothing and keeps its newest frame ready, so even a manual room is current one round trip after they resume.
 */
export class Flow {
  readonly #stream: PackedStream;
  readonly #room: RoomMirror;
  readonly #link: Link;
  #sizer = new WindowSizer();
  #unusedSince: number | null = null;
  #draining = false;

  constructor(stream: PackedStream, room: RoomMirror, link: Link) {
    this.#stream = stream;
    this.#room = room;
    this.#link = link;
    const stopReviewing = link.on("change", () => this.#review());
    stream.on("layout", () => this.#review());
    stream.on("close", stopReviewing);
  }

  arrived(now: number): void {
    this.#unusedSince ??= now;
    const wanted = !pageIsHidden() && now - this.#unusedSince < IDLE_AFTER;
    if (wanted) this.#acknowledge();
    if (wanted && !this.#draining && this.#room.clock === "live") this.#sizer.count(now);
    else this.#sizer.rest();
  }

  used(): void {
    this.#unusedSince = null;
    this.#acknowledge();
  }

  #acknowledge(): void {
    if (!this.#draining && this.#stream.latest) this.#stream.ack(this.#stream.latest);
  }

  #review(): void {
    const { range, state } = this.#link;
    const rate = this.#stream.layout?.rate;
    if (state === "reconnecting") this.#sizer = new WindowSizer();
    if (state === "reconnecting" || !range || !rate || this.#draining || pageIsHidden()) return;
    if (this.#sizer.observe(localTime(), range, rate)) void this.#measureDrained();
    this.#stream.setWindow(this.#sizer.size(rate));
  }

  async #measureDrained(): Promise<void> {
    this.#draining = true;
    try {
      // The first answer comes behind the last of the frames.
      await this.#link.measure();
      this.#sizer.settle(await this.#link.measure());
    } catch {
      // The connection has gone, and a new one is measured afresh.
    }
    this.#draining = false;
    this.#review();
    this.#acknowledge();
  }
}
