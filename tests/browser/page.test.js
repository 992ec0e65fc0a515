import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { test } from "node:test";
import { needsCorpus, SINEW } from "../e2e/support/server.js";
import { character, setUp } from "./support/browser.js";
import { writeTriangle } from "./support/triangle.js";
import { eventually } from "./support/viewer-page.js";

const hostile = (kind) => `<img src=x onerror=alert(1)>"'&amp; ${kind}`;

test("names with markup in them are shown as text", async (t) => {
  const [room, actor, bone, clip, target] = ["room", "actor", "bone", "clip", "target"].map(hostile);
  const { client, open } = await setUp(t, [writeTriangle(t, { mesh: bone, clip })]);
  const viewer = await open(`?room=${encodeURIComponent(room)}`);
  await viewer.says("<img src=x");
  await client.call("room.create", { room });
  await client.call("actor.add", { room, actor, rig: "triangle" });
  await client.call("target.add", { room, target, position: [1, 1, 0] });
  await viewer.showing(actor);

  const onMesh = await viewer.pixelOf([0.3, 0.3, 0]);
  await viewer.page.mouse.move(...onMesh);
  await viewer.says(bone);
  await viewer.page.mouse.click(...onMesh);
  await viewer.says(`"${bone}" cannot have a target`);
  for (const name of [room, actor, clip, target]) {
    await viewer.page.getByText(name, { exact: true }).filter({ visible: true }).first().waitFor();
  }
  assert.equal(await viewer.page.locator("img").count(), 0);
});

test("the page says that its server is gone, and carries on when it is back", async (t) => {
  const model = writeTriangle(t);
  const { server, open } = await setUp(t, [model]);
  const viewer = await (await open()).showing("triangle");
  await server.stop();
  await viewer.says("The server cannot be reached");

  const again = spawn(SINEW, ["serve", "--listen", `${server.host}:${server.port}`, model], { stdio: "ignore" });
  t.after(() => again.kill());
  await viewer.says("Live");
  await viewer.page.locator("#notice").waitFor({ state: "hidden" });
  await viewer.showing("triangle");
  await viewer.page.getByRole("button", { name: "Rest pose" }).click();
  await viewer.page.getByRole("button", { name: "Rest pose", pressed: true }).waitFor();
  viewer.errors = viewer.errors.filter((error) => !error.startsWith("WebSocket connection to"));
});

test("a model that does not load is drawn as a skeleton, with the reason", async (t) => {
  const { client, open } = await setUp(t, [writeTriangle(t)]);
  await client.call("room.create", { room: "r" });
  const viewer = await open("?room=r");
  await viewer.page.route("**/rigs/*", (route) => route.fulfill({ body: "no model" }));
  await client.call("actor.add", { room: "r", actor: "a", rig: "triangle" });
  await viewer.says('Showing "a" as a skeleton');
  await viewer.showing("a");
  await client.call("room.remove", { room: "r" });
  await viewer.says("This page keeps trying");
});

test("one of fifty clips is found by searching", needsCorpus, async (t) => {
  const { client, open } = await setUp(t, [character("Mannequin.glb")]);
  const { page } = await open();
  await page.getByPlaceholder("Search 50 clips").fill("jog FWD");
  assert.equal(await page.locator(".clips button:visible").count(), 1);
  await page.keyboard.press("Enter");
  await eventually(async () => {
    assert.equal((await client.call("actor.describe", { actor: "Mannequin" })).layers[0].clip, "Jog_Fwd_Loop");
  });
});
