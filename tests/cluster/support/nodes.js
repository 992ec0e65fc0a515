// Nodes of one cluster, which a test can kill, freeze and drain.
import assert from "node:assert/strict";
import { once } from "node:events";
import { Broker, threeBrokers } from "../../e2e/support/broker.js";
import { scratchFolder } from "../../e2e/support/folder.js";
import { http } from "../../e2e/support/http.js";
import { within } from "../../e2e/support/inbox.js";
import { eventually, Visitor } from "../../e2e/support/room.js";
import { startServer } from "../../e2e/support/server.js";
import { connectTcp } from "../../e2e/support/tcp.js";

/** For a test in which no lease is meant to run out, however busy the machine is. */
export const STEADY = ["--lease", "60"];

/** The only room is then "main", with a small model. */
export const SMALL = "builtin:club";

/** For a test of what NATS does in one way on a single server, and in another where it keeps copies. */
export const BROKERS = { "one server": () => [new Broker()], "three servers": threeBrokers };

export class Cluster {
  nodes = [];

  /** `args` go to every node. When the test `t` ends, the nodes are stopped, and so checked, and then the brokers. */
  constructor(t, args = []) {
    t.after(() => this.#stop());
    this.folder = scratchFolder(t);
    this.args = ["--assets", this.folder, "--takes", `${this.folder}/takes`, ...args];
  }

  /** On one new broker, unless they are given. */
  async open(brokers = [new Broker()]) {
    this.brokers = await Promise.all(brokers.map((broker) => broker.start()));
    this.urls = this.brokers.map(({ url }) => url);
    return this;
  }

  /** Gives the server, with a `client`, its `name` and its `number`. */
  async add(name, args = []) {
    const nats = args.includes("--nats") ? [] : this.urls.flatMap((url) => ["--nats", url]);
    const node = await startServer([...nats, "--node-name", name, ...this.args, ...args]);
    this.nodes.push(node);
    node.name = name;
    node.client = await connectTcp(node);
    node.number = (await node.client.ask("cluster.describe")).result?.node;
    return node;
  }

  async kill(node) {
    this.nodes.splice(this.nodes.indexOf(node), 1);
    node.process.kill("SIGKILL");
    await within(once(node.process, "close"), "the node to die");
    assert.doesNotMatch(node.output.stderr, /Sanitizer|runtime error:/, node.output.stderr);
  }

  async #stop() {
    for (const { process } of [...this.nodes, ...(this.brokers ?? [])]) process.kill("SIGCONT");
    const stops = await Promise.allSettled(this.nodes.map((node) => node.stop()));
    await Promise.all((this.brokers ?? []).map((broker) => broker.stop()));
    for (const { reason } of stops) if (reason) throw reason;
  }
}

/** B owns "main" and the new room "lab", and has the rig "figure". A and C are relays. `spare` adds D, which owns nothing yet. */
export async function openTrio(t, { args = STEADY, spare = false, brokers, ...settings } = {}) {
  const cluster = await new Cluster(t, args).open(brokers);
  const b = await cluster.add("B", [SMALL]);
  const [a, c] = await Promise.all([cluster.add("A", ["--relay"]), cluster.add("C", ["--relay"])]);
  await a.client.call("rig.load", { rig: "figure", path: "builtin:mannequin" });
  const lab = await new Visitor(a, a.client).create("lab", settings);
  assert.equal((await ownerOf(c, "lab")).name, "B");
  const d = spare ? await cluster.add("D", [SMALL]) : undefined;
  return { cluster, a, b, c, d, lab };
}

export async function visit(node, room) {
  return new Visitor(node, await connectTcp(node), room);
}

/** Waits until that node hears from an owner of the room that `matches`, and gives its `name` and `fence`. */
export function ownerOf(node, room, matches = () => true) {
  return eventually(async () => {
    const { nodes } = await node.client.call("cluster.describe");
    const owners = nodes.flatMap(({ name, rooms }) =>
      rooms.filter((r) => r.room === room).map((r) => ({ name, ...r })),
    );
    return owners.find(matches);
  }, `an owner of ${room}`);
}

/** Waits until `node` has heard of the node called `name`. Until the oldest has, it gives that one no room. */
export function heardOf(node, name) {
  const ask = async () => (await node.client.call("cluster.describe")).nodes.some((peer) => peer.name === name);
  return eventually(ask, `${node.name} to hear of ${name}`);
}

export async function metric(node, name) {
  return Number(new RegExp(`^${name} (.*)$`, "m").exec((await http(node, "/metrics")).text)[1]);
}

/** Waits for /healthz to give that status, and gives its text. */
export async function healthOf(node, status) {
  const ask = async () => {
    const response = await http(node, "/healthz");
    return response.status === status && response.text;
  };
  return eventually(ask, `${status} from ${node.name}`);
}

/** Each stream's ticks rise, and no frame of an earlier owner follows one of a later. */
export function assertOneOwnerAtATime(frames) {
  const last = new Map();
  for (const frame of frames) {
    const before = last.get(frame.stream) ?? { tick: -1, epoch: -1 };
    assert.ok(frame.tick > before.tick, `tick ${frame.tick} came after ${before.tick}`);
    assert.ok(frame.epoch >= before.epoch, `epoch ${frame.epoch} came after ${before.epoch}`);
    last.set(frame.stream, frame);
  }
}
