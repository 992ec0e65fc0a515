// Cheaper meshes, for actors that are small in the picture.

import { BufferAttribute, BufferGeometry, type InterleavedBufferAttribute } from "three";
import type { Answer, Job } from "./messages.ts";
import type { Piece } from "./pieces.ts";

/** How far each level after the model itself may stray from it, in sizes of the actor. */
const ERRORS = [1 / 800, 1 / 300, 1 / 150, 1 / 75, 1 / 45];

export interface Level {
  /** In sizes of the actor. */
  error: number;
  triangles: number;
  /** For each piece, three of its vertices for each triangle. */
  corners: Uint32Array[];
}

type Attribute = BufferAttribute | InterleavedBufferAttribute;

function cornersOf({ index, attributes }: BufferGeometry): Uint32Array {
  const count = (index ?? attributes.position)?.count ?? 0;
  return Uint32Array.from({ length: count - (count % 3) }, (_, corner) => index?.getX(corner) ?? corner);
}

/** The values of some vertices, as plain floats. */
function pick(attribute: Attribute, vertices: number[]): Float32Array {
  const size = attribute.itemSize;
  const floats = new Float32Array(size * vertices.length);
  for (const [place, vertex] of vertices.entries()) {
    for (let part = 0; part < size; part++) floats[size * place + part] = attribute.getComponent(vertex, part);
  }
  return floats;
}

function levelOf(error: number, corners: Uint32Array[]): Level {
  return { error, corners, triangles: corners.reduce((sum, { length }) => sum + length / 3, 0) };
}

export function wholeLevel(pieces: Piece[]): Level {
  const corners = pieces.map(({ geometry }) => cornersOf(geometry));
  return levelOf(0, corners);
}

function jobFor({ geometry }: Piece, actorSize: number): Job {
  const { uv } = geometry.attributes;
  const position = geometry.getAttribute("position");
  const all = Array.from({ length: position.count }, (_, vertex) => vertex);
  return {
    indices: cornersOf(geometry),
    positions: pick(position, all),
    uvs: uv ? pick(uv, all) : new Float32Array(2 * all.length),
    errors: ERRORS.map((error) => error * actorSize),
  };
}

/** Gives ever coarser levels. `actorSizes` has the actor's size in the units of each piece. */
export async function simplify(pieces: Piece[], actorSizes: number[]): Promise<Level[]> {
  const worker = new Worker("simplify-worker.js");
  const answer = await new Promise<Answer>((resolve) => {
    worker.onmessage = ({ data }) => resolve(data);
    worker.onerror = () => resolve({ error: "the simplifier could not be loaded" });
    worker.postMessage(pieces.map((piece, index) => jobFor(piece, actorSizes[index] as number)));
  });
  worker.terminate();
  if ("error" in answer) throw new Error(answer.error);
  const cornersAt = (level: number) => answer.map((levels) => levels[level] as Uint32Array);
  return ERRORS.map((error, level) => levelOf(error, cornersAt(level))).filter(({ triangles }) => triangles > 0);
}

/** A geometry of these triangles, with only the vertices that they use. */
export function subset(whole: BufferGeometry, corners: Uint32Array): BufferGeometry {
  const vertices = [...new Set(corners)];
  const places = new Map(vertices.map((vertex, place) => [vertex, place]));
  const copy = (attribute: Attribute) => new BufferAttribute(pick(attribute, vertices), attribute.itemSize);
  const geometry = new BufferGeometry().setIndex(Array.from(corners, (vertex) => places.get(vertex) as number));
  for (const [name, attribute] of Object.entries(whole.attributes)) geometry.setAttribute(name, copy(attribute));
  for (const name of ["position", "normal", "color"] as const) {
    const targets = whole.morphAttributes[name];
    if (targets) geometry.morphAttributes[name] = targets.map(copy);
  }
  geometry.morphTargetsRelative = whole.morphTargetsRelative;
  // MToon draws the whole mesh once more for its outline.
  for (const { materialIndex } of whole.groups) geometry.addGroup(0, corners.length, materialIndex);
  return geometry;
}
