import { ProtocolError } from "../errors.ts";
import { type Bytes, checkRevision, decodeHeader, readStart, START_BYTES, TARGET_DOUBLES, viewOf } from "../frame.ts";
import type { FrameHeader, Layout } from "../things.ts";
import { Bits } from "./bits.ts";
import { Head, readEntries, readHead, readPlace } from "./record.ts";
import { type Shape, type Shapes, shapesOf } from "./shapes.ts";

const bits = new Bits();

/** One actor's record in a key frame, decoded. Whoever reads an actor keeps one, so that no key frame is decoded twice. */
export class Base {
  readonly head = new Head();
  /** The key frame. */
  of: Parcel | null = null;
  pose = new Float32Array();
  counts = new Int32Array();
}

/** Leaves `bits` after the stream's number, and gives that. */
function readStream(view: DataView): number {
  const { format, length } = readStart(view);
  if (format !== "compact" || view.getUint8(3) !== 0)
    throw new ProtocolError("a frame is not compact and in local space");
  return bits.open(view, START_BYTES, length).varint();
}

/** The stream that a binary frame of any format belongs to. Throws a `ProtocolError` if it is no whole frame. */
export function streamOf(bytes: Bytes): number {
  const view = viewOf(bytes);
  return readStart(view).format === "compact" ? readStream(view) : decodeHeader(view).stream;
}

/** A compact frame whose records have been found, and are decoded only when they are asked for. It keeps the bytes. */
export class Parcel implements FrameHeader {
  readonly stream: number;
  readonly epoch: number;
  readonly revision: number;
  readonly tick: number;
  readonly time: number;
  readonly layout: Layout;
  /** Itself, if it is one. */
  readonly key: Parcel;
  /** The position and rotation of each target. */
  readonly places: Float64Array;
  readonly #view: DataView;
  readonly #shapes: Shapes;
  /** For each actor, the offsets of its record's start and end. */
  readonly #spans: Uint32Array;

  /** `key` is the stream's last key frame. Throws a `ProtocolError` if the frame misfits that or the layout. */
  constructor(bytes: Bytes, layout: Layout, key: Parcel | null) {
    this.#view = viewOf(bytes);
    this.stream = readStream(this.#view);
    this.epoch = bits.varint();
    this.revision = bits.varint();
    this.tick = bits.varint();
    const age = bits.varint();
    this.time = bits.float64();
    checkRevision(this, layout);
    this.layout = layout;
    this.#shapes = shapesOf(layout);
    if (age > 0 && (key?.layout !== layout || key.tick !== this.tick - age)) {
      throw new ProtocolError(`compact frame ${this.tick} needs key frame ${this.tick - age}, which was not the last`);
    }
    this.key = age > 0 && key ? key : this;

    this.#spans = new Uint32Array(2 * layout.actors.length);
    for (let actor = 0; actor < layout.actors.length; actor++) {
      const length = bits.varint();
      if (length === 0 && age === 0) throw new ProtocolError("a compact key frame leaves an actor out");
      this.#spans[2 * actor] = bits.offset;
      bits.skip(length);
      this.#spans[2 * actor + 1] = bits.offset;
    }
    this.places = age > 0 ? this.key.places.slice() : new Float64Array(TARGET_DOUBLES * layout.targets.length);
    for (let at = 0; at < this.places.length; at += TARGET_DOUBLES)
      readPlace(bits, this.places, at, this.#shapes.steps);
  }

  has(actor: number): boolean {
    return this.#spans[2 * actor] !== this.#spans[2 * actor + 1];
  }

  /** Whether the actor is certain to be the same in both. */
  repeats(other: unknown, actor: number): boolean {
    if (!(other instanceof Parcel) || other.key !== this.key) return false;
    const start = this.#spans[2 * actor] as number;
    const otherStart = other.#spans[2 * actor] as number;
    const length = (this.#spans[2 * actor + 1] as number) - start;
    if (otherStart + length !== other.#spans[2 * actor + 1]) return false;
    for (let at = 0; at < length; at++) {
      if (this.#view.getUint8(start + at) !== other.#view.getUint8(otherStart + at)) return false;
    }
    return true;
  }

  /** Of an actor that it `has`. */
  readHead(actor: number, out: Head): void {
    readHead(this.key.#open(actor), null, this.#shapes.steps, out);
    if (this.key !== this) readHead(this.#open(actor), out, this.#shapes.steps, out);
  }

  /** Of an actor that it `has`. Throws a `ProtocolError` if the record is malformed. */
  read(actor: number, base: Base, head: Head, pose: Float32Array): void {
    const shape = this.#shapes.ofActor[actor] as Shape;
    if (base.of !== this.key) this.key.#readBase(actor, shape, base);
    readHead(this.#open(actor), base.head, this.#shapes.steps, head);
    const isKey = this.key === this;
    pose.set(head.whole && !isKey ? shape.rest : base.pose);
    if (!isKey) readEntries(bits, shape, head, false, base.counts, pose);
  }

  #readBase(actor: number, shape: Shape, base: Base): void {
    if (base.pose.length !== shape.rest.length) base.pose = new Float32Array(shape.rest.length);
    if (base.counts.length !== 3 * shape.sizes.length) base.counts = new Int32Array(3 * shape.sizes.length);
    base.of = null;
    base.pose.set(shape.rest);
    readHead(this.#open(actor), null, this.#shapes.steps, base.head);
    readEntries(bits, shape, base.head, true, base.counts.fill(0), base.pose);
    base.of = this;
  }

  #open(actor: number): Bits {
    return bits.open(this.#view, this.#spans[2 * actor] as number, this.#spans[2 * actor + 1] as number);
  }
}
