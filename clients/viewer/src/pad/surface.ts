import { Vector2 } from "three";
import { element } from "../ui/dom.ts";

/** How far the dot stays inside the surface's edge, in pixels. */
const DOT_MARGIN = 20;

/** An area that one thumb holds. It says how far the thumb has moved, also beyond its edge. */
export class Surface {
  readonly element: HTMLElement;
  readonly #dot = element("i", "");
  readonly #moved = new Vector2();
  #press: { pointer: number; pixel: Vector2 } | null = null;

  /** `onHold` says that `held` has changed by the user's doing. */
  constructor(className: string, words: string, onHold: () => void) {
    const root = element("div", `surface ${className}`, element("span", "", words), this.#dot);
    this.element = root;
    root.addEventListener("pointerdown", (event) => {
      if (event.button !== 0 || this.#press) return;
      this.#press = { pointer: event.pointerId, pixel: new Vector2(event.clientX, event.clientY) };
      root.setPointerCapture(event.pointerId);
      root.classList.add("held");
      this.#move(event);
      onHold();
    });
    root.addEventListener("pointermove", (event) => this.#move(event));
    for (const type of ["pointerup", "pointercancel", "lostpointercapture"] as const) {
      root.addEventListener(type, ({ pointerId }) => {
        if (pointerId !== this.#press?.pointer) return;
        this.drop();
        onHold();
      });
    }
    // A thumb that rests would open a menu.
    root.addEventListener("contextmenu", (event) => event.preventDefault());
  }

  get held(): boolean {
    return this.#press !== null;
  }

  /** Pixels to the right and down since the last call. */
  take(): Vector2 {
    const moved = this.#moved.clone();
    this.#moved.set(0, 0);
    return moved;
  }

  /** Forgets the thumb, which must come down again to count. */
  drop(): void {
    this.#press = null;
    this.#moved.set(0, 0);
    this.element.classList.remove("held");
  }

  #move({ pointerId, clientX, clientY }: PointerEvent): void {
    if (pointerId !== this.#press?.pointer) return;
    const pixel = new Vector2(clientX, clientY);
    this.#moved.add(pixel).sub(this.#press.pixel);
    this.#press.pixel = pixel;
    const { left, top, width, height } = this.element.getBoundingClientRect();
    const dot = new Vector2(clientX - left, clientY - top);
    dot.clamp(new Vector2(DOT_MARGIN, DOT_MARGIN), new Vector2(width, height).subScalar(DOT_MARGIN));
    this.#dot.style.transform = `translate(${dot.x}px, ${dot.y}px)`;
  }
}
