import { Acks } from "./acks.ts";
import { Backoff } from "./backoff.ts";
import { localTime } from "./clock.ts";
import { Connection } from "./connection.ts";
import { isUnauthorized, RpcError } from "./errors.ts";
import { DEFAULT_SILENCE, Link } from "./link.ts";
import type { Params } from "./methods.ts";
import { RoomMirror } from "./mirror.ts";
import { packedDecoder } from "./playback/packed.ts";
import { checkPlayback, Playback, type PlaybackOptions, type PlaybackSpace } from "./playback/playback.ts";
import { Source, type Tuning } from "./playback/source.ts";
import { Sender } from "./sender.ts";
import { authorization, type ConnectOptions, DEFAULT_ADDRESS, openSocket, rootUrl, type Socket } from "./socket.ts";
import {
  type Acknowledging,
  bonesDecoder,
  type Decoder,
  FrameStream,
  JOINTS,
  type JointStream,
  type JointStreamOptions,
  NO_STREAM,
  type SharedStream,
  type Stream,
  type StreamOptions,
} from "./stream.ts";
import { DEFAULT_ROOM, type Format, type FrameHeader } from "./things.ts";
import { type FileBytes, type Uploaded, type UploadOptions, upload } from "./upload.ts";

type AnyStream = Pick<FrameStream<unknown, FrameHeader>, "id" | "window" | "closed" | "resume" | "end">;

/** A playback's window until a round trip has been measured. */
const FIRST_WINDOW = 32;

function backoffOf({ reconnect }: ConnectOptions): Backoff | null {
  return reconnect ? new Backoff(reconnect === true ? {} : reconnect) : null;
}

/** A connection that also watches rooms, opens streams and plays them. */
export class Client extends Connection {
  readonly root: URL;
  /** Sends at most one move of each thing in an animation frame. */
  readonly sender: Sender = new Sender(this);
  readonly #options: ConnectOptions;
  readonly #acks = new Acks(this);
  // The server keeps one watch of a room, and one of each stream, however often this client asks for it.
  readonly #mirrors = new Set<RoomMirror>();
  readonly #streams = new Map<AnyStream, { params: Params<"stream.open">; shared: SharedStream }>();
  // Requests still on their way. Letting go of something behind such a request could undo it.
  readonly #opening = new Set<Promise<unknown>>();
  #link: Link | null = null;
  #connectedAt = localTime();
  #retry: ReturnType<typeof setTimeout> | undefined;

