import type { Packed } from "./packed.ts";

/** The latest frames of one layout, oldest first. An actor that is far off is in only some, but the first has all. */
export class Reel {
  readonly frames: Packed[] = [];
  /** By frame. Poses may be blended only between frames of the same take. */
  readonly takes: number[] = [];

  /** `follows` says that there is no cut before the frame. Those from tick `since` on are kept. */
  add(frame: Packed, follows: boolean, since: number): void {
    const { frames, takes } = this;
    if (frame.key !== frame && frames.at(-1)?.key !== frame.key) this.add(frame.key, false, since);
    takes.push((takes.at(-1) ?? 0) + (follows ? 0 : 1));
    frames.push(frame);

    let stale = 0;
    while ((frames[stale + 1]?.tick ?? Infinity) <= since) stale++;
    const { key } = frames[stale] as Packed;
    const first = key === frames[stale] ? 0 : 1;
    if (stale <= first) return;
    frames.splice(first, stale - first);
    takes.splice(first, stale - first);
    if (first === 0) return;
    frames[0] = key;
    takes[0] = -1;
  }
}
