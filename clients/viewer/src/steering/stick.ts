import { Vector2 } from "three";
import { byId, element } from "../ui/dom.ts";

const DEAD_ZONE = 0.12;
/** How far the knob goes, in widths of the stick. */
const THROW = 0.36;

/** A stick on the screen, for a thumb. The style sheet shows it only where the pointer is a finger. */
export class TouchStick {
  /** To the right and away, and at most 1 long. */
  readonly way = new Vector2();
  readonly #knob = element("span", "");
  readonly #base = element("div", "", this.#knob);
  readonly #onChange: () => void;

  constructor(onChange: () => void, signal: AbortSignal) {
    const base = this.#base;
    this.#onChange = onChange;
    Object.assign(base, { id: "stick", hidden: true, role: "img", ariaLabel: "A stick to steer with" });
    base.addEventListener("pointerdown", (event) => {
      base.setPointerCapture(event.pointerId);
      this.#follow(event);
    });
    base.addEventListener("pointermove", (event) => base.hasPointerCapture(event.pointerId) && this.#follow(event));
    base.addEventListener("lostpointercapture", () => this.#tilt(new Vector2()));
    byId("viewport").after(base);
    signal.addEventListener("abort", () => base.remove());
  }

  show(shown: boolean): void {
    this.#base.hidden = !shown;
  }

  #follow({ clientX, clientY }: PointerEvent): void {
    const { left, top, width } = this.#base.getBoundingClientRect();
    const offset = new Vector2(clientX - left - width / 2, top + width / 2 - clientY);
    this.#tilt(offset.divideScalar(THROW * width).clampLength(0, 1));
  }

  #tilt(tilt: Vector2): void {
    const pixels = THROW * this.#base.offsetWidth;
    this.#knob.style.transform = `translate(${tilt.x * pixels}px, ${-tilt.y * pixels}px)`;
    this.way.copy(tilt.length() > DEAD_ZONE ? tilt : new Vector2());
    this.#onChange();
  }
}
