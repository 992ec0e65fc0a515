import { Vector2 } from "three";

/** A gamepad has no events for its sticks and buttons. */
const POLL_MS = 33;
const DEAD_ZONE = 0.15;

/** Any gamepad's left stick. It fires "change" when that moves, and "action" when the first button goes down. */
export class GamepadStick extends EventTarget {
  /** To the right and away, and at most 1 long. */
  readonly way = new Vector2();
  #timer: number | undefined;
  #pressed = false;

  constructor(signal: AbortSignal) {
    super();
    for (const event of ["gamepadconnected", "gamepaddisconnected", "focus", "blur"]) {
      window.addEventListener(event, () => this.#poll(), { signal });
    }
    signal.addEventListener("abort", () => clearTimeout(this.#timer));
    this.#poll();
  }

  #poll(): void {
    clearTimeout(this.#timer);
    // Browsers keep gamepads from a page that is not served securely.
    const all = document.hasFocus() ? (navigator.getGamepads?.() ?? []) : [];
    const pads = all.filter((pad) => pad !== null);
    const way = new Vector2();
    for (const { axes } of pads) {
      const stick = new Vector2(axes[0] ?? 0, -(axes[1] ?? 0));
      if (stick.length() > DEAD_ZONE) way.add(stick.setLength((stick.length() - DEAD_ZONE) / (1 - DEAD_ZONE)));
    }
    if (!this.way.equals(way.clampLength(0, 1))) {
      this.way.copy(way);
      this.dispatchEvent(new Event("change"));
    }
    const pressed = pads.some(({ buttons }) => buttons[0]?.pressed);
    if (pressed && !this.#pressed) this.dispatchEvent(new Event("action"));
    this.#pressed = pressed;
    if (pads.length > 0) this.#timer = setTimeout(() => this.#poll(), POLL_MS);
  }
}
