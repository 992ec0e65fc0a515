/** Strings become text nodes, so no name can turn into markup. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const created = document.createElement(tag);
  if (className) created.className = className;
  created.append(...children);
  return created;
}

/** A name that is cut short where it does not fit, and shown whole under the pointer. */
export function nameLabel(name: string): HTMLElement {
  const label = element("span", "name", name);
  label.title = name;
  return label;
}

export function byId(id: string): HTMLElement {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no element "${id}"`);
  return found;
}

/** Leaves the page alone if the text is the same, which spares a layout and a screen reader's repeating it. */
export function setText(node: HTMLElement, text: string): void {
  if (node.textContent !== text) node.textContent = text;
}

/** Makes these the children of `parent`. The one that is in use stays put, as moving it would end its focus or drag. */
export function arrange(parent: HTMLElement, children: HTMLElement[]): void {
  for (const child of [...parent.children]) if (!children.includes(child as HTMLElement)) child.remove();
  if (children.every((child, index) => parent.children[index] === child)) return;
  const inUse = children.find((child) => child.matches(":active") || child.contains(document.activeElement));
  if (!inUse) {
    parent.append(...children);
    return;
  }
  const index = children.indexOf(inUse);
  inUse.before(...children.slice(0, index));
  inUse.after(...children.slice(index + 1));
}

/** Whether the key goes to a field that takes letters. */
export function isTyping({ target }: KeyboardEvent): boolean {
  if (target instanceof HTMLInputElement) return !["range", "checkbox", "radio"].includes(target.type);
  return target instanceof HTMLTextAreaElement || target instanceof HTMLSelectElement;
}

interface Row<T> {
  element: HTMLElement;
  update(value: T): void;
}

/** An element for each named thing. Rows outlive changes, so that focus, scrolling and clicks under way do too. */
export class Rows<T, Kind extends Row<T> = Row<T>> {
  readonly empty: HTMLElement;
  readonly #rows = new Map<string, Kind>();
  readonly #parent: HTMLElement;
  readonly #create: (value: T) => Kind;

  constructor(parent: HTMLElement, empty: HTMLElement, create: (value: T) => Kind) {
    this.#parent = parent;
    this.empty = empty;
    this.#create = create;
    parent.replaceChildren(empty);
  }

  all(): Iterable<Kind> {
    return this.#rows.values();
  }

  get(key: string): Kind | undefined {
    return this.#rows.get(key);
  }

  /** Adds, updates or, with no value, removes the row. */
  set(key: string, value: T | undefined): void {
    let row = this.#rows.get(key);
    if (value === undefined) {
      row?.element.remove();
      this.#rows.delete(key);
    } else {
      if (!row) {
        row = this.#create(value);
        this.#rows.set(key, row);
        this.#parent.append(row.element);
      }
      row.update(value);
    }
    if (this.#rows.size === 0) this.#parent.append(this.empty);
    else this.empty.remove();
  }

  setAll(values: ReadonlyMap<string, T>): void {
    for (const key of new Set([...this.#rows.keys(), ...values.keys()])) this.set(key, values.get(key));
  }
}
