import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { test } from "node:test";
import { within } from "../../../tests/e2e/support/inbox.js";
import { FORBIDDEN, serveSecurely, TOKENS, UNAUTHORIZED, WRONG } from "../../../tests/e2e/support/tokens.js";
import { connect } from "../dist/node.js";

const MODEL = Buffer.from(JSON.stringify({ asset: { version: "2.0" }, scenes: [{ nodes: [0] }], nodes: [{}] }));

test("the JavaScript client shows its token at every door, and checks the certificate", async (t) => {
  const { server, own, other } = await serveSecurely(t);
  const ca = own.pem;
  const client = await connect(server.url, { token: `${TOKENS.control}\n`, ca });
  t.after(() => client.close());
  assert.equal((await client.call("client.describe")).role, "control");
  const { url } = await client.upload("bone.gltf", MODEL);
  assert.equal(Buffer.from(await (await client.fetch(url)).arrayBuffer()).toString("latin1", 0, 4), "glTF");

  const viewer = await connect(server.url, { token: TOKENS.view, ca });
  await assert.rejects(viewer.upload("bone.gltf", MODEL), { code: FORBIDDEN });
  viewer.close();
  await assert.rejects(connect(server.url, { token: WRONG, ca }), { code: UNAUTHORIZED });
  const stranger = await connect(server.url, { ca, reconnect: true });
  await assert.rejects(stranger.call("room.list"), { code: UNAUTHORIZED });
  assert.ok(stranger.closed);

  await assert.rejects(connect(server.url), /self.signed/);
  await assert.rejects(connect(server.url, { ca: other.pem }), /self.signed/);
  await assert.rejects(connect(`https://localhost:${server.port}`, { ca }), /does not match|ECONNREFUSED ::1/);
});

test("it takes both from the environment, shows the token again on reconnecting, and stops once it is withdrawn", async (t) => {
  const { server, own } = await serveSecurely(t);
  Object.assign(process.env, { SINEW_TOKEN: TOKENS.play, SINEW_CA: own.cert });
  const connecting = connect(server.url, { reconnect: true });
  delete process.env.SINEW_TOKEN;
  delete process.env.SINEW_CA;
  const client = await connecting;
  t.after(() => client.close());
  const calls = [];
  client.on("call", (call) => calls.push(call));
  const next = (event) => within(new Promise((resolve) => client.on(event, resolve)), event);
  client.drop(new Error("a test"));
  await next("reconnect");
  assert.equal((await client.call("client.describe")).role, "play");
  assert.doesNotMatch(JSON.stringify(calls), /SeCrEt/);
  writeFileSync(server.tokenFile, `${TOKENS.admin} admin`);
  server.process.kill("SIGHUP");
  assert.equal((await next("close")).code, UNAUTHORIZED);
});
