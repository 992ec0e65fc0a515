import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { drawnVertices } from "./gpu-vertices.js";

const PATIENCE_MS = 90_000;

/** Tries `check` until it stops throwing, and gives its result. */
export async function eventually(check) {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
    await sleep(100);
  }
}

export function distance(a, b) {
  return Math.hypot(...a.map((value, index) => value - b[index]));
}

export function assertWithin(limit, actual, expected, what) {
  assert.ok(distance(actual, expected) <= limit, `${what}: [${actual}] is not within ${limit} of [${expected}]`);
}

/** The point a share of the way from `a` to `b`. */
export function between(a, b, share = 0.5) {
  return a.map((value, index) => value + share * (b[index] - value));
}

/** A viewer, as a user and the page's scene see it. Points are `[x, y, z]` in the room; pixels are `[x, y]`. */
export class ViewerPage {
  errors = [];

  constructor(page) {
    this.page = page;
    page.setDefaultTimeout(PATIENCE_MS);
    page.on("pageerror", (error) => this.errors.push(error.stack));
    page.on("console", (message) => message.type() === "error" && this.errors.push(message.text()));
  }

  /** Waits until the actors are drawn. */
  async showing(...actors) {
    const drawn = (names) => names.every((name) => window.viewer?.visit?.cast.has(name));
    await this.page.waitForFunction(drawn, actors);
    return this;
  }

  /** Where the bone that skins the mesh is. */
  bone(actor, bone) {
    return this.page.evaluate(
      ([actor, bone]) => viewer.visit.cast.figures.get(actor).bone(bone).matrixWorld.elements.slice(12, 15),
      [actor, bone],
    );
  }

  /** The actor's parts as the GPU draws them, once the page has the frame of `tick`. */
  async vertices(actor, tick) {
    await this.page.waitForFunction((tick) => viewer.visit.session.stream.shown?.tick >= tick, tick);
    await this.page.evaluate(() => new Promise(requestAnimationFrame));
    return JSON.parse(await this.page.evaluate(drawnVertices, actor));
  }

  pixelOf(point) {
    return this.page.evaluate((point) => {
      const { view } = viewer.stage;
      return view.project(view.camera.position.clone().fromArray(point)).toArray();
    }, point);
  }

  async pixelOfBone(actor, bone) {
    return this.pixelOf(await this.bone(actor, bone));
  }

  camera() {
    return this.page.evaluate(() => viewer.stage.view.camera.position.toArray());
  }

  /** From the camera to the point that it looks at. */
  gaze() {
    return this.page.evaluate(() => {
      const { controls, camera } = viewer.stage.view;
      return controls.target.clone().sub(camera.position).toArray();
    });
  }

  /** The height of the ground that is drawn, or null. */
  groundAt(x, z) {
    return this.page.evaluate(
      ([x, z]) => {
        const { view, scenery } = viewer.stage;
        const ray = view.rayThrough(view.size);
        ray.origin.set(x, 100, z);
        ray.direction.set(0, -1, 0);
        return scenery.intersect(ray)?.point.y ?? null;
      },
      [x, z],
    );
  }

  /** Waits until the page has drawn what it has. */
  async settled() {
    for (let turn = 0; turn < 2; turn++) await this.page.evaluate(() => new Promise(requestAnimationFrame));
  }

  /** How many pictures the page has drawn. */
  pictures() {
    return this.page.evaluate(() => viewer.stage.renderer.info.render.frame);
  }

  handle(target) {
    return this.page.locator(`.handle[data-target=${JSON.stringify(target)}]`);
  }

  async pixelOfHandle(target) {
    const { x, y, width, height } = await this.handle(target).boundingBox();
    return [x + width / 2, y + height / 2];
  }

  says(words) {
    return this.page.locator("#toast, #notice, #status, #tooltip").filter({ hasText: words }).first().waitFor();
  }

  /** The colour on the screen at each pixel, as `[red, green, blue]`. */
  async colors(...pixels) {
    const png = (await this.page.screenshot()).toString("base64");
    return this.page.evaluate(
      async ([png, pixels]) => {
        const image = await createImageBitmap(await (await fetch(`data:image/png;base64,${png}`)).blob());
        const context = new OffscreenCanvas(image.width, image.height).getContext("2d", { willReadFrequently: true });
        context.drawImage(image, 0, 0);
        return pixels.map(([x, y]) => [...context.getImageData(x, y, 1, 1).data.slice(0, 3)]);
      },
      [png, pixels],
    );
  }

  /** Presses at one pixel and moves to another. The button stays down. */
  async pull(from, to) {
    await this.page.mouse.move(...from);
    await this.page.mouse.down();
    await this.page.mouse.move(...to, { steps: 4 });
  }

  async drag(from, to) {
    await this.pull(from, to);
    await this.page.mouse.up();
  }
}

/** Whether a colour can be the empty stage's, which is a dark, dull blue everywhere. */
export function isStage([red, green, blue]) {
  return red < 100 && green >= red && blue > green && blue - red < 36 && blue > 25;
}
