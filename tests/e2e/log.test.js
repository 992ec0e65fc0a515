// The log, and settings by variable.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, constants, fstatSync, openSync, readFileSync, readSync, writeSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { scratchFolder } from "./support/folder.js";
import { http } from "./support/http.js";
import { within } from "./support/inbox.js";
import { eventually } from "./support/room.js";
import { runSinew, SINEW, serve } from "./support/server.js";
import { connectTcp } from "./support/tcp.js";

const withVariables = (variables) => ({ env: { ...process.env, ...variables } });
const linesOf = (server) => server.output.stderr.trimEnd().split("\n");

/** A server whose standard error is that descriptor. */
async function serveInto(t, descriptor, args, variables) {
  const words = ["serve", "builtin:club", "--listen", "127.0.0.1:0", ...args];
  const child = spawn(SINEW, words, { stdio: ["ignore", "pipe", descriptor], ...withVariables(variables) });
  t.after(() => child.kill("SIGKILL"));
  const [line] = await within(once(child.stdout, "data"), "the server to listen");
  const stop = () => child.kill() && within(once(child, "exit"), "the server to exit");
  return { host: "127.0.0.1", port: Number(/:(\d+)\n/.exec(line)[1]), stop };
}

test("by default it tells of the start, rooms, refusals and the stop, each with its time", async (t) => {
  const server = await serve(t, ["builtin:club", "--max-rooms", "2"]);
  const client = await connectTcp(server);
  await client.call("room.create", { room: "lab" });
  for (let i = 0; i < 3; i++) await client.refusal("room.create", { room: "another" });
  await eventually(() => /warning: [123] refused at the limit --max-rooms/.test(server.output.stderr), "the warning");
  await server.stop();
  for (const line of linesOf(server)) assert.match(line, /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z sinew: /);
  assert.match(server.output.stderr, /serves .*client \d+ made room "lab".*stopping on SIGTERM.*stopped\n$/s);
  assert.doesNotMatch(server.output.stderr, /debug/);
});

test("as JSON, a name stays inside its string", async (t) => {
  const server = await serve(
    t,
    ["builtin:club"],
    withVariables({ SINEW_LOG_FORMAT: "json", SINEW_LOG_LEVEL: "debug" }),
  );
  const room = '","level":"error';
  await (await connectTcp(server)).call("room.create", { room });
  await server.stop();
  const entries = linesOf(server).map((line) => JSON.parse(line));
  assert.equal(entries.find(({ message }) => message.includes(room)).level, "info");
  assert.ok(entries.some(({ level, message }) => level === "debug" && /^client \d+ /.test(message)));
  for (const { time } of entries) assert.ok(Math.abs(Date.parse(time) - Date.now()) < 600_000);

  const failed = await runSinew(["serve", "missing.json", "--listen", "127.0.0.1:0", "--log-format", "json"]);
  assert.deepEqual([failed.status, JSON.parse(failed.stderr).level], [1, "error"]);
});

test("a variable sets an option, the command line wins, and a bad value is named", async (t) => {
  const variables = {
    SINEW_LOG_LEVEL: "debug",
    SINEW_ALLOW_ORIGIN: "http://a.example, http://b.example",
    SINEW_STATE: "",
  };
  const server = await serve(t, ["builtin:club", "--log-level", "error"], withVariables(variables));
  const statusFor = async (origin) => (await http(server, "/", { headers: { origin } })).status;
  assert.deepEqual([await statusFor("http://b.example"), await statusFor("http://c.example")], [200, 403]);
  await server.stop();
  assert.equal(server.output.stderr, "");

  for (const [name, cause] of [
    ["SINEW_LOG_LEVEL", /must be debug, info, warning or error/],
    ["SINEW_LOG_FORMAT", /must be text or json/],
    ["SINEW_LISTEN", /give HOST:PORT/],
    ["SINEW_WATCH", /SINEW_WATCH must be 1 or 0/],
    ["SINEW_MAX_STOP_TIME", /must be a time/],
  ]) {
    const { status, stderr } = await runSinew(
      ["serve"],
      withVariables({ SINEW_LISTEN: "127.0.0.1:0", [name]: "loud" }),
    );
    assert.equal(status, 2, name);
    assert.match(stderr, cause);
  }
});

test("a client cannot flood it, and what was left out is counted", async (t) => {
  const server = await serve(t, ["builtin:club"]);
  const client = await connectTcp(server);
  const start = Date.now();
  for (let i = 0; i < 150; i++) {
    await client.call("room.create", { room: "lab", clock: "manual" });
    await client.call("room.remove", { room: "lab" });
  }
  const seconds = (Date.now() - start) / 1000;
  const dropped = Number(/^sinew_log_lines_dropped_total (\d+)/m.exec((await http(server, "/metrics")).text)[1]);
  await server.stop();
  const written = linesOf(server).filter((line) => line.includes('room "lab"')).length;
  assert.ok(written <= 2 * (31 + seconds), `${written} lines in ${seconds} s`);
  assert.equal(written + dropped, 300);
});

test("a standard error that no one reads stops neither calls, frames nor the exit", async (t) => {
  const path = join(scratchFolder(t), "pipe");
  execFileSync("mkfifo", [path]);
  const ours = openSync(path, constants.O_RDWR | constants.O_NONBLOCK);
  const theirs = openSync(path, constants.O_WRONLY);
  t.after(() => [ours, theirs].map((descriptor) => closeSync(descriptor)));
  const fill = () =>
    assert.throws(() => {
      for (let i = 0; i < 1000; i++) writeSync(ours, Buffer.alloc(4096));
    }, /EAGAIN/);
  fill();
  const server = await serveInto(t, theirs, ["--log-level", "debug"]);
  const client = await connectTcp(server);
  await client.call("stream.open");
  await Promise.all(Array.from({ length: 2500 }, () => client.refusal("no.such.method")));
  const { tick } = await client.call("room.describe");
  await client.frame((frame) => frame.tick > tick);

  let text = "";
  await eventually(async () => {
    await client.call("room.create", { room: "lab" }).then(() => client.call("room.remove", { room: "lab" }));
    await client.refusal("no.such.method");
    const bytes = Buffer.alloc(1 << 20);
    try {
      text += bytes.subarray(0, readSync(ours, bytes));
    } catch (error) {
      assert.equal(error.code, "EAGAIN");
    }
    return /warning: \d+ lines were lost/.test(text);
  }, "the count of lost lines");
  fill();
  assert.deepEqual(await server.stop(), [0, null]);
});

test("the journal gets priorities, and no times", async (t) => {
  const path = join(scratchFolder(t), "journal");
  const journal = openSync(path, "a");
  t.after(() => closeSync(journal));
  const { dev, ino } = fstatSync(journal, { bigint: true });
  await (await serveInto(t, journal, [], { JOURNAL_STREAM: `${dev}:${ino}` })).stop();
  assert.match(readFileSync(path, "utf8"), /^<6>version .*\n<6>stopped\n$/s);
});
