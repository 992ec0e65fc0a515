// A server that asks for tokens, and clients that show them.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratchFolder } from "./folder.js";
import { serve } from "./server.js";
import { connectTcp } from "./tcp.js";
import { makeCertificate } from "./tls.js";

export const ROLES = ["view", "play", "control", "admin"];
export const UNAUTHORIZED = -32009;
export const FORBIDDEN = -32004;

/** One for each role, and an admin that is confined to the room "plaza". Each has a mark that no other text has. */
export const TOKENS = Object.fromEntries([...ROLES, "confined"].map((name) => [name, `SeCrEt+${name}/0123456789=`]));
export const WRONG = "SeCrEt+admin/0123456789=0";
export const TOKEN_LINES = [...ROLES.map((role) => `${TOKENS[role]} ${role}`), `${TOKENS.confined} admin plaza`];

export const bearer = (token) => (token === undefined ? {} : { Authorization: `Bearer ${token}` });

/** The server also has its `tokenFile`, which holds TOKEN_LINES and the `more` lines. */
export async function serveGuarded(t, args = [], { more = [], ...options } = {}) {
  const tokenFile = join(scratchFolder(t), "tokens");
  writeFileSync(tokenFile, [...TOKEN_LINES, ...more].join("\n"), { mode: 0o600 });
  return { ...(await serve(t, ["--tokens", tokenFile, ...args], options)), tokenFile };
}

/** A TCP client that has shown the token, and has its number as `id`. */
export async function connectWith(server, token) {
  const client = await connectTcp(server);
  client.id = (await client.call("client.authenticate", { token })).client;
  return client;
}

/** Such a server with its `own` certificate, and an `other` that has the same names. */
export async function serveSecurely(t) {
  const folder = scratchFolder(t);
  const [own, other] = [makeCertificate(folder, "own"), makeCertificate(folder, "other")];
  return { server: await serveGuarded(t, own.args), own, other };
}
