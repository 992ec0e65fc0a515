// One actor's record. Nothing here allocates.

import { ProtocolError } from "../errors.ts";
import { PLACEMENT_DOUBLES, TARGET_DOUBLES } from "../frame.ts";
import type { Bits } from "./bits.ts";
import { ROTATION_SIZE, type Shape, type Shapes } from "./shapes.ts";

const LEAST_ENTRY_BITS = 13;
const GAP_WIDTHS = [3, 6, 12, 24];
const STEP_SCALES = Float64Array.from({ length: 256 }, (_, fineness) => 2 ** (-fineness / 8));

/** What a record says before its entries. */
export class Head {
  whole = true;
  fineness = 0;
  jumps = 0;
  /** Position, rotation and scale. */
  readonly places = Float64Array.of(0, 0, 0, 0, 0, 0, 1, 1);
}

/** The base of a whole record. */
const ORIGIN = new Head();

// Scratch memory. Fractions that are passed as arguments would be put on the heap.
const moved = new Float64Array(ROTATION_SIZE);
const shift = new Float64Array(3);

/** Moves the `size` numbers in `moved` by `shift`. For a rotation, that holds modified Rodrigues parameters. */
function move(size: number): void {
  if (size < ROTATION_SIZE) {
    for (let axis = 0; axis < size; axis++) moved[axis] = (moved[axis] as number) + (shift[axis] as number);
    return;
  }
  const px = shift[0] as number;
  const py = shift[1] as number;
  const pz = shift[2] as number;
  const k = 2 / (1 + px * px + py * py + pz * pz);
  const x = moved[0] as number;
  const y = moved[1] as number;
  const z = moved[2] as number;
  const w = moved[3] as number;
  moved[0] = x * (k - 1) + k * (w * px + y * pz - z * py);
  moved[1] = y * (k - 1) + k * (w * py + z * px - x * pz);
  moved[2] = z * (k - 1) + k * (w * pz + x * py - y * px);
  moved[3] = w * (k - 1) - k * (x * px + y * py + z * pz);
}

/** Reads a position or a rotation of `size` numbers over its base, which is at `at` of `places`. */
function readPart(bits: Bits, places: Float64Array, at: number, size: number, step: number): void {
  const mode = bits.unsigned(2);
  if (mode === 3) throw new ProtocolError("a compact frame has a place of the unknown mode 3");
  if (mode === 2) for (let index = 0; index < size; index++) places[at + index] = bits.float64();
  if (mode !== 1) return;
  bits.readTriple();
  for (let index = 0; index < size; index++) moved[index] = places[at + index] as number;
  for (let axis = 0; axis < 3; axis++) shift[axis] = (bits.triple[axis] as number) * step;
  move(size);
  for (let index = 0; index < size; index++) places[at + index] = moved[index] as number;
}

/** Reads a place over its base, which is at `at` of `places`. */
export function readPlace(bits: Bits, places: Float64Array, at: number, steps: Shapes["steps"]): void {
  readPart(bits, places, at, 3, steps.position);
  readPart(bits, places, at + 3, ROTATION_SIZE, steps.rotation);
}

/** `key` is the head of the actor's record in the key frame, or null if this is that record. It may be `out`. */
export function readHead(bits: Bits, key: Head | null, steps: Shapes["steps"], out: Head): void {
  const whole = bits.unsigned(1) === 1;
  const base = whole ? ORIGIN : key;
  if (!base) throw new ProtocolError("a compact key frame has a record that is not whole");
  out.whole = whole;
  out.fineness = whole ? bits.unsigned(8) : base.fineness;
  out.jumps = bits.unsigned(1) ? bits.unsigned(8) : base.jumps;
  for (let index = 0; index < PLACEMENT_DOUBLES; index++) out.places[index] = base.places[index] as number;
  readPlace(bits, out.places, 0, steps);
  if (bits.unsigned(1)) out.places[TARGET_DOUBLES] = bits.float64();
}

/**
 * Reads a record's entries over its base, which is in `pose`. `counts` has three for each channel. Those of a key frame's
 * record are written to it; another record is added to them, unless it is whole.
 */
export function readEntries(
  bits: Bits,
  shape: Shape,
  head: Head,
  isKey: boolean,
  counts: Int32Array,
  pose: Float32Array,
): void {
  const { rest, offsets, sizes, steps } = shape;
  const { triple } = bits;
  const scale = STEP_SCALES[head.fineness] as number;
  for (let channel = 0; bits.left >= LEAST_ENTRY_BITS; channel++) {
    if (bits.unsigned(1)) channel += 1 + bits.unsigned(GAP_WIDTHS[bits.unsigned(2)] as number);
    if (channel >= sizes.length) {
      throw new ProtocolError(`a compact frame has an entry for channel ${channel}, of ${sizes.length} channels`);
    }
    const at = offsets[channel] as number;
    const size = sizes[channel] as number;
    if (!bits.readTriple()) {
      for (let index = 0; index < size; index++) pose[at + index] = bits.float32();
      continue;
    }
    const step = scale * (steps[channel] as number);
    for (let axis = 0; axis < 3; axis++) {
      const count = (triple[axis] as number) + (head.whole ? 0 : (counts[3 * channel + axis] as number));
      if (isKey) counts[3 * channel + axis] = count;
      shift[axis] = count * step;
    }
    for (let index = 0; index < size; index++) moved[index] = rest[at + index] as number;
    move(size);
    for (let index = 0; index < size; index++) pose[at + index] = moved[index] as number;
  }
}
