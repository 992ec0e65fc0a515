// A server and a browser, which show scenes at exact times however slow the machine is.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { delimiter, join, resolve } from "node:path";
import type { Browser, BrowserContextOptions, Page } from "playwright-core";
import { readScene } from "./contents.ts";

const { chromium }: typeof import("playwright-core") = createRequire(resolve("tests/package.json"))("playwright-core");

/** Drawing in software gives the same pixels with any graphics card. */
const FLAGS = ["--disable-gpu", "--enable-unsafe-swiftshader", "--disable-background-networking"];
const PATIENCE_MS = 120_000;
/** The viewer's. */
const MAX_FRAME_RATE = 120;

interface Described {
  tick: number;
  rate: number;
  actors: object[];
}

function findChromium(): string {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const path = process.env.CHROMIUM ?? names.flatMap((name) => folders.map((at) => join(at, name))).find(existsSync);
  if (!path) throw new Error("no chromium on PATH; install it, or name it in $CHROMIUM");
  return path;
}

export class Studio {
  readonly #url: string;
  readonly #browser: Browser;

  constructor(url: string, browser: Browser) {
    this.#url = url;
    this.#browser = browser;
  }

  async call<Result>(method: string, params: object): Promise<Result> {
    const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method, params });
    const { result, error } = await (await fetch(`${this.#url}/rpc`, { method: "POST", body })).json();
    if (error) throw new Error(`${method}: ${error.message}`);
    return result;
  }

  /** Starts a built-in scene in a new room with a manual clock. */
  async load(scene: string, room: string): Promise<void> {
    await this.call("room.load", { room, scene: { ...readScene(scene), clock: "manual" } });
  }

  async step(room: string, seconds: number): Promise<void> {
    const { rate } = await this.call<Described>("room.describe", { room });
    await this.call("room.step", { room, ticks: Math.round(seconds * rate) });
  }

  /** Its visitor has that name and colour, which the page would otherwise pick at random. */
  async newPage(options: BrowserContextOptions, name: string, color: string): Promise<Page> {
    const page = await this.#browser.newPage(options);
    page.setDefaultTimeout(PATIENCE_MS);
    const identity = { "sinew.name": name, "sinew.color": color };
    await page.addInitScript((identity) => void Object.assign(localStorage, identity), identity);
    return page;
  }

  async visit(page: Page, room: string): Promise<void> {
    await page.goto(`${this.#url}/?room=${room}`);
    await page.waitForFunction(() => "viewer" in window && viewer.visit?.session.room.people.size);
    // Where visitors get a character, the page's own must be there before any step.
    await page.waitForFunction(() => {
      const { id, room } = viewer.visit.session;
      const actors = [...room.actors.values()];
      return !actors.some(({ data }) => data?.visitors) || actors.some(({ owner }) => owner === id);
    });
  }

  /** Steps to the next frame, as frames come only with ticks, and waits until the page shows it. */
  async show(page: Page, room: string): Promise<void> {
    const { tick, rate, actors } = await this.call<Described>("room.describe", { room });
    await this.call("room.step", { room, ticks: Math.ceil(rate / MAX_FRAME_RATE) });
    await page.waitForFunction((before) => (viewer.visit.session.stream.shown?.tick ?? 0) > before, tick);
    await page.waitForFunction((count) => viewer.visit.cast.size >= count && !viewer.visit.cast.loading, actors.length);
    await page.waitForLoadState("networkidle");
  }

  /** Saves what the page shows as WebP, which the browser encodes. `quality` is from 0 to 1. */
  async save(page: Page, path: string, quality: number): Promise<void> {
    await page.evaluate(() => new Promise(requestAnimationFrame).then(() => new Promise(requestAnimationFrame)));
    const png = (await page.screenshot()).toString("base64");
    const webp = await page.evaluate(
      async ([png, quality]) => {
        const image = await createImageBitmap(await (await fetch(`data:image/png;base64,${png}`)).blob());
        const canvas = Object.assign(document.createElement("canvas"), { width: image.width, height: image.height });
        canvas.getContext("2d", { alpha: false, willReadFrequently: true })?.drawImage(image, 0, 0);
        return canvas.toDataURL("image/webp", quality);
      },
      [png, quality] as const,
    );
    writeFileSync(path, Buffer.from(webp.slice(webp.indexOf(",") + 1), "base64"));
    console.log(path);
  }
}

export async function inStudio(work: (studio: Studio) => Promise<void>): Promise<void> {
  const browser = await chromium.launch({ executablePath: findChromium(), args: FLAGS });
  const server = spawn("build/sinew", ["serve", "--listen", "127.0.0.1:0", "builtin:pose"], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  try {
    const [greeting] = await once(server.stdout, "data");
    const [url] = /http\S+/.exec(String(greeting)) ?? [];
    if (!url) throw new Error(`the server gave no address: ${greeting}`);
    await work(new Studio(url, browser));
  } finally {
    server.kill();
    await browser.close();
  }
}
