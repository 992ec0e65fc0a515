import { type Client, DEFAULT_ROOM } from "sinew-client";
import { installSignIn, showRefusal, showRole } from "./access/sign-in.ts";
import { Gallery } from "./gallery/gallery.ts";
import { linkTo } from "./gallery/share.ts";
import { stayInRoom } from "./session.ts";
import { installDialogs } from "./ui/dialogs.ts";
import { sentence, showNotice, showStatus } from "./ui/messages.ts";
import { Opener } from "./ui/opener.ts";
import { installShortcuts } from "./ui/shortcuts.ts";
import { installTabs } from "./ui/tabs.ts";
import { Viewer } from "./viewer.ts";
import { offerHeadset } from "./xr/headset.ts";

const named = new URLSearchParams(location.search).get("room");
const room = named || DEFAULT_ROOM;
const gallery = new Gallery(room);

/** A link with no room leads to one that is open to its token. */
async function findOwnRoom(client: Client): Promise<void> {
  const { rooms } = await client.call("client.describe");
  if (rooms?.[0] && !rooms.includes(room)) location.replace(linkTo(rooms[0]));
}

try {
  installTabs();
  installDialogs();
  installSignIn();
  const viewer = new Viewer();
  // For the browser's console, and for tests that look at what is drawn.
  Object.assign(window, { viewer });
  installShortcuts(viewer.stage.view);
  offerHeadset(viewer);
  const opener = new Opener();
  void stayInRoom(room, {
    onConnect: (client) => {
      gallery.follow(client);
      // A connection that fails is told of elsewhere.
      if (!named) findOwnRoom(client).catch(() => {});
    },
    onJoin: (session) => {
      opener.session = session;
      showRole(session);
      viewer.join(session);
    },
    onLoss: (reason) => viewer.lose(reason),
    onRefusal: showRefusal,
  });
} catch (error) {
  showStatus("Stopped", false);
  showNotice(`The viewer could not start; it needs WebGL 2. ${sentence(error)}`);
}
