// A WebSocket client that can also send what a library would refuse to.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { Client, openSocket } from "./client.js";

export const OPCODE = { continuation: 0, text: 1, binary: 2, close: 8, ping: 9, pong: 10 };

const MASK = Buffer.from([0x37, 0xfa, 0x21, 0x3d]);
const KEY = Buffer.from("sixteen  bytes !").toString("base64");
const ACCEPT = createHash("sha1").update(`${KEY}258EAFA5-E914-47DA-95CA-C5AB0DC85B11`).digest("base64");

export const UPGRADE_HEADERS = {
  Upgrade: "websocket",
  Connection: "Upgrade",
  "Sec-WebSocket-Key": KEY,
  "Sec-WebSocket-Version": "13",
};

function encodeLength(length) {
  if (length < 126) return Buffer.from([length]);
  if (length < 65536) return Buffer.from([126, length >> 8, length & 255]);
  const bytes = Buffer.alloc(9, 127);
  bytes.writeBigUInt64BE(BigInt(length), 1);
  return bytes;
}

/** `length` is what the header claims. */
export function encodeFrame(opcode, payload = "", { fin = true, rsv = 0, masked = true, length } = {}) {
  const body = Buffer.from(payload);
  const header = Buffer.from([(fin ? 0x80 : 0) | (rsv << 4) | opcode, ...encodeLength(length ?? body.length)]);
  if (!masked) return Buffer.concat([header, body]);
  header[1] |= 0x80;
  for (let i = 0; i < body.length; i++) body[i] ^= MASK[i % 4];
  return Buffer.concat([header, MASK, body]);
}

/** The header's size and the payload's length, or undefined while the header is not whole. */
function decodeLength(bytes) {
  const short = bytes[1];
  if (short < 126) return [2, short];
  if (short === 126 && bytes.length >= 4) return [4, bytes.readUInt16BE(2)];
  if (short === 127 && bytes.length >= 10) return [10, Number(bytes.readBigUInt64BE(2))];
  assert.ok(!(short & 0x80), "the server masked a frame");
}

class WebSocketClient extends Client {
  #upgraded = false;
  answersPings = true;

  send(text) {
    this.sendFrame(OPCODE.text, text);
  }

  sendFrame(opcode, payload, options) {
    this.socket.write(encodeFrame(opcode, payload, options));
  }

  parse(bytes) {
    return this.#upgraded ? this.#parseFrame(bytes) : this.#parseHandshake(bytes);
  }

  #parseHandshake(bytes) {
    const end = bytes.indexOf("\r\n\r\n");
    if (end < 0) return 0;
    const head = bytes.toString("latin1", 0, end + 2);
    this.inbox.put({ head });
    this.#upgraded = head.startsWith("HTTP/1.1 101 ");
    return this.#upgraded ? end + 4 : bytes.length;
  }

  #parseFrame(bytes) {
    const [start, length] = decodeLength(bytes) ?? [0, Infinity];
    if (bytes.length < start + length) return 0;
    assert.equal(bytes[0] & 0xf0, 0x80, "the server's frames are final, with no reserved bits");
    assert.equal(start, 1 + encodeLength(length).length, "a length takes its shortest form");
    const opcode = bytes[0] & 0x0f;
    const payload = bytes.subarray(start, start + length);
    if (opcode === OPCODE.text) this.receiveText(payload.toString());
    else if (opcode === OPCODE.binary) this.receiveBinary(payload);
    else if (opcode === OPCODE.ping && this.answersPings) this.sendFrame(OPCODE.pong, payload);
    else this.inbox.put({ opcode, payload });
    return start + length;
  }

  async pong() {
    return (await this.inbox.take(({ opcode }) => opcode === OPCODE.pong, "a pong")).payload;
  }

  /** Waits for the close frame and a clean end. Gives `{code, reason}`, with a null code if the frame was empty. */
  async closeFrame() {
    const { payload } = await this.inbox.take(({ opcode }) => opcode === OPCODE.close, "a close frame");
    await this.closed();
    return { code: payload.length > 0 ? payload.readUInt16BE(0) : null, reason: payload.subarray(2).toString() };
  }
}

export async function connectWebSocket(server, headers = {}) {
  const client = new WebSocketClient(await openSocket(server));
  const fields = Object.entries({ Host: `${server.host}:${server.port}`, ...UPGRADE_HEADERS, ...headers });
  client.socket.write(`GET /ws HTTP/1.1\r\n${fields.map(([name, value]) => `${name}: ${value}\r\n`).join("")}\r\n`);
  const { head } = await client.inbox.take((item) => item.head, "the handshake");
  assert.ok(head.startsWith("HTTP/1.1 101 ") && head.includes(`\r\nSec-WebSocket-Accept: ${ACCEPT}\r\n`), head);
  return client;
}
