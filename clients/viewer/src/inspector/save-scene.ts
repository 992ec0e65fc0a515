import type { Session } from "../session.ts";
import { element } from "../ui/dom.ts";
import { showToast } from "../ui/messages.ts";

/** Long enough for a browser to have started the download. */
const URL_LIFE_MS = 60_000;

/** Indented, with each vector on one line. No string is touched, as a string in JSON holds no line break. */
function readable(scene: object): string {
  const oneLine = (vector: string) => vector.replace(/\s+/g, "").replaceAll(",", ", ");
  return `${JSON.stringify(scene, null, 2).replace(/\[\n[-+\d.e,\s]+\]/g, oneLine)}\n`;
}

/** Downloads the room as a scene file. */
export async function saveScene({ client, room }: Session): Promise<void> {
  const scene = await client.call("room.export", { room: room.name });
  const link = element("a", "");
  link.href = URL.createObjectURL(new Blob([readable(scene)], { type: "application/json" }));
  link.download = `${room.name}.json`;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), URL_LIFE_MS);
  const uploaded = scene.rigs?.find((rig) => "path" in rig && rig.path.startsWith("upload:"));
  if (uploaded) showToast(`saved, but "${uploaded.rig}" was uploaded: in the file, give its own file as its "path"`);
}
