import { DEFAULT_ROOM } from "sinew-client";
import { Gallery } from "./gallery/gallery.ts";
import { stayInRoom } from "./session.ts";
import { installDialogs } from "./ui/dialogs.ts";
import { sentence, showNotice, showStatus } from "./ui/messages.ts";
import { Opener } from "./ui/opener.ts";
import { installShortcuts } from "./ui/shortcuts.ts";
import { installTabs } from "./ui/tabs.ts";
import { Viewer } from "./viewer.ts";
import { offerHeadset } from "./xr/headset.ts";

const room = new URLSearchParams(location.search).get("room") || DEFAULT_ROOM;
const gallery = new Gallery(room);

try {
  installTabs();
  installDialogs();
  const viewer = new Viewer();
  // For the browser's console, and for tests that look at what is drawn.
  Object.assign(window, { viewer });
  installShortcuts(viewer.stage.view);
  offerHeadset(viewer);
  const opener = new Opener();
  void stayInRoom(room, {
    onConnect: (client) => gallery.follow(client),
    onJoin: (session) => {
      opener.session = session;
      viewer.join(session);
    },
    onLoss: (reason) => viewer.lose(reason),
  });
} catch (error) {
  showStatus("Stopped", false);
  showNotice(`The viewer could not start; it needs WebGL 2. ${sentence(error)}`);
}
