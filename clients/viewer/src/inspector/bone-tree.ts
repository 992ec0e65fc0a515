import type { RigBone } from "sinew-client";
import { element, nameLabel } from "../ui/dom.ts";

/** Only this many rows are on the page at a time, however many bones there are. */
const WINDOW_ROWS = 40;
/** Of those, the ones above the first that is in view. */
const ROWS_ABOVE = 10;
const PAGE_ROWS = 8;
/** Deeper rows are indented no further than this, from the shallowest on the page. */
const DEEPEST_INDENT = 12;

interface Node {
  bone: RigBone;
  id: string;
  parent: Node | undefined;
  children: Node[];
  depth: number;
  /** Among its siblings, from 1. */
  position: number;
  folded: boolean;
}

/** A rig's bones as an ARIA tree. A search shows the bones that match as a flat list. */
export class BoneTree {
  readonly element: HTMLElement;
  readonly #search = element("input", "filter");
  readonly #tree = element("div", "bone-tree");
  readonly #sheet = element("div", "bone-sheet");
  readonly #noMatch = element("p", "empty", "No bone has that in its name or role.");
  readonly #roots: Node[] = [];
  readonly #nodes = new Map<string, Node>();
  readonly #onChoose: (bone: string) => void;
  #rows: Node[] = [];
  #drawn = new Map<Node, HTMLElement>();
  #selected: Node | undefined;

  /** `bones` has parents first. */
  constructor(bones: RigBone[], onChoose: (bone: string) => void) {
    this.#onChoose = onChoose;
    for (const [index, bone] of bones.entries()) {
      const parent = bone.parent === null ? undefined : this.#nodes.get(bones[bone.parent]?.name ?? "");
      const siblings = parent?.children ?? this.#roots;
      const depth = parent ? parent.depth + 1 : 0;
      const node = {
        bone,
        id: `bone-${index}`,
        parent,
        children: [],
        depth,
        position: siblings.length + 1,
        folded: false,
      };
      siblings.push(node);
      this.#nodes.set(bone.name, node);
    }

    Object.assign(this.#search, { type: "search", placeholder: "Search names and roles", ariaLabel: "Search bones" });
    this.#search.addEventListener("input", () => this.#searchChanged());
    this.#search.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" && event.key !== "ArrowDown") return;
      event.preventDefault();
      this.#choose(this.#rows[0]);
      this.#tree.focus();
    });
    Object.assign(this.#tree, { role: "tree", ariaLabel: "Bones", tabIndex: 0 });
    this.#sheet.role = "none";
    this.#tree.append(this.#sheet);
    this.#tree.addEventListener("scroll", () => this.#draw());
    this.#tree.addEventListener("keydown", (event) => this.#key(event));
    this.element = element("div", "", this.#search, this.#tree, this.#noMatch);
    this.#list();
  }

  /** Marks a bone and brings it into view, whoever chose it. */
  select(bone: string | null): void {
    const node = bone === null ? undefined : this.#nodes.get(bone);
    if (node === this.#selected) return;
    this.#selected = node;
    this.#reveal();
  }

  get #searching(): boolean {
    return this.#search.value.trim() !== "";
  }

  get #rowHeight(): number {
    return this.#sheet.offsetHeight / this.#rows.length || 1;
  }

