import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { ROOT, SINEW } from "../../e2e/support/server.js";

/** Gives the standard output of a command that must succeed, and with `quiet`, must write no errors. */
export function run(command, args, { quiet, ...options } = {}) {
  const { status, stdout, stderr, error } = spawnSync(command, args, { encoding: "utf8", ...options });
  assert.ifError(error);
  assert.equal(status, 0, `${command} ${args.join(" ")}\n${stdout}${stderr}`);
  if (quiet) assert.equal(stderr, "");
  return stdout;
}

/** The server's. Every package is looked for under it, so one that has another is not found. */
export const VERSION = run(SINEW, ["--version"]).trim().split(" ")[1];

export const packageFile = (name) => join(ROOT, "build/packages", name);

export const debFile = () => packageFile(`sinew_${VERSION}_${run("dpkg", ["--print-architecture"]).trim()}.deb`);
