import type { Place } from "sinew-client";
import { Vector3 } from "three";
import { mayMove } from "../access/rights.ts";
import { type Holder, heldByWords, holderOf, personHolding } from "../people/holders.ts";
import type { Session } from "../session.ts";
import type { View } from "../stage/view.ts";
import { element, setText } from "../ui/dom.ts";
import { placeAt } from "../ui/pixels.ts";
import type { Drags } from "./drags.ts";

/** The room that a label wants on its handle's right. */
const LABEL_PIXELS = 290;
/** Of more targets than this, only those nearest to the camera have a handle. */
const MOST_HANDLES = 64;

interface Handle {
  button: HTMLButtonElement;
  label: HTMLElement;
  /** In the room. */
  position: Vector3;
}

/** A button over the canvas for each target. Being elements, they are sharp at any size and can take the focus. */
export class Handles {
  readonly #handles = new Map<string, Handle>();
  readonly #layer: HTMLElement;
  readonly #session: Session;
  readonly #drags: Drags;

  constructor(layer: HTMLElement, session: Session, drags: Drags) {
    this.#layer = layer;
    this.#session = session;
    this.#drags = drags;
  }

  /** The target whose handle an event happened on. */
  targetOf(event: Event): string | null {
    return (event.target instanceof HTMLElement && event.target.dataset.target) || null;
  }

  positionOf(target: string): Vector3 | undefined {
    return this.#drags.positionOf(target) ?? this.#handles.get(target)?.position;
  }

  holderOf(target: string): Holder {
    return this.#drags.positionOf(target) ? "me" : holderOf(this.#session, target);
  }

  update(targets: ReadonlyMap<string, Place>, view: View): void {
    const chosen = view.nearest(
      [...targets.keys()].filter((target) => mayMove(this.#session, target)),
      (target) => targets.get(target)?.position,
      MOST_HANDLES,
    );
    for (const [target, { button }] of this.#handles) {
      const inUse = this.#drags.positionOf(target) || button === document.activeElement;
      if (inUse && targets.has(target)) chosen.add(target);
      if (chosen.has(target)) continue;
      button.remove();
      this.#handles.delete(target);
    }
    for (const target of chosen) {
      const place = targets.get(target) as Place;
      const { button, label, position } = this.#handles.get(target) ?? this.#add(target);
      position.fromArray(place.position);
      const pixel = view.project(this.#drags.positionOf(target) ?? position);
      button.hidden = !pixel;
      if (pixel) placeAt(button, pixel);
      button.classList.toggle("flipped", pixel !== null && view.size.x - pixel.x < Math.min(LABEL_PIXELS, pixel.x));
      const holder = this.holderOf(target);
      if (button.dataset.holder !== holder) button.dataset.holder = holder;
      setText(label, holder === "other" ? `${target} · ${heldByWords(this.#session, target)}` : target);
      button.style.color = personHolding(this.#session, target)?.color ?? "";
    }
  }

  dispose(): void {
    this.#layer.replaceChildren();
  }

  #add(target: string): Handle {
    const label = element("span", "");
    const button = element("button", "handle", label);
    button.dataset.target = target;
    button.setAttribute("aria-label", `Target ${target}. The arrow keys move it, and Delete removes it.`);
    this.#layer.append(button);
    const handle = { button, label, position: new Vector3() };
    this.#handles.set(target, handle);
    return handle;
  }
}
