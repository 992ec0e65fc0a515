// The manual's table of mirrors for other engines, held against the server's poses.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Matrix4, Quaternion, Vector3 } from "three";
import { addPerformer, openRoom } from "./support/room.js";
import { ROOT } from "./support/server.js";

const MIRRORS = { None: [1, 1, 1], X: [-1, 1, 1], Z: [1, 1, -1] };

function readRow(mirror) {
  const lines = readFileSync(join(ROOT, "docs/engines.md"), "utf8").split("\n");
  const [, , position, quaternion, negated] = lines.find((line) => line.startsWith(`| ${mirror} |`)).split("|");
  const signsOf = (cell) => cell.split(",").map((part) => (part.includes("-") ? -1 : 1));
  return { position: signsOf(position), quaternion: signsOf(quaternion), negated: negated.match(/\d+/g) ?? [] };
}

function assertSame(actual, expected, what) {
  const worst = Math.max(...actual.elements.map((value, index) => Math.abs(value - expected.elements[index])));
  assert.ok(worst < 1e-4, `${what} is off by ${worst}`);
}

for (const [mirror, axes] of Object.entries(MIRRORS)) {
  test(`the manual's conversions for the mirror ${mirror} give the mirrored pose`, async (t) => {
    const row = readRow(mirror);
    const signed = (values, signs) => values.toArray().map((value, index) => signs[index] * value);
    const converted = (position, rotation, scale) =>
      new Matrix4().compose(
        new Vector3(...signed(position, row.position)),
        new Quaternion(...signed(rotation, row.quaternion)),
        scale,
      );
    const position = new Vector3(1, 2, 3);
    const rotation = new Quaternion(1, 2, 3, 4).normalize();
    const room = await openRoom(t);
    await addPerformer(room, "a", { position: position.toArray(), rotation: rotation.toArray(), scale: 2 });
    await room.step(20);
    const inRoom = await room.matrices("a", "world");
    const { bones } = await room.call("actor.pose", { actor: "a", space: "local" });

    const flip = new Matrix4().makeScale(...axes);
    const placement = converted(position, rotation, new Vector3(2, 2, 2));
    const composed = [];
    for (const { name, parent, matrix } of bones) {
      const local = [new Vector3(), new Quaternion(), new Vector3()];
      new Matrix4().fromArray(matrix).decompose(...local);
      composed.push(converted(...local).premultiply(composed[parent] ?? placement));
      const world = new Matrix4().fromArray(inRoom[name]);
      const expected = flip.clone().multiply(world).multiply(flip);
      assertSame(composed.at(-1), expected, `${name} from local transforms`);

      const rows = world.clone().transpose();
      for (const float of row.negated) rows.elements[float] *= -1;
      assertSame(rows.transpose(), expected, `${name} from its matrix`);
    }
  });
}
