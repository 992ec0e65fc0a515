// A room's ground and colliders, as the viewer draws them.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { ROOT } from "../e2e/support/server.js";
import { setUp, setUpStill } from "./support/browser.js";
import { importViewer } from "./support/modules.js";
import { writeTriangle } from "./support/triangle.js";
import { eventually, isStage } from "./support/viewer-page.js";

const brightness = ([red, green, blue]) => red + green + blue;

test("noise gives the server's heights to the bit", async () => {
  const { gridOf } = await importViewer("scenery/heights.ts");
  for (const { shape, points } of JSON.parse(readFileSync(`${ROOT}/tests/unit/ground_noise.json`))) {
    const grid = gridOf(shape);
    const { center = [0, 0, 0], cell = 0.25 } = shape;
    for (const [x, y, z] of points) {
      const [column, row] = [(x - center[0]) / cell + grid.columns / 2, (z - center[2]) / cell + grid.rows / 2];
      assert.deepEqual(grid.pointAt(column, row), [x - center[0], y, z - center[2]]);
    }
  }
});

test("every kind of ground is drawn at the height at which the server stands an actor", async (t) => {
  const { client, open } = await setUp(t, [writeTriangle(t, { scale: [-3, 3, 1] })]);
  const room = "r";
  const heights = [
    [0, 0.3, 0.1],
    [0.25, 0, 0.3],
  ];
  const grounds = [
    { type: "plane", point: [0, 0.1, 0], normal: [0.1, 1, -0.2] },
    { type: "heightfield", center: [0.3, 0.1, 0.2], size: [9, 7.1], cell: 0.4, noise: { seed: 8, wavelength: 4 } },
    { type: "heightfield", center: [0, 0, 1], size: [6, 4], heights },
    { type: "boxes", boxes: [{ center: [0, -0.4, 1], size: [6, 1, 6], rotation: [0.05, 0.3, 0, 1] }] },
    {
      type: "stairs",
      position: [0, -0.2, -1.1],
      rotation: [0, 0.1, 0, 1],
      width: 6,
      run: 0.4,
      steps: 3,
      rise: 0.1,
      descend: true,
    },
    { type: "mesh", rig: "triangle", position: [3, 0.4, 3.5], rotation: [-1.05, 0, 0, 1], scale: 4 },
  ];
  const places = [0, 1, 2, 3, 4, 5].map((index) => [1.3 * Math.sin(2 * index + 1), 0.37 * index - 0.27]);
  await client.call("room.create", { room, clock: "manual" });
  const viewer = await open(`?room=${room}`);

  for (const ground of grounds) {
    await client.call("room.set", { room, ground });
    for (const [x, z] of places) {
      const actor = { room, actor: "probe" };
      await client.call("actor.add", { ...actor, rig: "triangle", position: [x, 0.5, z] });
      await client.call("actor.steer", { ...actor, radius: 0.001, step_height: 1 });
      await client.call("room.step", { room, ticks: 240 });
      const { position } = await client.call("actor.describe", actor);
      await client.call("actor.remove", actor);
      await eventually(async () => {
        const drawn = await viewer.groundAt(x, z);
        assert.ok(
          drawn !== null && Math.abs(drawn - position[1]) < 1e-5,
          `${ground.type}: ${drawn}, not ${position[1]}`,
        );
      });
    }
  }
});

test("ground takes the floor's place and catches shadows, and it and colliders come and go", async (t) => {
  const { call, open } = await setUpStill(t);
  const viewer = await open();
  const colorAt = async (point) => (await viewer.colors(await viewer.pixelOf(point)))[0];
  const [lit, aloft] = [
    [-0.6, 0, 0.3],
    [0.8, 1.7, 0],
  ];

  await call("room.set", { ground: { type: "plane" } });
  await eventually(async () => assert.ok(!isStage(await colorAt(lit))));
  // Where the light, which comes from the front left, throws the ball that is added next.
  const shaded = [aloft[0] + 0.325 * aloft[1], 0, -0.725 * aloft[1]];
  const before = await colorAt(shaded);
  await call("room.set", { colliders: [{ type: "sphere", center: aloft, radius: 0.2 }] });
  await eventually(async () => {
    const [red, , blue] = await colorAt(aloft);
    assert.ok(blue > red + 50, "the ball is not blue");
    assert.ok(brightness(await colorAt(shaded)) < 0.8 * brightness(before), "the ball casts no shadow");
  });

  await call("room.set", { ground: null, colliders: [] });
  await eventually(async () => assert.deepEqual([await colorAt(lit), await colorAt(aloft)].map(isStage), [true, true]));
});
