export interface Unit {
  /** Rising. A value is written in the largest that it reaches. */
  sizes: [size: number, name: string][];
  /** A plot's top is never lower, so that rounding errors do not look like a signal. */
  leastTop: number;
}

export const METRES: Unit = {
  sizes: [
    [1e-3, " mm"],
    [1, " m"],
  ],
  leastTop: 1e-3,
};
export const DEGREES: Unit = { sizes: [[1, "°"]], leastTop: 1 };
export const SECONDS: Unit = {
  sizes: [
    [1e-6, " µs"],
    [1e-3, " ms"],
    [1, " s"],
  ],
  leastTop: 1e-5,
};
export const BYTES_A_SECOND: Unit = {
  sizes: [
    [1e3, " kB/s"],
    [1e6, " MB/s"],
  ],
  leastTop: 1e3,
};

/** To three digits, and no finer than a hundredth of the smallest size. */
export function inWords(value: number, { sizes }: Unit): string {
  const [size, name] = sizes.filter(([each]) => value >= 0.9995 * each).at(-1) ?? sizes[0] ?? [1, ""];
  return `${Number(Number((value / size).toPrecision(3)).toFixed(2))}${name}`;
}

/** The least of 1, 2, 5, 10, 20 and so on, or of their fractions, that is at least `value`, which is above 0. */
export function roundUp(value: number): number {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * ([1, 2, 5].find((factor) => factor * power >= value * (1 - 1e-9)) ?? 10);
}
