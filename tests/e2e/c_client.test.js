// The C client as its users get it: installed, found by pkg-config, and running its example.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { scratchFolder } from "./support/folder.js";
import { PATIENCE_MS } from "./support/inbox.js";
import { ROOT, serve } from "./support/server.js";
import { makeCertificate } from "./support/tls.js";
import { serveGuarded, TOKENS, WRONG } from "./support/tokens.js";

test("the installed library builds and runs the example", async (t) => {
  const prefix = scratchFolder(t);
  const lib = join(prefix, "lib");
  const env = { ...process.env, MAKEFLAGS: "", PKG_CONFIG_PATH: join(lib, "pkgconfig"), LD_LIBRARY_PATH: lib };
  async function run(program, ...args) {
    return (await promisify(execFile)(program, args, { cwd: ROOT, env, timeout: 4 * PATIENCE_MS })).stdout.trim();
  }
  await run("make", "-s", "install-c-client", "VARIANT=release", `PREFIX=${prefix}`);

  const teleop = join(prefix, "teleop");
  const compile = ["-std=c99", "-Wall", "-Wextra", "-pedantic", "clients/c/examples/teleop.c", "-o", teleop];
  const flags = async (...more) => (await run("pkg-config", "--cflags", "--libs", ...more, "sinew-client")).split(" ");
  const statically = (await flags("--static")).map((flag) => flag.replace("-lsinew-client", "-l:libsinew-client.a"));
  await run("cc", ...compile, ...statically, "-lm");
  await run("cc", ...compile, ...(await flags()), "-lm");

  const imports = await run("nm", "-D", "--undefined-only", join(lib, "libsinew-client.so"));
  assert.match(imports, /\brecv\b/);
  assert.doesNotMatch(imports, /\b(abort|exit|__assert_fail|signal|sigaction|write)\b/);

  const server = await serve(t, [join(ROOT, "clients/python/examples/arm.json")]);
  const report = await run(teleop, server.url);
  // A busy machine halts the arm now and then, and the clutch starts anew from where it stopped.
  const [, rise] = /^the tool rose (\d+) mm; halted: \w+$/.exec(report) ?? assert.fail(report);
  assert.ok(rise >= 30 && rise <= 150, report);

  const certificate = makeCertificate(prefix, "server");
  const guarded = await serveGuarded(t, [join(ROOT, "clients/python/examples/arm.json"), ...certificate.args]);
  await assert.rejects(run(teleop, guarded.url), /not trusted: self.signed/);
  env.SINEW_CA = certificate.cert;
  await assert.rejects(run(teleop, `tls://localhost:${guarded.port}`), /hostname mismatch/);
  await assert.rejects(run(teleop, guarded.url), /needs a token/);
  env.SINEW_TOKEN = WRONG;
  await assert.rejects(run(teleop, guarded.url), /token is wrong/);
  env.SINEW_TOKEN = `${TOKENS.control}\n`;
  assert.match(await run(teleop, guarded.url), /^the tool rose \d{2,3} mm/);
});
