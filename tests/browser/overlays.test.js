// The overlays, the plots, and the timeline's steps, keys and marks.
import assert from "node:assert/strict";
import { test } from "node:test";
import { PHONE, setUpStill } from "./support/browser.js";
import { assertWithin, between, eventually } from "./support/viewer-page.js";

const switchOf = ({ page }, name) => page.getByRole("switch", { name, exact: true });
const showPage = ({ page }, name = "Overlays") => page.getByRole("tab", { name }).click();

/** The most opaque `[red, green, blue, alpha]` that the overlays have within two pixels of a point of the room. */
async function inkAt(viewer, point) {
  return viewer.page.evaluate(
    ([x, y]) => {
      const { data } = document
        .querySelector(".overlay-canvas")
        .getContext("2d")
        .getImageData(x - 2, y - 2, 5, 5);
      const pixels = Array.from({ length: 25 }, (_, index) => [...data.slice(4 * index, 4 * index + 4)]);
      return pixels.sort((a, b) => b[3] - a[3])[0];
    },
    await viewer.pixelOf(point),
  );
}

const isInked = (viewer, point) => eventually(async () => assert.ok((await inkAt(viewer, point))[3] > 0));

/** Gives a function that counts the page's calls of a method from now on. */
async function countCalls({ page }) {
  await page.evaluate(() => {
    const { send } = WebSocket.prototype;
    window.sent = [];
    WebSocket.prototype.send = function (text) {
      window.sent.push(String(text));
      send.call(this, text);
    };
  });
  return (method) =>
    page.evaluate((method) => window.sent.filter((text) => text.includes(`"${method}"`)).length, method);
}

test("each overlay says when there is nothing to show, draws what comes, and is remembered", async (t) => {
  const { call, open } = await setUpStill(t, { clock: "manual" });
  const viewer = await open();
  const { page } = viewer;
  const actor = "figure";
  await showPage(viewer);
  assert.equal(await page.locator(".overlay-canvas").count(), 0);

  async function shows(name, whenNone, make, point) {
    await switchOf(viewer, name).check();
    await page.getByText(whenNone).waitFor();
    assert.equal((await inkAt(viewer, await point()))[3], 0, name);
    await make();
    await call("room.step");
    await page.getByText(whenNone).waitFor({ state: "detached" });
    await eventually(async () => assert.ok((await inkAt(viewer, await point()))[3] > 0, name));
    await switchOf(viewer, name).uncheck();
  }
  const add = (solver, params) => call("solver.add", { actor, solver, ...params });
  const bone = (name) => () => viewer.bone(actor, name);
  const colliders = [{ type: "sphere", bone: "head", radius: 0.2 }];
  await shows(
    "Colliders",
    "no colliders",
    () => add("tail", { type: "spring", root: "tail1", colliders }),
    bone("head"),
  );
  await call("room.set", { ground: { type: "plane" } });
  const underFoot = async () => (await bone("leftFoot")()).map((part, axis) => (axis === 1 ? 0 : part));
  await shows("Foot traces", "No foot_placement", () => add("feet", { type: "foot_placement" }), underFoot);
  const leg = { type: "two_bone", tip: "leftFoot", target: "foot", pole: "pole" };
  await shows("Poles", "No limb here", () => add("leg", leg), bone("leftLowerLeg"));

  await switchOf(viewer, "Joint limits").check();
  await isInked(viewer, await bone("rightLowerLeg")());
  await page.locator("#skeleton").click();
  assert.ok(await switchOf(viewer, "Skeleton").isChecked());

  await page.reload();
  await showPage(viewer);
  await page.locator('#skeleton[aria-pressed="true"]').waitFor();
  assert.ok(await switchOf(viewer, "Joint limits").isChecked());
  assert.ok(!(await switchOf(viewer, "Poles").isChecked()));
  await switchOf(viewer, "Skeleton").uncheck();
  await page.locator('#skeleton[aria-pressed="false"]').waitFor();
  await switchOf(viewer, "Joint limits").uncheck();
  assert.equal(await page.locator(".overlay-canvas").count(), 0);
});

