import { byId } from "./dom.ts";

const STEPS: Record<string, number> = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };

function tabs(): HTMLElement[] {
  return [...byId("tabs").querySelectorAll<HTMLElement>("[role=tab]")];
}

function pageOf(tab: Element | undefined): string {
  return tab?.getAttribute("aria-controls") ?? "";
}

function setFolded(folded: boolean): void {
  byId("panel").classList.toggle("folded", folded);
  byId("fold").ariaExpanded = String(!folded);
}

/** Unfolds the panel, and shows its page of that id. A page gets the event "shown". */
function showTab(page: string): void {
  setFolded(false);
  for (const tab of tabs()) {
    const own = pageOf(tab);
    tab.ariaSelected = String(own === page);
    tab.tabIndex = own === page ? 0 : -1;
    byId(own).hidden = own !== page;
  }
  byId(page).dispatchEvent(new Event("shown"));
}

/** A folded panel's pages are all hidden, so they do no work. */
function toggleFold(): void {
  const page = pageOf(tabs().find((tab) => tab.ariaSelected === "true"));
  if (byId(page).hidden) {
    showTab(page);
  } else {
    byId(page).hidden = true;
    setFolded(true);
  }
}

export function installTabs(): void {
  byId("fold").addEventListener("click", toggleFold);
  const all = tabs();
  for (const [index, tab] of all.entries()) {
    tab.addEventListener("click", () => showTab(pageOf(tab)));
    tab.addEventListener("keydown", (event) => {
      const step = STEPS[event.key];
      if (!step) return;
      event.preventDefault();
      event.stopPropagation();
      const next = all[(index + step + all.length) % all.length];
      next?.click();
      next?.focus();
    });
  }
}
