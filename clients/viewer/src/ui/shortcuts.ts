import type { View } from "../stage/view.ts";
import { showDialog } from "./dialogs.ts";
import { byId, isTyping } from "./dom.ts";

/** For one press. */
const TURN_RADIANS = Math.PI / 24;
const PAN_PIXELS = 24;
const ZOOM = 0.88;

/** Where the camera goes, to the right and up. By the keys' places, so that they suit any layout. */
const CAMERA_WAYS = new Map<string, [right: number, up: number]>([
  ["KeyI", [0, 1]],
  ["KeyJ", [-1, 0]],
  ["KeyK", [0, -1]],
  ["KeyL", [1, 0]],
]);

/** The keys that work anywhere on the page but in a field: the camera's, and those that open a dialog. */
export function installShortcuts({ controls }: View): void {
  const actions = new Map([
    ["+", () => controls.dollyIn(ZOOM)],
    ["=", () => controls.dollyIn(ZOOM)],
    ["-", () => controls.dollyOut(ZOOM)],
    ["0", () => byId("frame").click()],
    ["g", () => showDialog("gallery")],
    ["?", () => showDialog("help-dialog")],
  ]);
  function moveCamera([right, up]: [number, number], panning: boolean): void {
    if (panning) {
      controls.pan(-right * PAN_PIXELS, up * PAN_PIXELS);
    } else {
      controls.rotateLeft(-right * TURN_RADIANS);
      controls.rotateUp(up * TURN_RADIANS);
    }
  }

  byId("help").addEventListener("click", () => showDialog("help-dialog"));
  window.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented || isTyping(event)) return;
    const [way, action] = [CAMERA_WAYS.get(event.code), actions.get(event.key.toLowerCase())];
    if (action) action();
    else if (way) moveCamera(way, event.shiftKey);
    else return;
    event.preventDefault();
  });
}