  #choose(node: Node | undefined): void {
    if (!node) return;
    this.#onChoose(node.bone.name);
    this.select(node.bone.name);
  }

  #searchChanged(): void {
    this.#tree.scrollTop = 0;
    this.#reveal();
  }

  #reveal(): void {
    for (let above = this.#selected?.parent; above; above = above.parent) above.folded = false;
    this.#list();
    const index = this.#selected ? this.#rows.indexOf(this.#selected) : -1;
    if (index < 0) return;
    const tree = this.#tree;
    const top = index * this.#rowHeight;
    tree.scrollTop = Math.min(top, Math.max(tree.scrollTop, top + this.#rowHeight - tree.clientHeight));
    this.#draw();
  }

  /** Without recursion, as a chain may be thousands of bones long. */
  #list(): void {
    const words = this.#search.value.toLowerCase().split(/\s+/);
    const searching = this.#searching;
    this.#rows = [];
    const waiting = [...this.#roots].reverse();
    for (let node = waiting.pop(); node; node = waiting.pop()) {
      const text = `${node.bone.name} ${node.bone.role ?? ""}`.toLowerCase();
      if (words.every((word) => text.includes(word))) this.#rows.push(node);
      if (searching || !node.folded) for (const child of [...node.children].reverse()) waiting.push(child);
    }
    this.#sheet.style.setProperty("--rows", String(this.#rows.length));
    this.#noMatch.hidden = this.#rows.length > 0;
    this.#draw();
  }

  #draw(): void {
    const first = Math.max(0, Math.floor(this.#tree.scrollTop / this.#rowHeight) - ROWS_ABOVE);
    const shown = this.#rows.slice(first, first + WINDOW_ROWS);
    const shallowest = Math.min(...shown.map(({ depth }) => depth));
    const drawn = new Map(shown.map((node) => [node, this.#drawn.get(node) ?? this.#makeRow(node)]));
    for (const [node, row] of this.#drawn) if (!drawn.has(node)) row.remove();
    this.#drawn = drawn;
    for (const [offset, [node, row]] of [...drawn].entries()) {
      this.#describe(row, node, first + offset, shallowest);
      // A row that stays is not moved, which would end a touch that is scrolling by it.
      if (this.#sheet.children[offset] !== row) this.#sheet.insertBefore(row, this.#sheet.children[offset] ?? null);
    }
    if (this.#selected && drawn.has(this.#selected))
      this.#tree.setAttribute("aria-activedescendant", this.#selected.id);
    else this.#tree.removeAttribute("aria-activedescendant");
  }

  #describe(row: HTMLElement, node: Node, index: number, shallowest: number): void {
    const flat = this.#searching;
    row.style.setProperty("--index", String(index));
    row.style.setProperty("--depth", String(flat ? 0 : Math.min(node.depth - shallowest, DEEPEST_INDENT)));
    row.ariaLevel = String(flat ? 1 : node.depth + 1);
    row.ariaPosInSet = String(flat ? index + 1 : node.position);
    row.ariaSetSize = String((flat ? this.#rows : (node.parent?.children ?? this.#roots)).length);
    row.ariaSelected = String(node === this.#selected);
    row.ariaExpanded = flat || node.children.length === 0 ? null : String(!node.folded);
  }

  #makeRow(node: Node): HTMLElement {
    const { name, role } = node.bone;
    const twisty = element("span", "twisty");
    const row = element("div", "bone-row", twisty, nameLabel(name));
    if (role && role !== name) row.append(element("span", "name role", role));
    Object.assign(row, { id: node.id, role: "treeitem" });
    row.addEventListener("click", ({ target }) => {
      if (target === twisty && row.ariaExpanded) this.#fold(node, !node.folded);
      else this.#choose(node);
    });
    return row;
  }

  #fold(node: Node, folded: boolean): void {
    node.folded = folded;
    this.#list();
    if (this.#selected && !this.#rows.includes(this.#selected)) this.#choose(node);
  }

  #key(event: KeyboardEvent): void {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const rows = this.#rows;
    const node = this.#selected;
    const index = node ? rows.indexOf(node) : -1;
    const goTo = (wanted: number) => this.#choose(rows[Math.max(0, Math.min(wanted, rows.length - 1))]);
    const branch = node && !this.#searching && node.children.length > 0 ? node : undefined;
    const actions: Record<string, () => void> = {
      ArrowDown: () => goTo(index + 1),
      ArrowUp: () => goTo(index - 1),
      PageDown: () => goTo(index + PAGE_ROWS),
      PageUp: () => goTo(index - PAGE_ROWS),
      Home: () => goTo(0),
      End: () => goTo(rows.length),
      ArrowRight: () => (branch?.folded ? this.#fold(branch, false) : this.#choose(branch?.children[0])),
      ArrowLeft: () => {
        if (branch && !branch.folded) this.#fold(branch, true);
        else if (!this.#searching) this.#choose(node?.parent);
      },
    };
    const action = actions[event.key];
    if (action) {
      event.preventDefault();
      action();
    } else if (/^\S$/u.test(event.key)) {
      // The letter lands in the search, and must not steer an actor on its way.
      event.stopPropagation();
      this.#search.value = "";
      this.#search.focus();
    }
  }
}
