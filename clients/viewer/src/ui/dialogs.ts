import { byId } from "./dom.ts";

/** The page's own dialogs close by their ×, by Escape, and by a click beside them. */
export function installDialogs(): void {
  for (const dialog of document.querySelectorAll<HTMLDialogElement>("dialog.dialog")) {
    dialog.querySelector(".close")?.addEventListener("click", () => dialog.close());
    dialog.addEventListener("click", ({ target }) => target === dialog && dialog.close());
    // Keys that scroll a dialog must not steer an actor.
    dialog.addEventListener("keydown", (event) => event.stopPropagation());
  }
}

export function showDialog(id: string): void {
  const dialog = byId(id) as HTMLDialogElement;
  if (!dialog.open) dialog.showModal();
}
