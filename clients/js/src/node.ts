// The entry point for Node, which has no WebSocket of its own before version 22.

import { WebSocket } from "ws";
import { connect as connectWith } from "./client.ts";

export * from "./index.ts";

// One message for each turn of the event loop, as in a browser, so a listener added after `await` misses nothing.
const createSocket = (url: string) => new WebSocket(url, { allowSynchronousEvents: false, perMessageDeflate: false });

export const connect: typeof connectWith = (address, options) => connectWith(address, { createSocket, ...options });
