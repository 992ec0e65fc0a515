// Prints the viewer's gallery.json: each built-in scene with its title, description and still.
import { existsSync, readFileSync } from "node:fs";
import { readContents, readScene, stillOf } from "./contents.ts";

/** A new scene has no still until a server that has it can draw one. */
function pictureOf(room: string): string | null {
  const path = stillOf(room);
  return existsSync(path) ? `data:image/webp;base64,${readFileSync(path, "base64")}` : null;
}

const scenes = readContents().map(({ room, group, title }) => {
  return { room, group, title, description: readScene(room).description, picture: pictureOf(room) };
});
console.log(JSON.stringify(scenes));
