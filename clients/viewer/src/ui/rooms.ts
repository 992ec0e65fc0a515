import type { Client, RoomSummary } from "sinew-client";
import { byId, element, nameLabel, Rows, setText } from "./dom.ts";

/** Nothing announces a new room, so the list is asked for again. */
const REFRESH_MS = 5000;

function roomRow({ room }: RoomSummary, current: string) {
  const link = element("a", "chip", nameLabel(room));
  link.href = `?${new URLSearchParams({ room })}`;
  if (room === current) link.setAttribute("aria-current", "page");
  return {
    element: link,
    update({ description }: RoomSummary) {
      link.firstElementChild?.setAttribute("title", description ?? room);
    },
  };
}

/** Links to the server's rooms, folded into one line. It shows whenever there is another room to go to. */
export class RoomChooser {
  readonly #current: string;
  readonly #rows: Rows<RoomSummary>;

  constructor(current: string) {
    this.#current = current;
    this.#rows = new Rows(byId("rooms"), element("span", ""), (room) => roomRow(room, current));
  }

  /** Keeps the list current for as long as the connection lasts. */
  follow(client: Client): void {
    const refresh = () => {
      // A connection that fails is told of elsewhere.
      if (!document.hidden) this.#list(client).catch(() => {});
    };
    const timer = setInterval(refresh, REFRESH_MS);
    client.on("close", () => clearInterval(timer));
    refresh();
  }

  async #list(client: Client): Promise<void> {
    const { rooms } = await client.call("room.list");
    this.#rows.setAll(new Map(rooms.map((summary) => [summary.room, summary])));
    byId("room-section").hidden = rooms.every(({ room }) => room === this.#current);
    setText(byId("room-count"), String(rooms.length));
  }
}
