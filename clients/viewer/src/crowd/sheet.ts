import { DataTexture, FloatType, RedFormat, RGBAFormat } from "three";

const SLACK = 1.125;

/** A texture of floats whose height follows the need, as all of it goes to the GPU for each picture. */
export class Sheet {
  floats = new Float32Array();
  texture = new DataTexture();
  readonly #width: number;
  readonly #channels: 1 | 4;
  readonly #mostRows: number;
  #rows = 0;

  constructor(width: number, channels: 1 | 4, mostRows: number) {
    this.#width = width;
    this.#channels = channels;
    this.#mostRows = mostRows;
  }

  /** Call before writing `rows` rows. It may replace `floats` and `texture`. */
  open(rows: number): void {
    if (rows > this.#rows || 2 * rows + 2 < this.#rows) {
      this.#rows = Math.min(Math.ceil(SLACK * rows), this.#mostRows);
      this.floats = new Float32Array(this.#rows * this.#width * this.#channels);
      this.texture.dispose();
      const format = this.#channels === 1 ? RedFormat : RGBAFormat;
      this.texture = new DataTexture(this.floats, this.#width, this.#rows, format, FloatType);
    }
    this.texture.needsUpdate = true;
  }

  dispose(): void {
    this.texture.dispose();
  }
}
