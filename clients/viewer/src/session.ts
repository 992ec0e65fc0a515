import { type Client, ConnectionError, connect, type RoomMirror, type Stream } from "sinew-client";

/** One connection to one room. */
export interface Session {
  client: Client;
  /** This page's number, as a target's `holder` gives it. */
  id: number;
  room: RoomMirror;
  stream: Stream;
}

const FRAME_WINDOW = 3;
const MAX_FRAME_RATE = 120;
const FIRST_RETRY_MS = 500;
const LONGEST_RETRY_MS = 4000;

async function join(client: Client, name: string): Promise<Session> {
  const [{ client: id }, room] = await Promise.all([client.call("client.describe"), client.watch(name)]);
  const rate = Math.min(room.rate, MAX_FRAME_RATE);
  const stream = await client.openStream({ room: name, rate, window: FRAME_WINDOW, manualAck: true });
  return { client, id, room, stream };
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
}

/** Joins the room on the server that served this page, and joins it again whenever it is lost. */
export async function stayInRoom(name: string, { onConnect, onJoin, onLoss }: SessionEvents): Promise<never> {
  let delay = FIRST_RETRY_MS;
  for (;;) {
    let client: Client | undefined;
    try {
      client = await connect(new URL(".", location.href));
      onConnect(client);
      const session = await join(client, name);
      delay = FIRST_RETRY_MS;
      onJoin(session);
      onLoss(await reasonForEnd(session));
    } catch (error) {
      onLoss(error instanceof Error ? error : new ConnectionError(String(error)));
    }
    client?.close();
    await new Promise((resolve) => setTimeout(resolve, delay));
    delay = Math.min(2 * delay, LONGEST_RETRY_MS);
  }
}

/** Whether the actor moves about the room by itself. */
export function roams({ room }: Session, actor: string): boolean {
  const described = room.actors.get(actor);
  return Boolean(described?.steer || described?.velocity.some((part) => part !== 0));
}

export type Holder = "nobody" | "me" | "other";

export function holderOf({ id, room }: Session, target: string): Holder {
  const holder = room.targets.get(target)?.holder ?? null;
  if (holder === null) return "nobody";
  return holder === id ? "me" : "other";
}
