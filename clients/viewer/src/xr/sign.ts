import { CanvasTexture, Group, Mesh, MeshBasicMaterial, PlaneGeometry, SRGBColorSpace, Vector3 } from "three";
import type { Pose } from "../robots/hold.ts";

const WIDTH = 1024;
const LINE = 48;
const MARGIN = 24;
const MOST_LINES = 7;
const HEIGHT = MOST_LINES * LINE + 2 * MARGIN;
/** In metres: its width, and its top's middle from the eyes. */
const SIZE = 0.8;
const TOP = new Vector3(0, 0.42, -1.1);
/** It drifts after the gaze, as words that are fixed to the head are hard to read. A share for each frame. */
const DRIFT = 0.08;

function wrap(context: CanvasRenderingContext2D, paragraph: string): string[] {
  const lines: string[] = [];
  for (const word of paragraph.split(" ")) {
    const longer = `${lines.at(-1)} ${word}`;
    if (lines.length > 0 && context.measureText(longer).width <= WIDTH - 2 * MARGIN) lines[lines.length - 1] = longer;
    else lines.push(word);
  }
  return lines;
}

/** Words that float above the wearer's gaze, clear of their hands. It belongs in the wearer's own space. */
export class Sign extends Group {
  words = "";
  readonly #canvas = Object.assign(document.createElement("canvas"), { width: WIDTH, height: HEIGHT });
  readonly #texture = new CanvasTexture(this.#canvas);
  readonly #board: Mesh<PlaneGeometry, MeshBasicMaterial>;

  constructor() {
    super();
    this.name = "sign";
    this.visible = false;
    this.#texture.colorSpace = SRGBColorSpace;
    const height = (SIZE * HEIGHT) / WIDTH;
    const look = { map: this.#texture, transparent: true, depthTest: false, depthWrite: false, toneMapped: false };
    this.#board = new Mesh(new PlaneGeometry(SIZE, height).translate(0, -height / 2, 0), new MeshBasicMaterial(look));
    this.#board.position.copy(TOP);
    this.#board.renderOrder = Number.MAX_SAFE_INTEGER;
    this.add(this.#board);
  }

  /** With "", it goes. */
  show(words: string, head: Pose | null): void {
    if (head) {
      this.position.copy(head.position);
      this.quaternion.slerp(head.rotation, this.visible ? DRIFT : 1);
    }
    this.visible = words !== "";
    if (words !== this.words) this.#paint(words);
    this.words = words;
  }

  override dispose(): void {
    this.#texture.dispose();
    this.#board.geometry.dispose();
    this.#board.material.dispose();
  }

  #paint(words: string): void {
    const context = this.#canvas.getContext("2d");
    if (!context) return;
    Object.assign(context, { font: "34px system-ui, sans-serif", textAlign: "center", textBaseline: "middle" });
    const lines = words
      .split("\n")
      .flatMap((paragraph) => wrap(context, paragraph))
      .slice(0, MOST_LINES);
    context.clearRect(0, 0, WIDTH, HEIGHT);
    context.fillStyle = "#14171de6";
    context.beginPath();
    context.roundRect(0, 0, WIDTH, lines.length * LINE + 2 * MARGIN, MARGIN);
    context.fill();
    context.fillStyle = "#e8ecf2";
    for (const [index, line] of lines.entries()) {
      context.fillText(line, WIDTH / 2, MARGIN + (index + 0.5) * LINE, WIDTH - 2 * MARGIN);
    }
    this.#texture.needsUpdate = true;
  }
}
