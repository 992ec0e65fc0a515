import type { RoomSummary } from "sinew-client";

/** A room as the gallery shows it. gallery.json has one for each built-in scene. */
export interface Exhibit {
  room: string;
  group: string;
  title: string;
  description: string;
  /** A data URL. */
  picture: string | null;
}

const OWN_GROUP = "Rooms on this server";

/** What is known of the built-in scenes, in the gallery's order. */
export class Catalogue {
  readonly #scenes: Exhibit[];

  private constructor(scenes: Exhibit[]) {
    this.#scenes = scenes;
  }

  /** If the file does not come, rooms go by their names. */
  static async load(): Promise<Catalogue> {
    try {
      return new Catalogue(await (await fetch("gallery.json")).json());
    } catch {
      return new Catalogue([]);
    }
  }

  /** The server's own rooms, and then the built-in scenes. A room that has only the name of one is not taken for it. */
  arrange(rooms: ReadonlyMap<string, RoomSummary>): Exhibit[] {
    const builtIn = this.#scenes.filter(({ room, description }) => rooms.get(room)?.description === description);
    const own = [...rooms.values()]
      .filter(({ room }) => !builtIn.some((scene) => scene.room === room))
      .map(({ room, description }) => ({
        room,
        group: OWN_GROUP,
        title: room,
        description: description ?? "",
        picture: null,
      }));
    return [...own, ...builtIn];
  }
}
