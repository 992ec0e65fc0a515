import { element } from "../../ui/dom.ts";
import { inWords, type Value } from "./schema.ts";
import { typedField } from "./typed.ts";
import type { Host, Widget } from "./widget.ts";

/** A longer list is filled in only when it is about to be opened. */
const EAGER_OPTIONS = 200;

export type Choice = [text: string, value: Value];

/** A drop-down list whose choices may change. It also lists a value that is not among them. */
export class Chooser {
  readonly element = element("select", "");
  #choices: Choice[] = [];
  #listed: Choice[] = [];
  #value: Value;
  #wanted = false;

  constructor(label: string, onChoose: (value: Value) => void) {
    const select = this.element;
    select.ariaLabel = label;
    select.addEventListener("change", () => onChoose(this.#listed[select.selectedIndex]?.[1]));
    for (const type of ["pointerdown", "focus"]) {
      select.addEventListener(type, () => {
        this.#wanted = true;
        this.show(this.#choices, this.#value);
      });
    }
    select.addEventListener("keydown", (event) => {
      // The keys that move through the list must not steer an actor.
      event.stopPropagation();
      // On a closed list, an arrow would choose each entry that it passes.
      if (!event.key.startsWith("Arrow") || !select.showPicker) return;
      event.preventDefault();
      select.showPicker();
    });
  }

  show(choices: Choice[], value: Value): void {
    const unchanged = value === this.#value;
    this.#choices = choices;
    this.#value = value;
    const current = choices.find((choice) => choice[1] === value) ?? [value === undefined ? "" : String(value), value];
    const offered = this.#wanted || choices.length <= EAGER_OPTIONS ? choices : [];
    const listed: Choice[] = offered.includes(current) ? offered : [current, ...offered];
    const known = this.#listed;
    const relist = listed.length !== known.length || listed.some(([text], index) => text !== known[index]?.[0]);
    if (relist) this.element.replaceChildren(...listed.map(([text]) => element("option", "", text)));
    this.#listed = listed;
    const index = listed.indexOf(current);
    // Setting it again would move the highlight in a list that is open.
    if (relist || !unchanged || this.element.selectedIndex !== index) this.element.selectedIndex = index;
    this.element.title = current[0];
  }
}

export function named(names: Iterable<string>): Choice[] {
  return Array.from(names, (name) => [name, name]);
}

/** The choice of no value, unless there is a default that says what that means. */
function absence({ required, schema }: Host, value: Value): Choice[] {
  if (required) return value === undefined ? [["Choose…", undefined]] : [];
  if (schema.default !== undefined) return [];
  return [[/by default/i.test(schema.description ?? "") || schema.type === "boolean" ? "auto" : "none", undefined]];
}

function fixedChoices(host: Host, choices: Choice[]): Widget {
  const chooser = new Chooser(host.label, (value) => host.propose(value));
  return { inline: chooser.element, show: (value) => chooser.show([...absence(host, value), ...choices], value) };
}

export function choiceWidget(host: Host): Widget {
  return fixedChoices(host, host.schema.enum?.map((choice) => [inWords(choice), choice]) ?? []);
}

export function toggleWidget(host: Host): Widget {
  if (!host.required && host.schema.default === undefined) {
    return fixedChoices(host, [
      ["on", true],
      ["off", false],
    ]);
  }
  const input = element("input", "switch");
  Object.assign(input, { type: "checkbox", ariaLabel: host.label });
  input.addEventListener("change", () => host.propose(input.checked));
  return {
    inline: input,
    show(value) {
      input.checked = value === true;
    },
  };
}

/** Picks one of the names of a kind, such as a clip. */
export function nameWidget(host: Host, kind: string): Widget {
  const chooser = new Chooser(host.label, (value) => host.propose(value));
  return {
    inline: chooser.element,
    show: (value) => chooser.show([...absence(host, value), ...named(host.context.names(kind))], value),
  };
}

export function boneWidget(host: Host): Widget {
  const picker = nameWidget(host, "bone");
  const take = element("button", "tool take", "◎");
  take.ariaLabel = `Use the selected bone as ${host.label}`;
  take.addEventListener("click", () => host.propose(host.context.offer().bone));
  return {
    inline: element("div", "picker", take, picker.inline as HTMLElement),
    show(value) {
      const { bone } = host.context.offer();
      take.hidden = bone === null;
      take.title = `Use ${bone}`;
      picker.show(value);
    },
  };
}

/** Picks a target, or names a new one, which the server then creates. */
export function targetWidget(host: Host): Widget {
  const NEW = true;
  const name = element("input", "text");
  Object.assign(name, { hidden: true, placeholder: "Its name", ariaLabel: `New name for ${host.label}` });
  const chooser = new Chooser(host.label, (value) => {
    name.hidden = value !== NEW;
    if (value === NEW) name.focus();
    else host.propose(value);
  });
  const finish = () => {
    if (name.hidden) return;
    const given = name.value;
    Object.assign(name, { hidden: true, value: "" });
    if (given) host.propose(given);
    else show(host.slot.get() ?? undefined);
  };
  name.addEventListener("blur", finish);
  name.addEventListener("keydown", (event) => {
    if (event.key === "Escape") name.value = "";
    if (event.key !== "Enter" && event.key !== "Escape") return;
    event.preventDefault();
    chooser.element.focus();
  });
  function show(value: Value): void {
    const names = host.context.names("target");
    const coming: Choice[] = typeof value === "string" && !names.includes(value) ? [[`${value} (new)`, value]] : [];
    chooser.show(
      [...absence(host, value), ...coming, ...named(names), ["New target…", NEW]],
      name.hidden ? value : NEW,
    );
  }
  return { inline: chooser.element, below: name, show };
}

/** Text as it is, and any value that no other widget knows as JSON. */
export function textWidget(host: Host): Widget {
  const plain = host.schema.type === "string";
  const input = element("input", "text");
  input.ariaLabel = host.label;
  const showText = typedField(input, () => {
    if (input.value === "") return host.propose(undefined);
    try {
      host.propose(plain ? input.value : JSON.parse(input.value));
    } catch {
      host.refuse("that is not JSON");
    }
  });
  return {
    inline: input,
    show: (value) => showText(value === undefined || plain ? String(value ?? "") : JSON.stringify(value)),
  };
}
