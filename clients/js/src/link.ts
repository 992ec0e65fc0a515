import { localTime, pageIsHidden } from "./clock.ts";
import type { Connection } from "./connection.ts";
import { Emitter } from "./emitter.ts";
import { ConnectionError } from "./errors.ts";
import { Recent } from "./recent.ts";

export type LinkState = "live" | "slow" | "reconnecting" | "closed";

// These are in seconds.
export const DEFAULT_SILENCE = 10;
const BEAT = 1;
const SLOW_ROUND_TRIP = 0.5;
const ROUND_TRIPS_KEPT = 4.5;

/** A load holds up the connection's later calls, so silence may then last this many times as long. */
const PATIENCE_WITH_LOADS = 12;

/** Measures a connection with a small call each second, and drops one that has gone silent. A hidden page sends none. */
export class Link extends Emitter<{ change: undefined }> {
  readonly #connection: Connection;
  readonly #silence: number;
  #roundTrips = new Recent(ROUND_TRIPS_KEPT);
  #bytesPerSecond = 0;
  #counted = { time: 0, bytes: 0 };
  #asking = false;
  /** Counted in beats, not by the clock, so that a program that was itself held up does not blame the server. */
  #unanswered = 0;
  #silent = 0;
  #timer: ReturnType<typeof setInterval> | undefined;

  constructor(connection: Connection, silence: number) {
    super();
    this.#connection = connection;
    this.#silence = silence;
    const restart = () => this.#restart();
    globalThis.document?.addEventListener("visibilitychange", restart);
    connection.on("disconnect", restart);
    connection.on("reconnect", () => {
      this.#roundTrips = new Recent(ROUND_TRIPS_KEPT);
      restart();
    });
    connection.on("close", () => {
      globalThis.document?.removeEventListener("visibilitychange", restart);
      restart();
    });
    restart();
  }

  /** Seconds: the median of the last few, or 0 before the first. */
  get roundTrip(): number {
    return this.#roundTrips.quantile(0.5) ?? 0;
  }

  /** Received in the last second. */
  get bytesPerSecond(): number {
    return this.#bytesPerSecond;
  }

  get state(): LinkState {
    if (!this.#connection.connected) return this.#connection.closed ? "closed" : "reconnecting";
    return this.#unanswered > 0 || this.roundTrip > SLOW_ROUND_TRIP ? "slow" : "live";
  }

  /** Times one round trip now, in seconds. */
  async measure(): Promise<number> {
    const sent = localTime();
    await this.#connection.call("client.describe");
    const now = localTime();
    this.#roundTrips.add(now, now - sent);
    return now - sent;
  }

  /** The shortest and the longest of the last few round trips, or null before the first. */
  get range(): [shortest: number, longest: number] | null {
    const longest = this.#roundTrips.quantile(1);
    return longest === undefined ? null : [this.#roundTrips.least, longest];
  }

  #restart(): void {
    clearInterval(this.#timer);
    this.#counted = { time: localTime(), bytes: this.#connection.bytesReceived };
    this.#bytesPerSecond = 0;
    this.#silent = 0;
    if (this.#connection.connected && !pageIsHidden()) {
      this.#timer = setInterval(() => this.#beat(), 1000 * BEAT);
      void this.#ask();
    }
    this.emit("change", undefined);
  }

  #beat(): void {
    const counted = { time: localTime(), bytes: this.#connection.bytesReceived };
    const bytes = counted.bytes - this.#counted.bytes;
    this.#bytesPerSecond = bytes / Math.max(counted.time - this.#counted.time, BEAT / 2);
    this.#counted = counted;
    this.#silent = bytes > 0 ? 0 : this.#silent + BEAT;
    if (this.#asking) this.#unanswered++;

    if (this.#silent >= this.#silence * (this.#connection.loading ? PATIENCE_WITH_LOADS : 1)) {
      this.#connection.drop(new ConnectionError(`the server has been silent for ${this.#silent} s`));
      return;
    }
    void this.#ask();
    this.emit("change", undefined);
  }

  async #ask(): Promise<void> {
    if (this.#asking) return;
    this.#asking = true;
    // It fails only with the connection, which has events of its own.
    await this.measure().catch(() => {});
    this.#asking = false;
    this.#unanswered = 0;
    this.emit("change", undefined);
  }
}
