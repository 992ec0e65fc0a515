/** The measurements of the last few seconds. */
export class Recent {
  readonly #span: number;
  readonly #times: number[] = [];
  readonly #values: number[] = [];

  constructor(span: number) {
    this.#span = span;
  }

  /** Infinity if there are none. */
  get least(): number {
    return this.#values.reduce((least, value) => Math.min(least, value), Infinity);
  }

  /** Old values go only here, so the last ones outlast a silence. */
  add(now: number, value: number): void {
    while ((this.#times[0] ?? now) < now - this.#span) {
      this.#times.shift();
      this.#values.shift();
    }
    this.#times.push(now);
    this.#values.push(value);
  }

  /** The value that this share of them does not exceed, or undefined if there are none. */
  quantile(share: number): number | undefined {
    const sorted = Float64Array.from(this.#values).sort();
    return sorted[Math.round(share * (sorted.length - 1))];
  }

  revise(change: (value: number) => number): void {
    for (const [index, value] of this.#values.entries()) this.#values[index] = change(value);
  }
}
