// The page's token. It comes in the link's fragment, which no server or proxy sees, and stays with the tab.

const storageKey = (): string => `sinew.token ${location.pathname}`;

/** The frames of a tab would share what is kept, and their addresses are not on show anyway. */
const isFramed = (): boolean => window.top !== window;

/** A browser may be set to keep nothing, and then the token lasts until the page is left. */
function withStorage<T>(use: (storage: Storage) => T): T | null {
  try {
    return isFramed() ? null : use(sessionStorage);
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
  if (given === null) return withStorage((storage) => storage.getItem(storageKey())) || undefined;
  withStorage((storage) => storage.setItem(storageKey(), given));
  if (!isFramed()) history.replaceState(null, "", location.pathname + location.search);
  return given.trim() || undefined;
}

let taken: { token: string | undefined } | undefined;

/** The first call takes it from the address. */
export function pageToken(): string | undefined {
  if (!taken) {
    taken = { token: takeToken() };
    // A link that differs only in its fragment loads no page.
    window.addEventListener("hashchange", () => inFragment() !== null && location.reload());
  }
  return taken.token;
}

/** Starts the page again with this one, or with "" for none. */
export function changeToken(next: string): void {
  if (withStorage((storage) => storage.setItem(storageKey(), next)) === null)
    location.hash = `token=${encodeURIComponent(next)}`;
  else location.reload();
}

/** A model may name any address, and only this page's own server is shown the token. */
export function fetchWithToken(url: URL): Promise<Response> {
  const token = pageToken();
  const isOwn = url.href.startsWith(new URL(".", location.href).href);
  return fetch(url, token && isOwn ? { headers: { Authorization: `Bearer ${token}` } } : {});
}

/** For when the server will not let this page in. */
export function refusalInWords(): string {
  return pageToken() ? "This token is wrong, or was withdrawn." : "This server needs a token.";
}
