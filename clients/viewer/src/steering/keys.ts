import { Vector2 } from "three";
import { isTyping } from "../ui/dom.ts";

/** To the right and away, in the picture. By the keys' places, so that they suit any layout. */
const WAYS = new Map([
  ["KeyW", new Vector2(0, 1)],
  ["KeyA", new Vector2(-1, 0)],
  ["KeyS", new Vector2(0, -1)],
  ["KeyD", new Vector2(1, 0)],
  ["ArrowUp", new Vector2(0, 1)],
  ["ArrowLeft", new Vector2(-1, 0)],
  ["ArrowDown", new Vector2(0, -1)],
  ["ArrowRight", new Vector2(1, 0)],
]);

/** Other fields take the arrows. A handle takes them by preventing the default. */
function isTaken(event: KeyboardEvent): boolean {
  const { target, code, defaultPrevented } = event;
  return defaultPrevented || isTyping(event) || (target instanceof HTMLInputElement && code.startsWith("Arrow"));
}

/** The steering keys that are held. */
export class Keys {
  running = false;
  readonly #held = new Set<string>();
  readonly #wanted: () => boolean;
  readonly #onChange: () => void;

  /** While they are not `wanted`, the keys keep their usual meaning. */
  constructor(wanted: () => boolean, onChange: () => void, signal: AbortSignal) {
    this.#wanted = wanted;
    this.#onChange = onChange;
    window.addEventListener("keydown", (event) => this.#key(event), { signal });
    window.addEventListener("keyup", (event) => this.#key(event), { signal });
    // These swallow the release of a key.
    window.addEventListener("blur", () => this.#releaseAll(), { signal });
    window.addEventListener("contextmenu", (event) => event.defaultPrevented || this.#releaseAll(), { signal });
  }

  /** Unit length, or zero. */
  get way(): Vector2 {
    const way = new Vector2();
    for (const [code, part] of WAYS) if (this.#held.has(code)) way.add(part);
    return way.clampScalar(-1, 1).normalize();
  }

  #key(event: KeyboardEvent): void {
    const [count, running] = [this.#held.size, this.running];
    this.running = event.shiftKey;
    if (event.ctrlKey || event.metaKey || event.altKey) {
      this.#held.clear();
    } else if (event.type === "keyup") {
      this.#held.delete(event.code);
    } else if (WAYS.has(event.code) && !isTaken(event) && this.#wanted()) {
      event.preventDefault();
      this.#held.add(event.code);
    }
    if (count !== this.#held.size || running !== this.running) this.#onChange();
  }

  #releaseAll(): void {
    this.#held.clear();
    this.#onChange();
  }
}
