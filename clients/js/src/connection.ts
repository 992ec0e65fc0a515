import { Emitter } from "./emitter.ts";
import { ConnectionError, ErrorCode, ProtocolError, RpcError } from "./errors.ts";
import type { Arguments, Call, Method, Notifications, Params, Result } from "./methods.ts";
import type { Socket } from "./socket.ts";

export interface ConnectionEvents extends Notifications {
  binary: ArrayBuffer;
  /** A call is being sent, whether it is to be answered or not. */
  call: { method: Method; params: unknown };
  /** A failure that no promise carries, such as that of a notification. */
  error: RpcError;
  /** With the option `reconnect`: the connection is lost, for this reason, and another is being tried for. */
  disconnect: Error;
  /** There is a new connection. Calls that a listener makes go ahead of those that restore watches and streams. */
  reconnect: undefined;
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

/** The methods that may read a file, which holds up the calls behind them. */
const LOADS: Method[] = ["rig.load", "room.load", "room.create", "room.set", "room.restore"];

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

export function encode(method: Method, params: unknown, id?: number): string {
  return JSON.stringify({ jsonrpc: "2.0", id, method, params }, refuseUnsendable);
}

/** JSON-RPC over an open WebSocket. */
export class Connection extends Emitter<ConnectionEvents> {
  readonly #pending = new Map<number, Pending>();
  readonly #recovers: boolean;
  /** The open socket, or why there is none. */
  #line: Socket | Error;
  #lastId = 0;
  #closed = false;
  #bytesReceived = 0;

  /** If it `recovers`, a lost socket does not close it, and `resume` may bring another. */
  constructor(socket: Socket, recovers = false) {
    super();
    this.#recovers = recovers;
    this.#line = this.#listenTo(socket);
    this.on("server.error", ({ method, code, message }) => this.emit("error", new RpcError(method, code, message)));
  }

  /** It has ended for good. */
  get closed(): boolean {
    return this.#closed;
  }

  get connected(): boolean {
    return !(this.#line instanceof Error);
  }

  /** Text counts by its characters. */
  get bytesReceived(): number {
    return this.#bytesReceived;
  }

  /** Whether a call that may read a file is still unanswered. */
  get loading(): boolean {
    return [...this.#pending.values()].some(({ method }) => LOADS.includes(method));
  }

  /** Rejects with an `RpcError` if the server refuses, or a `ConnectionError` if the connection ends first. */
  call<M extends Method>(method: M, ...[params]: Arguments<M>): Promise<Result<M>> {
    return this.request(method, params, (result) => result);
  }

  /** Sends a call that gets no answer. If it fails, an `error` event follows. Is dropped if not `connected`. */
  notify<M extends Method>(method: M, ...[params]: Arguments<M>): void {
    if (!(this.#line instanceof Error)) this.#line.send(this.#announce(method, params));
  }

  /** Likewise for several calls, in one message. */
  notifyAll(calls: readonly Call[]): void {
    if (this.#line instanceof Error || calls.length === 0) return;
    const texts = calls.map(([method, params]) => this.#announce(method, params));
    this.#line.send(texts.length > 1 ? `[${texts.join(",")}]` : texts.join());
  }

  /** Sends calls that land in one tick. A batch is not atomic, so each call has an outcome of its own. */
  async batch<const Calls extends readonly Call[]>(calls: Calls): Promise<Settled<Calls>> {
    const socket = this.#socket();
    const requests = calls.map(([method, params]) => {
      const id = ++this.#lastId;
      return { id, method, text: this.#announce(method, params, id) };
    });
    const answers = requests.map(
      ({ id, method }) => new Promise((resolve, reject) => this.#pending.set(id, { method, resolve, reject })),
    );
    if (requests.length > 0) socket.send(`[${requests.map(({ text }) => text).join(",")}]`);
    return (await Promise.allSettled(answers)) as Settled<Calls>;
  }

  /** Ends the connection. Calls still waiting reject with `reason`. */
  close(reason: Error = new ConnectionError("the connection was closed")): void {
    if (this.#closed) return;
    this.#closed = true;
    this.#hangUp(reason);
    this.emit("close", reason);
  }

  /** Gives the connection up as lost: it is made again if that was asked for, and else closed. */
  drop(reason: Error): void {
    if (!this.connected) return;
    if (!this.#recovers) {
      this.close(reason);
      return;
    }
    this.#hangUp(reason);
    this.emit("disconnect", reason);
  }

  protected resume(socket: Socket): void {
    this.#line = this.#listenTo(socket);
    this.emit("reconnect", undefined);
  }

  /** As `call`, but `accept` has the result before the next message is read, which `await` does not promise. */
  protected request<M extends Method, T>(
    method: M,
    params: Params<M> | undefined,
    accept: (result: Result<M>) => T,
  ): Promise<T> {
    return new Promise((resolve, reject) => {
      const socket = this.#socket();
      const id = ++this.#lastId;
      const text = this.#announce(method, params, id);
      this.#pending.set(id, { method, resolve: (result) => resolve(accept(result as Result<M>)), reject });
      socket.send(text);
    });
  }

  /** Gives the text of a call that is about to be sent. */
  #announce(method: Method, params: unknown, id?: number): string {
    const text = encode(method, params, id);
    this.emit("call", { method, params });
    return text;
  }

  #socket(): Socket {
    if (this.#line instanceof Error) throw this.#line;
    return this.#line;
  }

  /** A socket that was given up may still speak, and is not heard. */
  #listenTo(socket: Socket): Socket {
    socket.addEventListener("message", ({ data }) => {
      if (this.#line === socket) this.#receive(data);
    });
    socket.addEventListener("close", ({ code, reason }) => {
      if (this.#line === socket)
        this.drop(new ConnectionError(`the connection has ended (${reason || `code ${code}`})`));
    });
    return socket;
  }

  #receive(data: unknown): void {
    this.#bytesReceived += data instanceof ArrayBuffer ? data.byteLength : String(data).length;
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
    if (error?.code === ErrorCode.unauthorized || typeof id !== "number") {
      // Which call the server could not read is unknown, and only closing keeps it from waiting for ever.
      // Without a good token no call will do, on this connection or the next.
      if (error) this.close(new RpcError(null, error.code, error.message));
      return;
    }
    const pending = this.#pending.get(id);
    this.#pending.delete(id);
    if (error) pending?.reject(new RpcError(pending.method, error.code, error.message));
    else pending?.resolve(result);
  }

  #hangUp(reason: Error): void {
    const line = this.#line;
    this.#line = reason;
    if (!(line instanceof Error)) line.close(NORMAL_CLOSURE);
    for (const { reject } of this.#pending.values()) reject(reason);
    this.#pending.clear();
  }
}
