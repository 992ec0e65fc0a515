import type { Tween } from "sinew-client";
import { roundUp } from "../plots/units.ts";
import type { Session } from "../session.ts";
import { element } from "./dom.ts";

/** A slider's thumb stops half its width from each end. */
const INSET_PIXELS = 6.5;
const LABEL_PIXELS = 46;
const MOST_TWEENS = 64;
const LANES = 3;
/** How near the pointer must be to a call, for it to be named. */
const NEAR_PIXELS = 6;
const MOST_NAMED = 6;

/** The stretch in which a tween rules its target. */
interface Stretch {
  target: string;
  lane: number;
  start: number;
  end: number;
  /** From `start`, within one round. The last is the round's length. */
  keys: number[];
}

function stretchOf(target: string, lane: number, tween: Tween, next: Tween | undefined): Stretch {
  const start = tween.start ?? 0;
  const forth = tween.keys?.map(({ time }) => time) ?? [0, tween.duration ?? 0];
  const length = forth.at(-1) ?? 0;
  const keys = tween.yoyo ? [...forth, ...forth.map((time) => 2 * length - time).reverse()] : forth;
  const end = tween.loop ? Infinity : start + (keys.at(-1) ?? 0);
  return { target, lane, start, end: Math.min(end, next?.start ?? Infinity), keys };
}

/** The timeline's scale, with marks for the room's timed calls and its targets' tweens. A take has a timeline of its own, and none. */
export class Ruler {
  readonly element = element("canvas", "ruler");
  readonly #session: Session;
  #calls: { time: number; method: string }[] = [];
  #stretches: Stretch[] = [];
  #span = { start: 0, end: 1 };
  #width = 0;
  #asking = false;
  #callsStale = true;
  #tweensStale = true;

