import type { Schema } from "sinew-client";
import type { PlainCall } from "../../ui/copy-call.ts";
import { asList, asValues, pruned, type Value, type Values } from "./schema.ts";

/** Where a control's value lives. */
export interface Slot {
  get(): Value;
  callFor(value: Value): PlainCall;
  /** `make` runs when the change has its turn, so that it builds on those before. Rejects if it is refused. */
  set(make: () => Value): Promise<unknown>;
}

/** Values by name, such as a solver's parameters. */
export interface Members {
  values(): Values;
  slot(key: string): Slot;
}

/** The members of a thing on the server, each of which a call changes. Its changes go one at a time. */
export function remoteMembers(
  values: () => Values,
  callFor: (key: string, value: Value) => PlainCall,
  send: (call: PlainCall) => Promise<unknown>,
): Members {
  let last: Promise<unknown> = Promise.resolve();
  const slot = (key: string): Slot => ({
    get: () => values()[key],
    callFor: (value) => callFor(key, value),
    set(make) {
      const answer = last.then(() => send(callFor(key, make())));
      last = answer.catch(() => {});
      return answer;
    },
  });
  return { values, slot };
}

/** A part of a value, which is sent by sending the whole. */
function partOf(whole: Slot, get: () => Value, wholeWith: (part: Value) => Value): Slot {
  return {
    get,
    callFor: (part) => whole.callFor(wholeWith(part)),
    set: (make) => whole.set(() => wholeWith(make())),
  };
}

export function membersOf(object: Slot, schema: Schema): Members {
  const values = () => asValues(object.get());
  const slot = (key: string) =>
    partOf(
      object,
      () => values()[key],
      // A member that did not count is described as 0, which is no value to start from once it does.
      (value) => pruned(schema, { ...pruned(schema, values()), [key]: value }),
    );
  return { values, slot };
}

/** Setting it to `undefined` takes it out of the list. With its last item, the list goes too. */
export function itemOf(list: Slot, index: number): Slot {
  const items = () => asList(list.get());
  function listWith(value: Value): Value {
    const changed = [...items().slice(0, index), ...(value === undefined ? [] : [value]), ...items().slice(index + 1)];
    return changed.length > 0 ? changed : undefined;
  }
  return partOf(list, () => items()[index], listWith);
}
