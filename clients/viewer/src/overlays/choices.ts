const KEY = "sinew.overlays";

function load(): string[] {
  try {
    return (localStorage.getItem(KEY) ?? "").split(" ").filter(Boolean);
  } catch {
    return [];
  }
}

/** The ids of the overlays that are on. */
const chosen = new Set(load());

export function isChosen(id: string): boolean {
  return chosen.has(id);
}

export function choose(id: string, on: boolean): void {
  if (on) chosen.add(id);
  else chosen.delete(id);
  try {
    localStorage.setItem(KEY, [...chosen].join(" "));
  } catch {
    // A browser that stores nothing keeps the choice until the page is left.
  }
}
