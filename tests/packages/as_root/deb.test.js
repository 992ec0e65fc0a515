// The .deb, installed by apt in a fresh Debian 12.
import assert from "node:assert/strict";
import { copyFileSync, existsSync, mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { ROOT } from "../../e2e/support/server.js";
import { runMainJob, startCommand } from "../support/job.js";
import { debFile, run } from "../support/packages.js";

const TOOL = join(ROOT, "tools/root.sh");
const root = mkdtempSync(join(tmpdir(), "sinew-root-"));
after(() => run("rm", ["-rf", "--one-file-system", root]));
const inside = (...words) => run(TOOL, ["run", root, "DEBIAN_FRONTEND=noninteractive", ...words]);

test("it brings all that it needs, does the job as its own user, and leaves nothing when purged", async (t) => {
  run(TOOL, ["make", root]);
  writeFileSync(join(root, "usr/sbin/policy-rc.d"), "#!/bin/sh\nexit 101\n", { mode: 0o755 });
  copyFileSync(debFile(), join(root, "tmp/sinew.deb"));
  inside("apt-get", "-q", "update");
  inside("apt-get", "-q", "-y", "install", "--no-install-recommends", "/tmp/sinew.deb");
  assert.ok(existsSync(join(root, "etc/systemd/system/multi-user.target.wants")));
  assert.equal(inside("sh", "-c", "systemd-analyze verify --man=no sinew.service 2>&1"), "");

  // As the service would start it.
  inside("install", "-d", "-o", "sinew", "-m", "700", "/var/lib/sinew");
  const user = ["setpriv", "--reuid=sinew", "--regid=sinew", "--clear-groups", "--no-new-privs"];
  const settings = ["-C", "/var/lib/sinew-assets", "SINEW_STATE=/var/lib/sinew", "SINEW_LISTEN=127.0.0.1:0"];
  const server = await startCommand(t, [TOOL, "run", root, ...user, "env", ...settings, "sinew", "serve"]);
  await runMainJob(server);
  assert.equal(inside("sinew", "health", "--server", `http://${server.host}:${server.port}`), "ok\n");
  assert.equal(await server.stop(), 0);
  assert.notEqual(inside("ls", "/var/lib/sinew"), "");

  inside("apt-get", "-q", "-y", "purge", "sinew");
  assert.equal(inside("find", "/etc", "/usr", "/var/lib", "-name", "sinew*"), "");
});
