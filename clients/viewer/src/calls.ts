import type { Call } from "sinew-client";
import type { Session } from "./session.ts";

/** Sends the calls as one batch, and rejects with the first that fails. The others are still carried out. */
export async function callAll({ client }: Session, calls: Call[]): Promise<void> {
  for (const outcome of await client.batch(calls)) {
    if (outcome.status === "rejected") throw outcome.reason;
  }
}
