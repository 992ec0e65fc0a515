import { DEFAULT_ROOM } from "sinew-client";
import { stayInRoom } from "./session.ts";
import { byId, setText } from "./ui/dom.ts";
import { sentence, showNotice, showStatus } from "./ui/messages.ts";
import { Opener } from "./ui/opener.ts";
import { RoomChooser } from "./ui/rooms.ts";
import { installTabs } from "./ui/tabs.ts";
import { Viewer } from "./viewer.ts";

const room = new URLSearchParams(location.search).get("room") || DEFAULT_ROOM;
document.title = `${room} · sinew`;
setText(byId("room"), room);

try {
  installTabs();
  const viewer = new Viewer();
  // For the browser's console, and for tests that look at what is drawn.
  Object.assign(window, { viewer });
  const chooser = new RoomChooser(room);
  const opener = new Opener();
  void stayInRoom(room, {
    onConnect: (client) => chooser.follow(client),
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
