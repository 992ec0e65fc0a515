import type { Session } from "../session.ts";
import { showFault, showToast } from "./messages.ts";

/** Tells a scene's author what the server could not do with it. */
export function showSceneFaults({ client, room }: Session): void {
  let faultyEpoch: number | null = null;
  showFault("");
  client.on("scene.failed", ({ message }) => {
    faultyEpoch = room.epoch;
    showFault(`${message}\nThe room stays as it was until this is mended.`);
  });
  room.on("change", ({ kind }) => {
    if (kind === "room" && room.epoch !== faultyEpoch) showFault("");
  });
  client.on("call.failed", ({ time, method, message }) =>
    showToast(`The call of ${method} at ${time} s failed: ${message}`),
  );
}
