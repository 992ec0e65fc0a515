// A room of the test's own, so that nothing depends on the scenes that the server opens with.
import { setTimeout as sleep } from "node:timers/promises";
import { request } from "./client.js";
import { PATIENCE_MS } from "./inbox.js";
import { serve } from "./server.js";
import { connectTcp } from "./tcp.js";

/** One connection, whose calls all go to one room. `client` takes those that go to none. */
export class Visitor {
  constructor(server, client, room) {
    Object.assign(this, { server, client, room });
  }

  call(method, params) {
    return this.client.call(method, { room: this.room, ...params });
  }

  refusal(method, params) {
    return this.client.refusal(method, { room: this.room, ...params });
  }

  /** Sends `[method, params]` pairs as one batch, and gives the responses in that order. */
  async batch(calls) {
    const texts = calls.map(([method, params], id) => request(method, { room: this.room, ...params }, `batch ${id}`));
    this.client.send(`[${texts}]`);
    const responses = JSON.parse(await this.client.response());
    return calls.map((_, id) => responses.find((response) => response.id === `batch ${id}`));
  }

  step(ticks = 1) {
    return this.call("room.step", { ticks });
  }

  async hash() {
    return (await this.call("room.hash")).hash;
  }

  /** The number by which others know this connection. */
  async id() {
    return (await this.client.call("client.describe")).client;
  }

  /** The matrices of an actor's bones, by name. */
  async matrices(actor, space) {
    const { bones } = await this.call("actor.pose", { actor, space });
    return Object.fromEntries(bones.map(({ name, matrix }) => [name, matrix]));
  }

  /** Another connection to this room. */
  async another(connect = connectTcp) {
    return new Visitor(this.server, await connect(this.server), this.room);
  }

  /** Makes another room, manual unless `settings` say otherwise, and visits it on this connection. */
  async create(room, settings) {
    await this.client.call("room.create", { room, clock: "manual", ...settings });
    return new Visitor(this.server, this.client, room);
  }
}

/** Starts a server with an empty room, and with the mannequin as the rig "figure". By default it has no built-in scenes, which take long to load. */
export async function openRoom(t, { args = ["builtin:club"], ...settings } = {}) {
  const server = await serve(t, args);
  const client = await connectTcp(server);
  await client.call("rig.load", { rig: "figure", path: "builtin:mannequin" });
  return new Visitor(server, client).create("lab", settings);
}

/** Adds a mannequin that has a little of everything: a clip, a held bone, two solvers and a target. */
export async function addPerformer(room, actor, placement) {
  await room.call("actor.add", { actor, rig: "figure", ...placement });
  await room.call("actor.play", { actor, clip: "walk" });
  await room.call("bone.set", { actor, bone: "head", rotation: [0, 0.3, 0, 1] });
  await room.call("solver.add", { actor, solver: "tail", type: "spring", root: "tail1", tip: "tail6" });
  await room.call("solver.add", { actor, solver: "arm", type: "two_bone", tip: "leftHand", target: `${actor}'s hand` });
}

/** Asks again until the answer is true, and gives it. For what the server does in its own time. */
export async function eventually(ask, what) {
  for (const end = Date.now() + PATIENCE_MS; Date.now() < end; await sleep(5)) {
    const answer = await ask();
    if (answer) return answer;
  }
  throw new Error(`timed out waiting for ${what}`);
}
