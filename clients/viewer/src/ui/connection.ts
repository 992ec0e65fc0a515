import type { Session } from "../session.ts";
import { byId, element, setText } from "./dom.ts";
import { showStatus } from "./messages.ts";

function durationInWords(seconds: number): string {
  if (seconds >= 1) return `${seconds.toFixed(1)} s`;
  return `${Math.max(Math.round(1000 * seconds), 1)} ms`;
}

/** Says how the connection is doing, for as long as the session lasts. */
export function showConnection({ client, room, link }: Session): void {
  // Beside the status and not in it, or a screen reader would speak every new figure.
  const roundTrip = element("span", "round-trip");
  roundTrip.title = "Round trip to the server";
  byId("status").after(roundTrip);

  function show(): void {
    if (room.closed || client.closed) return;
    const slow = link.state === "slow";
    const words = room.clock === "live" ? "Live" : "Connected";
    showStatus(slow ? `${words}, but slow` : words, true);
    document.body.classList.toggle("slow", slow);
    setText(roundTrip, link.roundTrip > 0 ? durationInWords(link.roundTrip) : "");
  }
  client.link.on("change", show);
  room.on("close", () => {
    roundTrip.remove();
    document.body.classList.remove("slow");
  });
  show();
}
