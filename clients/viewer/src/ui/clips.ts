import type { Rig } from "sinew-client";
import { offerCall, type PlainCall } from "./copy-call.ts";
import { element, nameLabel, setText } from "./dom.ts";

const FILTER_FROM_CLIPS = 9;

/** A list of a rig's clips, with the rest pose first, and a search box if there are many. */
export class ClipChooser {
  readonly element = element("div", "");
  readonly #list = element("div", "clips");
  readonly #noClip = element("span", "name", "Rest pose");
  /** By the clip's name; null is the rest pose. */
  readonly #buttons = new Map<string | null, HTMLElement>();
  #current: HTMLElement | undefined;

  constructor(
    clips: Rig["clips"],
    callFor: (clip: string | null) => PlainCall,
    onChoose: (clip: string | null) => void,
  ) {
    if (clips.length === 0) {
      this.element.append(element("p", "empty", "This rig has no clips."));
      return;
    }
    this.#buttons.set(null, element("button", "row", this.#noClip));
    for (const { name, duration } of clips) {
      const length = element("span", "quiet", duration > 0 ? `${duration.toFixed(1)} s` : "pose");
      this.#buttons.set(name, element("button", "row", nameLabel(name), length));
    }
    for (const [clip, button] of this.#buttons) {
      button.setAttribute("aria-pressed", "false");
      button.addEventListener("click", () => onChoose(clip));
      offerCall(button, () => callFor(clip));
      this.#list.append(button);
    }
    if (clips.length >= FILTER_FROM_CLIPS) this.element.append(this.#createFilter(clips.length));
    this.element.append(this.#list);
  }

  /** Marks the clip that is playing, whoever chose it. `noClip` names what the actor does without one. */
  mark(clip: string | null, noClip: string): void {
    setText(this.#noClip, noClip);
    const button = this.#buttons.get(clip);
    if (button === this.#current) return;
    this.#current?.setAttribute("aria-pressed", "false");
    this.#current = button;
    button?.setAttribute("aria-pressed", "true");
    if (button) this.#reveal(button);
  }

  /** Scrolls the list alone: `scrollIntoView` would move the whole panel when another viewer chooses a clip. */
  #reveal({ offsetLeft, offsetTop, offsetWidth, offsetHeight }: HTMLElement): void {
    const list = this.#list;
    list.scrollTop = Math.min(offsetTop, Math.max(list.scrollTop, offsetTop + offsetHeight - list.clientHeight));
    list.scrollLeft = Math.min(offsetLeft, Math.max(list.scrollLeft, offsetLeft + offsetWidth - list.clientWidth));
  }

  #createFilter(count: number): HTMLElement {
    const filter = element("input", "filter");
    const noMatch = element("p", "empty", "No clip has that in its name.");
    filter.type = "search";
    filter.placeholder = `Search ${count} clips`;
    filter.setAttribute("aria-label", "Search clips");
    filter.addEventListener("input", () => {
      const words = filter.value.toLowerCase().split(/\s+/);
      for (const [clip, button] of this.#buttons) {
        button.hidden = !words.every((word) => (clip ?? button.textContent ?? "").toLowerCase().includes(word));
      }
      if (this.#firstMatch()) noMatch.remove();
      else this.#list.append(noMatch);
    });
    filter.addEventListener("keydown", ({ key }) => {
      if (key === "Enter") this.#firstMatch()?.click();
    });
    return filter;
  }

  #firstMatch(): HTMLElement | undefined {
    return [...this.#buttons.values()].find((button) => !button.hidden);
  }
}
