// Small pieces that the inspector's sections share.

import { element, setText } from "../ui/dom.ts";
import { sentence } from "../ui/messages.ts";

/** One with `aria-disabled` does nothing, but unlike a disabled one it keeps the focus. */
export function toolButton(symbol: string, label: string, onClick: () => void): HTMLButtonElement {
  const button = element("button", "tool", symbol);
  Object.assign(button, { title: label, ariaLabel: label });
  button.addEventListener("click", () => button.ariaDisabled === "true" || onClick());
  return button;
}

export function plainButton(text: string, onClick: () => void): HTMLButtonElement {
  const button = element("button", "plain-button", text);
  button.addEventListener("click", onClick);
  return button;
}

/** Why something did not work, in words beside the control that tried it. */
export class Complaint {
  readonly element = element("p", "complaint");

  constructor() {
    this.element.role = "alert";
  }

  show(problem: unknown): void {
    setText(this.element, sentence(problem));
  }

  clear(): void {
    setText(this.element, "");
  }

  /** Says whether the attempt worked. */
  async about(attempt: Promise<unknown>): Promise<boolean> {
    this.clear();
    try {
      await attempt;
      return true;
    } catch (error) {
      this.show(error);
      return false;
    }
  }
}

/** Cards still unfold, so that their settings can be read. */
export function showAsReadOnly(cards: HTMLElement, readOnly: boolean): void {
  cards.classList.toggle("read-only", readOnly);
  for (const body of cards.querySelectorAll<HTMLElement>(".card-body")) body.inert = readOnly;
}

/** Whether each section was left open, by its title. This outlasts connections. */
const leftOpen = new Map<string, boolean>();

/** A heading that unfolds to its body. */
export class Section {
  readonly element: HTMLDetailsElement;
  readonly body = element("div", "");
  readonly #count = element("span", "quiet");

  constructor(title: string, open: boolean, onToggle: () => void) {
    this.element = element(
      "details",
      "part",
      element("summary", "row", element("span", "", title), this.#count),
      this.body,
    );
    Object.assign(this.element, { open: leftOpen.get(title) ?? open, ariaLabel: title });
    this.element.addEventListener("toggle", () => {
      leftOpen.set(title, this.element.open);
      onToggle();
    });
  }

  showCount(count: number): void {
    setText(this.#count, String(count));
  }
}

/** A row of a stack, which unfolds to a form. The form is made when it is first wanted. */
export class Card {
  readonly element: HTMLElement;
  readonly head: HTMLElement;
  readonly complaint = new Complaint();
  readonly #name = element("span", "name");
  readonly #note = element("span", "name quiet");
  readonly #fold = element("button", "fold", this.#name, this.#note);
  readonly #body = element("div", "card-body");
  readonly #makeBody: (body: HTMLElement) => { refresh(): void };
  #form: { refresh(): void } | undefined;

  constructor(label: string, makeBody: (body: HTMLElement) => { refresh(): void }) {
    this.#makeBody = makeBody;
    this.head = element("div", "card-head", this.#fold);
    this.element = element("div", "card", this.head, this.complaint.element, this.#body);
    Object.assign(this.element, { role: "group", ariaLabel: label });
    this.#fold.addEventListener("click", () => this.unfold(Boolean(this.#body.hidden)));
    this.unfold(false);
  }

  unfold(open: boolean): void {
    this.#body.hidden = !open;
    this.#fold.ariaExpanded = String(open);
    this.#refreshBody();
  }

  /** Brings it to the user, who has just added it. */
  present(): void {
    this.unfold(true);
    this.#fold.focus({ preventScroll: true });
    this.element.scrollIntoView({ block: "nearest" });
  }

  show(name: string, note: string): void {
    setText(this.#name, name);
    setText(this.#note, note);
    this.#fold.title = name;
    this.#refreshBody();
  }

  #refreshBody(): void {
    if (this.#body.hidden) return;
    this.#form ??= this.#makeBody(this.#body);
    this.#form.refresh();
  }
}
