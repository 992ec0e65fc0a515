import type { Actor, Frame } from "sinew-client";
import { Box2, type Box3, Vector2, Vector3 } from "three";
import { dataOf } from "../actor-data.ts";
import type { Cast } from "../cast/cast.ts";
import type { View } from "../stage/view.ts";
import { element } from "./dom.ts";
import { placeAt } from "./pixels.ts";

/** In pixels: from the ground to a caption, and between two captions. */
const DROP = 22;
const GAP = 4;
/** A caption that would cover another moves down, by at most this many lines. */
const MAX_LINES = 3;
/** Of more actors with a label than this, only those nearest to the camera have a caption. */
const MOST_CAPTIONS = 32;

interface Caption {
  element: HTMLElement;
  size: Vector2;
}

function labelOf(actor: Actor | undefined): string {
  const label = dataOf(actor, "label");
  return typeof label === "string" ? label : "";
}

/** On the ground where the actor stands, which does not sway with its limbs as the middle of its bounds would. */
function footOf(bounds: Box3, position: number[]): Vector3 {
  const place = new Vector3().fromArray(position);
  return bounds.clampPoint(place, new Vector3()).setY(Math.min(place.y, bounds.min.y));
}

/** The first free place under `foot`, kept between the stage's sides; null if there is none. */
function findRoom(foot: Vector2, size: Vector2, stage: Vector2, taken: Box2[]): Box2 | null {
  if (foot.x < 0 || foot.x > stage.x) return null;
  const left = Math.max(GAP, Math.min(foot.x - size.x / 2, stage.x - size.x - GAP));
  for (let line = 0; line < MAX_LINES; line++) {
    const corner = new Vector2(left, foot.y + DROP + line * (size.y + GAP));
    const box = new Box2(corner, corner.clone().add(size));
    if (!taken.some((other) => other.intersectsBox(box))) return box;
  }
  return null;
}

/** The `label` in each actor's `data`, as text under its figure. */
export class Captions {
  readonly #labels = new Map<string, string>();
  readonly #captions = new Map<string, Caption>();
  readonly #layer: HTMLElement;

  constructor(layer: HTMLElement) {
    this.#layer = layer;
  }

  /** Adds, changes or removes an actor's caption. */
  set(name: string, actor: Actor | undefined): void {
    const label = labelOf(actor);
    if (label === (this.#labels.get(name) ?? "")) return;
    this.#remove(name);
    if (label) this.#labels.set(name, label);
    else this.#labels.delete(name);
  }

  setAll(actors: ReadonlyMap<string, Actor>): void {
    for (const name of new Set([...this.#labels.keys(), ...actors.keys()])) this.set(name, actors.get(name));
  }

  place(frame: Frame, cast: Cast, view: View): void {
    const placeOf = (name: string) => frame.actors.get(name)?.placement.position;
    const chosen = view.nearest(this.#labels.keys(), placeOf, MOST_CAPTIONS);
    for (const name of this.#captions.keys()) if (!chosen.has(name)) this.#remove(name);
    const taken: Box2[] = [];
    for (const name of chosen) {
      const { element, size } = this.#captions.get(name) ?? this.#add(name);
      const [bounds, position] = [cast.boundsOf(name), placeOf(name)];
      const foot = bounds && position && view.project(footOf(bounds, position));
      const box = foot && findRoom(foot, size, view.size, taken);
      element.style.visibility = box ? "visible" : "hidden";
      if (!box) continue;
      taken.push(box);
      placeAt(element, box.min);
    }
  }

  dispose(): void {
    this.#layer.replaceChildren();
  }

  #add(name: string): Caption {
    const shown = this.#layer.appendChild(element("div", "caption", this.#labels.get(name) ?? ""));
    const caption = { element: shown, size: new Vector2(shown.offsetWidth, shown.offsetHeight) };
    this.#captions.set(name, caption);
    return caption;
  }

  #remove(name: string): void {
    this.#captions.get(name)?.element.remove();
    this.#captions.delete(name);
  }
}
