// Names stay text, on the page, in copied calls and in a saved scene; and a rig may have thousands of bones.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { connect } from "../../clients/js/dist/node.js";
import { avatar, node, writeFiles } from "../e2e/support/avatar.js";
import { postRpc } from "../e2e/support/http.js";
import { SINEW, serve } from "../e2e/support/server.js";
import { setUp } from "./support/browser.js";
import { becomes, choose, control, enter, InspectorPage, press } from "./support/inspector.js";
import { assertWithin, eventually } from "./support/viewer-page.js";

const hostile = (what) => `<img src=x onerror=alert(1)> it's "$(echo ${what})" \\ \`echo\` !`;
const [actor, bone, clip, solver] = ["actor", "bone", "clip", "solver"].map(hostile);

/** An avatar whose left hand and only clip have hostile names. */
function hostileModel() {
  const file = avatar();
  file.nodes[node("leftHand")].name = bone;
  const bytes = Buffer.from(new Float32Array([0, 0, 0, 0, 1]).buffer);
  const buffer = file.buffers.push({ byteLength: 20, uri: `data:;base64,${bytes.toString("base64")}` }) - 1;
  const bufferView = file.bufferViews.push({ buffer, byteLength: 20 }) - 1;
  const floats = { bufferView, componentType: 5126, count: 1 };
  const input = file.accessors.push({ ...floats, type: "SCALAR", min: [0], max: [0] }) - 1;
  const output = file.accessors.push({ ...floats, type: "VEC4", byteOffset: 4 }) - 1;
  const channels = [{ sampler: 0, target: { node: node("head"), path: "rotation" } }];
  return { ...file, animations: [{ name: clip, samplers: [{ input, output }], channels }] };
}

/** Copies from the dialog that is open, and gives what the clipboard then pastes. */
async function copy(page, form) {
  await press(page, `Copy ${form}`);
  await page.getByText(`Copied the ${form}.`).waitFor();
  await page.keyboard.press("Escape");
  const pad = await page.evaluateHandle(() => document.body.appendChild(document.createElement("textarea")));
  await pad.press("Control+V");
  const text = await pad.inputValue();
  await pad.evaluate((pad) => pad.remove());
  return text;
}

test("hostile names show as text, and survive being copied and saved", async (t) => {
  const folder = writeFiles(t, { "model.vrm": hostileModel() });
  const { server, client, open } = await setUp(t, ["builtin:pose", "--assets", folder]);
  const call = (method, params) => client.call(method, { room: "lab", ...params });
  const described = () => call("solver.describe", { actor, solver });
  await call("room.create", { clock: "manual" });
  await client.call("rig.load", { rig: "model", path: "model.vrm" });
  await call("actor.add", { actor, rig: "model", rig_solvers: false });
  await call("actor.play", { actor, clip, mask: bone });
  const first = await InspectorPage.on(await open("?room=lab"));
  const second = await InspectorPage.on(await open("?room=lab"));
  const { page } = first;

  await first.unfold("Bones");
  await first.root.getByLabel("Search bones").fill("onerror");
  await first.root.getByRole("treeitem").getByText(bone).click();
  await first.group("Selected bone").getByText("leftHand").waitFor();
  await choose(first.root, "Add a solver", "two_bone");
  await control(first.root, "textbox", "solver").fill(solver);
  await press(first.group("New two_bone"), "Add");
  await second.showsSolvers([solver]);
  const layer = await second.card("Layer 0");
  const chosen = [
    second.root.getByLabel("Actor"),
    control(layer, "combobox", "clip"),
    control(layer, "combobox", "mask"),
  ];
  assert.deepEqual(await Promise.all(chosen.map((select) => select.getAttribute("title"))), [actor, clip, bone]);

  await t.test("a control's call is copied as JSON-RPC", async () => {
    await enter(first.root, "soften", 0.25);
    await becomes(described, { soften: 0.25 });
    await press(first.root, "Copy soften as a JSON call");
    const request = await copy(page, "JSON-RPC");
    await call("solver.set", { actor, solver, soften: 0 });
    await postRpc(server, request);
    assert.equal((await described()).soften, 0.25);
  });

  await t.test("a logged call is copied as a command, by a page that has no navigator.clipboard", async () => {
    await page.evaluate(() => Object.defineProperty(navigator, "clipboard", { value: undefined }));
    await press(page, "Back to the start");
    await first.unfold("Recent calls");
    const entries = first.root.locator(".logged > :first-child");
    await eventually(async () =>
      assert.deepEqual(await entries.allTextContents(), ["room.seek", "solver.set", "solver.add"]),
    );
    await entries.last().click();
    const command = await copy(page, "command line");
    await call("solver.remove", { actor, solver });
    await promisify(execFile)("sh", ["-c", `sinew() { "$0" "$@"; }; ${command}`, SINEW]);
    await becomes(described, { tip: bone, target: bone });
  });

  await t.test("the saved scene is served as the same room", async (t) => {
    const [download] = await Promise.all([page.waitForEvent("download"), press(first.root, "Save scene")]);
    assert.equal(download.suggestedFilename(), "lab.json");
    const path = join(folder, "lab.json");
    await download.saveAs(path);
    const other = await connect((await serve(t, [path, "--assets", folder])).url);
    assert.deepEqual(await other.call("room.export"), await call("room.export"));
  });

  for (const { page } of [first, second]) assert.equal(await page.locator("img[src=x]").count(), 0);
});