  constructor(socket: Socket, root: URL, options: ConnectOptions = {}) {
    super(socket, Boolean(options.reconnect));
    this.root = root;
    this.#options = options;
    const backoff = backoffOf(options);
    if (!backoff) return;
    this.#link = new Link(this, options.silence ?? DEFAULT_SILENCE);
    this.on("disconnect", () => this.#tryAgain(backoff, localTime() - this.#connectedAt));
    this.on("close", () => clearTimeout(this.#retry));
  }

  /** How the connection is doing. It is measured from the first use of this, of `play`, or of `reconnect`. */
  get link(): Link {
    this.#link ??= new Link(this, this.#options.silence ?? DEFAULT_SILENCE);
    return this.#link;
  }

  /** Where to fetch what the server names by path, such as a rig's `url`. Keeps the root's path prefix. */
  resolve(path: string): URL {
    return new URL(path.replace(/^\/+/, ""), this.root);
  }

  /** Fetches that, with this client's token. */
  fetch(path: string): Promise<Response> {
    return (this.#options.fetch ?? fetch)(this.resolve(path), { headers: authorization(this.#options) });
  }

  /** Sends a model of any format that the server reads, under its file's name, and shows it in a room. */
  upload(name: string, bytes: FileBytes, options: UploadOptions = {}): Promise<Uploaded> {
    return upload(this.root, this.#options, name, bytes, options);
  }

  watch(room: string = DEFAULT_ROOM): Promise<RoomMirror> {
    return this.#track(
      this.request("room.watch", { room }, (snapshot) => {
        const mirror = new RoomMirror(this, snapshot, () => this.#unwatch(room));
        this.#mirrors.add(mirror);
        mirror.on("close", () => this.#mirrors.delete(mirror));
        return mirror;
      }),
    );
  }

  openStream<F extends Format = "matrices">(options: StreamOptions<F> = {}): Promise<Stream<F>> {
    return this.#open(options, bonesDecoder()) as Promise<Stream<F>>;
  }

  /** A stream of the room's robots, in `joint` space. */
  openJointStream(options: JointStreamOptions = {}): Promise<JointStream> {
    return this.#open({ ...options, space: "joint" }, JOINTS);
  }

  /** Follows a room for drawing: smooth at any moment, whatever the network does. */
  async play<S extends PlaybackSpace = "world">(options: PlaybackOptions<S> = {}): Promise<Playback<S>> {
    checkPlayback(options);
    const { room: name, rate, actors, bones, space: _space, maxBuffer: _maxBuffer, ...tuning } = options;
    const { link } = this;
    const fixed = { room: name, rate, actors, bones, space: "local", window: FIRST_WINDOW, manualAck: true } as const;
    const open = (tuned: Tuning) =>
      this.#open({ ...tuned, format: tuned.format ?? "compact", ...fixed }, packedDecoder());
    const [room, stream] = await Promise.allSettled([this.watch(name), open(tuning)]);
    if (room.status === "fulfilled" && stream.status === "fulfilled") {
      const onError = (error: RpcError) => this.emit("error", error);
      const source = new Source({ connection: this, link, room: room.value, open, onError }, stream.value, tuning);
      return new Playback(this, link, room.value, source, options);
    }
    for (const half of [room, stream]) if (half.status === "fulfilled") half.value.close();
    throw [room, stream].find((half) => half.status === "rejected")?.reason;
  }

  #open<Shape, Decoded extends FrameHeader>(
    options: Params<"stream.open"> & Acknowledging,
    decoder: Decoder<Shape, Decoded>,
  ): Promise<FrameStream<Shape, Decoded>> {
    const { manualAck: _, ...params } = options;
    return this.#track(
      this.request("stream.open", params, ({ stream: id }) => {
        const shared = this.#share(id, options.window ?? 0);
        const release = () => this.#closeStream(stream.id);
        const stream: FrameStream<Shape, Decoded> = new FrameStream(this, id, decoder, options, shared, release);
        this.#streams.set(stream, { params, shared });
        stream.on("close", () => this.#streams.delete(stream));
        return stream;
      }),
    );
  }

  #shared(id: number): SharedStream | undefined {
    return [...this.#streams].find(([stream]) => stream.id === id)?.[1].shared;
  }

  #share(id: number, window: number): SharedStream {
    return Object.assign(this.#shared(id) ?? { unused: [], acks: this.#acks }, { window });
  }

  #unwatch(room: string): void {
    this.#afterOpening(() => {
      if (![...this.#mirrors].some(({ name }) => name === room)) this.#letGo("room.unwatch", { room });
    });
  }

  #closeStream(id: number): void {
    this.#afterOpening(() => {
      if (id === NO_STREAM || this.#shared(id)) return;
      this.#acks.forget(id);
      this.#letGo("stream.close", { stream: id });
    });
  }

  /** It fails only if the room or the connection has gone, which leaves nothing to let go of. */
  #letGo<M extends "room.unwatch" | "stream.close">(method: M, params: Params<M>): void {
    this.request(method, params, () => {}).catch(() => {});
  }

  #tryAgain(backoff: Backoff, lasted = 0): void {
    const attempt = async () => {
      const socket = await openSocket(this.root, this.#options).catch((error) => {
        if (isUnauthorized(error)) this.close(error);
      });
      if (this.closed) socket?.close();
      else if (socket) this.#restore(socket);
      else this.#tryAgain(backoff);
    };
    this.#retry = setTimeout(attempt, 1000 * backoff.next(lasted));
  }

  #restore(socket: Socket): void {
    this.#connectedAt = localTime();
    this.resume(socket);
    for (const mirror of this.#mirrors) {
      const watching = this.request("room.watch", { room: mirror.name }, (room) => {
        if (mirror.closed) this.#unwatch(mirror.name);
        else mirror.resume(room);
      });
      this.#endIfRefused(mirror, watching);
    }
    for (const [stream, record] of this.#streams) {
      const { window } = stream;
      const opening = this.request("stream.open", { ...record.params, window }, ({ stream: id }) => {
        record.shared = this.#share(id, window);
        if (stream.closed) this.#closeStream(id);
        else stream.resume(id, record.shared);
      });
      this.#endIfRefused(stream, opening);
    }
  }

  /** A room or an actor may have gone meanwhile. If it is the connection that fails, the next one tries again. */
  #endIfRefused(subscription: { end(): void }, restoring: Promise<void>): void {
    this.#track(restoring).catch((error) => {
      if (!(error instanceof RpcError)) return;
      subscription.end();
      this.emit("error", error);
    });
  }

  #track<T>(opening: Promise<T>): Promise<T> {
    this.#opening.add(opening);
    return opening.finally(() => this.#opening.delete(opening));
  }

  #afterOpening(action: () => void): void {
    if (this.#opening.size === 0) action();
    else void Promise.allSettled(this.#opening).then(() => this.#afterOpening(action));
  }
}

/** Connects to a server by its HTTP or WebSocket URL, or `HOST:PORT`. Rejects with a `ConnectionError`,
 * or an `RpcError` if the token is refused. */
export async function connect(address: string | URL = DEFAULT_ADDRESS, options: ConnectOptions = {}): Promise<Client> {
  const root = rootUrl(address);
  // Bad options are refused before there is a socket to leave open.
  backoffOf(options);
  if (!((options.silence ?? DEFAULT_SILENCE) >= 1)) throw new RangeError('"silence" must be 1 s or more');
  return new Client(await openSocket(root, options), root, options);
}
