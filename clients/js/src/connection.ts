import { Emitter } from "./emitter.ts";
import { ConnectionError, ProtocolError, RpcError } from "./errors.ts";
import type { Arguments, Call, Method, Notifications, Params, Result } from "./methods.ts";
import type { Socket } from "./socket.ts";

export interface ConnectionEvents extends Notifications {
  binary: ArrayBuffer;
  /** A call is being sent, whether it is to be answered or not. */
  call: { method: Method; params: unknown };
  /** A failure that no promise carries, such as that of a notification. */
  error: RpcError;
  /** The connection has ended, for this reason. */
  close: Error;
}

interface Message {
  id?: number | null;
  result?: unknown;
  error?: { code: number; message: string };
  method?: keyof Notifications;
  params?: Notifications[keyof Notifications];
}

interface Pending {
  method: Method;
  resolve(result: unknown): void;
  reject(error: Error): void;
}

type Settled<Calls extends readonly Call[]> = { [I in keyof Calls]: PromiseSettledResult<Result<Calls[I][0]>> };

const NORMAL_CLOSURE = 1000;

/** U+0000, or half of a surrogate pair. The server cannot read the call that holds one, or even tell which it was. */
const UNREADABLE = /[\0\p{Surrogate}]/u;

function refuseUnsendable(key: string, value: unknown): unknown {
  // JSON would turn NaN and the infinities into null, which can pass for a value.
  if (typeof value === "number" && !Number.isFinite(value)) {
    throw new RangeError(`parameter "${key}" is ${value}, and only finite numbers can be sent`);
  }
  if (UNREADABLE.test(key) || (typeof value === "string" && UNREADABLE.test(value))) {
    throw new RangeError(`parameter ${JSON.stringify(key)} holds U+0000 or half of a character, which cannot be sent`);
  }
  return value;
}

function encode(method: Method, params: unknown, id?: number): string {
  return JSON.stringify({ jsonrpc: "2.0", id, method, params }, refuseUnsendable);
}

/** JSON-RPC over an open WebSocket. */
export class Connection extends Emitter<ConnectionEvents> {
  readonly #socket: Socket;
  readonly #pending = new Map<number, Pending>();
  #lastId = 0;
  #ended: Error | null = null;

  constructor(socket: Socket) {
    super();
    this.#socket = socket;
    socket.addEventListener("message", ({ data }) => this.#receive(data));
    socket.addEventListener("close", ({ code, reason }) => {
      this.#end(new ConnectionError(`the connection has ended (${reason || `code ${code}`})`));
    });
    this.on("server.error", ({ method, code, message }) => this.emit("error", new RpcError(method, code, message)));
  }

  get closed(): boolean {
    return this.#ended !== null;
  }

  /** Rejects with an `RpcError` if the server refuses, or a `ConnectionError` if the connection ends first. */
  call<M extends Method>(method: M, ...[params]: Arguments<M>): Promise<Result<M>> {
    return this.request(method, params, (result) => result);
  }

  /** Sends a call that gets no answer. If it fails, an `error` event follows. Does nothing once closed. */
  notify<M extends Method>(method: M, ...[params]: Arguments<M>): void {
    if (!this.#ended) this.#socket.send(this.#announce(method, params));
  }

  /** Sends calls that land in one tick. A batch is not atomic, so each call has an outcome of its own. */
  async batch<const Calls extends readonly Call[]>(calls: Calls): Promise<Settled<Calls>> {
    if (this.#ended) throw this.#ended;
    const requests = calls.map(([method, params]) => {
      const id = ++this.#lastId;
      return { id, method, text: this.#announce(method, params, id) };
    });
    const answers = requests.map(
      ({ id, method }) => new Promise((resolve, reject) => this.#pending.set(id, { method, resolve, reject })),
    );
    if (requests.length > 0) this.#socket.send(`[${requests.map(({ text }) => text).join(",")}]`);
    return (await Promise.allSettled(answers)) as Settled<Calls>;
  }

  /** Ends the connection. Calls still waiting reject with `reason`. */
  close(reason: Error = new ConnectionError("the connection was closed")): void {
    this.#socket.close(NORMAL_CLOSURE);
    this.#end(reason);
  }

  /** As `call`, but `accept` has the result before the next message is read, which `await` does not promise. */
  protected request<M extends Method, T>(
    method: M,
    params: Params<M> | undefined,
    accept: (result: Result<M>) => T,
  ): Promise<T> {
    return new Promise((resolve, reject) => {
      if (this.#ended) throw this.#ended;
      const id = ++this.#lastId;
      const text = this.#announce(method, params, id);
      this.#pending.set(id, { method, resolve: (result) => resolve(accept(result as Result<M>)), reject });
      this.#socket.send(text);
    });
  }

  /** Gives the text of a call that is about to be sent. */
  #announce(method: Method, params: unknown, id?: number): string {
    const text = encode(method, params, id);
    this.emit("call", { method, params });
    return text;
  }

  #receive(data: unknown): void {
    if (this.#ended) return;
    if (data instanceof ArrayBuffer) {
      this.emit("binary", data);
      return;
    }
    let messages: Message[];
    try {
      messages = [JSON.parse(String(data))].flat();
    } catch (cause) {
      this.close(new ProtocolError("the server sent text that is not JSON", { cause }));
      return;
    }
    for (const message of messages) {
      if (message?.method && message.params) this.emit(message.method, message.params);
      else if (message) this.#settle(message);
    }
  }

  #settle({ id, result, error }: Message): void {
    if (typeof id !== "number") {
      // Which call the server could not read is unknown, and only closing keeps it from waiting for ever.
      if (error) this.close(new RpcError(null, error.code, error.message));
      return;
    }
    const pending = this.#pending.get(id);
    this.#pending.delete(id);
    if (error) pending?.reject(new RpcError(pending.method, error.code, error.message));
    else pending?.resolve(result);
  }

  #end(reason: Error): void {
    if (this.#ended) return;
    this.#ended = reason;
    for (const { reject } of this.#pending.values()) reject(reason);
    this.#pending.clear();
    this.emit("close", reason);
  }
}
