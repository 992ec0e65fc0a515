// People, and the room in which each has a character.
import assert from "node:assert/strict";
import { test } from "node:test";
import { PHONE, setUp } from "./support/browser.js";
import { distance, eventually } from "./support/viewer-page.js";

const SMALL = { viewport: { width: 720, height: 400 } };
const HOSTILE = "<img src=x onerror=alert(1)>";

/** The plaza without its strolling host, whose every step would have to be drawn. */
async function setUpPlaza(t) {
  const { client, open } = await setUp(t, ["builtin:plaza"]);
  await client.call("actor.steer", { actor: "host", route: null });
  const describe = (actor) => client.call("actor.describe", { actor });
  async function visit(device = SMALL, suffix = "") {
    const viewer = await open("", device);
    await viewer.page.waitForFunction(() => window.viewer?.visit?.session.id);
    const actor = `visitor ${await viewer.page.evaluate(() => viewer.visit.session.id)}${suffix}`;
    return [await viewer.showing(actor), actor];
  }
  return { client, describe, visit };
}

const moved = (describe, actor, from) =>
  eventually(async () => assert.ok(distance((await describe(actor)).position, from) > 0.2));

/** Gives the place at which it has come to rest. */
function halted(describe, actor) {
  let last = null;
  return eventually(async () => {
    const [before, { position, steer }] = [last, await describe(actor)];
    last = position;
    assert.deepEqual([steer.status, position], ["idle", before]);
    return position;
  });
}

test("each visitor has a named character, carries a prop alone, and keeps both through a reload", async (t) => {
  const { client, describe, visit } = await setUpPlaza(t);
  const [ada, hers] = await visit();
  const [bo, his] = await visit();
  await ada.page.locator("#people summary").click();
  await ada.page.getByRole("textbox", { name: "Your name" }).fill(HOSTILE);
  await ada.page.getByRole("textbox", { name: "Your name" }).press("Enter");
  await ada.page.keyboard.press("Escape");
  await bo.page.locator(".tag", { hasText: HOSTILE }).waitFor({ state: "attached" });
  assert.equal(await bo.page.locator("img[src=x]").count(), 0);
  await assert.rejects(client.call("actor.remove", { actor: hers }), /owned/);

  const [start, still] = [(await describe(hers)).position, (await describe(his)).position];
  await ada.page.keyboard.down("KeyS");
  await moved(describe, hers, start);
  await ada.page.keyboard.up("KeyS");
  assert.deepEqual((await describe(his)).position, still);

  // Brought within reach, as a walk to it would take long to draw.
  const [x, , z] = await halted(describe, hers);
  const home = [x + 0.2, 1, z];
  await client.call("actor.set", { actor: "club 1", position: home });
  await ada.page.getByRole("button", { name: "Pick up club 1" }).waitFor();
  await ada.page.keyboard.press("KeyE");
  await ada.page.getByRole("button", { name: "Put down club 1" }).waitFor();
  await assert.rejects(client.call("actor.detach", { actor: "club 1" }), /carried/);

  const carries = () => eventually(async () => assert.equal((await describe(hers)).layers[0]?.clip, "carry"));
  await carries();
  await client.call("room.seek", { time: 0 });
  await carries();

  const { owner } = await describe(hers);
  await ada.page.reload();
  await ada.page.getByRole("button", { name: "Put down club 1" }).waitFor();
  assert.notEqual((await describe(hers)).owner, owner);
  assert.equal((await client.call("actor.list")).actors.filter((actor) => actor.owner !== null).length, 2);

  await ada.page.close();
  await bo.page.locator(".tag.away").waitFor({ state: "attached" });
  await eventually(() => assert.rejects(describe(hers), /no actor/));
  assert.deepEqual((await describe("club 1")).position, home);
  await eventually(async () => assert.equal(await bo.page.locator(".tag").count(), 1));
});

test("a thumb on the stick and a gamepad both steer", async (t) => {
  const { describe, visit } = await setUpPlaza(t);
  const [{ page }, actor] = await visit(PHONE);
  const { x, y, width } = await page.locator("#stick").boundingBox();
  const touch = await page.context().newCDPSession(page);
  const touchPoints = [{ x: x + width / 2, y: y + width * 0.75 }];
  const start = (await describe(actor)).position;
  await touch.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints });
  await moved(describe, actor, start);
  await touch.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });

  const halt = await halted(describe, actor);
  await page.evaluate(() => {
    navigator.getGamepads = () => [null, { axes: [0, 0.7], buttons: [] }];
    window.dispatchEvent(new Event("gamepadconnected"));
  });
  await moved(describe, actor, halt);
});

test("a duplicated tab and its original each end with a character, under a free name and in a free place", async (t) => {
  const { client, visit } = await setUpPlaza(t);
  await client.call("room.pause");
  const { client: number } = await client.call("client.describe");
  for (let id = number; id < number + 12; id++) await client.call("actor.add", { actor: `visitor ${id}`, rig: "club" });
  const [{ page }] = await visit(SMALL, "+");
  await page.evaluate(() => void window.open(location.href));
  const [first, second] = await eventually(async () => {
    const owned = (await client.call("actor.list")).actors.filter(({ owner }) => owner !== null);
    assert.equal(new Set(owned.map(({ owner }) => owner)).size, 2);
    return owned;
  });
  assert.ok(distance(first.position, second.position) > 0.5);
});
