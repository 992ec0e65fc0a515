import { Color } from "three";
import { byId, element, setText } from "../ui/dom.ts";
import { sentence, showToast } from "../ui/messages.ts";
import type { Viewer } from "../viewer.ts";
import { Immersion } from "./immersion.ts";
import { readTracking, UNTRACKED } from "./tracking.ts";
import { Wearer } from "./wearer.ts";

/** The page's own backdrop does not show in a headset, so ground fades to black there. */
const SKY = new Color(0x262d39);
const SKY_OVER_GROUND = new Color(0x000000);

/** Draws the room in the headset, on the session's frames, and resolves when the session has ended. */
async function present(viewer: Viewer, session: XRSession): Promise<void> {
  const { stage } = viewer;
  const { renderer, scene } = stage;
  const [wearer, immersion] = [new Wearer(), new Immersion(viewer)];
  const listening = new AbortController();
  const { signal } = listening;
  const ended = new Promise((resolve) => session.addEventListener("end", resolve));
  session.addEventListener("end", () => immersion.end(), { signal });
  // A hidden session gets no frames in which to notice.
  session.addEventListener("visibilitychange", () => immersion.step(UNTRACKED), { signal });
  window.addEventListener("pagehide", () => immersion.end(), { signal });

  renderer.xr.setAnimationLoop((_time, frame) => {
    const space = renderer.xr.getReferenceSpace();
    const tracking = space ? readTracking(frame, space) : UNTRACKED;
    immersion.step(tracking);
    if (immersion.berth) wearer.moveTo(immersion.berth);
    wearer.showControllers(immersion.embodied ? UNTRACKED : tracking);
    wearer.sign.show(immersion.words, tracking.head);
    scene.background = stage.scenery.hasGround ? SKY_OVER_GROUND : SKY;
    viewer.draw();
  });
  const { background } = scene;
  scene.add(wearer);
  stage.eyes = wearer.eyes;
  renderer.xr.enabled = true;
  try {
    await renderer.xr.setSession(session);
    // The headset's own recentring moves every pose at once.
    renderer.xr.getReferenceSpace()?.addEventListener("reset", () => immersion.replace(), { signal });
    await ended;
    // three.js has its own listener for the end, which comes after this one.
    await new Promise((resolve) => setTimeout(resolve));
  } finally {
    listening.abort();
    immersion.end();
    wearer.dispose();
    // three.js would go on asking the window for frames.
    renderer.setAnimationLoop(null);
    renderer.xr.enabled = false;
    scene.background = background;
    stage.eyes = null;
    viewer.redraw();
  }
}

function icon(): SVGElement {
  const create = (tag: string) => document.createElementNS("http://www.w3.org/2000/svg", tag);
  const [picture, outline] = [create("svg"), create("path")];
  picture.setAttribute("viewBox", "0 0 16 16");
  outline.setAttribute("d", "M3 4h10l2 2v4l-2 2h-2.5L9 9.5H7L5.5 12H3l-2-2V6z");
  picture.append(outline);
  return picture;
}

/** Adds a button that enters VR, which shows where the browser has a headset. */
export function offerHeadset(viewer: Viewer): void {
  const { xr } = navigator;
  if (!xr) return;
  const label = element("span", "");
  const button = Object.assign(element("button", "", icon(), label), { id: "vr", type: "button" });
  const name = (words: string) => {
    setText(label, words);
    Object.assign(button, { ariaLabel: words, title: words });
  };
  name("Enter VR");
  let session: XRSession | null = null;

  async function enter(system: XRSystem): Promise<void> {
    button.disabled = true;
    try {
      session = await system.requestSession("immersive-vr", { requiredFeatures: ["local-floor"] });
      button.disabled = false;
      name("Leave VR");
      await present(viewer, session);
    } catch (error) {
      showToast(`The headset could not be used. ${sentence(error)}`);
      session?.end().catch(() => {});
    }
    session = null;
    button.disabled = false;
    name("Enter VR");
  }

  async function offer(system: XRSystem): Promise<void> {
    // A page in a frame may be forbidden to ask.
    if (await system.isSessionSupported("immersive-vr").catch(() => false)) byId("tools").append(button);
    else button.remove();
  }

  button.addEventListener("click", () => void (session ? session.end() : enter(xr)));
  xr.addEventListener("devicechange", () => void offer(xr));
  void offer(xr);
}
