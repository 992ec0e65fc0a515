// The page's token. It comes in the link's fragment, which no server or proxy sees, and stays with the tab.

const ROOT = new URL(".", location.href).href;
const KEY = `sinew.token ${location.pathname}`;

/** The frames of a tab would share what is kept, and their addresses are not on show anyway. */
const isFramed = window.top !== window;

/** A browser may be set to keep nothing, and then the token lasts until the page is left. */
function withStorage<T>(use: (storage: Storage) => T): T | null {
  try {
    return isFramed ? null : use(sessionStorage);
  } catch {
    return null;
  }
}

/** Not by URLSearchParams alone, for which a plus sign is a space. */
function inFragment(): string | null {
  return new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B")).get("token");
}

function takeToken(): string | undefined {
  const given = inFragment();
  if (given === null) return withStorage((storage) => storage.getItem(KEY)) || undefined;
  withStorage((storage) => storage.setItem(KEY, given));
  if (!isFramed) history.replaceState(null, "", location.pathname + location.search);
  return given.trim() || undefined;
}

export const token = takeToken();

// A link that differs only in its fragment loads no page.
window.addEventListener("hashchange", () => inFragment() !== null && location.reload());

/** Starts the page again with this one, or with "" for none. */
export function changeToken(next: string): void {
  if (withStorage((storage) => storage.setItem(KEY, next)) === null)
    location.hash = `token=${encodeURIComponent(next)}`;
  else location.reload();
}

/** A model may name any address, and only this page's own server is shown the token. */
export function fetchWithToken(url: URL): Promise<Response> {
  return fetch(url, token && url.href.startsWith(ROOT) ? { headers: { Authorization: `Bearer ${token}` } } : {});
}

/** For when the server will not let this page in. */
export function refusalInWords(): string {
  return token ? "This token is wrong, or was withdrawn." : "This server needs a token.";
}
