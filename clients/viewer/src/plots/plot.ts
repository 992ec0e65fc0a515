import { element, nameLabel, setText } from "../ui/dom.ts";
import { inWords, roundUp, type Unit } from "./units.ts";

const SPAN_SECONDS = 10;
/** The figure changes no faster than it can be read. */
const READOUT_SECONDS = 0.4;
/** Samples that are further apart are not joined. */
const GAP_SECONDS = 2;

interface Sample {
  time: number;
  value: number;
  peak: number;
}

/** A small graph of the last few seconds, with its present value. Its colour is its canvas's CSS `color`. */
export class Plot {
  readonly element: HTMLElement;
  readonly unit: Unit;
  readonly #title: string;
  readonly #canvas = element("canvas", "");
  readonly #value = element("span", "plot-value", "–");
  readonly #top = element("span", "plot-top");
  #samples: Sample[] = [];
  #readOut = -Infinity;

  constructor(title: string, unit: Unit) {
    this.#title = title;
    this.unit = unit;
    Object.assign(this.#canvas, { role: "img", ariaLabel: `${title}: nothing measured yet` });
    this.#top.ariaHidden = "true";
    this.element = element(
      "figure",
      "plot",
      element("figcaption", "", nameLabel(title), this.#value),
      this.#canvas,
      this.#top,
    );
  }

  /** `peak` is the most since the last sample, if `value` is a mean. */
  add(value: number, peak = value): void {
    if (!Number.isFinite(value)) return;
    const now = performance.now() / 1000;
    const resumes = now - (this.#samples.at(-1)?.time ?? now) > GAP_SECONDS;
    this.#samples = resumes ? [] : this.#samples.filter(({ time }) => now - time <= SPAN_SECONDS);
    this.#samples.push({ time: now, value, peak });
    const most = Math.max(...this.#samples.map((sample) => sample.peak));
    const top = roundUp(Math.max(most, this.unit.leastTop));
    this.#draw(now, top);

    const words = (number: number) => inWords(number, this.unit);
    setText(this.#top, words(top));
    if (now - this.#readOut < READOUT_SECONDS) return;
    this.#readOut = now;
    const least = Math.min(...this.#samples.map((sample) => sample.value));
    setText(this.#value, words(value));
    this.#canvas.ariaLabel = `${this.#title}: ${words(value)} now, from ${words(least)} to ${words(most)} in the last ${SPAN_SECONDS} s`;
  }

  #draw(now: number, top: number): void {
    const canvas = this.#canvas;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight];
    const { color } = getComputedStyle(canvas);
    // Setting its size also clears it.
    Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    const context = canvas.getContext("2d");
    if (!context) return;
    context.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(context, { fillStyle: color, strokeStyle: color, lineWidth: 1.5, lineJoin: "round" });
    const xOf = (time: number) => width * (1 - (now - time) / SPAN_SECONDS);
    const trace = (key: "value" | "peak") => {
      context.beginPath();
      for (const sample of this.#samples)
        context.lineTo(xOf(sample.time), height - 1.5 - ((height - 3) * sample[key]) / top);
    };
    trace("value");
    context.stroke();
    trace("peak");
    context.lineTo(width, height);
    context.lineTo(xOf(this.#samples[0]?.time ?? now), height);
    context.globalAlpha = 0.2;
    context.fill();
  }
}
