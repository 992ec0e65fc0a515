import {
  Backoff,
  type Client,
  ConnectionError,
  connect,
  isUnauthorized,
  type LinkState,
  type Playback,
  type Role,
  type RoomMirror,
} from "sinew-client";
import { pageToken } from "./access/token.ts";
import { FINE } from "./tuner.ts";

/** How a session's connection is doing now. */
export interface SessionLink {
  /** Seconds; 0 until one has been measured. */
  readonly roundTrip: number;
  /** Seconds since the server was at the frame on show. */
  readonly frameAge: number;
  readonly bytesPerSecond: number;
  readonly state: LinkState;
}

/** One connection to one room. */
export interface Session {
  client: Client;
  /** This page's number, as a target's `holder` gives it. */
  id: number;
  role: Role;
  /** The server has tokens, and let this page in without one. */
  guest: boolean;
  room: RoomMirror;
  /** Its `shown` is the frame on show. Its `latest` is ahead of that, and dearer. */
  stream: Playback;
  link: SessionLink;
}

const MAX_FRAME_RATE = 120;
const LONGEST_RETRY_SECONDS = 4;

function linkOf(client: Client, stream: Playback): SessionLink {
  return {
    get roundTrip() {
      return client.link.roundTrip;
    },
    get frameAge() {
      return stream.frameAge;
    },
    get bytesPerSecond() {
      return client.link.bytesPerSecond;
    },
    get state() {
      return client.closed ? "reconnecting" : client.link.state;
    },
  };
}

async function join(client: Client, name: string): Promise<Session> {
  const [{ client: id, role, guest }, stream] = await Promise.all([
    client.call("client.describe"),
    client.play({ room: name, rate: MAX_FRAME_RATE, ...FINE }),
  ]);
  return { client, id, role, guest, room: stream.room, stream, link: linkOf(client, stream) };
}

function reasonForEnd({ client, room }: Session): Promise<Error> {
  return new Promise((resolve) => {
    client.on("close", resolve);
    room.on("close", () => {
      if (!client.closed) resolve(new Error(`the room "${room.name}" was removed`));
    });
  });
}

export interface SessionEvents {
  /** The server has been reached, whether or not it has the room. */
  onConnect(client: Client): void;
  onJoin(session: Session): void;
  onLoss(reason: Error): void;
  /** The token is missing or no good, so there will be no further try. */
  onRefusal(): void;
}

/** Joins the room on the server that served this page, and joins it again whenever it is lost. */
export async function stayInRoom(name: string, { onConnect, onJoin, onLoss, onRefusal }: SessionEvents): Promise<void> {
  const backoff = new Backoff({ longest: LONGEST_RETRY_SECONDS });
  for (;;) {
    let client: Client | undefined;
    let joinedAt: number | undefined;
    let reason: Error;
    try {
      client = await connect(new URL(".", location.href), { token: pageToken() });
      onConnect(client);
      const session = await join(client, name);
      joinedAt = performance.now();
      onJoin(session);
      reason = await reasonForEnd(session);
    } catch (error) {
      reason = error instanceof Error ? error : new ConnectionError(String(error));
    }
    client?.close();
    if (isUnauthorized(reason)) return onRefusal();
    onLoss(reason);
    const lasted = joinedAt === undefined ? 0 : (performance.now() - joinedAt) / 1000;
    await new Promise((resolve) => setTimeout(resolve, 1000 * backoff.next(lasted)));
  }
}

/** Whether the actor moves about the room by itself. */
export function roams({ room }: Session, actor: string): boolean {
  const described = room.actors.get(actor);
  return Boolean(described?.steer || described?.velocity.some((part) => part !== 0));
}
