// `make install`, and what the .deb holds.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { scratchFolder } from "../e2e/support/folder.js";
import { ROOT, SINEW } from "../e2e/support/server.js";
import { runMainJob, startCommand } from "./support/job.js";
import { debFile, run } from "./support/packages.js";

const COMMANDS = [...run(SINEW, ["--help"]).matchAll(/^ {2}([a-z]+) /gm)].map((match) => match[1]);
const optionsOf = (command) =>
  [...run(SINEW, [command, "--help"]).matchAll(/^ {2}(?:-\w, )?(--[a-z-]+)/gm)].map((match) => match[1]);
const filesIn = (folder) => run("find", [folder, "-type", "f", "-printf", "%P\n"]).split("\n").filter(Boolean);
const make = (...args) => run("make", ["-C", ROOT, ...args], { env: { ...process.env, MAKEFLAGS: "" } });

test("make install keeps to DESTDIR and PREFIX, its server does the job, and uninstall leaves no file", async (t) => {
  const stage = join(scratchFolder(t), "with space");
  const place = [`DESTDIR=${stage}`, "PREFIX=/opt/sinew"];
  make("install", ...place);
  const files = filesIn(stage);
  assert.ok(files.every((file) => file.startsWith("opt/sinew/")));
  for (const file of ["man/man1/sinew.1", "bash-completion/completions/sinew", "doc/sinew/docs/operations.md"]) {
    assert.ok(files.includes(`opt/sinew/share/${file}`), file);
  }

  const server = await startCommand(t, [join(stage, "opt/sinew/bin/sinew"), "serve", "--listen", "127.0.0.1:0"]);
  await runMainJob(server);
  assert.equal(await server.stop(), 0);
  make("uninstall", ...place);
  assert.deepEqual(filesIn(stage), []);
});

test("the man page has every command, option and variable, and man does not complain", () => {
  const env = { ...process.env, MANWIDTH: "200", LC_ALL: "C.UTF-8" };
  const page = run("man", ["--warnings", "--local-file", join(ROOT, "build/sinew.1")], { env, quiet: true });
  assert.ok(COMMANDS.includes("serve") && optionsOf("serve").includes("--max-rooms"));
  for (const word of [...COMMANDS.map((name) => `sinew ${name}`), ...COMMANDS.flatMap(optionsOf), "SINEW_MAX_ROOMS"]) {
    assert.ok(page.includes(word), word);
  }
});

test("bash completes commands, options, methods and paths", () => {
  const script = `. "$0"; compopt() { echo "($2)"; }
COMP_WORDS=(sinew "$@") COMP_CWORD=$#; _sinew; printf '%s\\n' "\${COMPREPLY[@]}"`;
  const complete = (...words) =>
    run("bash", ["-c", script, join(ROOT, "build/sinew.bash"), ...words], { quiet: true })
      .split("\n")
      .filter(Boolean)
      .sort();
  assert.deepEqual(complete(""), [...COMMANDS].sort());
  for (const command of COMMANDS) assert.deepEqual(complete(command, "--"), optionsOf(command).sort());
  assert.deepEqual(complete("call", "robot.s"), ["robot.stop"]);
  assert.deepEqual(complete("call", "room.wind"), []);
  assert.deepEqual(complete("serve", "--assets", ""), ["(dirnames)"]);
  assert.deepEqual(complete("serve", "--tokens", "=", "t"), ["(default)"]);
  assert.deepEqual(complete("serve", "--listen", ""), []);
  assert.deepEqual(complete("serve", "show"), ["(default)"]);
});

test("the .deb has the server, its service and settings, and its dependencies", async (t) => {
  const folder = join(scratchFolder(t), "deb");
  run("dpkg-deb", ["--raw-extract", debFile(), folder]);
  const read = (file) => readFileSync(join(folder, file), "utf8");
  const files = filesIn(folder);
  for (const file of ["man/man1/sinew.1.gz", "bash-completion/completions/sinew", "doc/sinew/copyright"]) {
    assert.ok(files.includes(`usr/share/${file}`), file);
  }
  assert.equal(read("DEBIAN/conffiles"), "/etc/default/sinew\n");
  assert.match(read("DEBIAN/postinst"), /systemd-sysusers.*sinew\.service/s);
  // The converter loads assimp by name, so nothing finds that one by itself.
  for (const library of ["libassimp5", "libuv1", "libssl3"]) {
    assert.match(read("DEBIAN/control"), new RegExp(`^Depends: .*${library}`, "m"));
  }

  const settings = read("etc/default/sinew") + read(files.find((file) => file.endsWith("/sinew.service")));
  for (const [, name] of settings.matchAll(/SINEW_(\w+)=/g)) {
    assert.ok(optionsOf("serve").includes(`--${name.toLowerCase().replaceAll("_", "-")}`), name);
  }
  await runMainJob(await startCommand(t, [join(folder, "usr/bin/sinew"), "serve", "--listen", "127.0.0.1:0"]));
});
