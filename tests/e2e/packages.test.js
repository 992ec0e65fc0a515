// tools/packages.sh, on a PATH that holds only stand-ins, so that nothing is ever installed.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { ROOT } from "./support/server.js";

const system = spawnSync("/bin/sh", ["-c", '. /etc/os-release; echo "$ID $VERSION_ID"'], { encoding: "utf8" });
const onDebian12 = { skip: system.stdout !== "debian 12\n" && "packages are installed only on Debian 12" };

const RECORD = 'echo "$*" >> "$PATH/calls"';
const COMPLETE = {
  id: "echo 0",
  env: 'shift; exec "$@"',
  cc: "true",
  "pkg-config": "true",
  node: "echo v22.1.0",
  npm: "true",
  chromium: "true",
  nginx: "true",
  openssl: "true",
  "apt-get": `${RECORD}; [ "$2" = update ] || /bin/cp "$PATH/npm" "$PATH/chromium"`,
};

/** Runs `install build browser` on a machine that has every command but as `changes` says; null removes one. */
function install(t, changes) {
  const bin = mkdtempSync(join(tmpdir(), "sinew-packages-"));
  t.after(() => rmSync(bin, { recursive: true }));
  writeFileSync(join(bin, "calls"), "");
  for (const [name, script] of Object.entries({ ...COMPLETE, ...changes })) {
    if (script) writeFileSync(join(bin, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  }
  const options = { env: { PATH: bin }, encoding: "utf8" };
  const { status, stderr } = spawnSync(join(ROOT, "tools/packages.sh"), ["install", "build", "browser"], options);
  return { status, stderr, calls: readFileSync(join(bin, "calls"), "utf8").split("\n").filter(Boolean) };
}

test("with nothing missing it says nothing and never calls apt-get", (t) => {
  assert.deepEqual(install(t, {}), { status: 0, stderr: "", calls: [] });
});

test("it installs only what is missing, and says so", onDebian12, (t) => {
  const { status, stderr, calls } = install(t, { chromium: null });
  assert.equal(status, 0, stderr);
  assert.match(stderr, /^Installing what is missing, with apt-get:\n {2}chromium .*\n$/);
  assert.equal(calls.length, 2);
  assert.match(calls[1], / install --no-install-recommends --no-remove chromium$/);
});

test("a user who is not root goes through sudo, or is given the command", onDebian12, (t) => {
  const user = { chromium: null, id: "echo 1000" };
  const withSudo = install(t, { ...user, sudo: 'echo sudo >> "$PATH/calls"; exec "$@"' });
  assert.equal(withSudo.status, 0, withSudo.stderr);
  assert.deepEqual([withSudo.calls[0], withSudo.calls[2]], ["sudo", "sudo"]);

  const without = install(t, user);
  assert.deepEqual([without.status, without.calls], [1, []]);
  assert.match(without.stderr, /apt-get install --no-install-recommends chromium\n$/);
});

test("an install that does not help is an error", onDebian12, (t) => {
  const { status, stderr } = install(t, { chromium: null, "apt-get": RECORD });
  assert.equal(status, 1);
  assert.match(stderr, /still cannot be found.*\n {2}chromium /);
});

test("a Node that is too old is named, not replaced", (t) => {
  const { status, stderr, calls } = install(t, { node: "echo v16.20.2" });
  assert.deepEqual([status, calls], [1, []]);
  assert.match(stderr, /is v16\.20\.2\. Put Node\.js 18 or later/);
});
