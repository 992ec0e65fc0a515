// The built-in scene "candy-wrap", measured on the vertices that the server skins.
import assert from "node:assert/strict";
import { test } from "node:test";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { Visitor } from "./support/room.js";
import { serve } from "./support/server.js";
import { connectTcp } from "./support/tcp.js";

const SLICE_METRES = 0.00025;
const SLEEVE_METRES = 0.227;

/** The sleeve's triangles, from the model that a viewer would get. All its primitives share their vertices. */
async function sleeveOf(room) {
  const { rig } = await room.call("actor.describe", { actor: "linear" });
  const { url } = await room.client.call("rig.describe", { rig });
  const response = await fetch(new URL(url, room.server.url));
  const { scene } = await new GLTFLoader().parseAsync(await response.arrayBuffer(), "");
  const stripes = scene.getObjectsByProperty("isSkinnedMesh", true).filter(({ material }) => material.name !== "suit");
  return stripes.flatMap(({ geometry: { index } }) =>
    Array.from({ length: index.count / 3 }, (_, triangle) => index.array.slice(3 * triangle, 3 * triangle + 3)),
  );
}

/** The area inside the outline that a level plane cuts, by the shoelace formula. */
function areaAt(height, triangles, positions) {
  let doubled = 0;
  for (const corners of triangles) {
    const crossings = {};
    for (let side = 0; side < 3; side++) {
      const [from, to] = [positions[corners[side]], positions[corners[(side + 1) % 3]]];
      if (from[1] < height === to[1] < height) continue;
      const share = (height - from[1]) / (to[1] - from[1]);
      const point = from.map((value, axis) => value + share * (to[axis] - value));
      crossings[from[1] < height ? "rising" : "falling"] = point;
    }
    const { rising, falling } = crossings;
    if (rising) doubled += rising[0] * falling[2] - rising[2] * falling[0];
  }
  return doubled / 2;
}

async function sectionsAt(room, time, actor, triangles) {
  await room.call("room.seek", { time });
  const { vertices } = await room.call("actor.pose", { actor, space: "model", vertices: true });
  const count = Math.floor(SLEEVE_METRES / SLICE_METRES);
  return Array.from({ length: count }, (_, slice) =>
    areaAt((slice + 0.5) * SLICE_METRES, triangles, vertices[0].positions),
  );
}

const degreesToRadians = (degrees) => (degrees * Math.PI) / 180;

/** The share of its area that is left half way between two joints that are twisted against each other. */
const linearShare = (degrees) => Math.cos(degreesToRadians(degrees / 2)) ** 2;

test("at 170 degrees, rigid and linear skin pinch shut, and dual quaternions and twist bones do not", async (t) => {
  const server = await serve(t, []);
  const room = new Visitor(server, await connectTcp(server), "candy-wrap");
  await room.call("room.pause");
  const triangles = await sleeveOf(room);

  const expected = {
    rigid: { thinnest: 0, within: 0.01, pinched: [0.001, 0.004] },
    linear: { thinnest: linearShare(170), within: 0.001, pinched: [0.045, 0.06] },
    dual_quaternion: { thinnest: 1, within: 0.02, pinched: [0, 0] },
    twist: { thinnest: linearShare(170 / 3), within: 0.005, pinched: [0, 0] },
  };
  for (const [actor, wanted] of Object.entries(expected)) {
    const rest = await sectionsAt(room, 0, actor, triangles);
    assert.ok(Math.min(...rest) > 0.001, `${actor} is ${Math.min(...rest)} m² at rest`);
    const shares = (await sectionsAt(room, 2.5, actor, triangles)).map((area, slice) => area / rest[slice]);
    const { hand } = await room.matrices(actor, "model");
    assert.ok(Math.abs(Math.atan2(hand[8], hand[0]) - degreesToRadians(170)) < 1e-4, `${actor} has not rolled`);

    const thinnest = Math.min(...shares);
    const pinched = shares.filter((share) => share < 0.5).length * SLICE_METRES;
    const found = `${actor}: ${(100 * thinnest).toFixed(1)}% at the thinnest, under half for ${(1000 * pinched).toFixed(1)} mm`;
    t.diagnostic(found);
    assert.ok(Math.abs(thinnest - wanted.thinnest) < wanted.within, found);
    assert.ok(pinched >= wanted.pinched[0] && pinched <= wanted.pinched[1], found);
  }
});
