import { byId } from "./dom.ts";

const STEPS: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1 };

function tabs(): HTMLElement[] {
  return [...byId("tabs").querySelectorAll<HTMLElement>("[role=tab]")];
}

/** Shows the panel's page of that id. A page gets the event "shown". */
export function showTab(page: string): void {
  for (const tab of tabs()) {
    const own = tab.getAttribute("aria-controls") ?? "";
    tab.setAttribute("aria-selected", String(own === page));
    tab.tabIndex = own === page ? 0 : -1;
    byId(own).hidden = own !== page;
  }
  byId(page).dispatchEvent(new Event("shown"));
}

export function installTabs(): void {
  const all = tabs();
  for (const [index, tab] of all.entries()) {
    tab.addEventListener("click", () => showTab(tab.getAttribute("aria-controls") ?? ""));
    tab.addEventListener("keydown", (event) => {
      const step = STEPS[event.key];
      if (!step) return;
      event.stopPropagation();
      const next = all[(index + step + all.length) % all.length];
      next?.click();
      next?.focus();
    });
  }
}
