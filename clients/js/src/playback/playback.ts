import { localTime, pageIsHidden } from "../clock.ts";
import type { Connection } from "../connection.ts";
import { ProtocolError } from "../errors.ts";
import type { Frame } from "../frame.ts";
import type { Link } from "../link.ts";
import type { StreamParams } from "../methods.ts";
import type { RoomMirror } from "../mirror.ts";
import { Subscription } from "../subscription.ts";
import type { Layout, Vec3 } from "../things.ts";
import { FrameBuffer, type Moment } from "./frame-buffer.ts";
import type { Packed } from "./packed.ts";
import { Poser } from "./poser.ts";
import { Reel } from "./reel.ts";
import type { Source, Tuning } from "./source.ts";
import { LONGEST_LAG } from "./track.ts";

export type PlaybackSpace = "world" | "model" | "local";

/** `local` space gives `trs` frames, and the others `matrices`. */
export type PlayedFrame<S extends PlaybackSpace> = Frame<S extends "local" ? "trs" : "matrices">;

export interface PlaybackOptions<S extends PlaybackSpace = PlaybackSpace>
  extends Pick<StreamParams, "room" | "rate" | "actors" | "bones">,
    Tuning {
  /** `world` by default. Only `local` can do with some of the `bones`. */
  space?: S;
  /** The most seconds to buffer against jitter, beyond one frame; 0.15 by default. */
  maxBuffer?: number;
}

export interface PlaybackEvents<S extends PlaybackSpace> {
  /** A frame has arrived, so there is reason to `sample`. */
  change: undefined;
  /** Each frame as it arrives, ahead of what is shown. Listening costs the posing of every one. */
  frame: PlayedFrame<S>;
  layout: Layout;
}

const DEFAULT_MAX_BUFFER = 0.15;

/** Throws a `RangeError` for options that the server would not see. */
export function checkPlayback({ space = "world", bones, maxBuffer = 0 }: PlaybackOptions): void {
  if (!["world", "model", "local"].includes(space)) {
    throw new RangeError(`a playback's space is "world", "model" or "local", not "${space}"`);
  }
  if (bones && space !== "local") throw new RangeError(`"${space}" space needs all bones; "local" can do with some`);
  if (!(Number.isFinite(maxBuffer) && maxBuffer >= 0)) throw new RangeError('"maxBuffer" must be 0 or more seconds');
}

/** A room's motion, smooth at any moment: a stream, buffered just enough and interpolated. */
export class Playback<S extends PlaybackSpace = "world"> extends Subscription<PlaybackEvents<S>> {
  /** The room's make-up, which is ahead of the picture by `delay`. It closes with the playback. */
  readonly room: RoomMirror;
  readonly #connection: Connection;
  readonly #source: Source;
  readonly #link: Link;
  readonly #space: PlaybackSpace;
  readonly #buffer: FrameBuffer<Packed>;
  /** By the layout that the server sent, that of the frames that are given out. */
  readonly #layouts = new WeakMap<Layout, Layout>();
  /** Likewise. */
  readonly #reels = new WeakMap<Layout, Reel>();
  #poser: Poser | null = null;
  #moment: Moment<Packed> | null = null;
  #shown: PlayedFrame<S> | null = null;
  #latest: PlayedFrame<S> | null = null;

