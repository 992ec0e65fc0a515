import { copyText } from "../ui/copy-call.ts";
import { showDialog } from "../ui/dialogs.ts";
import { byId, setText } from "../ui/dom.ts";

/** Hosts that mean "this machine" wherever they are typed. A URL has already put its address in the usual form. */
const LOOPBACK = /^(127(\.\d+){3}|0\.0\.0\.0|\[::1?\]|(.+\.)?localhost\.?)$/;

export function linkTo(room: string): string {
  return new URL(`?${new URLSearchParams({ room })}`, location.href).href;
}

/** Copies the room's link, and shows it. */
export async function share(room: string): Promise<void> {
  const field = byId("share-link") as HTMLInputElement;
  const outcome = byId("share-outcome");
  field.value = linkTo(room);
  setText(outcome, "");
  byId("share-loopback").hidden = !LOOPBACK.test(location.hostname);
  showDialog("share-dialog");
  field.select();
  const copied = await copyText(field);
  setText(outcome, copied ? "The link is copied." : "The browser did not let the page copy. The link is selected.");
}
