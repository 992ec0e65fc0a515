import { element, Rows, setText } from "./dom.ts";

/** More rows than this would slow the page, and no one would read them. */
export const MOST_ROWS = 40;

/** Rows for the first of many named things, and a search box for the others. */
export class ShortList<T, Kind extends { element: HTMLElement; update(value: T): void }> {
  readonly rows: Rows<T, Kind>;
  readonly #things = new Map<string, T>();
  readonly #noun: string;
  readonly #filter = element("input", "filter");
  readonly #rest = element("p", "empty rest");
  #pinned: string | null = null;
  #stale = false;

  /** `noun` is a plural. */
  constructor(parent: HTMLElement, noun: string, empty: HTMLElement, create: (value: T) => Kind) {
    this.rows = new Rows(parent, empty, create);
    this.#noun = noun;
    this.#filter.type = "search";
    this.#filter.ariaLabel = `Search ${noun}`;
    this.#filter.addEventListener("input", () => this.#choose());
    // Those of an earlier connection go.
    for (const old of parent.parentElement?.querySelectorAll(":scope > .filter, :scope > .rest") ?? []) old.remove();
    parent.before(this.#filter);
    parent.after(this.#rest);
  }

  /** Adds, updates or, with no value, removes a thing. */
  set(name: string, value: T | undefined): void {
    const count = this.#things.size;
    if (value === undefined) this.#things.delete(name);
    else this.#things.set(name, value);
    if (this.rows.get(name)) this.rows.set(name, value);
    if (count !== this.#things.size) this.#stale = true;
  }

  setAll(values: ReadonlyMap<string, T>): void {
    this.#things.clear();
    for (const [name, value] of values) this.#things.set(name, value);
    this.#choose();
  }

  /** Call for each picture. A long list has the `pinned` thing first, whatever is searched for. */
  refresh(pinned: string | null): void {
    if (!this.#stale && pinned === this.#pinned) return;
    this.#pinned = pinned;
    this.#choose();
    const row = this.#things.size > MOST_ROWS ? this.rows.get(pinned ?? "")?.element : undefined;
    if (row?.previousElementSibling) row.parentElement?.prepend(row);
  }

  #choose(): void {
    const long = this.#things.size > MOST_ROWS;
    const words = long ? this.#filter.value.toLowerCase().split(/\s+/) : [];
    const found = [...this.#things].filter(([name]) => words.every((word) => name.toLowerCase().includes(word)));
    const shown = new Map(found.slice(0, MOST_ROWS));
    const pinned = this.#things.get(this.#pinned ?? "");
    if (this.#pinned !== null && pinned !== undefined) shown.set(this.#pinned, pinned);
    this.#stale = false;
    this.rows.setAll(shown);

    const more = found.filter(([name]) => !shown.has(name)).length;
    this.#filter.hidden = !long;
    this.#filter.placeholder = `Search ${this.#things.size.toLocaleString("en")} ${this.#noun}`;
    this.#rest.hidden = !long || (more === 0 && found.length > 0);
    setText(this.#rest, found.length > 0 ? `And ${more.toLocaleString("en")} more.` : "None has that in its name.");
    this.rows.empty.hidden = long;
  }
}