  constructor(session: Session) {
    const { client, room } = session;
    this.#session = session;
    this.element.role = "img";
    const observer = new ResizeObserver(() => this.#draw());
    observer.observe(this.element);
    room.on("close", () => observer.disconnect());
    let { epoch } = room;
    room.on("change", ({ kind }) => {
      this.#tweensStale ||= kind === "target" || kind === "room";
      if (room.epoch !== epoch) void this.#askForCalls();
      epoch = room.epoch;
    });
    client.on("calls.changed", () => void this.#askForCalls());
    void this.#askForCalls();
  }

  show(start: number, end: number): void {
    const moved = start !== this.#span.start || end !== this.#span.end;
    this.#span = { start, end };
    if ((this.#tweensStale && this.#findTweens()) || moved) this.#draw();
  }

  /** What is marked at a place, which is in pixels from the left, in lines. */
  describe(x: number): string {
    const near = this.#calls.filter(({ time }) => Math.abs(this.#xOf(time) - x) <= NEAR_PIXELS);
    const under = this.#stretches.filter(({ start, end }) => this.#xOf(start) <= x && x <= this.#xOf(end));
    const lines = [
      ...near.map(({ time, method }) => `${method} at ${time} s`),
      ...under.map(({ target }) => `Tween of ${target}`),
    ];
    return lines.slice(0, MOST_NAMED).join("\n");
  }

  async #askForCalls(): Promise<void> {
    const { client, room } = this.#session;
    this.#callsStale = true;
    if (this.#asking || room.replay) return;
    this.#asking = true;
    while (this.#callsStale) {
      this.#callsStale = false;
      // It fails only if the room or the connection has gone, which the page tells of.
      this.#calls = (await client.call("room.scheduled", { room: room.name }).catch(() => null))?.calls ?? [];
    }
    this.#asking = false;
    this.#draw();
  }

  /** Says whether they have changed. */
  #findTweens(): boolean {
    const before = JSON.stringify(this.#stretches);
    this.#tweensStale = false;
    this.#stretches = [];
    let count = 0;
    for (const { target, tweens } of this.#session.room.targets.values()) {
      if (tweens.length === 0 || this.#session.room.replay) continue;
      const lane = count++ % LANES;
      this.#stretches.push(...tweens.map((tween, index) => stretchOf(target, lane, tween, tweens[index + 1])));
      if (this.#stretches.length >= MOST_TWEENS) break;
    }
    return JSON.stringify(this.#stretches) !== before;
  }

  #xOf(time: number): number {
    const { start, end } = this.#span;
    return INSET_PIXELS + ((this.#width - 2 * INSET_PIXELS) * (time - start)) / (end - start);
  }

  #draw(): void {
    const canvas = this.element;
    const counted = (count: number, what: string) => `${count} ${what}${count === 1 ? "" : "s"}`;
    const marks = `${counted(this.#calls.length, "timed call")} and ${counted(this.#stretches.length, "tween")}`;
    canvas.ariaLabel = `Scale from ${this.#span.start} to ${this.#span.end} s, with ${marks}`;

    const [width, height] = [canvas.clientWidth, canvas.clientHeight];
    this.#width = width;
    Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    const context = canvas.getContext("2d");
    if (!context || width <= 2 * INSET_PIXELS) return;
    const style = getComputedStyle(canvas);
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, (devicePixelRatio * height) / 2);
    context.fillStyle = style.getPropertyValue("--quiet");
    this.#drawScale(context);
    context.fillStyle = style.getPropertyValue("--tween");
    for (const stretch of this.#stretches) this.#drawStretch(context, stretch);
    context.fillStyle = style.getPropertyValue("--busy");
    this.#drawCalls(context);
  }

  /** In this and those below, y is 0 on the slider's track. */
  #drawScale(context: CanvasRenderingContext2D): void {
    const { start, end } = this.#span;
    const major = roundUp(((end - start) * LABEL_PIXELS) / this.#width);
    const parts = major.toExponential().startsWith("2") ? 4 : 5;
    const minor = major / parts;
    context.font = "10px system-ui, sans-serif";
    for (let index = Math.ceil(start / minor - 1e-6); index <= end / minor + 1e-6; index++) {
      const x = Math.round(this.#xOf(index * minor));
      const labelled = index % parts === 0;
      context.globalAlpha = labelled ? 1 : 0.45;
      context.fillRect(x, 4, 1, labelled ? 6 : 3);
      if (!labelled) continue;
      const text = String(Number((index * minor).toPrecision(12)));
      const { width } = context.measureText(text);
      context.fillText(text, Math.max(0, Math.min(x - width / 2, this.#width - width)), 20);
    }
  }

  #drawStretch(context: CanvasRenderingContext2D, { lane, start, end, keys }: Stretch): void {
    const [from, to] = [Math.max(start, this.#span.start), Math.min(end, this.#span.end)];
    if (to < from) return;
    const y = -8 - 4 * lane;
    context.globalAlpha = 0.4;
    context.fillRect(this.#xOf(from), y, Math.max(this.#xOf(to) - this.#xOf(from), 2), 2);
    const round = keys.at(-1) ?? 0;
    // Keys that would run together are left out.
    if (this.#xOf(round) - this.#xOf(0) < 3 * keys.length) return;
    context.globalAlpha = 1;
    for (let base = start + round * Math.floor((from - start) / round); base <= to; base += round) {
      for (const key of keys)
        if (base + key >= from && base + key <= to) context.fillRect(this.#xOf(base + key) - 1.5, y - 0.5, 3, 3);
    }
  }

  #drawCalls(context: CanvasRenderingContext2D): void {
    const { start, end } = this.#span;
    const shown = this.#calls.filter(({ time }) => time >= start && time <= end);
    context.globalAlpha = 1;
    context.beginPath();
    for (const x of new Set(shown.map(({ time }) => Math.round(this.#xOf(time))))) {
      context.moveTo(x, -7);
      context.lineTo(x - 4, -14);
      context.lineTo(x + 4, -14);
    }
    context.fill();
  }
}
