import type { Schema } from "sinew-client";
import { callButton, type PlainCall } from "../../ui/copy-call.ts";
import { element } from "../../ui/dom.ts";
import { Complaint, plainButton } from "../parts.ts";
import { Field, Form } from "./field.ts";
import { helpOf, type Value } from "./schema.ts";
import { membersOf, type Slot } from "./slot.ts";
import type { Context } from "./widget.ts";

export interface DraftPlan {
  /** Such as "New solver". */
  title: string;
  schema: Schema;
  first: Value;
  /** Takes the draft's value, as what may be picked can depend on it. */
  contextFor(value: () => Value): Context;
  /** If given, only these members show until more are asked for. */
  main?: string[];
  callFor(value: Value): PlainCall;
  submit(value: Value): Promise<unknown>;
  onClose(): void;
}

/** A thing that is filled in on this page alone, and then added with one call. */
class Draft {
  readonly element = element("div", "draft");
  readonly #plan: DraftPlan;
  readonly #forms: (Form | Field)[];
  readonly #complaint = new Complaint();
  #value: Value;
  #submitting = false;

  constructor(plan: DraftPlan) {
    const { title, schema, callFor } = plan;
    this.#plan = plan;
    this.#value = plan.first;
    this.#forms = this.#makeForms();
    const [first, rest] = this.#forms.map((form) => form.element);
    const more =
      rest && element("details", "more", element("summary", "row", element("span", "", "More settings")), rest);
    const add = plainButton("Add", () => void this.#submit());
    add.classList.add("primary");
    const copy = callButton(title.toLowerCase(), () => callFor(this.#value));
    const actions = element("div", "actions", copy, plainButton("Cancel", plan.onClose), add);
    Object.assign(this.element, { role: "group", ariaLabel: title });
    const help = schema.properties && schema.description ? element("p", "help", helpOf(schema)) : "";
    this.element.append(element("h3", "", title), help, first ?? "", more ?? "", this.#complaint.element, actions);
    this.refresh();
  }

  refresh(): void {
    for (const form of this.#forms) form.refresh();
  }

  /** For when it has been put on the page. */
  focus(): void {
    this.element.querySelector<HTMLElement>("input, select")?.focus({ preventScroll: true });
    this.element.scrollIntoView({ block: "nearest" });
  }

  #makeForms(): (Form | Field)[] {
    const { schema, main, callFor, contextFor } = this.#plan;
    const slot: Slot = {
      get: () => this.#value,
      callFor,
      set: async (make) => {
        this.#value = make();
        this.refresh();
      },
    };
    const context = { ...contextFor(slot.get), drafting: true };
    if (!schema.properties) return [new Field(schema["x-kind"] ?? "value", schema, slot, context, "required")];
    const all = Object.keys(schema.properties);
    const rest = all.filter((key) => main && !main.includes(key));
    const groups = rest.length > 0 ? [main, rest] : [all];
    return groups.map((keys) => new Form(schema, membersOf(slot, schema), context, keys));
  }

  async #submit(): Promise<void> {
    if (this.#submitting) return;
    this.#submitting = true;
    const added = await this.#complaint.about(this.#plan.submit(this.#value));
    this.#submitting = false;
    if (added) this.#plan.onClose();
  }
}

/** Where a draft opens, in place of the control that opens it. */
export class DraftPlace {
  readonly element: HTMLElement;
  readonly #opener: HTMLElement;
  #draft: Draft | null = null;

  constructor(opener: HTMLElement) {
    this.#opener = opener;
    this.element = element("div", "adder", opener);
  }

  open(plan: Omit<DraftPlan, "onClose">): void {
    this.#draft = new Draft({ ...plan, onClose: () => this.#close() });
    this.element.replaceChildren(this.#draft.element);
    this.#draft.focus();
  }

  refresh(): void {
    this.#draft?.refresh();
  }

  #close(): void {
    const hadFocus = this.element.contains(document.activeElement);
    this.#draft = null;
    this.element.replaceChildren(this.#opener);
    if (hadFocus) this.#opener.focus({ preventScroll: true });
  }
}
