import assert from "node:assert/strict";
import { once } from "node:events";
import { connect } from "node:net";
import { connect as connectTls } from "node:tls";
import { decodeHeader } from "./frame.js";
import { Inbox, within } from "./inbox.js";

/**
 * A socket that does not keep the tests running by itself; a wait for it does, through its timeout.
 * It speaks TLS if the server has a `ca`, and comes from its `localAddress` if it has one.
 */
export async function openSocket({ host, port, ca, localAddress }) {
  const socket = (ca ? connectTls : connect)({ host, port, ca, localAddress }).setNoDelay().unref();
  await within(once(socket, ca ? "secureConnect" : "connect"), "a connection");
  return socket;
}

export function request(method, params, id) {
  return JSON.stringify({ jsonrpc: "2.0", method, params, id });
}

/**
 * JSON-RPC over a stream. A transport adds `send(text)` and `parse(bytes)`, which handles the first whole unit and
 * returns its length, or 0 if there is none yet.
 */
export class Client {
  /** Holds `{text, message}` and `{frame}`, in the order of arrival. */
  inbox = new Inbox();
  #pending = Buffer.alloc(0);
  #spare = 0;
  #lastId = 0;
  #closed;

  constructor(socket) {
    this.socket = socket;
    socket.on("data", (bytes) => this.#receive(bytes));
    socket.on("error", (error) => this.inbox.end(error.message));
    socket.on("close", () => this.inbox.end("the connection closed"));
    this.#closed = new Promise((resolve) => socket.on("close", resolve));
  }

  /** Into room that doubles, so that a message of many megabytes is not copied again for each part of it. */
  #append(bytes) {
    const size = this.#pending.length + bytes.length;
    if (bytes.length > this.#spare) {
      const larger = Buffer.allocUnsafeSlow(2 * size);
      this.#pending = larger.subarray(0, this.#pending.copy(larger));
      this.#spare = larger.length - this.#pending.length;
    }
    this.#pending = Buffer.from(this.#pending.buffer, this.#pending.byteOffset, size);
    this.#pending.set(bytes, size - bytes.length);
    this.#spare -= bytes.length;
  }

  #receive(bytes) {
    this.#append(bytes);
    for (let used = 1; used > 0 && this.#pending.length > 0; ) {
      used = this.parse(this.#pending);
      this.#pending = this.#pending.subarray(used);
    }
  }

  receiveText(text) {
    const message = JSON.parse(text);
    this.inbox.put(message.method === "stream.frame" ? { frame: message.params } : { text, message });
  }

  receiveBinary(bytes) {
    this.inbox.put({ frame: decodeHeader(bytes) });
  }

  /** Sends at once, and gives the whole response. */
  async ask(method, params) {
    const id = ++this.#lastId;
    this.send(request(method, params, id));
    return (await this.inbox.take((item) => item.message?.id === id, `the answer to ${method}`)).message;
  }

  /** Gives the result of a call that must succeed. */
  async call(method, params) {
    const { result, error } = await this.ask(method, params);
    assert.ok(!error, `${method} failed with ${error?.code}: ${error?.message}`);
    return result;
  }

  /** Gives the `{code, message}` of a call that must fail. */
  async refusal(method, params) {
    const { error } = await this.ask(method, params);
    assert.ok(error, `${method} ${JSON.stringify(params)} should have failed`);
    return error;
  }

  notify(method, params) {
    this.send(request(method, params));
  }

  /** The params of the next notification of that name that `matches`. */
  async notification(method, matches = () => true) {
    const wanted = ({ message }) => message?.method === method && matches(message.params);
    return (await this.inbox.take(wanted, method)).message.params;
  }

  /** The params of all such notifications that have come so far. */
  notifications(method) {
    return this.inbox.takeAll(({ message }) => message?.method === method).map(({ message }) => message.params);
  }

  /** The exact text of the next response, or batch of them. */
  async response() {
    return (await this.inbox.take(({ message }) => message && !message.method, "a response")).text;
  }

  /** The next frame that `matches`: a binary one's header and `bytes`, or a JSON one's params. */
  async frame(matches = () => true) {
    return (await this.inbox.take(({ frame }) => frame && matches(frame), "a frame")).frame;
  }

  /** All frames that have come so far. */
  frames() {
    return this.inbox.takeAll(({ frame }) => frame).map(({ frame }) => frame);
  }

  /** Waits for the server to close the connection. A reset fails. */
  async closed() {
    assert.equal(await within(this.#closed, "the connection to close"), false, "the connection was reset");
  }

  close() {
    this.socket.destroy();
  }
}
