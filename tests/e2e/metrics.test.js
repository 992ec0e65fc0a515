import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { http } from "./support/http.js";
import { eventually, openRoom } from "./support/room.js";
import { needsOwnRooms, ROOT, serve } from "./support/server.js";
import { connectTcp } from "./support/tcp.js";

const SAMPLE = /^([a-z_]+(?:\{[a-z]+="(?:[^"\\\n]|\\["\\n])*"\})?) (-?[\d.]+(?:e[-+]\d+)?)$/;

/** The samples by name and label. Every line must be well formed, and none may come twice. */
async function scrape(server) {
  const { status, headers, text } = await http(server, "/metrics");
  assert.deepEqual([status, headers["content-type"]], [200, "text/plain; version=0.0.4; charset=utf-8"]);
  const samples = {};
  for (const line of text.split("\n").filter((line) => line && !line.startsWith("# "))) {
    const [, name, value] = SAMPLE.exec(line) ?? assert.fail(`a bad line: ${line}`);
    assert.ok(!(name in samples), `${name} comes twice`);
    samples[name] = Number(value);
  }
  return samples;
}

const OWN_ROOMS = needsOwnRooms("a node counts only its own rooms' actors and ticks");

test("/healthz answers a probe under any Host, which gets nothing else", async (t) => {
  const server = await serve(t, ["builtin:club"]);
  const headers = { host: "probe.example" };
  const well = await http(server, "/healthz?from=probe", { headers });
  assert.deepEqual([well.status, well.text, well.headers["cache-control"]], [200, "ok\n", "no-store"]);
  assert.equal((await http(server, "/healthz", { headers, method: "HEAD" })).status, 200);
  assert.equal((await http(server, "/healthz", { method: "POST" })).status, 405);
  for (const path of ["/metrics", "/healthz/", "/healthzz", "/"]) {
    assert.equal((await http(server, path, { headers })).status, 403, path);
  }
});

test("calls, errors, refusals, actors, ticks and frames are counted exactly", OWN_ROOMS, async (t) => {
  const room = await openRoom(t, { args: ["builtin:club", "--max-actors", "2"] });
  const before = await scrape(room.server);
  for (const actor of ["a", "b"]) await room.call("actor.add", { actor, rig: "figure" });
  await room.refusal("actor.add", { actor: "c", rig: "figure" });
  await room.refusal("no.such.method");
  await room.call("stream.open", { window: 2 });
  await room.step(10);

  const after = await eventually(async () => {
    const samples = await scrape(room.server);
    return samples['sinew_room_actors{room="lab"}'] === 2 && samples;
  }, "the actors");
  const grown = (name) => after[name] - (before[name] ?? 0);
  assert.equal(grown('sinew_calls_total{method="actor.add"}'), 3);
  assert.equal(grown('sinew_call_errors_total{error="limit"}'), 1);
  assert.equal(grown('sinew_call_errors_total{error="unknown_method"}'), 1);
  assert.equal(grown('sinew_refusals_total{limit="max-actors"}'), 1);
  assert.ok(!Object.keys(after).some((name) => name.includes("no.such")));
  assert.deepEqual([after.sinew_rooms, grown("sinew_actors"), after.sinew_healthy], [2, 2, 1]);
  assert.equal(after['sinew_room_ticks_total{room="lab"}'], 10);
  // Two fill the window, and the newest waits.
  assert.deepEqual([grown("sinew_frames_sent_total"), grown("sinew_frames_skipped_total")], [2, 7]);

  const buckets = Object.keys(after).filter((name) => name.startsWith("sinew_tick_seconds_bucket"));
  const counts = buckets.map((name) => after[name]);
  assert.ok(counts.every((count, at) => at === 0 || count >= counts[at - 1]));
  assert.equal(counts.at(-1), after.sinew_tick_seconds_count);
  assert.ok(grown("sinew_tick_seconds_count") >= 10 && grown("sinew_tick_seconds_sum") > 0);
  assert.ok(after.sinew_received_bytes_total > room.client.socket.bytesWritten);
  assert.ok(after.sinew_sent_bytes_total > room.client.socket.bytesRead);
  assert.ok(after.process_resident_memory_bytes > 1e6 && after.process_cpu_seconds_total > 0);
  assert.ok(Math.abs(after.process_start_time_seconds - Date.now() / 1000) < 600);
});

test("connections and descriptors follow the clients", async (t) => {
  const server = await serve(t, ["builtin:club"]);
  const withConnections = (count) =>
    eventually(async () => {
      const samples = await scrape(server);
      return samples.sinew_connections === count + 1 && samples;
    }, `${count} connections`);
  const clients = await Promise.all(Array.from({ length: 20 }, () => connectTcp(server)));
  const crowded = await withConnections(20);
  for (const client of clients) client.close();
  const alone = await withConnections(0);
  assert.ok(crowded.process_open_fds - alone.process_open_fds >= 19);
  assert.ok(alone.sinew_connections_accepted_total >= 22);
});

test("rooms' names are escaped, and only so many become labels", OWN_ROOMS, async (t) => {
  const room = await openRoom(t, { args: ["builtin:club"] });
  await room.create('a"} 1 \\ é');
  for (let i = 0; i < 70; i++) await room.create(`room ${i}`);
  const samples = await scrape(room.server);
  assert.equal(samples['sinew_room_actors{room="a\\"} 1 \\\\ é"}'], 0);
  assert.equal(Object.keys(samples).filter((name) => name.startsWith("sinew_room_actors")).length, 64);
  assert.equal(samples.sinew_rooms, 73);
});

test("the manual names every metric", async (t) => {
  const { text } = await http(await serve(t, ["builtin:club"]), "/metrics");
  const manual = readFileSync(join(ROOT, "docs/operations.md"), "utf8");
  const names = [...text.matchAll(/^# TYPE (\w+)/gm)].map((match) => match[1]);
  assert.ok(names.length > 20);
  for (const name of names) assert.ok(manual.includes(`\`${name}\``), name);
});
