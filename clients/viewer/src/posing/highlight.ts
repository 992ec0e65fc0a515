import { Group, type Vector2 } from "three";
import { BoneShapes, HIGHLIGHTED_BONES } from "../cast/bone-shapes.ts";
import { element } from "../ui/dom.ts";
import { below } from "./anatomy.ts";
import type { Pick } from "./pick.ts";

const MAX_JOINTS = 64;
const TOOLTIP_GAP = 16;

function hintFor({ joint, chain, distant }: Pick): string {
  if (distant) return "Click to choose it";
  if (!chain) return "Nothing above it can bend";
  return chain.tip === joint ? "Drag to move it" : `Drag to move ${chain.tip.name}`;
}

/** Shows the bone under the pointer with the chain that it would pull, and names it. */
export class Highlight extends Group {
  readonly #shapes = new BoneShapes(HIGHLIGHTED_BONES, MAX_JOINTS);
  readonly #tooltip: HTMLElement;
  #pick: Pick | null = null;

  constructor(tooltip: HTMLElement) {
    super();
    this.#tooltip = tooltip;
    this.add(this.#shapes);
    this.visible = false;
  }

  /** Says whether another bone is lit than before. */
  show(pick: Pick | null): boolean {
    const changed = pick?.joint !== this.#pick?.joint || pick?.chain?.tip !== this.#pick?.chain?.tip;
    this.#pick = pick;
    this.visible = pick !== null;
    this.#tooltip.hidden = pick === null;
    if (!pick) return changed;

    const { figure, joint, chain } = pick;
    const lit = new Set([joint, ...(chain?.joints ?? []), ...(below(joint).length === 1 ? below(joint) : [])]);
    // Twist bones may stand between two joints of a chain.
    for (let between = chain?.tip.parent; between && between !== chain?.root.parent; between = between.parent) {
      lit.add(between);
    }
    this.#shapes.draw([...lit].slice(0, MAX_JOINTS), 1.15 * figure.jointRadius);
    const name = pick.distant ? figure.name : joint.name;
    if (changed) this.#tooltip.replaceChildren(element("strong", "", name), element("div", "quiet", hintFor(pick)));
    return changed;
  }

  /** Puts the name beside the pointer, on the side that has more room. */
  placeTooltip(pixel: Vector2, viewport: Vector2): void {
    const beside = (at: number, size: number) =>
      at < 0.55 * size ? `${at + TOOLTIP_GAP}px` : `calc(${at - TOOLTIP_GAP}px - 100%)`;
    this.#tooltip.style.translate = `${beside(pixel.x, viewport.x)} ${beside(pixel.y, viewport.y)}`;
  }

  override dispose(): void {
    this.show(null);
    this.removeFromParent();
    this.#shapes.dispose();
  }
}
