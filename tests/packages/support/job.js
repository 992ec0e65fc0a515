// What an installed server must do.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { Fbx } from "../../e2e/support/foreign.js";
import { http } from "../../e2e/support/http.js";
import { within } from "../../e2e/support/inbox.js";
import { assertNear } from "../../e2e/support/maths.js";
import { Visitor } from "../../e2e/support/room.js";
import { connectWebSocket } from "../../e2e/support/websocket.js";

/** Starts a command that ends up as `sinew serve`. `stop` gives its exit status. */
export async function startCommand(t, [command, ...args], askToStop = (child) => child.kill()) {
  const child = spawn(command, args, { cwd: "/", stdio: ["pipe", "pipe", "inherit"] });
  const exit = once(child, "exit");
  const stop = async () => {
    askToStop(child);
    return (await within(exit, "the server to exit"))[0];
  };
  t.after(stop);
  const failure = exit.then(([status]) => [`it ended with ${status}`]);
  const [line] = await within(Promise.race([once(createInterface(child.stdout), "line"), failure]), "the first line");
  const [, port] = /^listening on .*:(\d+)$/.exec(line) ?? assert.fail(line);
  return { host: "127.0.0.1", port: Number(port), stop };
}

/** Makes the room "lab", with a hand that follows the target "cup". */
export async function setStage(client) {
  await client.call("rig.load", { rig: "figure", path: "builtin:mannequin" });
  const room = await new Visitor(null, client).create("lab", { clock: "live" });
  await room.call("actor.add", { actor: "a", rig: "figure" });
  await room.call("solver.add", { actor: "a", solver: "reach", type: "two_bone", tip: "leftHand", target: "cup" });
  return room;
}

/** Within that hand's reach. */
export const PLACES = [
  [0.3, 1.3, 0.3],
  [0.4, 1.1, 0.1],
];

/** Fetches the viewer, moves a target and sees the frames follow, and has an FBX file converted. */
export async function runMainJob(server, token) {
  const headers = token ? { authorization: `Bearer ${token}` } : {};
  assert.match((await http(server, "/viewer.js")).text, /WebGLRenderer/);

  const client = await connectWebSocket(server, headers);
  const room = await setStage(client);
  await room.call("stream.open", { format: "json", bones: ["leftHand"] });
  for (const position of PLACES) {
    await room.call("target.set", { target: "cup", position });
    const { tick } = await room.call("room.describe");
    const { actors } = await client.frame((frame) => frame.tick > tick);
    assertNear(actors.a.bones[0].matrix.slice(12, 15), position, 1e-4, "the hand");
  }

  const fbx = new Fbx();
  fbx.node("hips", { "Lcl Translation": [0, 100, 0] });
  const upload = await http(server, "/rigs/converted?room=lab", { method: "PUT", headers, body: String(fbx) });
  assert.equal(upload.status, 200, upload.text);
  const { bones } = await client.call("rig.describe", { rig: "converted" });
  assert.ok(bones.some(({ name }) => name === "hips"));
  client.close();
}
