import { refusalInWords } from "../access/token.ts";
import { stayInRoom } from "../session.ts";
import { sentence, showNotice } from "../ui/messages.ts";
import { BareViewer } from "./bare-viewer.ts";
import { readOptions } from "./options.ts";

try {
  const options = readOptions(location.search);
  document.title = `${options.room} · sinew`;
  const viewer = new BareViewer(options);
  // For the browser's console, and for tests that look at what is drawn.
  Object.assign(window, { viewer });
  void stayInRoom(options.room, {
    onConnect: () => {},
    onJoin: (session) => viewer.join(session),
    onLoss: (reason) => viewer.lose(reason),
    onRefusal: () => {
      document.body.classList.add("offline");
      showNotice(`${refusalInWords()} Give one at the end of the address, as #token=…`);
    },
  });
} catch (error) {
  showNotice(`This view could not start. ${sentence(error)}`);
}
