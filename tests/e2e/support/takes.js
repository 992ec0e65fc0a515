// Random calls from several clients, and the bytes that they were sent, to hold against a replay's.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { decodeHeader, FRAME_MARK, frameLength } from "./frame.js";
import { runSinew } from "./server.js";
import { connectWith } from "./tokens.js";

/** Splits what TCP carries, and gives `[key, bytes, tick]` for each layout and frame. */
export function* messagesOf(bytes) {
  for (let at = 0; at < bytes.length; ) {
    const rest = bytes.subarray(at);
    const length = rest[0] === FRAME_MARK ? frameLength(rest) : rest.indexOf("\n") + 1;
    if (length === 0 || length > rest.length) return;
    const message = rest.subarray(0, length);
    at += length;
    const { method, params } =
      rest[0] === FRAME_MARK ? { method: "stream.frame", params: decodeHeader(message) } : JSON.parse(message);
    if (method === "stream.frame") yield [`frame ${params.tick} of stream ${params.stream}`, message, params.tick];
    if (method === "stream.layout") yield [`layout ${params.revision} of stream ${params.stream}`, message];
  }
}

/** A client that adds all that it is sent to `wires`, as a list of chunks. */
export async function connectTapped(server, token, wires) {
  const client = await connectWith(server, token);
  const chunks = [];
  wires.push(chunks);
  client.socket.on("data", (bytes) => chunks.push(bytes));
  return client;
}

/** Replays the take, and compares every frame of its ticks that a client got. Gives their count. */
export async function assertReplaysAs(take, wires, label = "") {
  const file = `${take.path}.frames`;
  const { status, stderr } = await runSinew(["replay", take.path, "--frames", file]);
  assert.deepEqual([status, stderr], [0, ""], label);
  const replayed = new Map([...messagesOf(readFileSync(file))].map(([key, bytes]) => [key, bytes]));
  let frames = 0;
  for (const [key, bytes, tick] of wires.flatMap((chunks) => [...messagesOf(Buffer.concat(chunks))])) {
    const isOfTake = tick > take.tick && tick <= take.tick + take.ticks;
    if (isOfTake || replayed.has(key)) assert.ok(replayed.get(key)?.equals(bytes), `${label}: ${key} differs`);
    frames += isOfTake;
  }
  return frames;
}

export function seeded(seed) {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return (Math.imul(state ^ (state >>> 15), 2246822519) >>> 0) / 2 ** 32;
  };
}

/** The rigs that `randomCall` names. */
export async function loadRigs(client) {
  for (const [rig, model, units] of [
    ["figure", "mannequin"],
    ["small", "mannequin", 0.5],
    ["club", "club"],
    ["face", "face"],
    ["arm", "arm"],
  ]) {
    await client.call("rig.load", { rig, path: `builtin:${model}`, units });
  }
}

function toolsOf(random) {
  const pick = (...choices) => choices[Math.floor(random() * choices.length)];
  // JSON.stringify would write -0 as 0, and a replay must keep it.
  const near = (size) => (random() < 0.1 ? "-0" : (2 * random() - 1) * size);
  return {
    pick,
    maybe: (value) => (random() < 0.3 ? value : undefined),
    point: (size = 1) => [near(size), near(size), near(size)],
    turn: () => [near(1), near(1), near(1), 0.5],
  };
}

