import type { Method } from "sinew-client";
import { type PlainCall, showCall } from "../ui/copy-call.ts";
import { arrange, element, setText } from "../ui/dom.ts";

const MAX_ENTRIES = 30;
/** A call like one that was made this recently takes its place, so that a drag is one entry. */
const RUN_MS = 1000;
/** These tie a person to a connection, and would do nothing on another. The first also holds the person's key. */
const UNLISTED: Method[] = ["room.enter", "room.leave"];

interface Entry {
  call: PlainCall;
  kind: string;
  count: number;
  at: number;
  row?: HTMLElement;
}

/** What a call is about: all but its numbers. */
function kindOf(call: PlainCall): string {
  return JSON.stringify(call, (_, value) => (typeof value === "number" ? 0 : value));
}

function summaryOf({ params }: PlainCall): string {
  const short = (_: string, value: unknown) => (typeof value === "number" ? Number(value.toPrecision(3)) : value);
  const { room: _room, ...rest } = params as Record<string, unknown>;
  const words = ([key, value]: [string, unknown]) =>
    typeof value === "string" ? value : `${key} ${JSON.stringify(value, short)}`;
  return Object.entries(rest).map(words).join(", ");
}

function makeRow(entry: Entry): HTMLElement {
  const row = element("button", "logged", element("span", "", entry.call.method));
  row.append(element("span", "quiet"), element("span", "name quiet"));
  row.title = "Copy as a JSON call";
  row.addEventListener("click", () => showCall(entry.call));
  return row;
}

/** The last calls with which this page changed something, the newest first. */
export class CallLog {
  readonly element = element("div", "call-log");
  readonly #none = element("p", "empty", "Whatever you change on this page is listed here, as the call that did it.");
  readonly #entries: Entry[] = [];

  get count(): number {
    return this.#entries.length;
  }

  add(method: Method, given: unknown): void {
    if (UNLISTED.includes(method)) return;
    // A call with the time at which it was `sent` would be too old by the time that it was pasted.
    const { sent: _sent, ...params } = JSON.parse(JSON.stringify(given ?? {}));
    const call = { method, params };
    const [kind, at] = [kindOf(call), performance.now()];
    const run = this.#entries.find((entry, index) => entry.kind === kind && (index === 0 || at - entry.at < RUN_MS));
    if (run) Object.assign(run, { call, at, count: run.count + 1 });
    else this.#entries.unshift({ call, kind, at, count: 1 });
    this.#entries.splice(MAX_ENTRIES);
  }

  refresh(): void {
    const rows = this.#entries.map((entry) => {
      entry.row ??= makeRow(entry);
      const [, count, summary] = entry.row.children;
      setText(count as HTMLElement, entry.count > 1 ? `× ${entry.count}` : "");
      setText(summary as HTMLElement, summaryOf(entry.call));
      return entry.row;
    });
    arrange(this.element, rows.length > 0 ? rows : [this.#none]);
  }
}
