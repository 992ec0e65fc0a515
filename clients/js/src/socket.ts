import type { BackoffOptions } from "./backoff.ts";
import { ConnectionError, RpcError } from "./errors.ts";

/** The part of the WebSocket interface that the client uses. */
export interface Socket {
  binaryType: string;
  send(text: string): void;
  close(code?: number): void;
  removeEventListener(type: "message", listener: (event: { data: unknown }) => void): void;
  addEventListener(type: "open", listener: () => void): void;
  addEventListener(type: "error", listener: (event: object) => void): void;
  addEventListener(type: "close", listener: (event: { code: number; reason: string }) => void): void;
  addEventListener(type: "message", listener: (event: { data: unknown }) => void): void;
}

export type Fetch = (
  url: URL,
  init: Omit<RequestInit, "headers"> & { headers: Record<string, string> },
) => Promise<Response>;

export interface ConnectOptions {
  /** For a server that asks for one. In Node, SINEW_TOKEN by default. */
  token?: string;
  /** In Node: the certificates to trust, in PEM, in place of the usual ones. By default the file that SINEW_CA names. */
  ca?: string;
  /** Seconds to wait for the connection; 10 by default. */
  timeout?: number;
  /** Connects again whenever the connection is lost, and restores its watches, streams and playbacks. */
  reconnect?: boolean | BackoffOptions;
  /** Seconds without a word from the server after which `link` takes the connection for lost; 10 by default. */
  silence?: number;
  /** Makes the WebSocket, in place of the platform's own. */
  createSocket?: (url: string) => Socket;
  /** Makes HTTP requests, likewise. */
  fetch?: Fetch;
}

export const DEFAULT_ADDRESS = "http://127.0.0.1:7420";

/** The server's root as an HTTP URL that ends in a slash, from that URL, its WebSocket URL, or `HOST:PORT`. */
export function rootUrl(address: string | URL): URL {
  const text = String(address);
  const url = new URL(text.includes("://") ? text.replace(/^ws/i, "http") : `http://${text}`);
  const path = /^wss?:/i.test(text) ? url.pathname.replace(/\/ws$/, "") : url.pathname;
  return new URL(url.origin + path.replace(/\/?$/, "/"));
}

/** The header that shows the token, if there is one. */
export function authorization({ token }: ConnectOptions): Record<string, string> {
  return token?.trim() ? { Authorization: `Bearer ${token.trim()}` } : {};
}

/** Settles with the server's answer. It is no call of a `Connection`, whose listeners would see the token. */
function authenticate(socket: Socket, token: string): Promise<void> {
  const method = "client.authenticate";
  socket.send(JSON.stringify({ jsonrpc: "2.0", id: 0, method, params: { token } }));
  return new Promise<unknown>((resolve) => {
    socket.addEventListener("message", function hear({ data }) {
      socket.removeEventListener("message", hear);
      resolve(data);
    });
  }).then((data) => {
    const { error } = JSON.parse(String(data));
    if (error) throw new RpcError(method, error.code, error.message);
  });
}

export function openSocket(root: URL, options: ConnectOptions): Promise<Socket> {
  const { timeout = 10, createSocket = (url: string): Socket => new WebSocket(url) } = options;
  const url = new URL("ws", root).href.replace(/^http/, "ws");
  return new Promise((resolve, reject) => {
    const socket = createSocket(url);
    const timer = setTimeout(() => {
      fail(`no answer in ${timeout} s`);
      socket.close();
    }, timeout * 1000);

    function fail(cause: unknown): void {
      clearTimeout(timer);
      reject(new ConnectionError(`cannot connect to ${url}${cause ? `: ${cause}` : ""}`));
    }

    socket.binaryType = "arraybuffer";
    // Browsers keep the cause to themselves.
    socket.addEventListener("error", (event) => fail("message" in event && event.message));
    socket.addEventListener("close", ({ reason }) => fail(reason));
    socket.addEventListener("open", async () => {
      const token = options.token?.trim();
      try {
        if (token) await authenticate(socket, token);
        resolve(socket);
      } catch (refusal) {
        reject(refusal);
        socket.close();
      }
      clearTimeout(timer);
    });
  });
}
