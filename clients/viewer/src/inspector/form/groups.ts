// Widgets for values that hold others: objects, lists and maps.

import type { Schema } from "sinew-client";
import { arrange, element } from "../../ui/dom.ts";
import { plainButton } from "../parts.ts";
import { Chooser, named } from "./choices.ts";
import { DraftPlace } from "./draft.ts";
import { Field, Form } from "./field.ts";
import { asList, asValues, seed, type Value } from "./schema.ts";
import { itemOf, membersOf, type Slot } from "./slot.ts";
import type { Host, Widget } from "./widget.ts";

/** Gives `slot` a first value. One that the server might refuse as it is, is drafted first. */
function add(host: Host, place: DraftPlace, title: string, schema: Schema, slot: () => Slot): void {
  const { context } = host;
  const first = seed(schema, context.offer()) ?? null;
  const submit = (value: Value) => slot().set(() => value);
  if (context.drafting || schema.required?.length === 0) {
    submit(first).catch((error) => host.refuse(error));
    return;
  }
  place.open({ title, schema, first, contextFor: () => context, callFor: (value) => slot().callFor(value), submit });
}

export function objectWidget(host: Host): Widget {
  const { label, schema, slot, context } = host;
  const form = new Form(schema, membersOf(slot, schema), context);
  const place = new DraftPlace(plainButton(`Set ${label}`, () => add(host, place, `New ${label}`, schema, () => slot)));
  return {
    below: element("div", "nested", form.element, place.element),
    show(value) {
      form.element.hidden = value === undefined && Boolean(schema.required?.length);
      place.element.hidden = !form.element.hidden;
      form.refresh();
      place.refresh();
    },
  };
}

export function listWidget(host: Host): Widget {
  const { label, slot, context } = host;
  const { items = {}, minItems = 0, maxItems = Infinity } = host.schema;
  const list = element("div", "");
  const fields: Field[] = [];
  const last = () => itemOf(slot, asList(slot.get()).length);
  const place = new DraftPlace(plainButton(`Add to ${label}`, () => add(host, place, `New in ${label}`, items, last)));
  return {
    below: element("div", "nested", list, place.element),
    show(value) {
      const { length } = asList(value);
      for (const field of fields.splice(length)) field.element.remove();
      while (fields.length < length) {
        const presence = minItems === maxItems ? "required" : "item";
        const field = new Field(`${label} ${fields.length + 1}`, items, itemOf(slot, fields.length), context, presence);
        fields.push(field);
        list.append(field.element);
      }
      for (const field of fields) field.refresh();
      place.element.hidden = length >= maxItems;
      place.refresh();
    },
  };
}

export function mapWidget(host: Host): Widget {
  const { label, schema, slot, context } = host;
  const inner = typeof schema.additionalProperties === "object" ? schema.additionalProperties : {};
  const members = membersOf(slot, {});
  const list = element("div", "");
  let fields = new Map<string, Field>();
  const kind = schema["x-names"];
  const addKey = (key: string) => add(host, place, `${key} in ${label}`, inner, () => members.slot(key));

  const chooser = new Chooser(`Add to ${label}`, (key) => {
    chooser.element.selectedIndex = 0;
    if (typeof key === "string") addKey(key);
  });
  // For keys of which the schema does not say what they name.
  const name = element("input", "text");
  Object.assign(name, { placeholder: "Add a name…", ariaLabel: `Add to ${label}` });
  name.addEventListener("change", () => {
    const key = name.value;
    name.value = "";
    if (key) addKey(key);
  });
  const place = new DraftPlace(kind ? chooser.element : name);

  return {
    below: element("div", "nested", list, place.element),
    show(value) {
      const fieldFor = (key: string) => fields.get(key) ?? new Field(key, inner, members.slot(key), context, "item");
      fields = new Map(Object.keys(asValues(value)).map((key) => [key, fieldFor(key)]));
      arrange(
        list,
        Array.from(fields.values(), (field) => field.element),
      );
      for (const field of fields.values()) field.refresh();
      const free = kind ? context.names(kind).filter((key) => !fields.has(key)) : [];
      chooser.show([[`Add a ${kind}…`, undefined], ...named(free)], undefined);
      place.refresh();
    },
  };
}
