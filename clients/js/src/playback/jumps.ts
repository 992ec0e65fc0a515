// A frame marks only some of what was put in its place rather than moved there. The rest is told from its motion.

import type { Moment } from "./frame-buffer.ts";

interface Placed {
  tick: number;
  places: Float64Array;
}

/** Nothing slower is a jump: metres and radians a second. */
const LEAST_SPEED = 3;
const LEAST_TURN_RATE = 20;
/** A jump is at least this many times as fast as the motion that led up to it. */
const SUDDENNESS = 2;

function distance({ places: a }: Placed, { places: b }: Placed, at: number): number {
  let squared = 0;
  for (let index = at; index < at + 3; index++) squared += ((a[index] as number) - (b[index] as number)) ** 2;
  return Math.sqrt(squared);
}

function angle({ places: a }: Placed, { places: b }: Placed, at: number): number {
  let cosine = 0;
  for (let index = at + 3; index < at + 7; index++) cosine += (a[index] as number) * (b[index] as number);
  return 2 * Math.acos(Math.min(Math.abs(cosine), 1));
}

function isSudden({ before, from, to }: Moment<Placed>, measure: typeof distance, at: number, least: number): boolean {
  const perTick = measure(from, to, at) / (to.tick - from.tick);
  return perTick > least && (!before || perTick > (SUDDENNESS * measure(before, from, at)) / (from.tick - before.tick));
}

/** Whether the position at `at` of `places` jumps between the moment's frames, in a room of `rate` ticks a second. */
export function positionJumps(moment: Moment<Placed>, at: number, rate: number): boolean {
  return moment.share > 0 && isSudden(moment, distance, at, LEAST_SPEED / rate);
}

/** Likewise for the rotation that follows that position. */
export function rotationJumps(moment: Moment<Placed>, at: number, rate: number): boolean {
  return moment.share > 0 && isSudden(moment, angle, at, LEAST_TURN_RATE / rate);
}
