// The entry point for Node, which has no WebSocket of its own before version 22.

import { readFileSync } from "node:fs";
import { request } from "node:https";
import { buffer } from "node:stream/consumers";
import { WebSocket } from "ws";
import { connect as connectWith } from "./client.ts";
import type { Fetch } from "./socket.ts";

export * from "./index.ts";

// One message for each turn of the event loop, as in a browser, so a listener added after `await` misses nothing.
const SOCKET_OPTIONS = { allowSynchronousEvents: false, perMessageDeflate: false };

/** Node's own fetch cannot be told whom to trust. */
function fetchTrusting(ca: string): Fetch {
  return async (url, init) => {
    if (url.protocol !== "https:") return fetch(url, init);
    const sent = new Request(url, init);
    const body = Buffer.from(await sent.arrayBuffer());
    return new Promise((resolve, reject) => {
      const outgoing = request(url, { method: sent.method, headers: init.headers, ca }, (incoming) => {
        const headers = { "Content-Type": incoming.headers["content-type"] ?? "" };
        const asResponse = (bytes: Buffer) =>
          new Response(bytes.length > 0 ? new Uint8Array(bytes) : null, { status: incoming.statusCode, headers });
        buffer(incoming).then(asResponse).then(resolve, reject);
      });
      outgoing.on("error", reject).end(body);
    });
  };
}

export const connect: typeof connectWith = async (address, options = {}) => {
  const { SINEW_TOKEN, SINEW_CA } = process.env;
  const { token = SINEW_TOKEN, ca = SINEW_CA ? readFileSync(SINEW_CA, "utf8") : undefined } = options;
  const createSocket = (url: string) => new WebSocket(url, { ...SOCKET_OPTIONS, ca });
  return connectWith(address, { createSocket, fetch: ca ? fetchTrusting(ca) : undefined, ...options, token });
};
