/** Seconds on a clock that never goes back. */
export function localTime(): number {
  return performance.now() / 1000;
}

export function clamp(value: number, least: number, most: number): number {
  return Math.min(Math.max(value, least), most);
}

/** Whether this is a page that no one can see. */
export function pageIsHidden(): boolean {
  return globalThis.document?.hidden === true;
}
