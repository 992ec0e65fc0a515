import type { Schema } from "sinew-client";
import { callButton, offerCall } from "../../ui/copy-call.ts";
import { element, setText } from "../../ui/dom.ts";
import { Complaint, toolButton } from "../parts.ts";
import { boneWidget, choiceWidget, nameWidget, targetWidget, textWidget, toggleWidget } from "./choices.ts";
import { listWidget, mapWidget, objectWidget } from "./groups.ts";
import { numberWidget, pointWidget, rotationWidget, vectorWidget } from "./numbers.ts";
import { applies, helpOf, inWords, same, type Value } from "./schema.ts";
import type { Members, Slot } from "./slot.ts";
import type { Context, Host, Widget } from "./widget.ts";

/** The server announces what changes often only ten times a second, so its answer may come before the news. */
const NEWS_MS = 150;

let fieldCount = 0;

function widgetFor(host: Host): Widget {
  const { schema } = host;
  const byKind: Record<string, (host: Host) => Widget> = {
    bone: boneWidget,
    clip: () => nameWidget(host, "clip"),
    target: targetWidget,
    vector: vectorWidget,
    quaternion: rotationWidget,
    point: pointWidget,
    boolean: toggleWidget,
    number: numberWidget,
    integer: numberWidget,
    array: listWidget,
    object: schema.properties ? objectWidget : mapWidget,
  };
  const make = byKind[schema["x-kind"] ?? String(schema.type)];
  if (make) return make(host);
  if (schema.enum) return choiceWidget(host);
  return schema["x-names"] ? nameWidget(host, schema["x-names"]) : textWidget(host);
}

/** An `item` of a list or a map is removed where another value is reset. */
export type Presence = "required" | "optional" | "item";

/** One value with its label, help and tools. It shows the true value, except while the user is changing it. */
export class Field implements Host {
  readonly element = element("div", "field");
  readonly label: string;
  readonly schema: Schema;
  readonly slot: Slot;
  readonly context: Context;
  readonly required: boolean;
  readonly #widget: Widget;
  readonly #isGroup: boolean;
  readonly #reset: HTMLButtonElement;
  readonly #complaint = new Complaint();
  #unsent: { value: Value } | null = null;
  #sending = false;
  #held = false;

  constructor(label: string, schema: Schema, slot: Slot, context: Context, presence: Presence) {
    this.label = label;
    // Of a value that has a short form, the full one.
    this.schema = { ...schema.anyOf?.[0], ...schema };
    this.slot = slot;
    this.context = context;
    this.required = presence !== "optional";
    this.#widget = widgetFor(this);
    this.#isGroup = !this.schema["x-kind"] && ["array", "object"].includes(String(this.schema.type));
    const [symbol, verb] = presence === "item" ? ["×", "Remove"] : ["↺", "Reset"];
    this.#reset = toolButton(symbol, `${verb} ${label}`, () => this.propose(undefined));
    this.#reset.classList.add("reset");
    this.#reset.hidden = presence === "required";
    offerCall(this.#reset, () => slot.callFor(undefined));
    this.#build();
  }

  refresh(): void {
    const value = this.slot.get() ?? undefined;
    const isDefault = value === undefined || same(value, this.schema.default);
    this.#reset.ariaDisabled = String(!this.required && isDefault);
    if (this.#isGroup || !(this.#held || this.#sending)) this.#widget.show(value ?? this.schema.default);
  }

  propose(value: Value): void {
    this.#complaint.clear();
    this.#unsent = { value };
    if (!this.#sending) void this.#sendAll();
  }

  hold(held: boolean): void {
    this.#held = held;
    if (!held) this.refresh();
  }

  refuse(problem: unknown): void {
    this.#complaint.show(problem);
    this.refresh();
  }

  #build(): void {
    const { inline, below } = this.#widget;
    const help = element("p", "help", helpOf(this.schema));
    Object.assign(help, { id: `help-${++fieldCount}`, hidden: true });
    const name = element(help.textContent ? "button" : "span", "name label", this.label);
    name.title = help.textContent || this.label;
    if (help.textContent) {
      // Not a stop for Tab, as the inputs are described by the same words.
      Object.assign(name, { tabIndex: -1, ariaLabel: `About ${this.label}` });
      name.addEventListener("click", () => help.toggleAttribute("hidden"));
    }
    const unit = element("span", "unit");
    setText(unit, this.schema["x-kind"] === "quaternion" ? "degrees" : (this.schema["x-unit"] ?? ""));
    const head = element("div", "field-head", name, unit, this.#reset, inline ?? "");
    if (!this.context.drafting) head.append(callButton(this.label, () => this.slot.callFor(this.slot.get())));
    this.element.append(head, below ?? "", this.#complaint.element, help);
    if (this.#isGroup) Object.assign(this.element, { role: "group", ariaLabel: this.label });
    for (const input of this.element.querySelectorAll(":is(input, select):not([aria-describedby])")) {
      input.setAttribute("aria-describedby", help.id);
    }
  }

  /** One call at a time and at most one a frame, always with the last value. */
  async #sendAll(): Promise<void> {
    this.#sending = true;
    while (this.#unsent) {
      const { value } = this.#unsent;
      const before = this.slot.get();
      this.#unsent = null;
      try {
        await this.slot.set(() => value);
        this.#complaint.clear();
        const awaited = !this.#unsent && !this.#held && !same(value, before) && same(this.slot.get(), before);
        if (awaited) await new Promise((resolve) => setTimeout(resolve, NEWS_MS));
      } catch (error) {
        this.#complaint.show(error);
      }
      if (!this.context.drafting) await new Promise(requestAnimationFrame);
    }
    this.#sending = false;
    this.refresh();
  }
}

/** A field for each member of an object, or for those of `keys`. One that does not count at present is hidden. */
export class Form {
  readonly element = element("div", "form");
  readonly #members: Members;
  readonly #fields: Field[];

  constructor({ properties = {}, required = [] }: Schema, members: Members, context: Context, keys?: string[]) {
    this.#members = members;
    this.#fields = (keys ?? Object.keys(properties)).map((key) => {
      const presence = required.includes(key) ? "required" : "optional";
      return new Field(inWords(key), properties[key] ?? {}, members.slot(key), context, presence);
    });
    this.element.append(...this.#fields.map((field) => field.element));
  }

  refresh(): void {
    for (const field of this.#fields) {
      field.element.hidden = !applies(field.schema, this.#members.values());
      if (!field.element.hidden) field.refresh();
    }
  }
}
