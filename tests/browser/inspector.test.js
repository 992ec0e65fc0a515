// Tuning an actor's solvers and layers, from two pages at once.

import assert from "node:assert/strict";
import { test } from "node:test";
import { avatar, writeFiles } from "../e2e/support/avatar.js";
import { setUp, setUpStill } from "./support/browser.js";
import { across, becomes, choose, control, enter, InspectorPage, press, shows } from "./support/inspector.js";
import { assertWithin, eventually } from "./support/viewer-page.js";

const actor = "figure";
/** A room that stands still is not drawn again and again. */
const MANUAL = { clock: "manual" };

test("two pages tune and reorder one stack of solvers", async (t) => {
  const { call, open, rig } = await setUpStill(t, MANUAL);
  const solver = (solver) => () => call("solver.describe", { actor, solver });
  await call("solver.add", { actor, solver: "tail", type: "spring", root: "tail1" });
  await call("solver.add", { actor, solver: "gaze", type: "look_at", target: "fly" });
  const viewer = await open();
  const first = await InspectorPage.on(viewer);
  const tail = await first.card("Solver tail");
  await enter(tail, "stiffness", 123);
  await becomes(solver("tail"), { stiffness: 123 });
  const second = await InspectorPage.on(await open());
  const otherTail = await second.card("Solver tail");

  await t.test("a late joiner sees the value, and what it types survives another's change", async () => {
    await shows(otherTail, "stiffness", 123);
    const damping = control(otherTail, "spinbutton", "damping");
    await damping.fill("9");
    await press(tail, "Reset stiffness");
    await call("solver.set", { actor, solver: "tail", after: "gaze" });
    await shows(otherTail, "stiffness", 80);
    await second.showsSolvers(["gaze", "tail"]);
    await second.page.keyboard.press("Enter");
    await shows(tail, "damping", 9);
  });

  await t.test("a slider that is held stays in the hand, and sends at most one call a frame", async () => {
    const slider = control(tail, "slider", "gusts");
    await viewer.pull(await across(slider, 0.1), await across(slider, 0.7));
    const held = Number(await control(tail, "spinbutton", "gusts").inputValue());
    assert.ok(held > 0.6 && held < 0.8, `the slider gave ${held}`);
    await shows(otherTail, "gusts", held);
    await call("solver.set", { actor, solver: "tail", gusts: 0.2, falloff: 0.5 });
    await shows(tail, "falloff", 0.5);
    await shows(tail, "gusts", held);
    await first.page.mouse.up();
    await shows(tail, "gusts", 0.2);

    const callsInFrames = await slider.evaluate(async (input) => {
      const counts = [0];
      const stop = window.viewer.visit.session.client.on("call", ({ method }) => {
        if (method === "solver.set") counts[counts.length - 1]++;
      });
      for (let step = 1; step <= 100; step++) {
        input.value = step;
        input.dispatchEvent(new Event("input"));
        await new Promise((resolve) => setTimeout(resolve));
        if (step === 1)
          requestAnimationFrame(function count() {
            if (counts.push(0) < 1000) requestAnimationFrame(count);
          });
      }
      stop();
      return counts;
    });
    assert.equal(Math.max(...callsInFrames), 1);
    await becomes(solver("tail"), { gusts: 0.5 });
  });

  await t.test("a bad value is refused in words, and the control goes back", async () => {
    await enter(tail, "falloff", 7);
    await tail
      .getByRole("alert")
      .filter({ hasText: /falloff.*0.*1/ })
      .waitFor();
    await shows(tail, "falloff", 0.5);
  });

  await t.test("a solver is added at the selected bone, moved, muted and removed", async () => {
    await tail.locator(".fold").click();
    await first.unfold("Bones");
    await first.root.getByLabel("Search bones").fill("lefthand");
    await first.page.keyboard.press("Enter");
    await first.unfold("Bones");
    await choose(first.root, "Add a solver", "two_bone");
    await press(first.group("New two_bone"), "Add");
    await second.showsSolvers(["gaze", "tail", "two_bone"]);
    await first.group("Solver two_bone").locator(".fold:focus").waitFor();
    await becomes(solver("two_bone"), { tip: "leftHand", target: "leftHand" });
    await call("target.set", { target: "leftHand", position: [9, 1, 0] });
    await call("room.step");
    await second
      .group("Solver two_bone")
      .getByText(/^missed · 8\.\d\d m$/)
      .waitFor();

    await press(second.root, "Run two_bone earlier");
    await first.showsSolvers(["gaze", "two_bone", "tail"]);
    await first.group("Solver two_bone").locator(".fold").click();
    const grip = (name) => across(first.group(`Solver ${name}`).locator(".card-grip"));
    await viewer.drag(await grip("tail"), await grip("gaze"));
    await second.showsSolvers(["tail", "gaze", "two_bone"]);

    await enter(otherTail, "weight", 0.4);
    await becomes(solver("tail"), { weight: 0.4 });
    await control(first.root, "checkbox", "tail is on").click();
    await shows(otherTail, "weight", 0);
    await otherTail.getByText("off", { exact: true }).waitFor();
    await control(first.root, "checkbox", "tail is on").click();
    await shows(otherTail, "weight", 0.4);
    await press(second.root, "Remove gaze");
    await first.showsSolvers(["tail", "two_bone"]);
  });

  await t.test("layers are added, masked, borrowed and stopped", async () => {
    const layer = async () => (await call("actor.describe", { actor })).layers[0];
    await press(first.root, "Add a layer");
    await choose(first.group("New layer"), "clip", "wave");
    await choose(first.group("New layer"), "mask", "spine");
    await press(first.group("New layer"), "Add");
    const card = await second.card("Layer 0");
    await enter(card, "feather", 2);
    await enter(card, "speed", 0.5);
    await becomes(layer, { clip: "wave", mask: "spine", feather: 2, speed: 0.5 });
    await call("room.step", { ticks: 30 });
    await press(card, "Reset mask");
    await becomes(layer, { clip: "wave", mask: undefined, feather: undefined, speed: 0.5, time: 0.25 });
    await choose(card, "from", rig);
    await becomes(layer, { from: rig });
    await choose(card, "clip", "run");
    await becomes(layer, { from: rig, clip: "run", speed: 0.5 });
    await press(first.root, "Stop layer 0");
    await card.waitFor({ state: "detached" });
  });

  await t.test("a blend space is moved through, and one of its clips changed", async () => {
    const layer = async () => (await call("actor.describe", { actor })).layers[0];
    const blend = [
      { clip: "idle", at: 0 },
      { clip: "walk", at: 1.2 },
    ];
    await call("actor.play", { actor, layer: 1, blend });
    const card = await second.card("Layer 1");
    await control(card, "slider", "at x").first().press("End");
    await becomes(layer, { at: 1.2 });
    await choose(second.group("blend 2"), "clip", "sneak");
    await becomes(layer, { at: 1.2, blend: [blend[0], { clip: "sneak", at: 1.2 }] });
  });

  await t.test("steering is logged, and a drag on the stage as one entry", async () => {
    await first.unfold("Recent calls");
    const logged = (text) => first.root.locator(".logged").filter({ hasText: text });
    await call("target.set", { target: "fly", position: [0.3, 1, 0.3] });
    await call("room.step");
    const from = await viewer.pixelOf([0.3, 1, 0.3]);
    await eventually(async () => assertWithin(2, await viewer.pixelOfHandle("fly"), from, "the handle"));
    await viewer.drag(from, [from[0] + 40, from[1]]);
    await logged("target.release").waitFor();
    assert.equal(await logged("target.set").count(), 1);

    await call("actor.steer", { actor });
    await first.page.waitForFunction((actor) => window.viewer.visit.session.room.actors.get(actor).steer, actor);
    await first.page.keyboard.down("w");
    await logged("actor.steer").first().waitFor();
    await first.page.keyboard.up("w");
  });

  await t.test("another client's actor refuses in words", async () => {
    await call("actor.add", { actor: "theirs", rig, owned: true });
    await call("solver.add", { actor: "theirs", solver: "tilt", type: "lean" });
    await choose(first.root, "Actor", "theirs");
    const tilt = await first.card("Solver tilt");
    await enter(tilt, "speed", 3);
    await tilt.getByRole("alert").filter({ hasText: '"theirs"' }).waitFor();
    await shows(tilt, "speed", 8);
  });
});

