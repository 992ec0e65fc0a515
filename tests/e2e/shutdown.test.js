import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { test } from "node:test";
import { scratchFolder } from "./support/folder.js";
import { http } from "./support/http.js";
import { within } from "./support/inbox.js";
import { eventually, Visitor } from "./support/room.js";
import { needsOwnRooms, serve, startServer } from "./support/server.js";
import { connectTcp } from "./support/tcp.js";

const RATE = 100;
const OWN_ROBOTS = needsOwnRooms("a node that stops waits only for its own robots");
const speedOf = (frame) => Math.max(...Object.values(frame.actors.r.velocities).map(Math.abs));

/** Sets an arm off on a long way, and gives its controller once a joint has that speed. */
async function setOff(server, { acceleration, speed, rate = RATE }) {
  const client = await connectTcp(server);
  await client.call("rig.load", { rig: "arm", path: "builtin:arm" });
  const room = await new Visitor(server, client).create("lab", { clock: "live", rate: RATE });
  await room.call("actor.add", { actor: "r", rig: "arm" });
  const arm = { type: "arm", tip: "tool", target: "hand", max_acceleration: acceleration };
  await room.call("solver.add", { actor: "r", solver: "arm", ...arm });
  await room.call("stream.open", { space: "joint", format: "json", rate });
  const [first] = (await client.call("rig.describe", { rig: "arm" })).joints;
  await eventually(async () => {
    const frame = await client.frame();
    // Also once a late tick has halted it, as one may on a busy machine.
    if (speedOf(frame) === 0) {
      const goal = frame.actors.r.joints[first.name] > 0 ? first.lower : first.upper;
      await client.ask("joint.move", { room: "lab", actor: "r", joints: { [first.name]: goal } });
    }
    return speedOf(frame) >= speed;
  }, "the arm to gather speed");
  return Object.assign(room, { joint: first.name });
}

for (const rate of [RATE, 10]) {
  test(
    `a moving arm brakes within its limits, and a controller at ${rate} Hz is fed until it rests`,
    OWN_ROBOTS,
    async (t) => {
      const server = await serve(t, ["builtin:club"]);
      const { client } = await setOff(server, { acceleration: 1, speed: 0.5, rate });
      await server.stop();
      await client.notification("server.stopping");
      await client.closed();

      const frames = client.frames();
      assert.ok(frames.length >= 0.3 * rate, `${frames.length} frames`);
      for (let i = 1; i < frames.length; i++) {
        const seconds = (frames[i].tick - frames[i - 1].tick) / RATE;
        assert.ok(Math.abs(speedOf(frames[i]) - speedOf(frames[i - 1])) <= seconds * 1.001);
      }
      assert.deepEqual([speedOf(frames.at(-1)), frames.at(-1).actors.r.reason], [0, "stopped"]);
      assert.doesNotMatch(server.output.stderr, /not seen at rest/);
    },
  );
}

test("meanwhile it is unhealthy, and takes reports and questions but no changes", OWN_ROBOTS, async (t) => {
  const server = await serve(t, ["builtin:club"]);
  const room = await setOff(server, { acceleration: 0.4, speed: 0.5 });
  const stopped = server.stop();
  await room.client.notification("server.stopping");
  const [own, foreign, change, upload, report, question] = await Promise.all([
    http(server, "/healthz"),
    http(server, "/healthz", { headers: { host: "probe.example" } }),
    room.refusal("joint.move", { actor: "r", joints: { [room.joint]: 0 } }),
    http(server, "/rigs/late.gltf", {
      method: "PUT",
      body: JSON.stringify({ asset: { version: "2.0" }, nodes: [{}] }),
    }),
    room.call("joint.report", { actor: "r", joints: { [room.joint]: 0 } }),
    room.call("room.describe"),
  ]);
  assert.deepEqual([own.status, own.text], [503, "the server is stopping\n"]);
  assert.deepEqual([foreign.status, foreign.text], [503, "unhealthy\n"]);
  assert.deepEqual([change.message, report, question.room], ["the server is stopping", {}, "lab"]);
  assert.equal(upload.status, 503);
  assert.match(upload.text, /the server is stopping/);
  await stopped;
});

test("the wait for an arm is bounded, and says when it was cut short", OWN_ROBOTS, async (t) => {
  const server = await serve(t, ["builtin:club", "--max-stop-time", "0.05"]);
  await setOff(server, { acceleration: 1, speed: 0.8 });
  await server.stop();
  assert.match(server.output.stderr, /warning: room "lab": its robots were not seen at rest within --max-stop-time/);
});

test("a second signal ends it at once", OWN_ROBOTS, async () => {
  const server = await startServer(["builtin:club"]);
  const { client } = await setOff(server, { acceleration: 1, speed: 0.8 });
  const exit = once(server.process, "exit");
  server.process.kill("SIGTERM");
  await client.notification("server.stopping");
  server.process.kill("SIGINT");
  assert.deepEqual(await within(exit, "the exit"), [null, "SIGINT"]);
});

test("a call that is under way gets its result", async (t) => {
  const server = await serve(t, ["builtin:club"]);
  const room = await new Visitor(server, await connectTcp(server)).create("lab");
  const stepping = room.step(30_000);
  await room.client.call("room.list");
  await server.stop();
  assert.equal((await stepping).tick, 30_000);
});

test(
  "a service manager hears when it is ready and when it stops, and a reload does not end it",
  needsOwnRooms("both nodes would report"),
  async (t) => {
    const path = join(scratchFolder(t), "notices");
    // Node has no datagrams on a Unix socket.
    const script = `import socket, sys
manager = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
manager.bind(sys.argv[1])
print(flush=True)
print(manager.recv(99).decode(), manager.recv(99).decode())`;
    const manager = spawn("python3", ["-c", script, path], { stdio: ["ignore", "pipe", "inherit"] });
    t.after(() => manager.kill());
    await within(once(manager.stdout, "data"), "the manager");
    let heard = "";
    manager.stdout.on("data", (text) => {
      heard += text;
    });
    const ended = once(manager, "close");
    const server = await serve(t, ["builtin:club"], { env: { ...process.env, NOTIFY_SOCKET: path } });
    server.process.kill("SIGHUP");
    assert.equal((await http(server, "/healthz")).status, 200);
    await server.stop();
    await within(ended, "the notices");
    assert.equal(heard, "READY=1 STOPPING=1\n");
  },
);
