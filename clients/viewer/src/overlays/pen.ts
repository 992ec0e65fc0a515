import { Box2, MathUtils, Vector2, type Vector3 } from "three";
import type { View } from "../stage/view.ts";
import { element } from "../ui/dom.ts";

export interface Ink {
  color: string;
  /** In CSS pixels. */
  width?: number;
  alpha?: number;
  dashed?: boolean;
}

/** Under every line, so that it shows on a pale body too. */
const HALO = "#0b0d11";
const HALO_ALPHA = 0.4;
/** What is further off the picture is almost beside the camera, and its dashes would be countless. */
const FURTHEST_PIXEL = 20000;
const MAX_PIXEL_RATIO = 2;
const ARROW_HEAD_PIXELS = 6;

/** Draws things of the room on a flat canvas over the stage. So lines are as wide at any scale, and show through bodies. */
export class Pen {
  readonly canvas = element("canvas", "overlay-canvas");
  readonly #context = this.canvas.getContext("2d") as CanvasRenderingContext2D;
  readonly #view: View;
  #labels: { box: Box2; text: string; color: string }[] = [];

  constructor(view: View) {
    this.#view = view;
    this.canvas.ariaHidden = "true";
  }

  /** Starts a new picture. */
  clear(): void {
    const { canvas } = this;
    const ratio = Math.min(devicePixelRatio, MAX_PIXEL_RATIO);
    const { x: width, y: height } = this.#view.size.clone().multiplyScalar(ratio).round();
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    this.#context.setTransform(ratio, 0, 0, ratio, 0, 0);
    this.#context.clearRect(0, 0, width, height);
    Object.assign(this.#context, { lineCap: "round", lineJoin: "round", font: "11px system-ui, sans-serif" });
  }

  /** How many pixels a metre spans there. 0 behind the camera. */
  scaleAt(point: Vector3): number {
    const { camera, size } = this.#view;
    const depth = -point.clone().applyMatrix4(camera.matrixWorldInverse).z;
    return depth > camera.near ? size.y / (2 * depth * Math.tan(MathUtils.degToRad(camera.fov / 2))) : 0;
  }

  line(points: Vector3[], ink: Ink): void {
    const context = this.#context;
    context.beginPath();
    let down = false;
    for (const point of points) {
      const pixel = this.#pixelOf(point);
      if (pixel && down) context.lineTo(pixel.x, pixel.y);
      else if (pixel) context.moveTo(pixel.x, pixel.y);
      down = pixel !== null;
    }
    this.#stroke(ink);
  }

  arrow(from: Vector3, to: Vector3, ink: Ink): void {
    const [tail, tip] = [this.#pixelOf(from), this.#pixelOf(to)];
    if (!tail || !tip) return;
    const context = this.#context;
    const back = tail.clone().sub(tip).clampLength(0, ARROW_HEAD_PIXELS);
    context.beginPath();
    for (const end of [tail, ...[-0.5, 0.5].map((turn) => tip.clone().add(back).rotateAround(tip, turn))]) {
      context.moveTo(tip.x, tip.y);
      context.lineTo(end.x, end.y);
    }
    this.#stroke(ink);
  }

  /** The surface from `apex` to a line. Its front and back are filled apart, or they would cancel out. */
  fan(apex: Vector3, rim: Vector3[], color: string, alpha: number): void {
    const centre = this.#pixelOf(apex);
    const pixels = rim.map((point) => this.#pixelOf(point));
    const context = this.#context;
    for (const side of [1, -1]) {
      context.beginPath();
      for (const [index, to] of pixels.entries()) {
        const from = pixels[index - 1];
        if (!centre || !from || !to || side * from.clone().sub(centre).cross(to.clone().sub(centre)) <= 0) continue;
        context.moveTo(centre.x, centre.y);
        context.lineTo(from.x, from.y);
        context.lineTo(to.x, to.y);
      }
      this.#fill(color, alpha);
    }
  }

  dot(point: Vector3, pixels: number, color: string, alpha = 1): void {
    const pixel = this.#pixelOf(point);
    if (!pixel) return;
    this.#context.beginPath();
    this.#context.arc(pixel.x, pixel.y, pixels, 0, 2 * Math.PI);
    this.#stroke({ color, width: 0.5, alpha });
    this.#fill(color, alpha);
  }

  /** The outline of a capsule, or with equal ends of a sphere. */
  capsule(start: Vector3, end: Vector3, radius: number, ink: Ink, fillAlpha: number): void {
    const [from, to] = [this.#pixelOf(start), this.#pixelOf(end)];
    const [first, second] = [radius * this.scaleAt(start), radius * this.scaleAt(end)];
    if (!from || !to || Math.max(first, second) > FURTHEST_PIXEL) return;
    const along = new Vector2().subVectors(to, from);
    // Where the lines that touch both circles leave them. One circle may hide the other.
    const spread = Math.acos(MathUtils.clamp((first - second) / (along.length() || 1e-9), -1, 1));
    const context = this.#context;
    const angle = along.angle();
    context.beginPath();
    if (spread < Math.PI) context.arc(from.x, from.y, first, angle + spread, angle - spread + 2 * Math.PI);
    if (spread > 0) context.arc(to.x, to.y, second, angle - spread, angle + spread);
    context.closePath();
    this.#fill(ink.color, fillAlpha);
    this.#stroke(ink);
  }

  /** Beside the point, and within the picture. It shows at `finish`, unless a later label is in its place. */
  label(point: Vector3, text: string, color: string, side: "left" | "right" = "right"): void {
    const pixel = this.#pixelOf(point);
    const { size } = this.#view;
    if (!pixel || pixel.x < 0 || pixel.x > size.x) return;
    const width = this.#context.measureText(text).width + 8;
    const left = Math.max(0, Math.min(side === "left" ? pixel.x - 12 - width : pixel.x + 7, size.x - width));
    const box = new Box2(new Vector2(left, pixel.y - 8), new Vector2(left + width, pixel.y + 8));
    this.#labels = [...this.#labels.filter((other) => !other.box.intersectsBox(box)), { box, text, color }];
  }

  /** Writes the labels, over all lines. */
  finish(): void {
    const context = this.#context;
    for (const { box, text, color } of this.#labels.splice(0)) {
      const { min, max } = box;
      context.beginPath();
      context.roundRect(min.x, min.y, max.x - min.x, max.y - min.y, 4);
      this.#fill(HALO, 0.75);
      Object.assign(context, { fillStyle: color, globalAlpha: 1 });
      context.fillText(text, min.x + 4, max.y - 4);
    }
  }

  #pixelOf(point: Vector3): Vector2 | null {
    const pixel = this.#view.project(point);
    return pixel && pixel.length() < FURTHEST_PIXEL ? pixel : null;
  }

  #stroke({ color, width = 1.5, alpha = 1, dashed }: Ink): void {
    const context = this.#context;
    context.setLineDash(dashed ? [3, 5] : []);
    Object.assign(context, { strokeStyle: HALO, lineWidth: width + 1.5, globalAlpha: HALO_ALPHA * alpha ** 2 });
    context.stroke();
    Object.assign(context, { strokeStyle: color, lineWidth: width, globalAlpha: alpha });
    context.stroke();
  }

  #fill(color: string, alpha: number): void {
    Object.assign(this.#context, { fillStyle: color, globalAlpha: alpha }).fill();
  }
}
