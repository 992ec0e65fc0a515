// One room and one stream as docs/protocol.md has them, for tests on a simulated clock. Its one actor walks along X.

export const SPEED = 1.4;

export class ModelServer {
  rate = 60;
  clock = "live";
  /** How fast its ticks run against the client's clock. */
  pace = 1;
  paused = false;
  loop = Infinity;
  epoch = 0;
  tick = 0;
  time = 0;
  x = 0;
  /** The simulated time of each tick. */
  tickedAt = [0];
  /** The ticks of the frames that were sent. */
  sent = [];
  /** The methods that were called. */
  calls = [];
  window = 0;
  /** Whether the stream is. */
  open = false;
  #world;
  #send;
  #revision = 0;
  #unacknowledged = [];
  #waiting = null;

  constructor(world, send) {
    this.#world = world;
    this.#send = send;
    const beat = (due) => {
      if (this.clock === "live") this.step();
      const next = due + 1 / (this.rate * this.pace);
      world.at(next, () => beat(next));
    };
    beat(0);
  }

  step() {
    const advanced = this.paused ? 0 : 1 / this.rate;
    this.x += SPEED * advanced;
    this.seek((this.time + advanced) % this.loop);
  }

  seek(time) {
    this.time = time;
    this.tickedAt[++this.tick] = this.#world.now;
    if (!this.open) return;
    this.#waiting = this.#frame();
    this.#resume();
  }

  /** Changes the room's settings, and tells of it. */
  set(settings) {
    Object.assign(this, settings);
    this.#notify("room.changed", { room: "main", tick: this.tick, kind: "room", name: "main", value: this.#room() });
    if (settings.rate) this.layOut();
  }

  layOut() {
    this.#waiting = null;
    const bones = [{ name: "root", parent: null, node: 0 }];
    this.#notify("stream.layout", {
      ...{ stream: 1, room: "main", revision: ++this.#revision, format: "trs", space: "local", rate: this.rate },
      skeletons: [{ rig_hash: "", url: null, bones, morphs: [] }],
      actors: [{ actor: "walker", skeleton: 0 }],
      targets: [],
    });
  }

  receive(text) {
    const { id, method, params } = JSON.parse(text);
    this.calls.push(method);
    const result = { "room.watch": this.#room(), "stream.open": { stream: 1 } }[method] ?? {};
    if (id !== undefined) this.#send(JSON.stringify({ id, result }));
    if (method === "stream.open" || method === "stream.close") {
      this.open = method === "stream.open";
      this.#unacknowledged = [];
      this.#waiting = null;
    }
    if (method === "stream.open") this.layOut();
    if (method === "stream.ack") this.#unacknowledged = this.#unacknowledged.filter((tick) => tick > params.tick);
    this.window = params?.window ?? this.window;
    this.#resume();
  }

  #room() {
    const { rate, clock, paused, epoch, tick } = this;
    return { room: "main", rate, clock, paused, epoch, tick, actors: [], targets: [], people: [] };
  }

  #notify(method, params) {
    this.#send(JSON.stringify({ method, params }));
  }

  #resume() {
    if (!this.#waiting || this.#unacknowledged.length >= this.window) return;
    this.#unacknowledged.push(this.tick);
    this.sent.push(this.tick);
    this.#send(this.#waiting);
    this.#waiting = null;
  }

  #frame() {
    const bytes = new ArrayBuffer(48 + 64 + 40);
    new Uint8Array(bytes).set([0xf5, 1, 1, 0]);
    new Uint32Array(bytes, 4).set([bytes.byteLength, 1, this.epoch, this.tick, 0, 0, 0, this.#revision, 1, 0, 48]);
    new Float64Array(bytes, 24, 1).set([this.time]);
    new Float64Array(bytes, 48, 8).set([this.x, 0, 0, 0, 0, 0, 1, 1]);
    new Float32Array(bytes, 112).set([0, 0, 0, 0, 0, 0, 1, 1, 1, 1]);
    return bytes;
  }
}
