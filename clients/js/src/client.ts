import { Connection } from "./connection.ts";
import type { Params } from "./methods.ts";
import { RoomMirror } from "./mirror.ts";
import { type ConnectOptions, DEFAULT_ADDRESS, openSocket, rootUrl, type Socket } from "./socket.ts";
import {
  type Acknowledging,
  BONES,
  type Decoder,
  FrameStream,
  JOINTS,
  type JointStream,
  type JointStreamOptions,
  type SharedStream,
  type Stream,
  type StreamOptions,
} from "./stream.ts";
import { DEFAULT_ROOM, type Format, type FrameHeader } from "./things.ts";
import { type FileBytes, type Uploaded, type UploadOptions, upload } from "./upload.ts";

/** A connection that also watches rooms and opens streams. */
export class Client extends Connection {
  readonly root: URL;
  // The server keeps one watch of a room, and one of each stream, however often this client asks for it.
  readonly #mirrors = new Set<RoomMirror>();
  readonly #streams = new Map<{ id: number }, SharedStream>();
  // Requests still on their way. Letting go of something behind such a request could undo it.
  readonly #opening = new Set<Promise<unknown>>();

  constructor(socket: Socket, root: URL) {
    super(socket);
    this.root = root;
  }

  /** Where to fetch what the server names by path, such as a rig's `url`. Keeps the root's path prefix. */
  resolve(path: string): URL {
    return new URL(path.replace(/^\/+/, ""), this.root);
  }

  /** Sends a model of any format that the server reads, under its file's name, and shows it in a room. */
  upload(name: string, bytes: FileBytes, options: UploadOptions = {}): Promise<Uploaded> {
    return upload(this.root, name, bytes, options);
  }

  watch(room: string = DEFAULT_ROOM): Promise<RoomMirror> {
    const release = () =>
      this.#afterOpening(() => {
        if (![...this.#mirrors].some(({ name }) => name === room)) this.notify("room.unwatch", { room });
      });
    return this.#track(
      this.request("room.watch", { room }, (snapshot) => {
        const mirror = new RoomMirror(this, snapshot, release);
        this.#mirrors.add(mirror);
        mirror.on("close", () => this.#mirrors.delete(mirror));
        return mirror;
      }),
    );
  }

  openStream<F extends Format = "matrices">(options: StreamOptions<F> = {}): Promise<Stream<F>> {
    return this.#open(options, BONES) as Promise<Stream<F>>;
  }

  /** A stream of the room's robots, in `joint` space. */
  openJointStream(options: JointStreamOptions = {}): Promise<JointStream> {
    return this.#open({ ...options, space: "joint" }, JOINTS);
  }

  #open<Shape, Decoded extends FrameHeader>(
    options: Params<"stream.open"> & Acknowledging,
    decoder: Decoder<Shape, Decoded>,
  ): Promise<FrameStream<Shape, Decoded>> {
    const { manualAck: _, ...params } = options;
    const release = (id: number) =>
      this.#afterOpening(() => {
        if (!this.#shared(id)) this.notify("stream.close", { stream: id });
      });
    return this.#track(
      this.request("stream.open", params, ({ stream: id }) => {
        const shared = this.#shared(id) ?? { window: 0, acknowledged: -1 };
        shared.window = options.window ?? 0;
        const stream = new FrameStream(this, id, decoder, options, shared, () => release(id));
        this.#streams.set(stream, shared);
        stream.on("close", () => this.#streams.delete(stream));
        return stream;
      }),
    );
  }

  #shared(id: number): SharedStream | undefined {
    return [...this.#streams].find(([stream]) => stream.id === id)?.[1];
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

/** Connects to a server by its HTTP or WebSocket URL, or `HOST:PORT`. Rejects with a `ConnectionError`. */
export async function connect(address: string | URL = DEFAULT_ADDRESS, options: ConnectOptions = {}): Promise<Client> {
  const root = rootUrl(address);
  return new Client(await openSocket(root, options), root);
}
