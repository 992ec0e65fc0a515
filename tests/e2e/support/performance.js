// Random scenes that use a little of everything, and a way to compare what two rooms show.
import { seededRandom, turn } from "./maths.js";

export const LENGTH = 4;

/** Calls that work in any order and any number, as each is for things that are always there. */
function repeatableCalls(random, point) {
  const pick = (...choices) => choices[Math.floor(random() * choices.length)];
  return [
    () => ["actor.play", { actor: pick("a", "b"), clip: pick("idle", "walk", "run"), fade: random() }],
    () => ["actor.set", { actor: pick("a", "b"), position: point(), teleport: random() < 0.5 }],
    () => ["bone.set", { actor: pick("a", "b"), bone: pick("head", "spine"), rotation: turn(point(), 30) }],
    () => ["solver.set", { actor: "a", solver: "arm", weight: random(), fade: random() }],
    () => ["target.set", { target: "hand", position: point() }],
    () => ["target.set", { target: "hand", frame: { actor: "b", bone: "head" } }],
    () => ["target.tween", { target: "hand", to: point(), duration: random(), ease: "sine.inOut" }],
    () => ["actor.attach", { actor: "prop", frame: { actor: pick("a", "b"), bone: "leftHand" }, in_place: true }],
    () => ["actor.attach", { actor: "lying", frame: { actor: pick("a", "b"), bone: "head" }, in_place: true }],
    () => ["actor.detach", { actor: pick("prop", "lying") }],
  ];
}

export function randomScene(seed) {
  const random = seededRandom(seed * 7919);
  const point = () => [random() - 0.5, 0.8 + random(), random() - 0.5];
  const makers = repeatableCalls(random, point);
  const calls = Array.from({ length: 20 }, () => {
    const [method, params] = makers[Math.floor(random() * makers.length)]();
    return { time: Math.round(random() * LENGTH * 100) / 100, method, params };
  });
  const foot = { actor: "b", solver: "leg", type: "two_bone", tip: "leftFoot", target: "foot" };
  calls.push(
    { time: 1, method: "actor.add", params: { actor: "guest", rig: "figure", position: point() } },
    { time: 1.5, method: "solver.add", params: { ...foot, fade: 0.3 } },
    { time: 2, method: "actor.remove", params: { actor: "early" } },
    { time: 2.2, method: "actor.add", params: { actor: "early", rig: "stick" } },
    { time: 2.3, method: "target.remove", params: { target: "spare" } },
    { time: 2.4, method: "target.add", params: { target: "spare", position: point() } },
    { time: 2.5, method: "solver.remove", params: { actor: "b", solver: "tail" } },
  );
  const tail = { solver: "tail", type: "spring", root: "tail1", tip: "tail6", stiffness: 40 };
  return {
    version: 1,
    clock: "manual",
    rigs: [
      { rig: "figure", path: "builtin:mannequin" },
      {
        rig: "stick",
        bones: [{ name: "grip" }, { name: "end", parent: "grip", translation: [0, 30, 0] }],
        units: 0.01,
      },
    ],
    actors: [
      { actor: "prop", rig: "stick", attach: { frame: { actor: "a", bone: "rightHand" }, position: point() } },
      { actor: "lying", rig: "stick", position: point() },
      { actor: "early", rig: "figure", layers: [{ clip: "run" }] },
      {
        actor: "a",
        rig: "figure",
        rotation: turn([0, 1, 0], 360 * random()),
        layers: [{ clip: "walk", speed: 0.5 + random() }],
        solvers: [{ solver: "arm", type: "two_bone", tip: "leftHand", target: "hand" }, tail],
      },
      { actor: "b", rig: "figure", position: point(), scale: 0.9, layers: [{ clip: "idle" }], solvers: [tail] },
    ],
    targets: [
      { target: "spare" },
      { target: "hand", tween: { from: point(), to: point(), duration: 1, yoyo: true, loop: true } },
      { target: "hat", frame: { actor: "early", bone: "head" }, position: [0, 0.2, 0] },
    ],
    calls,
  };
}

/** Every pose and target of a room, to the bit, in the room's order. */
export async function shown(room) {
  const { actors, targets } = await room.call("room.describe");
  const poses = await room.batch(actors.map(({ actor }) => ["actor.pose", { actor }]));
  return {
    poses: poses.map(({ result }, index) => [actors[index].actor, result.bones.map(({ matrix }) => matrix)]),
    targets: targets.map(({ target, world }) => [target, world]),
  };
}

export async function shownAt(room, time, preroll) {
  await room.call("room.seek", { time, preroll });
  return shown(room);
}

/** Every place in a JSON value, as its parent and key. */
function placesIn(value) {
  if (typeof value !== "object" || value === null) return [];
  return Object.keys(value).flatMap((key) => [[value, key], ...placesIn(value[key])]);
}

/** Replaces one value, anywhere in `json`, by one of any type, or by nothing. */
export function spoilOneValue(json, random) {
  const values = [0, -1, 1e30, 0.5, "", "a", "figure", true, false, [], {}, [[]], [{}], { extra: 1 }, undefined];
  const places = placesIn(json);
  const [parent, key] = places[Math.floor(random() * places.length)];
  parent[key] = values[Math.floor(random() * values.length)];
}
