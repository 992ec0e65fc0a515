import { readFileSync } from "node:fs";
import { Quaternion, Vector3 } from "three";

const IWER = new URL("../../node_modules/iwer/build/iwer.min.js", import.meta.url);

/** Small, as a headset draws every frame. */
export const TINY = { viewport: { width: 320, height: 240 } };

/** Runs in the page. The emulator says of every controller that its position is only guessed, unless told otherwise. */
function install() {
  window.device = new IWER.XRDevice(IWER.metaQuest3);
  device.installRuntime({ forceInstall: true });
  window.setTracked = (side, tracked) => {
    device.controllers[side].inputSource.gripSpace[IWER.P_SPACE].emulated = !tracked;
  };
  for (const side of ["left", "right"]) setTracked(side, true);
}

/** An emulated Quest 3 on a viewer's page. Its `device` is the page's global of that name. */
export class Headset {
  /** Loads the page again, with the emulator in it. */
  static async on({ page }) {
    await page.addInitScript(`${readFileSync(IWER, "utf8")}\n;(${install})();`);
    await page.reload();
    return new Headset(page);
  }

  constructor(page) {
    this.page = page;
  }

  async enter() {
    await this.page.getByRole("button", { name: "Enter VR" }).press("Enter");
    await this.page.waitForFunction(() => viewer.stage.renderer.xr.isPresenting);
  }

  async leave() {
    await this.page.evaluate(() => device.activeSession.end());
    await this.page.waitForFunction(() => !viewer.stage.eyes);
  }

  /** Runs `change` in the page, and waits until frames have seen it. */
  async does(change, argument) {
    await this.page.evaluate(change, argument);
    await this.page.evaluate(async () => {
      for (let frame = 0; frame < 2; frame++)
        await new Promise((resolve) => device.activeSession.requestAnimationFrame(resolve));
    });
  }

  /** `part` is "head", "left" or "right". */
  move(part, position, rotation = [0, 0, 0, 1]) {
    return this.does(
      ([part, position, rotation]) => {
        const tracker = device.controllers[part] ?? device;
        tracker.position.set(...position);
        tracker.quaternion.set(...rotation);
      },
      [part, position, rotation],
    );
  }

  press(side, button, value) {
    return this.does(([side, ...rest]) => device.controllers[side].updateButtonValue(...rest), [side, button, value]);
  }

  async click(side, button) {
    for (const value of [1, 0]) await this.press(side, button, value);
  }

  /** Where the eyes or a controller's grip are in the room that the headset draws. */
  async inRoom(part) {
    const [position, rotation] = await this.page.evaluate(
      (part) =>
        new Promise((resolve) => {
          device.activeSession.requestAnimationFrame((_time, frame) => {
            const space = viewer.stage.renderer.xr.getReferenceSpace();
            const grip = device.controllers[part]?.inputSource.gripSpace;
            const { matrix } = (grip ? frame.getPose(grip, space) : frame.getViewerPose(space)).transform;
            const { parent, position, quaternion, scale } = viewer.stage.eyes;
            const found = [position.clone(), quaternion.clone(), scale.clone()];
            parent.matrixWorld
              .clone()
              .fromArray(matrix)
              .premultiply(parent.matrixWorld)
              .decompose(...found);
            resolve(found.map((each) => each.toArray()));
          });
        }),
      part,
    );
    return { position: new Vector3(...position), rotation: new Quaternion(...rotation) };
  }

  /** How many messages that have `words` the page sends in each of some frames. */
  countSent(words, frames) {
    return this.page.evaluate(
      async ([words, frames]) => {
        const next = () => new Promise((resolve) => device.activeSession.requestAnimationFrame(resolve));
        const { send } = WebSocket.prototype;
        const counts = [];
        await next();
        WebSocket.prototype.send = function (text) {
          if (text.includes(words)) counts[counts.length - 1]++;
          send.call(this, text);
        };
        while (counts.length < frames) {
          counts.push(0);
          await next();
        }
        WebSocket.prototype.send = send;
        return counts;
      },
      [words, frames],
    );
  }

  /** What the sign in the headset says. */
  words() {
    return this.page.evaluate(() => viewer.stage.scene.getObjectByName("sign").words);
  }
}
