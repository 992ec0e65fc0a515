// The real client on a simulated clock, between a simulated network and a simulated page. All times are seconds.

import { setImmediate as turn } from "node:timers/promises";
import { Client } from "sinew-client";
import { seededRandom } from "../../../../tests/browser/support/proxy.js";
import { ModelServer } from "./model-server.js";

class World {
  now = 0;
  #events = [];

  at(time, action) {
    const later = this.#events.findIndex((event) => event.time > time);
    this.#events.splice(later < 0 ? this.#events.length : later, 0, { time, action });
  }

  async run(seconds) {
    const end = this.now + seconds;
    while (this.#events[0]?.time <= end) {
      const { time, action } = this.#events.shift();
      this.now = time;
      // An action that may have settled promises says so.
      if (action()) await turn();
    }
    this.now = end;
  }
}

/** One thread, which does one task at a time, in order. */
class Page {
  #world;
  #freeAt = 0;

  constructor(world) {
    this.#world = world;
  }

  post(task, cost = 0) {
    const start = Math.max(this.#freeAt, this.#world.now);
    this.#freeAt = start + cost;
    this.#world.at(start, task);
  }

  /** Calls `task` after each `seconds`, until it is `stopped`. */
  timer(seconds, task, repeats) {
    const timer = { stopped: false };
    const fire = () => {
      this.post(() => !timer.stopped && task());
      if (repeats && !timer.stopped) this.#world.at(this.#world.now + seconds, fire);
    };
    this.#world.at(this.#world.now + seconds, fire);
    return timer;
  }
}

/** One way of a connection. It keeps the order, and reads `network` anew for each message. */
function wire(world, network, random, deliver) {
  let last = 0;
  return (data) => {
    const toSend = data instanceof ArrayBuffer ? network.frameCost : 0;
    last = Math.max(last + toSend, world.now + network.delay + network.jitter * random(), network.downUntil);
    if (Number.isFinite(last)) world.at(last, () => deliver(data));
  };
}

function takeOverTime(t, world, page) {
  const stop = (timer) => timer && Object.assign(timer, { stopped: true });
  t.mock.method(performance, "now", () => 1000 * world.now);
  t.mock.method(globalThis, "setTimeout", (task, ms) => page.timer(ms / 1000, task, false));
  t.mock.method(globalThis, "setInterval", (task, ms) => page.timer(ms / 1000, task, true));
  t.mock.method(globalThis, "clearTimeout", stop);
  t.mock.method(globalThis, "clearInterval", stop);
  globalThis.document = Object.assign(new EventTarget(), { hidden: false });
  t.after(() => delete globalThis.document);
}

/**
 * A playback that is drawn at `display` Hz. A picture takes `drawCost`, reading a frame `readCost`, and sending one
 * `frameCost`. `run` gives the pictures of the next seconds.
 */
export async function simulate(t, { seed = 1, display = 60, drawCost = 0, readCost = 0, ...settings } = {}) {
  const network = { delay: 0.0001, jitter: 0.0002, frameCost: 0, downUntil: 0, ...settings };
  const world = new World();
  const page = new Page(world);
  const random = seededRandom(seed);
  takeOverTime(t, world, page);

  const listeners = {};
  const receive = (data) => {
    const isFrame = data instanceof ArrayBuffer;
    const read = () => {
      listeners.message({ data });
      return !isFrame;
    };
    page.post(read, isFrame ? readCost : 0);
  };
  const server = new ModelServer(world, wire(world, network, random, receive));
  const socket = {
    send: wire(world, network, random, (text) => server.receive(text)),
    close() {},
    addEventListener: (type, listener) => Object.assign(listeners, { [type]: listener }),
  };
  const client = new Client(socket, new URL("http://127.0.0.1/"));
  const playing = client.play();
  await world.run(2 * (network.delay + network.jitter) + 0.001);
  const playback = await playing;

  let pictures = [];
  function draw() {
    const frame = document.hidden ? null : playback.sample();
    if (frame) {
      const { tick, time, epoch } = frame;
      const [from, to = from] = server.tickedAt.slice(Math.floor(tick), Math.floor(tick) + 2);
      const age = world.now - (from + (tick % 1) * (to - from));
      const x = frame.actors.get("walker").data[3];
      pictures.push({ now: world.now, tick, time, epoch, x, age, estimate: playback.frameAge });
    }
    world.at(world.now + Math.max(1 / display, drawCost), () => page.post(draw, drawCost));
  }
  world.at(world.now + random() / display, draw);

  async function run(seconds) {
    pictures = [];
    await world.run(seconds);
    return pictures;
  }
  function setHidden(hidden) {
    document.hidden = hidden;
    document.dispatchEvent(new Event("visibilitychange"));
  }
  return { world, network, server, client, playback, run, setHidden };
}
