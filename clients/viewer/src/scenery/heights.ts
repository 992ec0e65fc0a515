// A heightfield's grid, with the heights that the server has, to the bit. docs/ground.md states the steps.

import type { GroundHeightfield } from "sinew-client";

type Noise = NonNullable<GroundHeightfield["noise"]>;

export interface Grid {
  /** Cells along x and along z. */
  columns: number;
  rows: number;
  /** A point's place, from the field's centre. */
  pointAt(column: number, row: number): [x: number, y: number, z: number];
}

function mix(start: number): number {
  let bits = Math.imul(start ^ (start >>> 16), 0x45d9f3b);
  bits = Math.imul(bits ^ (bits >>> 16), 0x45d9f3b);
  return bits ^ (bits >>> 16);
}

function ease(from: number, to: number, t: number): number {
  return from + (to - from) * (t * t * (3 - 2 * t));
}

function octaveAt(key: number, x: number, z: number): number {
  const [column, row] = [Math.floor(x), Math.floor(z)];
  const [u, v] = [x - column, z - row];
  const slope = (i: number, j: number) => {
    const hash = mix(mix(key + column + i) + row + j);
    return ((hash & 0xffff) / 32768 - 1) * (u - i) + ((hash >>> 16) / 32768 - 1) * (v - j);
  };
  return ease(ease(slope(0, 0), slope(1, 0), u), ease(slope(0, 1), slope(1, 1), u), v);
}

function noiseAt(noise: Noise, x: number, z: number): number {
  const { seed = 1, amplitude = 1, octaves = 3, roughness = 0.5 } = noise;
  let { wavelength = 6 } = noise;
  let [sum, strengths, strength] = [0, 0, 1];
  for (let octave = 0; octave < octaves; octave++) {
    sum += strength * octaveAt(mix(mix(seed) + octave), x / wavelength, z / wavelength);
    strengths += strength;
    strength *= roughness;
    wavelength /= 2;
  }
  return (amplitude * sum) / strengths;
}

export function gridOf({ center = [0, 0, 0], size, heights, noise = {}, cell = 0.25 }: GroundHeightfield): Grid {
  const [width = 1, depth = width] = [size].flat();
  const columns = heights?.[0] ? heights[0].length - 1 : Math.max(Math.round(width / cell), 1);
  const rows = heights ? heights.length - 1 : Math.max(Math.round(depth / cell), 1);
  return {
    columns,
    rows,
    pointAt(column, row) {
      const [x, z] = [(column / columns - 0.5) * width, (row / rows - 0.5) * depth];
      return [x, heights?.[row]?.[column] ?? noiseAt(noise, center[0] + x, center[2] + z), z];
    },
  };
}