test("a tree of 3,000 bones is walked, folded and searched by keyboard, and marks its bone", async (t) => {
  const { client, open } = await setUp(t, ["builtin:pose"]);
  const call = (method, params) => client.call(method, { room: "lab", ...params });
  const link = (index) => ({ name: `link${index}`, parent: `link${index - 1}`, translation: [0, 0.01, 0] });
  const chain = Array.from({ length: 99 }, (_, index) => link(index + 1));
  const leaves = Array.from({ length: 2900 }, (_, index) => ({ name: `leaf${index}`, parent: "link99" }));
  const limits = [{ bone: "link42", type: "hinge", axis: [1, 0, 0], min: 0, max: Math.PI / 2 }];
  await client.call("rig.define", { rig: "long", bones: [{ name: "link0" }, ...chain, ...leaves], limits });
  await call("room.create", { clock: "manual" });
  await call("actor.add", { actor: "long", rig: "long", position: [1, 0, 0] });
  const inspector = await InspectorPage.on(await open("?room=lab"));
  const { page, root } = inspector;
  const selected = root.getByRole("treeitem", { selected: true });
  async function after(keys, name) {
    for (const key of keys) await page.keyboard.press(key);
    await selected.getByText(name, { exact: true }).waitFor();
  }

  await inspector.unfold("Bones");
  await root.getByRole("tree").focus();
  await after(["End"], "leaf2899");
  const place = ["aria-level", "aria-posinset", "aria-setsize"].map((name) => selected.getAttribute(name));
  assert.deepEqual(await Promise.all(place), ["101", "2900", "2900"]);
  assert.ok((await root.getByRole("treeitem").count()) <= 40);
  await after(["ArrowLeft", "ArrowLeft", "End"], "link99");
  await after(["ArrowRight", "ArrowRight", "ArrowDown"], "leaf1");
  await after([..."nk42", "Enter"], "link42");
  assert.equal(await root.getByRole("treeitem").count(), 1);

  await call("room.step");
  const facts = inspector.group("Selected bone");
  await facts.getByText("hinge about (1, 0, 0), 0° to 90°").waitFor();
  const cells = (row) => facts.locator(".triple").nth(row).locator("span").allTextContents();
  await eventually(async () => assert.deepEqual(await cells(0), ["0.000", "0.010", "0.000"]));
  assert.deepEqual(await cells(3), ["1.000", "0.420", "0.000"]);
  const marked = await page.evaluate(() => {
    const mark = viewer.stage.scene.getObjectByName("bone mark");
    return mark.visible && mark.children[0].position.toArray();
  });
  assertWithin(1e-5, marked, [1, 0.42, 0], "the mark");
});
