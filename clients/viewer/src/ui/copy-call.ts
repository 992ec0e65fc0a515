import { DEFAULT_ADDRESS, type Method } from "sinew-client";
import { element, setText } from "./dom.ts";

/** A call, with all of its parameters, `room` among them. */
export interface PlainCall {
  method: Method;
  params: object;
}

/** JSON leaves these as they are, and a terminal may act on them or show the line in another order. */
const UNPRINTABLE = /[\u007f-\u009f\u2028-\u202e\u2066-\u2069]/g;

function jsonOf(value: object): string {
  const escaped = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(value).replace(UNPRINTABLE, escaped);
}

/** One word of a POSIX shell. */
function quoted(text: string): string {
  return /^[\w.:/-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}

function asCommand({ method, params }: PlainCall): string {
  const server = new URL(".", location.href).href.replace(/\/$/, "");
  const option = server === DEFAULT_ADDRESS ? [] : ["--server", server];
  return ["sinew", "call", method, jsonOf(params), ...option].map(quoted).join(" ");
}

/** Says whether it worked. A page on plain http has no `navigator.clipboard`, and copies the selection instead. */
export async function copyText(field: HTMLTextAreaElement | HTMLInputElement): Promise<boolean> {
  try {
    await navigator.clipboard.writeText(field.value);
    return true;
  } catch {
    field.focus();
    field.setSelectionRange(0, field.value.length);
    return document.execCommand("copy");
  }
}

function copyable(label: string, text: string, outcome: HTMLElement): HTMLElement {
  const field = element("textarea", "");
  Object.assign(field, { value: text, readOnly: true, rows: 4, ariaLabel: label });
  const copy = element("button", "plain-button", `Copy ${label}`);
  copy.addEventListener("click", async () => {
    const copied = await copyText(field);
    setText(outcome, copied ? `Copied the ${label}.` : "The browser did not let the page copy. The text is selected.");
  });
  return element("div", "copyable", field, copy);
}

/** Shows a call as JSON-RPC and as a command line, each with a button that copies it. */
export function showCall(call: PlainCall): void {
  const outcome = element("p", "quiet");
  outcome.setAttribute("role", "status");
  const close = element("button", "remove", "×");
  close.ariaLabel = "Close";
  const dialog = element(
    "dialog",
    "call-dialog",
    element("div", "row", element("strong", "", call.method), close),
    copyable("JSON-RPC", jsonOf({ jsonrpc: "2.0", id: 1, ...call }), outcome),
    copyable("command line", asCommand(call), outcome),
    outcome,
  );
  dialog.ariaLabel = `The call ${call.method}`;
  close.addEventListener("click", () => dialog.close());
  dialog.addEventListener("close", () => dialog.remove());
  // Keys that move about in the text must not steer an actor.
  dialog.addEventListener("keydown", (event) => event.stopPropagation());
  document.body.append(dialog);
  dialog.showModal();
  dialog.querySelector<HTMLElement>(".plain-button")?.focus();
}

/** Makes a control show its call on a right click, a long press or the menu key. */
export function offerCall(control: HTMLElement, callOf: () => PlainCall): void {
  control.addEventListener("contextmenu", (event) => {
    event.preventDefault();
    event.stopPropagation();
    showCall(callOf());
  });
}

/** A button that shows the call which does `what`. */
export function callButton(what: string, callOf: () => PlainCall): HTMLButtonElement {
  const button = element("button", "tool copy-call", "{}");
  button.title = "Copy as a JSON call";
  button.ariaLabel = `Copy ${what} as a JSON call`;
  button.addEventListener("click", () => showCall(callOf()));
  return button;
}
