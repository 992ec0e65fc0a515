// How each transport tells a client that it has passed a limit.
import assert from "node:assert/strict";
import { buffer } from "node:stream/consumers";
import { within } from "./inbox.js";
import { connectTcp } from "./tcp.js";
import { connectWebSocket } from "./websocket.js";

export const STREAMS = { TCP: connectTcp, WebSocket: connectWebSocket };

/** Waits until the server has closed a TCP or WebSocket client with words that match. */
export async function assertTurnedOut(client, words, closeCode = 1008) {
  if (client.closeFrame) {
    const { code, reason } = await client.closeFrame();
    assert.match(reason, words);
    assert.equal(code, closeCode);
    return;
  }
  const { message } = await client.inbox.take((item) => item.message?.id === null, "an error");
  assert.match(message.error.message, words);
  assert.equal(message.error.code, -32007);
  await client.closed();
}

/** All that a socket gets until the server closes it. */
export async function lastWords(socket) {
  return (await within(buffer(socket), "the server to close")).toString();
}

export function postHead(length, path = "/rpc") {
  return `POST ${path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: ${length}\r\n\r\n`;
}