  constructor(connection: Connection, link: Link, room: RoomMirror, source: Source, options: PlaybackOptions<S>) {
    super(connection, () => {});
    this.room = room;
    this.#connection = connection;
    this.#source = source;
    this.#link = link;
    this.#space = options.space ?? "world";
    this.#buffer = new FrameBuffer(options.maxBuffer ?? DEFAULT_MAX_BUFFER);
    this.untilClosed(
      source.on("layout", (layout) => this.emit("layout", this.#layoutFor(layout))),
      source.on("frame", (frame) => this.#receive(frame)),
      source.on("close", () => this.end()),
      room.on("close", () => this.end()),
      connection.on("reconnect", () => this.#buffer.restart()),
      () => source.close(),
      () => room.close(),
    );
    if (source.stream.latest) this.#receive(source.stream.latest);
  }

  /** That of the newest frame, or of the next. */
  get layout(): Layout | null {
    const { layout } = this.#source.stream;
    return layout && this.#layoutFor(layout);
  }

  /** What `sample` gave last. */
  get shown(): PlayedFrame<S> | null {
    return this.#shown;
  }

  /** The newest frame that has arrived. Unlike a sample, it may be kept. */
  get latest(): PlayedFrame<S> | null {
    const from = this.#buffer.newest;
    if (from) {
      const moment = { before: null, from, to: from, share: 0 };
      this.#latest ??= this.#pose(new Poser(this.#layoutFor(from.layout)), moment);
    }
    return this.#latest;
  }

  /** Whether to `sample` again in the next animation frame, even if no `change` comes. */
  get moving(): boolean {
    return this.#buffer.moving(localTime());
  }

  /** Seconds by which the last sample is now behind the frames that arrive. */
  get delay(): number {
    return this.#buffer.delay(localTime());
  }

  /** Seconds since the server was at the last sample, taking the way here as half of the shortest round trip. */
  get frameAge(): number {
    return this.delay + (this.#link.range?.[0] ?? 0) / 2;
  }

  get window(): number {
    return this.#source.stream.window;
  }

  /**
   * The room as it is to be shown now, or null before its first frame. `tick` has a fraction, and never goes back.
   * The next sample writes over this one's actors and targets. It is the same object if play has not moved.
   */
  sample(): PlayedFrame<S> | null {
    const now = localTime();
    this.#source.used();
    const moment = this.#buffer.moment(now);
    const last = this.#moment;
    if (!moment || (moment.from === last?.from && moment.share === last.share)) return this.#shown;
    const { layout } = moment.from;
    if (!this.#poser || layout !== last?.from.layout) this.#poser = new Poser(this.#layoutFor(layout));
    this.#moment = moment;
    this.#shown = this.#pose(this.#poser, moment) ?? this.#shown;
    return this.#shown;
  }

  /** Carries on from another stream, with these options in place of those that it had. */
  tune(tuning: Tuning): Promise<void> {
    return this.#source.tune(tuning);
  }

  /** Moves the centre of a playback that is `around` a `movable` position. */
  moveTo(position: Vec3): void {
    this.#source.moveTo(position);
  }

  /** Resolves when the picture has had the time to reach what the server has answered so far. */
  caughtUp(): Promise<void> {
    return new Promise((resolve) => setTimeout(resolve, 1000 * this.#buffer.lead));
  }

  #receive(frame: Packed): void {
    const now = localTime();
    const reel = this.#reels.get(frame.layout) ?? new Reel();
    this.#reels.set(frame.layout, reel);
    this.#source.arrived(now);
    // A stream that takes over may start with a key frame that has been shown.
    if (frame.tick <= (this.#buffer.newest?.tick ?? -1)) return;
    const follows = this.#buffer.add(now, frame, this.room);
    const lag = frame.layout.format === "compact" ? LONGEST_LAG * this.room.rate : 0;
    reel.add(frame, follows, (this.#buffer.oldest ?? frame).tick - lag);
    this.#latest = null;
    const latest = this.listens("frame") && this.latest;
    if (latest) {
      this.emit("frame", latest);
      if (!pageIsHidden()) this.#source.used();
    }
    this.emit("change", undefined);
  }

  /** Records are read only now, so this is where a malformed one ends the connection. */
  #pose(poser: Poser, moment: Moment<Packed>): PlayedFrame<S> | null {
    try {
      return poser.pose(moment, this.#reels.get(moment.from.layout) as Reel, this.room.rate) as PlayedFrame<S>;
    } catch (error) {
      if (!(error instanceof ProtocolError)) throw error;
      this.#connection.close(error);
      return null;
    }
  }

  #layoutFor(sent: Layout): Layout {
    const space = this.#space;
    const layout = this.#layouts.get(sent) ?? { ...sent, space, format: space === "local" ? "trs" : "matrices" };
    this.#layouts.set(sent, layout);
    return layout;
  }
}
