import type { Schema } from "sinew-client";

export type Span = [low: number, high: number];

/** How a slider's travel, from 0 to 1, stands for a number. */
export interface Scale {
  steps: number;
  valueAt(share: number): number;
  shareOf(value: number): number;
}

const STEPS = 200;
/** A range up to this wide is shown whole. */
const WHOLE_RANGE = 2 * Math.PI;
/** How many times its default a slider reaches, and on a logarithmic one also what fraction of it. */
const LINEAR_REACH = 4;
const LOGARITHMIC_REACH = 30;
/** A range that ends this many times above the default is one of magnitudes. */
const MAGNITUDES = 300;
/** How far a slider reaches when its default gives no clue. */
const REACH_BY_UNIT: Record<string, number> = { m: 1, rad: Math.PI, s: 2, "m/s²": 20 };
const USUAL_REACH = 5;

/** The next of 1, 2, 5, 10 and so on. */
function roundUp(value: number): number {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * ([1, 2, 5].find((digit) => digit * power >= value) ?? 10);
}

function linear([low, high]: Span, integer: boolean): Scale {
  const step = integer ? 1 : roundUp((high - low) / STEPS);
  const steps = Math.ceil((high - low) / step - 1e-9);
  return {
    steps,
    valueAt(share) {
      if (share <= 0 || share >= 1) return share <= 0 ? low : high;
      return Number((step * Math.round((low + share * (high - low)) / step)).toPrecision(12));
    },
    shareOf: (value) => (value - low) / (high - low),
  };
}

/** With `fromZero`, the very start stands for 0. */
function logarithmic([low, high]: Span, fromZero: boolean): Scale {
  return {
    steps: STEPS,
    valueAt: (share) => (fromZero && share <= 0 ? 0 : Number((low * (high / low) ** share).toPrecision(3))),
    shareOf: (value) => (value > low ? Math.log(value / low) / Math.log(high / low) : 0),
  };
}

/** A schema gives what is allowed, often up to 1e9; a slider needs what is useful. It also reaches all of `seen`. */
export function scaleFor(schema: Schema, seen: Span, wanted?: Span): Scale {
  const { minimum = -Infinity, maximum = Infinity } = schema;
  const integer = schema.type === "integer";
  const usual = typeof schema.default === "number" ? Math.abs(schema.default) : 0;
  const allowed = (low: number, high: number): Span => [Math.max(minimum, low), Math.min(maximum, high)];
  if (wanted) return linear(wanted, integer);
  if (maximum - minimum <= WHOLE_RANGE) return linear([minimum, maximum], integer);

  if (!integer && usual === 0 && minimum > 0) return logarithmic([minimum, maximum], false);
  if (!integer && minimum >= 0 && usual > 0 && maximum >= MAGNITUDES * usual) {
    const [low, high] = [usual / LOGARITHMIC_REACH, usual * LOGARITHMIC_REACH];
    return logarithmic(allowed(seen[0] > 0 ? Math.min(low, seen[0]) : low, Math.max(high, seen[1])), minimum === 0);
  }
  const reach = usual > 0 ? roundUp(LINEAR_REACH * usual) : (REACH_BY_UNIT[schema["x-unit"] ?? ""] ?? USUAL_REACH);
  const farthest = Math.max(-seen[0], seen[1]);
  const end = farthest > reach ? roundUp(farthest) : reach;
  return linear(allowed(-end, end), integer);
}
