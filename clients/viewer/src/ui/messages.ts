import { byId, setText } from "./dom.ts";

const TOAST_MS = 5000;
/** These need a connection. */
const CONTROLS = ["actor-section", "robot-section", "target-section", "timeline", "pendant", "open"];

let toastTimer: number | undefined;

/** The server's messages are clauses; the page shows sentences. */
export function sentence(problem: unknown): string {
  const text = problem instanceof Error ? problem.message : String(problem);
  return text.charAt(0).toUpperCase() + text.slice(1) + (/[.!?…]$/.test(text) ? "" : ".");
}

/** Tells of something that did not work, for a few seconds. */
export function showToast(problem: unknown): void {
  const toast = byId("toast");
  toast.hidden = false;
  setText(toast, sentence(problem));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(hideToast, TOAST_MS);
}

/** For when what it tells of is over. */
export function hideToast(): void {
  byId("toast").hidden = true;
}

/** Says in the middle of the stage why there is nothing to see, or with "" stops saying so. */
export function showNotice(text: string): void {
  const notice = byId("notice");
  notice.hidden = text === "";
  setText(notice, text);
}

/** Shows what is wrong with a file that was saved, until "" says that it is mended. */
export function showFault(text: string): void {
  const fault = byId("fault");
  fault.hidden = text === "";
  setText(fault, text);
}

export function showStatus(text: string, online: boolean): void {
  setText(byId("status"), text);
  document.body.classList.toggle("offline", !online);
  for (const id of CONTROLS) byId(id).inert = !online;
}
