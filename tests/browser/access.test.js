// The viewer with tokens, by itself and behind nginx.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { connect } from "../../clients/js/dist/node.js";
import { scratchFolder } from "../e2e/support/folder.js";
import { runSinew } from "../e2e/support/server.js";
import { serveGuarded, TOKENS, WRONG } from "../e2e/support/tokens.js";
import { setUp } from "./support/browser.js";
import { behindNginx } from "./support/nginx.js";
import { eventually } from "./support/viewer-page.js";

const SMALL = { viewport: { width: 860, height: 540 }, ignoreHTTPSErrors: true };
const RED_PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGP4z8AAAAMBAQDJ/pLvAAAAAElFTkSuQmCC";

const setUpGuarded = (t, args, more) => setUp(t, args, { start: (t, args) => serveGuarded(t, args, { more }) });
const shown = (viewer, selector) => viewer.page.locator(`${selector} >> visible=true`).count();

test("the page asks for a token, takes one from its link or its form, and shows it nowhere", async (t) => {
  const { server, open } = await setUpGuarded(t, ["builtin:pose"]);
  const viewer = await open();
  const { page } = viewer;
  await viewer.says("This server needs a token.");
  await page.goto(`${server.url}/#token=${WRONG}`);
  await viewer.says("This token is wrong");
  await page.locator("#token").fill(` ${TOKENS.control} control`);
  await page.keyboard.press("Enter");
  await viewer.showing("mannequin");

  await page.goto(`${server.url}/?room=main#token=${TOKENS.admin}`);
  await page.reload();
  await viewer.showing("mannequin");
  assert.equal(page.url(), `${server.url}/?room=main`);
  assert.equal(await page.locator("#role").textContent(), "Admin");
  await page.locator("#timeline .toggle").click({ button: "right" });
  await page.keyboard.press("Escape");
  await page.locator("#share").click();
  assert.equal(await page.locator("#share-link").inputValue(), `${server.url}/?room=main`);
  assert.doesNotMatch(await page.content(), /SeCrEt/);

  writeFileSync(server.tokenFile, `${TOKENS.view} view`);
  server.process.kill("SIGHUP");
  await viewer.says("or was withdrawn");

  for (const [path, done] of Object.entries({
    embed: () => viewer.showing("mannequin"),
    canvas: () => page.getByText("main: mannequin").waitFor(),
  })) {
    await page.goto(`${server.url}/${path}`);
    await page.getByText("needs a token").waitFor();
    await page.goto(`${server.url}/${path}?room=main#token=${TOKENS.view}`);
    await page.reload();
    await done();
    assert.equal(page.url(), `${server.url}/${path}?room=main`);
  }
});

test("a role is offered only what it can use", async (t) => {
  const { server, open } = await setUpGuarded(t, [], ["anyone play plaza"]);
  const controls =
    "#open, #stop, #timeline button, #timeline input, .handle, #arm-handles button, .pad, .remove, .steer";
  const viewer = await open(`?room=arm#token=${TOKENS.view}`);
  await viewer.page.locator("#conditions li").first().waitFor();
  assert.equal(await shown(viewer, controls), 0);
  await viewer.page.goto(`${server.url}/?room=reach`);
  await viewer.page.locator("#targets .row").first().waitFor();
  await viewer.page.locator("#inspect-tab").click();
  await viewer.page.getByText("Your role cannot change this actor.").last().waitFor();
  assert.equal(await shown(viewer, `${controls}, .inspector .adder, .inspector .switch`), 0);
  await viewer.page.goto(`${server.url}/?room=reach#token=${TOKENS.control}`);
  await viewer.page.locator(".handle").first().waitFor();
  await viewer.page.close();

  const guest = await open();
  await guest.page.waitForURL(/room=plaza/);
  const admin = await connect(server.url, { token: TOKENS.admin });
  const own = async () => (await admin.call("actor.list", { room: "plaza" })).actors.find(({ owner }) => owner);
  const { actor, position } = await eventually(async () => (await own()) ?? assert.fail("no character yet"));
  await guest.showing(actor);
  await guest.page.keyboard.down("w");
  await eventually(async () => assert.notDeepEqual((await own()).position, position));
  assert.equal(await shown(guest, "#open, #timeline button, #toast"), 0);
  assert.equal(await guest.page.locator("#role").textContent(), "Player");
});

test("behind nginx, under a prefix and with its TLS: the page, models, uploads and calls", async (t) => {
  const assets = scratchFolder(t);
  const files = {
    "robot.urdf":
      '<robot name="r"><link name="a"><visual><geometry><mesh filename="a.obj"/></geometry></visual></link></robot>',
    "a.obj": "mtllib a.mtl\nusemtl red\nv 0 0 0\nv 1 0 0\nv 0 0 1\nvt 0 0\nf 1/1 2/1 3/1\n",
    "a.mtl": "newmtl red\nmap_Kd red paint.png\n",
    "red paint.png": Buffer.from(RED_PIXEL, "base64"),
  };
  for (const [name, content] of Object.entries(files)) writeFileSync(join(assets, name), content);
  const { server, open } = await setUpGuarded(t, ["builtin:pose", "--assets", assets]);
  const site = await behindNginx(t, server);
  const env = { SINEW_TOKEN: TOKENS.control, SINEW_CA: site.certificate.cert };
  const call = (method, params) => runSinew(["call", method, JSON.stringify(params), "--server", site.url], { env });
  assert.equal((await call("rig.load", { rig: "robot", path: "robot.urdf" })).status, 0);
  assert.equal((await call("actor.add", { actor: "robot", rig: "robot" })).status, 0);
  assert.match((await call("room.load", {})).stderr, /needs the role admin/);

  const viewer = await open("", SMALL, server);
  await viewer.page.goto(`${site.url}#token=${TOKENS.control}`);
  await viewer.showing("mannequin", "robot");
  assert.equal(viewer.page.url(), `${site.url}/`);
  const textureWidths = await viewer.page.evaluate(() => {
    const widths = [];
    viewer.visit.cast.figures
      .get("robot")
      .traverse(({ material }) => material?.map && widths.push(material.map.image.width));
    return widths;
  });
  assert.deepEqual(textureWidths, [1]);

  const client = await connect(site.url, { token: TOKENS.view, ca: site.certificate.pem });
  const { url } = await client.call("rig.describe", { rig: "mannequin" });
  const buffer = Buffer.from(await (await client.fetch(url)).arrayBuffer());
  await viewer.page.locator("#files").setInputFiles({ name: "twin ö.glb", mimeType: "model/gltf-binary", buffer });
  await viewer.showing("twin ö");
  client.close();
  assert.equal(await shown(viewer, "#toast"), 0);
  assert.match(site.log(), /"PUT \/sinew\/rigs\/twin .*" 200/);
  assert.doesNotMatch(site.log(), /SeCrEt/);
});