function characterCalls(random) {
  const { pick, maybe, point, turn } = toolsOf(random);
  const [actor, target] = [pick("a", "b", "c"), pick("t", "u", "v")];
  const solver = pick(
    { solver: "hand", type: "two_bone", tip: "leftHand", target },
    { solver: "chain", type: "fabrik", root: "spine", tip: "rightHand", target, warm_start: true },
    { solver: "gaze", type: "look_at", root: "neck", tip: "head", target },
    { solver: "tail", type: "spring", root: "tail1", tip: "tail6" },
    { solver: "feet", type: "foot_placement" },
  );
  const play = { actor, clip: pick("walk", "run", "idle"), fade: maybe(0.3), layer: maybe(1), from: maybe("small") };
  return [
    ["actor.add", { actor, rig: pick("figure", "small"), position: point(3), owned: maybe(true) }],
    ["actor.add", { actor: pick("prop", "mask"), rig: pick("club", "face") }],
    ["actor.attach", { actor: "prop", frame: { actor, bone: "rightHand" }, rotation: turn() }],
    ["actor.set", { actor, position: maybe(point(3)), velocity: maybe(point()), teleport: maybe(true) }],
    ["actor.play", play],
    ["actor.steer", { actor, to: point(4), speed: 2 }],
    ["bone.set", { actor, bone: pick(0, "head"), rotation: turn() }],
    ["solver.add", { actor, ...solver, temporary: maybe(true), fade: maybe(0.2) }],
    ["solver.add", { actor, ...solver }],
    ["target.set", { target, position: point(), rotation: maybe(turn()), frame: maybe({ actor, bone: "head" }) }],
    ["target.set", { target, position: point() }],
    ["target.claim", { target, ttl: maybe(0.1) }],
    ["target.clutch", { target, position: point(), rotation: turn() }],
    ["target.tween", { target, to: point(), duration: 0.4 }],
    ["room.enter", { name: actor, key: maybe("a secret key"), grace: 0.1 }],
    pick(
      ["actor.remove", { actor }],
      ["actor.spawn", { group: "crowd", like: actor, count: 40, spacing: 0.5 }],
      ["actor.despawn", { group: "crowd" }],
      ["room.schedule", { time: random(), method: "actor.play", params: { actor, clip: "run" } }],
      ["room.schedule", { time: random(), method: "actor.remove", params: { actor } }],
      ["room.set", { loop: pick(0.5, null) }],
    ),
    pick(
      ["room.pause", { temporary: maybe(true) }],
      ["room.resume", {}],
      ["room.resume", {}],
      ["room.seek", { time: random(), preroll: 0.1 }],
      ["room.advance", {}],
      ["room.set", { ground: { type: "plane", point: point(0.1), normal: [0.1, 1, 0] } }],
      ["room.set", { ground: { type: "mesh", rig: "club" } }],
    ),
  ];
}

function robotCalls(random) {
  const { pick, maybe, point } = toolsOf(random);
  const reach = () => [0.3 + 0.1 * random(), 0.3 + 0.1 * random(), 0.2 * random()];
  const arm = { actor: "r", solver: "arm", type: "arm", tip: "tool", target: "hand" };
  return [
    ["actor.add", { actor: "r", rig: "arm" }],
    ["solver.add", { ...arm, feedback: maybe(true) }],
    ["target.set", { target: "hand", position: reach(), sent: maybe(Date.now() / 1000 - 0.3 * random()) }],
    ["target.set", { target: "hand", position: reach(), unattended: maybe(true) }],
    ["target.clutch", { target: "hand", position: point(0.05) }],
    ["joint.move", { actor: "r", joints: { [pick("gripper", "elbow")]: 0.03 * random() } }],
    ["joint.report", { actor: "r", joints: { [pick("gripper", "elbow")]: 0.01 * random() } }],
    pick(["robot.stop", {}], ["robot.reset", {}], ["robot.reset", {}], ["target.release", { target: "hand" }]),
  ];
}

export function randomStream(random) {
  const { pick, maybe } = toolsOf(random);
  return {
    rate: maybe(7),
    ...pick(
      { format: "matrices", space: pick("world", "skin") },
      { format: "trs", actors: ["a"] },
      { format: "json", bones: [0] },
      { format: "compact" },
      { format: "compact", around: { position: [0, 0, 0] }, far: 1, within: maybe(2.5) },
      { format: "trs", bones: [0], around: { actor: "a" }, within: 2 },
      { space: "joint", format: maybe("json") },
    ),
  };
}

/** `[method, params]`. Many fail, and those must replay too. */
export function randomCall(random, withRobot) {
  const calls = [...characterCalls(random), ...(withRobot ? robotCalls(random) : [])];
  calls.push(["stream.open", randomStream(random)]);
  return calls[Math.floor(random() * calls.length)];
}

let lastId = 0;

/** Gives the whole response. */
export async function askExactly(client, method, params) {
  const id = `exact ${++lastId}`;
  client.send(JSON.stringify({ jsonrpc: "2.0", id, method, params }).replaceAll('"-0"', "-0.0"));
  return (await client.inbox.take(({ message }) => message?.id === id, method)).message;
}
