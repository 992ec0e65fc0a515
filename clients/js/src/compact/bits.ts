import { ProtocolError } from "../errors.ts";

/** Of a triple's numbers, by their code. */
const WIDTHS = Uint8Array.of(0, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 18, 24);
const MOST_VARINT_BYTES = 8;

const NOTHING = new DataView(new ArrayBuffer(0));
const word = new DataView(new ArrayBuffer(8));

/** Reads the fields of docs/compact.md from a run of bytes. It throws a `ProtocolError` rather than pass their end. */
export class Bits {
  /** The numbers of the last triple. */
  readonly triple = new Int32Array(3);
  #view: DataView = NOTHING;
  #size = 0;
  /** In bits. */
  #at = 0;
  #end = 0;

  /** `start` and `end` are in bytes. */
  open(view: DataView, start: number, end: number): this {
    this.#view = view;
    this.#size = view.byteLength;
    this.#at = 8 * start;
    this.#end = 8 * end;
    return this;
  }

  /** In bits. */
  get left(): number {
    return this.#end - this.#at;
  }

  /** In whole bytes. */
  get offset(): number {
    return this.#at >>> 3;
  }

  skip(bytes: number): void {
    if (8 * bytes > this.left) throw new ProtocolError("a compact frame ends within a record");
    this.#at += 8 * bytes;
  }

  /** At most 24 bits. */
  unsigned(width: number): number {
    const at = this.#at;
    if (at + width > this.#end) throw new ProtocolError("a compact frame, or a record of it, ends within a field");
    this.#at = at + width;
    const byte = at >>> 3;
    // Each branch cuts its own bits down: a browser would put a number of all 32 on the heap.
    if (byte + 4 > this.#size) return (this.#lastBytes(byte) >> (at & 7)) & ((1 << width) - 1);
    return (this.#view.getInt32(byte, true) >> (at & 7)) & ((1 << width) - 1);
  }

  varint(): number {
    let value = 0;
    for (let index = 0; index < MOST_VARINT_BYTES; index++) {
      const byte = this.unsigned(8);
      value += (byte & 127) * 128 ** index;
      if (byte < 128) return value;
    }
    throw new ProtocolError(`a compact frame has a varint of over ${MOST_VARINT_BYTES} bytes`);
  }

  float32(): number {
    this.#fillWord(4);
    return word.getFloat32(0, true);
  }

  float64(): number {
    this.#fillWord(8);
    return word.getFloat64(0, true);
  }

  /** Reads into `triple`, and says whether any of its codes is other than 0. */
  readTriple(): boolean {
    const codes = this.unsigned(12);
    for (let axis = 0; axis < 3; axis++) {
      const width = WIDTHS[(codes >> (4 * axis)) & 15] as number;
      const sign = (1 << width) >> 1;
      this.triple[axis] = width === 0 ? 0 : (this.unsigned(width) ^ sign) - sign;
    }
    return codes !== 0;
  }

  #fillWord(bytes: number): void {
    for (let at = 0; at < bytes; at += 2) word.setUint16(at, this.unsigned(16), true);
  }

  #lastBytes(first: number): number {
    let bits = 0;
    for (let byte = first; byte < this.#size; byte++) bits |= this.#view.getUint8(byte) << (8 * (byte - first));
    return bits;
  }
}
