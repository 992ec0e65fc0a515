import type { Client, RoomSummary } from "sinew-client";
import { showDialog } from "../ui/dialogs.ts";
import { arrange, byId, element, setText } from "../ui/dom.ts";
import { cardOf, thumbnailOf } from "./cards.ts";
import { Catalogue, type Exhibit } from "./catalogue.ts";
import { share } from "./share.ts";

/** How many rooms the panel offers as the next to see. */
const SUGGESTIONS = 3;

/** Elements that are made again only when what they show has changed. */
class Kept<T> {
  #elements = new Map<string, HTMLElement>();
  readonly #create: (value: T) => HTMLElement;

  constructor(create: (value: T) => HTMLElement) {
    this.#create = create;
  }

  of(values: T[]): Map<T, HTMLElement> {
    const before = this.#elements;
    this.#elements = new Map();
    const result = new Map<T, HTMLElement>();
    for (const value of values) {
      const key = JSON.stringify(value);
      const made = before.get(key) ?? this.#create(value);
      this.#elements.set(key, made);
      result.set(value, made);
    }
    return result;
  }
}

/** The server's rooms: all of them in a dialog, a few in the panel, and the title of this one. */
export class Gallery {
  readonly #current: string;
  readonly #catalogue = Catalogue.load();
  readonly #cards = new Kept<Exhibit>((exhibit) => cardOf(exhibit, exhibit.room === this.#current));
  readonly #groups = new Kept<string>((group) => element("section", "", element("h3", "", group), element("ul", "")));
  readonly #suggestions = new Kept(thumbnailOf);
  #rooms = new Map<string, RoomSummary>();
  #due = false;

  constructor(current: string) {
    this.#current = current;
    this.#showTitle(current);
    for (const id of ["scenes", "all-scenes"]) byId(id).addEventListener("click", () => showDialog("gallery"));
    byId("share").addEventListener("click", () => share(current));
  }

  /** Keeps the list current for as long as the connection lasts. */
  follow(client: Client): void {
    client.on("server.changed", ({ name, value }) => {
      if (value) this.#rooms.set(name, value);
      else this.#rooms.delete(name);
      this.#showSoon();
    });
    client.call("server.watch").then(
      ({ rooms }) => {
        this.#rooms = new Map(rooms.map((summary) => [summary.room, summary]));
        this.#showSoon();
      },
      // A connection that fails is told of elsewhere.
      () => {},
    );
  }

  /** A program may make a thousand rooms at once. */
  #showSoon(): void {
    if (this.#due) return;
    this.#due = true;
    requestAnimationFrame(async () => {
      const catalogue = await this.#catalogue;
      this.#due = false;
      this.#show(catalogue.arrange(this.#rooms));
    });
  }

  #show(exhibits: Exhibit[]): void {
    const cards = [...this.#cards.of(exhibits)];
    const groups = this.#groups.of([...new Set(exhibits.map(({ group }) => group))]);
    for (const [name, section] of groups) {
      const own = cards.filter(([{ group }]) => group === name).map(([, card]) => card);
      arrange(section.lastElementChild as HTMLElement, own);
    }
    arrange(byId("gallery-groups"), [...groups.values()]);

    const here = exhibits.findIndex(({ room }) => room === this.#current);
    const others = [...exhibits.slice(here + 1), ...exhibits.slice(0, Math.max(here, 0))];
    arrange(byId("suggestions"), [...this.#suggestions.of(others.slice(0, SUGGESTIONS)).values()]);
    byId("room-section").hidden = others.length === 0;
    byId("scenes").classList.toggle("inviting", others.length > 0);
    setText(byId("all-scenes"), `See all ${exhibits.length}`);
    this.#showTitle(exhibits[here]?.title ?? this.#current);
  }

  #showTitle(title: string): void {
    document.title = `${title} · sinew`;
    setText(byId("room"), title);
  }
}
