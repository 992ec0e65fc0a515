import type { Frame, Person } from "sinew-client";
import { Group, Mesh, MeshBasicMaterial, RingGeometry, Vector3 } from "three";
import type { Feature, Setting } from "../features.ts";
import { byId, element, setText } from "../ui/dom.ts";
import { placeAt } from "../ui/pixels.ts";

/** In heights of the figure. */
const RING_RADIUS = 0.24;
const RING_LIFT = 0.01;

interface Tag {
  label: HTMLElement;
  ring: Mesh<RingGeometry, MeshBasicMaterial>;
  /** The figure's, when it was first seen: its bounds would make the tag bob. */
  height: number;
}

/** Over each actor that a person owns, that one's name, and round its feet a ring of their colour. */
export class Tags implements Feature {
  readonly #setting: Setting;
  readonly #tags = new Map<string, Tag>();
  readonly #layer = element("div", "tags");
  readonly #rings = new Group();
  readonly #shape = new RingGeometry(0.88, 1, 48).rotateX(-Math.PI / 2);

  constructor(setting: Setting) {
    this.#setting = setting;
    byId("viewport").append(this.#layer);
    setting.stage.scene.add(this.#rings);
  }

  update(frame: Frame | null): boolean {
    const { session, cast } = this.#setting;
    const owners = new Map<string, Person>();
    for (const { actor, owner, attach } of session.room.actors.values()) {
      const person = session.room.people.get(owner ?? 0);
      if (person && !attach && cast.has(actor)) owners.set(actor, person);
    }
    let changed = false;
    for (const actor of this.#tags.keys()) {
      if (owners.has(actor)) continue;
      this.#remove(actor);
      changed = true;
    }
    for (const [actor, person] of owners) {
      const place = frame?.actors.get(actor)?.placement.position;
      if (place && this.#show(this.#tags.get(actor) ?? this.#add(actor), person, place)) changed = true;
    }
    return changed;
  }

  dispose(): void {
    for (const actor of this.#tags.keys()) this.#remove(actor);
    this.#layer.remove();
    this.#rings.removeFromParent();
    this.#shape.dispose();
  }

  /** Says whether the ring looks different. */
  #show({ label, ring, height }: Tag, { name, color, away }: Person, place: number[]): boolean {
    const feet = new Vector3().fromArray(place);
    const pixel = this.#setting.stage.view.project(feet.clone().setY(feet.y + height));
    label.hidden = !pixel;
    if (pixel) placeAt(label, pixel);
    setText(label, away ? `${name} · away` : name);
    label.classList.toggle("away", away);
    ring.position.copy(feet).setY(feet.y + RING_LIFT * height);
    if (ring.name === color) return false;
    ring.name = color;
    ring.material.color.set(color);
    label.style.background = color;
    return true;
  }

  #add(actor: string): Tag {
    const height = this.#setting.cast.boundsOf(actor)?.getSize(new Vector3()).y ?? 0;
    const ring = new Mesh(this.#shape, new MeshBasicMaterial({ toneMapped: false }));
    ring.scale.setScalar(RING_RADIUS * height);
    this.#rings.add(ring);
    const tag = { label: this.#layer.appendChild(element("span", "tag name")), ring, height };
    this.#tags.set(actor, tag);
    return tag;
  }

  #remove(actor: string): void {
    const tag = this.#tags.get(actor);
    tag?.label.remove();
    tag?.ring.removeFromParent();
    tag?.ring.material.dispose();
    this.#tags.delete(actor);
  }
}
