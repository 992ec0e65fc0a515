// A state folder on a disk that tears writes, fills up or rots.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { http } from "./support/http.js";
import { Kept } from "./support/kept.js";
import { eventually } from "./support/room.js";
import { ROOT, runSinew } from "./support/server.js";

const FOREARM = "builtin:forearm";

async function openLab(t) {
  const kept = await new Kept(t).start(FOREARM);
  await kept.call("room.pause");
  await kept.call("room.create", { room: "lab", clock: "manual" });
  await kept.call("rig.define", { rig: "dot", bones: [{ name: "a" }] });
  await kept.call("actor.add", { room: "lab", actor: "first", rig: "dot" });
  return kept;
}

const add = (kept, actor, data) => kept.client.ask("actor.add", { room: "lab", actor, rig: "dot", data });
const logged = (kept, pattern) => eventually(() => pattern.test(kept.server.output.stderr), `${pattern} in the log`);
const startAgain = ({ folder }) => runSinew(["serve", FOREARM, "--listen", "127.0.0.1:0", "--state", folder]);

test("a torn write is reported, and all before it stands", async (t) => {
  const kept = await openLab(t);
  await add(kept, "last");
  await kept.kill();
  const whole = readFileSync(kept.journal);
  const start = whole.lastIndexOf('"lab"\t"actor last"') - 16;
  const end = start + 16 + whole.readUInt32LE(start);
  const zeroed = Buffer.from(whole.subarray(0, end)).fill(0, start + 40);
  const tears = [start + 1, start + 15, start + 16, end - 1].map((size) => whole.subarray(0, size));

  for (const torn of [...tears, zeroed, Buffer.concat([whole.subarray(0, start), Buffer.alloc(4096)])]) {
    writeFileSync(kept.journal, torn);
    await kept.start(FOREARM);
    await logged(kept, /journal ends in a torn write/);
    assert.deepEqual(await kept.names("actor", "lab"), ["first"]);
    await add(kept, "next");
    await kept.crashAndStart(FOREARM);
    assert.deepEqual(await kept.names("actor", "lab"), ["first", "next"]);
    await kept.kill();
  }
});

test("damage in the middle, a later version or a lost rig stops the start, and changes nothing", async (t) => {
  const kept = await openLab(t);
  await add(kept, "last");
  await kept.stop();
  const whole = readFileSync(kept.journal);
  const changed = (at, byte) => Buffer.from(whole).fill(byte, at, at + 1);
  const cases = [
    [changed(whole.indexOf("actor first"), 0), /damaged in the middle.*truncate -s \d+/],
    [changed(8, 2), /saved state of version 2, and this sinew reads up to version 1/],
    [Buffer.from("my own notes, and no state"), /journal: it is not saved state/],
  ];
  for (const [bytes, message] of cases) {
    writeFileSync(kept.journal, bytes);
    const { status, stderr } = await startAgain(kept);
    assert.equal(status, 1);
    assert.match(stderr, message);
    assert.deepEqual(readFileSync(kept.journal), bytes);
  }
  writeFileSync(kept.journal, whole);
  rmSync(join(kept.folder, "rigs"), { recursive: true });
  assert.match((await startAgain(kept)).stderr, /rigs\/[0-9a-f]{32}\.rig: .*no such file/i);
});

/** Adds actors until one fails. Gives those that were acknowledged, and the error. */
async function fill(kept, size) {
  const names = ["first"];
  for (let i = 0; i < 1000; i++) {
    const { error } = await add(kept, `a${i}`, "x".repeat(size));
    if (error) return { names, error };
    names.push(`a${i}`);
  }
  assert.fail("the disk never filled");
}

async function checkRefusesThenRecovers(kept, cause, makeRoom) {
  await logged(kept, new RegExp(`saved state: it cannot be written: ${cause}`));
  assert.equal((await http(kept.server, "/healthz")).status, 503);
  assert.match((await add(kept, "refused")).error.message, /no change is taken while the state cannot be stored/);
  assert.ok(!(await kept.names("actor", "lab")).includes("refused"));
  await kept.call("room.step", { room: "lab" });

  makeRoom();
  await eventually(async () => (await http(kept.server, "/healthz")).status === 200, "health");
  assert.equal((await add(kept, "later")).error, undefined);
  const names = await kept.names("actor", "lab");
  await kept.crashAndStart(FOREARM);
  assert.deepEqual(await kept.names("actor", "lab"), names);
}

const limitFiles = ({ server }, size) => execFileSync("prlimit", [`--pid=${server.process.pid}`, `--fsize=${size}:`]);

test("a write that fails is reported, and spoils nothing that was stored", async (t) => {
  const kept = await openLab(t);
  limitFiles(kept, statSync(kept.journal).size + 50_000);
  const { names, error } = await fill(kept, 9000);
  assert.match(error.message, /the change was made, but could not be stored.*File too large/);
  await kept.crashAndStart(FOREARM);
  assert.deepEqual(await kept.names("actor", "lab"), names);
  assert.doesNotMatch(kept.server.output.stderr, /torn/);
});

test("changes are refused until the disk takes them again, and then the store catches up", async (t) => {
  const kept = await openLab(t);
  limitFiles(kept, 50_000);
  await fill(kept, 9000);
  await checkRefusesThenRecovers(kept, "File too large", () => limitFiles(kept, "unlimited"));
});

test("a disk that fills up refuses a change before it is made", async (t) => {
  let isMounted = false;
  t.after(() => isMounted && execFileSync("umount", ["--lazy", kept.folder]));
  const kept = new Kept(t);
  mkdirSync(kept.folder);
  isMounted = spawnSync("mount", ["-t", "tmpfs", "-o", "size=3m", "tmpfs", kept.folder]).status === 0;
  if (!isMounted) return t.skip("a small disk cannot be mounted here");
  await kept.start(FOREARM);
  await kept.call("room.create", { room: "lab", clock: "manual" });
  await kept.call("rig.define", { rig: "dot", bones: [{ name: "a" }] });
  await add(kept, "first");
  writeFileSync(join(kept.folder, "ballast"), Buffer.alloc(2 << 20));

  const upload = await http(kept.server, "/rigs/club.glb", {
    method: "PUT",
    body: readFileSync(join(ROOT, "build/club.glb")),
  });
  assert.match(upload.text, /the rig cannot be stored: No space left/);
  const { names, error } = await fill(kept, 9000);
  assert.match(error.message, /no change is taken.*No space left/);
  assert.deepEqual(await kept.names("actor", "lab"), names);
  await checkRefusesThenRecovers(kept, "No space left", () => rmSync(join(kept.folder, "ballast")));
});

test("a state folder of version 1 opens whole", async (t) => {
  const kept = new Kept(t);
  const vector = join(ROOT, "tests/vectors/state-1");
  cpSync(join(vector, "folder"), kept.folder, { recursive: true });
  await kept.start(FOREARM);
  const expected = JSON.parse(readFileSync(join(vector, "export.json"), "utf8"));
  assert.deepEqual(await kept.call("room.export", { room: "lab" }), expected);
  assert.deepEqual(readdirSync(kept.folder).sort(), ["journal", "rigs"]);
});