test("weights paint the selected bone hot, and a trail has its holder's colour until it fades", async (t) => {
  const { call, open } = await setUpStill(t, { clock: "manual" });
  const viewer = await open();
  await showPage(viewer);
  const thigh = async (side) =>
    viewer.pixelOf(
      between(await viewer.bone("figure", `${side}UpperLeg`), await viewer.bone("figure", `${side}LowerLeg`)),
    );
  const thighs = [await thigh("left"), await thigh("right")];
  const plain = await viewer.colors(...thighs);
  await switchOf(viewer, "Skin weights").check();
  await viewer.page.getByLabel("Bone to look at").selectOption("leftUpperLeg");
  await eventually(async () => {
    const [hot, cold] = await viewer.colors(...thighs);
    assert.ok(hot[0] > 2 * hot[2] && cold[2] > 2 * cold[0], `${hot} and ${cold}`);
  });
  await switchOf(viewer, "Skin weights").uncheck();
  await eventually(async () => assertWithin(4, (await viewer.colors(...thighs)).flat(), plain.flat(), "the thighs"));

  const play = async (ticks) => {
    const { tick } = await call("room.step", { ticks });
    await viewer.page.waitForFunction((tick) => viewer.visit.session.stream.shown.tick >= tick, tick);
  };
  const [from, to] = [
    [0.5, 0.5, 0],
    [0.5, 1.5, 0],
  ];
  await call("room.enter", { name: "Ada", color: "#ff0000" });
  await call("target.add", { target: "ball", position: from });
  await call("target.claim", { target: "ball" });
  await switchOf(viewer, "Target trails").check();
  await play(1);
  await call("target.set", { target: "ball", position: to });
  await play(1);
  const [red, green, , alpha] = await inkAt(viewer, between(from, to));
  assert.ok(red > 200 && green < 50 && alpha > 200, `${red}, ${green}, ${alpha}`);
  await play(120);
  const [, , , faded] = await inkAt(viewer, between(from, to));
  assert.ok(faded > 0 && faded < alpha / 2, `${faded}`);
  await play(120);
  assert.equal((await inkAt(viewer, between(from, to)))[3], 0);
});

test("on a phone the timeline steps and marks calls, and plots ask only while they are seen", async (t) => {
  const { call, open } = await setUpStill(t);
  await call("target.add", { target: "hand", position: [0.9, 1.6, 0] });
  await call("solver.add", {
    actor: "figure",
    solver: "<b>arm</b>",
    type: "two_bone",
    tip: "leftHand",
    target: "hand",
  });
  const viewer = await open(PHONE);
  const { page } = viewer;
  const count = await countCalls(viewer);

  await viewer.handle("hand").focus();
  await page.keyboard.press("Space");
  await page.getByRole("button", { name: "Resume" }).waitFor();
  await call("room.seek", { time: 2 });
  const isAt = (ticks) =>
    eventually(async () => assertWithin(1e-6, [(await call("room.stats")).time * 60], [ticks], "tick"));
  for (const key of [".", ".", "."]) await page.keyboard.press(key);
  await isAt(123);
  for (const key of [",", ","]) await page.keyboard.press(key);
  await isAt(121);
  await page.getByRole("button", { name: "One tick forward" }).tap();
  await isAt(122);
  await page.getByRole("button", { name: "One tick back" }).tap();
  await isAt(121);

  await call("room.schedule", { time: 5, method: "target.add", params: { target: "later" } });
  await call("target.tween", { target: "hand", to: [1, 1, 0], duration: 2 });
  await page.getByRole("img", { name: "Scale from 0 to 20 s, with 1 timed call and 1 tween" }).waitFor();

  assert.deepEqual([await count("solver.errors"), await count("room.stats"), await count("actor.marks")], [0, 0, 0]);
  await showPage(viewer);
  await page.getByText("Solver error").scrollIntoViewIfNeeded();
  const { error } = (await call("solver.errors", { actor: "figure" })).errors[0];
  assert.ok(error > 0.1 && error < 0.9, `${error}`);
  await page.getByRole("img", { name: `<b>arm</b>: ${Math.round(1000 * error)} mm now` }).waitFor();
  for (const [title, unit] of [
    ["Tick time", "[µm]s"],
    ["Frame age", "[µm]?s"],
    ["Bandwidth", "kB/s"],
  ]) {
    await page.getByText(title, { exact: true }).scrollIntoViewIfNeeded();
    await page.getByRole("img", { name: new RegExp(`^${title}: [\\d.]*[1-9][\\d.]* ${unit} now`) }).waitFor();
  }

  await showPage(viewer, "Room");
  // The link's beat, which comes each second, is the clock here.
  const beats = async (more) => {
    const wanted = (await count("client.describe")) + more;
    await eventually(async () => assert.ok((await count("client.describe")) >= wanted));
    return [await count("solver.errors"), await count("room.stats")];
  };
  await viewer.settled();
  assert.deepEqual(await beats(1), await beats(2));
});