test("lists, maps and objects are edited in place, on a character, an avatar and a robot", async (t) => {
  const { client, open } = await setUp(t, ["builtin:pose", "--assets", writeFiles(t, { "avatar.vrm": avatar() })]);
  const call = (method, params) => client.call(method, { room: "lab", ...params });
  const solver = (actor, solver) => () => call("solver.describe", { actor, solver });
  await call("room.create", MANUAL);
  const [{ rig }] = (await client.call("actor.list")).actors;
  await call("actor.add", { actor, rig });
  const { springs } = await client.call("rig.load", { rig: "avatar", path: "avatar.vrm" });
  await call("actor.add", { actor: "avatar", rig: "avatar" });
  await client.call("rig.load", { rig: "arm", path: "builtin:arm" });
  await call("actor.add", { actor: "robot", rig: "arm" });
  await call("solver.add", { actor, solver: "tail", type: "spring", root: "tail1" });
  const inspector = await InspectorPage.on(await open("?room=lab"));
  const { root } = inspector;

  await t.test("every type has a labelled control for each of its parameters", async () => {
    const { "x-solvers": types } = await client.call("rpc.discover");
    for (const [type, { properties, "x-robot": forRobots }] of Object.entries(types)) {
      await choose(root, "Actor", forRobots ? "robot" : actor);
      await choose(root, "Add a solver", type);
      const draft = inspector.group(`New ${type}`);
      const labels = await draft.locator("[aria-label]").evaluateAll((all) => all.map((each) => each.ariaLabel));
      for (const key of Object.keys(properties)) {
        const label = key.replaceAll("_", " ");
        assert.ok(labels.includes(label) || labels.includes(`${label} x`), `${type} has no control for ${key}`);
      }
      await press(draft, "Cancel");
    }
  });

  await t.test("an arm's tool, limits and workspace", async () => {
    await choose(root, "Add a solver", "arm");
    await press(inspector.group("New arm"), "Add");
    await inspector.group("New arm").getByRole("alert").filter({ hasText: '"tip" is missing' }).waitFor();
    await choose(inspector.group("New arm"), "tip", "tool");
    await press(inspector.group("New arm"), "Add");
    const arm = await inspector.card("Solver arm");
    await enter(arm, "rotation z", 90);
    const quarter = [0, 0, Math.SQRT1_2, Math.SQRT1_2];
    await eventually(async () =>
      assertWithin(1e-9, (await solver("robot", "arm")()).tool.rotation, quarter, "the tool"),
    );
    await choose(arm, "Add to limits", "elbow");
    await enter(inspector.group("elbow"), "max velocity", 0.5);
    await press(arm, "Set workspace");
    for (const axis of "xyz") await enter(inspector.group("New workspace"), `max ${axis}`, 2);
    await press(inspector.group("New workspace"), "Add");
    const workspace = { min: [0, 0, 0], max: [2, 2, 2] };
    await becomes(solver("robot", "arm"), { limits: { elbow: { max_velocity: 0.5 } }, workspace });
  });

  await t.test("a spring's colliders, and a body's effectors", async () => {
    await choose(root, "Actor", actor);
    const tail = await inspector.card("Solver tail");
    await press(tail, "Add to colliders");
    await enter(inspector.group("New in colliders"), "radius", 0.1);
    await enter(inspector.group("New in colliders"), "center y", 0.5);
    await press(inspector.group("New in colliders"), "Add");
    await choose(inspector.group("colliders 1"), "type", "plane");
    await enter(inspector.group("colliders 1"), "point y", 0.2);
    await becomes(async () => (await solver(actor, "tail")()).colliders[0], { type: "plane", point: [0, 0.2, 0] });
    await press(tail, "Remove colliders 1");
    await becomes(solver(actor, "tail"), { colliders: undefined });

    await choose(root, "Add a solver", "full_body");
    const draft = inspector.group("New full_body");
    await choose(draft, "bone", "leftHand");
    await choose(draft, "target", "New target…");
    await inspector.page.keyboard.type("cup\n");
    await press(draft, "Add");
    await enter(inspector.group("Solver full_body"), "share", 0.5);
    await becomes(solver(actor, "full_body"), {
      effectors: [{ bone: "leftHand", target: "cup", weight: 1, share: 0.5 }],
    });
  });

  await t.test("one chain of an avatar's springs", async () => {
    const [{ name }] = springs;
    await choose(root, "Actor", "avatar");
    await choose(await inspector.card("Solver vrm_springs"), "Add to chains", name);
    await choose(inspector.group(name), "moves", "off");
    await becomes(solver("avatar", "vrm_springs"), { chains: { [name]: { moves: false } } });
  });
});
