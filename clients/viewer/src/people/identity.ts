/** How this visitor shows to the others. It is kept in the browser, for every room of the server. */
export interface Identity {
  name: string;
  color: string;
}

/** Light enough for dark text on them, and far enough apart to tell people by. */
export const COLORS = new Map([
  ["Coral", "#ff8f7a"],
  ["Amber", "#ffc05c"],
  ["Lime", "#b9e45f"],
  ["Jade", "#5fdc9a"],
  ["Sky", "#6cc7ff"],
  ["Iris", "#a9a2ff"],
  ["Orchid", "#e79bf2"],
  ["Rose", "#ff9ec4"],
]);
const ANIMALS = [
  "Otter",
  "Heron",
  "Lynx",
  "Marten",
  "Gecko",
  "Ibex",
  "Finch",
  "Tapir",
  "Newt",
  "Wren",
  "Stoat",
  "Okapi",
];
export const LONGEST_NAME = 40;

function pick<T>(choices: T[]): T {
  return choices[Math.floor(Math.random() * choices.length)] as T;
}

type Shelf = "localStorage" | "sessionStorage";

/** For a browser that refuses storage, as some do in a frame. */
const unstored = new Map<string, string>();

function recall(shelf: Shelf, item: string): string | null {
  try {
    return window[shelf].getItem(item);
  } catch {
    return unstored.get(item) ?? null;
  }
}

function store(shelf: Shelf, item: string, value: string): string {
  try {
    window[shelf].setItem(item, value);
  } catch {
    unstored.set(item, value);
  }
  return value;
}

export function saveIdentity({ name, color }: Identity): void {
  store("localStorage", "sinew.name", name);
  store("localStorage", "sinew.color", color);
}

/** A first visit gets a colour that is not `taken`, if there is one, and a name to go with it. */
export function loadIdentity(taken: string[]): Identity {
  const [name, color] = [recall("localStorage", "sinew.name"), recall("localStorage", "sinew.color")];
  if (name && color && /^#[0-9a-f]{6}$/.test(color)) return { name: name.slice(0, LONGEST_NAME), color };
  const free = [...COLORS].filter(([, each]) => !taken.includes(each));
  const [word, chosen] = pick(free.length > 0 ? free : [...COLORS]);
  const identity = { name: `${word} ${pick(ANIMALS)}`, color: chosen };
  saveIdentity(identity);
  return identity;
}

export function renewKey(): string {
  return store("sessionStorage", "sinew.key", crypto.getRandomValues(new Uint32Array(4)).join("-"));
}

/** The secret by which this tab takes its place back, after a lost connection or a reload. */
export function tabKey(): string {
  return recall("sessionStorage", "sinew.key") ?? renewKey();
}
