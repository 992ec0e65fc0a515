import { element } from "./dom.ts";
import { showToast } from "./messages.ts";

/** A slider for a value that the server owns. It shows what frames say, except while it is in the user's hand. */
export class Slider {
  readonly element = element("input", "slider");
  readonly #send: (value: number) => Promise<unknown>;
  #grabbed = false;
  #unsent: number | null = null;
  #sending: Promise<void> | null = null;

  /** `send` is called once at a time and at most once a frame, and always gets the last value. */
  constructor(label: string, step: number | "any", send: (value: number) => Promise<unknown>) {
    this.#send = send;
    const input = this.element;
    input.type = "range";
    input.step = String(step);
    input.setAttribute("aria-label", label);
    input.addEventListener("input", () => {
      this.#paint();
      this.#unsent = input.valueAsNumber;
      this.#sending ??= this.#sendAll();
    });
    input.addEventListener("pointerdown", () => {
      this.#grabbed = true;
      this.onGrab();
    });
    for (const type of ["pointerup", "pointercancel", "lostpointercapture"]) {
      input.addEventListener(type, () => void this.#release());
    }
  }

  onGrab = (): void => {};
  /** Comes after the last value has been answered. */
  onRelease = (): void => {};

  show(value: number, min: number, max: number): void {
    if (this.#grabbed || this.#sending) return;
    const input = this.element;
    if (input.min !== String(min) || input.max !== String(max)) Object.assign(input, { min, max });
    input.valueAsNumber = value;
    this.#paint();
  }

  #paint(): void {
    const { min, max, valueAsNumber, style } = this.element;
    style.setProperty("--filled", `${(100 * (valueAsNumber - Number(min))) / (Number(max) - Number(min))}%`);
  }

  async #sendAll(): Promise<void> {
    for (let value = this.#unsent; value !== null; value = this.#unsent) {
      this.#unsent = null;
      await Promise.all([this.#send(value).catch(showToast), new Promise(requestAnimationFrame)]);
    }
    this.#sending = null;
  }

  async #release(): Promise<void> {
    if (!this.#grabbed) return;
    this.#grabbed = false;
    await this.#sending;
    if (!this.#grabbed) this.onRelease();
  }
}
