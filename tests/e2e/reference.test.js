import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { PATIENCE_MS } from "./support/inbox.js";
import { ROOT, SINEW } from "./support/server.js";

test("docs/reference.md is what `make reference` writes", () => {
  const tool = join(ROOT, "build/reference.mjs");
  const current = execFileSync(process.execPath, [tool, SINEW], { encoding: "utf8", timeout: PATIENCE_MS });
  assert.deepEqual(readFileSync(join(ROOT, "docs/reference.md"), "utf8").split("\n"), current.split("\n"));
});

test("docs/scene.schema.json is what `sinew schema` prints", () => {
  const current = execFileSync(SINEW, ["schema"], { encoding: "utf8", timeout: PATIENCE_MS });
  assert.deepEqual(readFileSync(join(ROOT, "docs/scene.schema.json"), "utf8").split("\n"), current.split("\n"));
});
