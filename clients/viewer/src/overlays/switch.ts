import { element, setText } from "../ui/dom.ts";
import type { OverlayKind } from "./overlay.ts";

function legendItem([background, meaning]: [string, string]): HTMLElement {
  const swatch = element("i", "");
  swatch.style.background = background;
  return element("li", "", swatch, meaning);
}

/** An overlay's row in the panel. Its legend and its note show while it is on. */
export class Switch {
  readonly element: HTMLElement;
  readonly #input = element("input", "");
  readonly #note = element("p", "overlay-note");

  constructor({ id, title, about, legend }: OverlayKind, onToggle: (on: boolean) => void) {
    const line = element("span", "quiet", about);
    line.id = `about-${id}`;
    const input = Object.assign(this.#input, { type: "checkbox", role: "switch", ariaLabel: title });
    input.setAttribute("aria-describedby", line.id);
    input.addEventListener("change", () => onToggle(input.checked));
    this.#note.role = "status";
    const key = element("ul", "legend", ...legend.map(legendItem));
    key.ariaLabel = `Legend of ${title.toLowerCase()}`;
    this.element = element(
      "div",
      "overlay-switch",
      element("label", "", element("span", "", title), input, line),
      key,
      this.#note,
    );
  }

  show(on: boolean): void {
    this.#input.checked = on;
    this.note("");
  }

  note(text: string): void {
    setText(this.#note, text);
  }
}
