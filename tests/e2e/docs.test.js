// The manual's links, and its examples, taken from the pages and run against servers on free ports.
import assert from "node:assert/strict";
import { execFile, spawnSync } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, existsSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, test } from "node:test";
import { promisify } from "node:util";
import { animation, avatar } from "./support/avatar.js";
import { spawnForTests } from "./support/children.js";
import { scratchFolder } from "./support/folder.js";
import { PATIENCE_MS, within } from "./support/inbox.js";
import { anchorsOf, commandsOf, linksOf, PAGES, snippetsOf, snippetWith, textOf } from "./support/manual.js";
import { CORPUS, needsCorpus, ROOT, SINEW, serve, startServer } from "./support/server.js";

const run = (program, args, options) => promisify(execFile)(program, args, { timeout: PATIENCE_MS, ...options });

test("every link leads to a file, and to a heading in it", () => {
  const broken = [];
  for (const page of PAGES) {
    for (const link of linksOf(page)) {
      const [path, anchor] = link.split("#");
      const file = path ? join(dirname(page), path) : page;
      const found = existsSync(join(ROOT, file)) && (!anchor || anchorsOf(file).has(anchor));
      if (!found) broken.push(`${page}: ${link}`);
    }
  }
  assert.deepEqual(broken, []);
});

test("the README links to every page", () => {
  const linked = linksOf("README.md");
  const missing = PAGES.filter((page) => page.startsWith("docs/") && !linked.includes(page));
  assert.deepEqual(missing, []);
});

/** Points a snippet at `server`, in place of the default address, where the developer's own may be. */
function aimedAt(server, snippet) {
  const address = `${server.host}:${server.port}`;
  const aimed = snippet
    .replace(/[\w.]+:7420\b/g, address)
    .replace("127.0.0.1 7420", `${server.host} ${server.port}`)
    .replace("connect()", `connect("${address}")`);
  assert.doesNotMatch(aimed, /\b742\d\b/);
  return aimed;
}

// Shell

/** These need root, a broker, an install or several terminals. Packages, clusters, state and clients have their own tests. */
const PAGES_NOT_RUN = /\/(deployment|cluster|state|teleoperation|c)\.md$/;
/** These build, install or time things, or need a real certificate. */
const COMMANDS_NOT_RUN = /^(SINEW_FIGURES=1 )?(make|node|pip|export|certbot|openssl) |fullchain\.pem/;
const STARTS_SERVER = /^((?:\w+=\S+ )*)(?:build\/)?sinew (serve|replay)\b(.*)$/;
const RUNS_IN_SHELL = /^((build\/)?sinew|echo|curl|\(umask) /;
const HAS_CURL = !spawnSync("curl", ["--version"]).error;

/** Outside models whose bones or joints the pages name. */
const FROM_CORPUS = { "ur5.urdf": "robots/ur5.urdf", "Fox.glb": "characters/Fox.glb" };

// Each of these fails on a refusal. `nc` is a stand-in, which stops at the answer where a stream would go on.
const SHELL_FUNCTIONS = `
  set -eo pipefail
  sinew() {
    case $1 in
      call) "$SINEW" "$@" --server "$ADDRESS" ;;
      bake | inspect | pose | schema | solve | token) "$SINEW" "$@" ;;
      *) echo "the test cannot keep sinew $1 off the default port" >&2; return 1 ;;
    esac
  }
  curl() { command curl --fail --silent --show-error --noproxy '*' "$@"; }
  head() { sed -n 1,10p; } # reads to the end, or pipefail would report the broken pipe
  nc() {
    exec 3<> "/dev/tcp/\${ADDRESS/://}"
    cat >&3
    read -r answer <&3
    [[ $answer == *'"result"'* ]] || { echo "$answer" >&2; return 1; }
  }
`;

/** A folder with the files that the pages take a reader to have. A model is told by its content, so any name will do. */
async function readersFolder(t) {
  const cwd = scratchFolder(t);
  const write = (name, text) => writeFileSync(join(cwd, name), text);
  for (const name of ["models", "scenes", "ros_ws/src"]) mkdirSync(join(cwd, name), { recursive: true });
  for (const name of ["show.json", "main.json"]) write(name, snippetWith("docs/scenes.md", "json", '"version"'));
  const vrm = avatar();
  vrm.extensions.VRMC_springBone.springs[0].name = "Ribbon";
  for (const name of ["avatar.vrm", "hero.vrm"]) write(name, JSON.stringify(vrm));
  write("wave.vrma", JSON.stringify(animation()));
  write("tokens", (await run(SINEW, ["token", "admin"])).stdout);

  await run(SINEW, ["bake", "show.json", "--to", "1", "-o", "walk.bvh"], { cwd });
  for (const name of ["08_01.bvh", "idle.fbx", "walk.fbx", "run.fbx"]) {
    copyFileSync(join(cwd, "walk.bvh"), join(cwd, name));
  }
  for (const name of ["Mannequin.glb", "knight.fbx", "hero.fbx"]) {
    copyFileSync(join(ROOT, "build/mannequin.glb"), join(cwd, name));
  }
  if (!needsCorpus.skip) {
    for (const [name, path] of Object.entries(FROM_CORPUS)) copyFileSync(join(CORPUS, path), join(cwd, name));
  }
  return cwd;
}

/** Starts the server of a `sinew serve` or `sinew replay` line, on a free loopback port whatever the line says. */
function startFrom(line, cwd) {
  const [, variables, command, rest] = STARTS_SERVER.exec(line);
  const env = { ...process.env };
  for (const [, name, value] of variables.matchAll(/(\w+)=(\S+)/g)) env[name] = value;
  const words = rest.replace(/--listen \S+/, "").replace("~", cwd);
  return startServer(words.match(/\S+/g) ?? [], { command, cwd, env });
}

/** The server that a page says its examples run against, or else the one of `make run`. */
function serverLineOf(page) {
  if (page === "docs/tls.md") return "sinew serve --tls-self-signed";
  return /examples run\s+against `(sinew serve[^`]*)`/.exec(textOf(page))?.[1] ?? "sinew serve";
}

/** Runs one snippet's commands. A server that it starts takes the rest of its calls. */
async function runCommands(commands, pageServer, cwd) {
  let own;
  try {
    for (const written of commands) {
      // A take is named by the time at which it was made.
      const command = written.replace(/takes\/\S+\.take/, () => `takes/${readdirSync(join(cwd, "takes"))[0]}`);
      if (STARTS_SERVER.test(command)) {
        await own?.stop();
        own = await startFrom(command, cwd);
        continue;
      }
      assert.match(command, RUNS_IN_SHELL, `the test does not know how to run: ${command}`);
      const server = own ?? pageServer;
      const env = { ...process.env, SINEW, ADDRESS: `${server.host}:${server.port}` };
      const script = SHELL_FUNCTIONS + aimedAt(server, command).replaceAll("build/sinew", "sinew");
      await run("bash", ["-c", script], { cwd, env, maxBuffer: 1 << 24 }).catch((error) => {
        assert.fail(`${written}\n${error.stderr}`);
      });
    }
  } finally {
    await own?.stop();
  }
}

function canRun(command) {
  if (command.startsWith("curl ") && !HAS_CURL) return false;
  return !COMMANDS_NOT_RUN.test(command);
}

function testCommandsOf(page) {
  const snippets = snippetsOf(page, "sh").map((snippet) => commandsOf(snippet).filter(canRun));
  const all = snippets.flat().join("\n");
  if (!all) return;
  const usesCorpus = Object.keys(FROM_CORPUS).some((name) => all.includes(name));

  test(page, usesCorpus ? needsCorpus : {}, async (t) => {
    const cwd = await readersFolder(t);
    const server = await startFrom(serverLineOf(page), cwd);
    try {
      for (const commands of snippets) await runCommands(commands, server, cwd);
    } finally {
      await server.stop();
    }
  });
}

describe("each page's commands succeed, in order", { concurrency: 3 }, () => {
  for (const page of PAGES) {
    if (!PAGES_NOT_RUN.test(page)) testCommandsOf(page);
  }
});

test("the scene of docs/teleoperation.md loads, with its arm", needsCorpus, async (t) => {
  const cwd = await readersFolder(t);
  writeFileSync(join(cwd, "cell.json"), snippetWith("docs/teleoperation.md", "json", '"version"'));
  const server = await serve(t, ["cell.json"], { cwd });
  await runCommands(commandsOf(snippetWith("docs/teleoperation.md", "sh", "robot.stop")), server, cwd);
});

// Programs

const JS_CLIENT = `import { connect } from "sinew-client";
  const client = await connect();`;
const PYTHON_CLIENT = "import sinew_client as sinew";
const C_HEAD = `#include <math.h>
  #include <sinew.h>
  #include <stdio.h>
  #define write_motor(joint, position) printf("joint %d to %g\\n", joint, position)
  #define read_motor(joint) 0
  #define stop_motors()
  #define place_model(...)
  #define set_bone(actor, bone, transform) printf("%s %s\\n", actor, bone)
  int main(void) {
    setbuf(stdout, NULL);`;

/**
 * `mark` picks the snippet. `before` is what its page takes as given, `after` shows what a silent one did, and `scene`
 * is served for it. clients/js/test/three.test.js runs the example of docs/embedding.md.
 */
const PROGRAMS = [
  { page: "clients/js/README.md", language: "js", mark: "openStream", prints: /\d+ \[ 'mannequin' \]/ },
  {
    page: "docs/javascript.md",
    language: "js",
    mark: "solver.add",
    after: `console.log((await client.call("target.describe", { target: "cup" })).position);`,
    prints: /0\.3, 1\.3, 0\.4/,
  },
  {
    page: "docs/javascript.md",
    language: "js",
    mark: "client.watch",
    before: JS_CLIENT,
    after: `client.notify("target.add", { target: "cup" });`,
    prints: /target cup null/,
  },
  {
    page: "docs/javascript.md",
    language: "js",
    mark: "client.play",
    before: `${JS_CLIENT}
      const requestAnimationFrame = (loop) => setTimeout(loop, 16);
      const draw = (frame) => console.log(...frame.actors.keys());`,
    prints: /mannequin/,
  },
  {
    page: "docs/javascript.md",
    language: "js",
    mark: "client.sender",
    before: `${JS_CLIENT}
      const canvas = {};
      const pointOf = (event) => event;
      await client.call("target.add", { target: "cup" });`,
    after: `canvas.onpointermove([1, 2, 3]);
      canvas.onpointerup();
      console.log((await client.call("target.describe", { target: "cup" })).position);`,
    prints: /1, 2, 3/,
  },
  {
    page: "docs/javascript.md",
    language: "js",
    mark: "room.enter",
    before: `import { connect } from "sinew-client";
      const key = "a key of this page's own";`,
    after: `console.log((await client.call("room.describe")).people);`,
    prints: /Ada/,
  },
  { page: "docs/javascript.md", language: "js", mark: "readMatrix", before: JS_CLIENT, prints: /mannequin Float32/ },
  {
    page: "docs/javascript.md",
    language: "js",
    mark: "openJointStream",
    before: JS_CLIENT,
    prints: /^[\d.]+ [a-z]+ [a-z_]+ -?\d/,
  },
  { page: "docs/rosbridge.md", language: "js", mark: "ROSLIB", scene: "builtin:arm", prints: /\[.*\d.*\].*\[/s },
  { page: "clients/python/README.md", language: "python", mark: "open_poses", prints: /\d+ \['mannequin'\]/ },
  { page: "docs/python.md", language: "python", mark: "set_target", scene: "builtin:arm", prints: /rooms.*\n\[\]/ },
  {
    page: "docs/python.md",
    language: "python",
    mark: "open_joints",
    scene: "builtin:arm",
    before: `${PYTHON_CLIENT}\nwrite_motors = print\nread_motors = lambda: {"elbow": 2048}`,
    prints: /'elbow': \d.*\n.*'elbow'/,
  },
  { page: "docs/python.md", language: "python", mark: "open_poses", before: PYTHON_CLIENT, prints: /\d+ mannequin \(/ },
  {
    page: "docs/c.md",
    language: "c",
    mark: "sinew_open_joints",
    scene: "builtin:arm",
    before: C_HEAD,
    after: "}",
    prints: /joint 1 to .*\njoint 0 to/,
  },
  {
    page: "docs/c.md",
    language: "c",
    mark: "sinew_open_poses",
    before: `${C_HEAD}
      sinew_fault fault;
      sinew_client *client = sinew_connect("127.0.0.1:7420", "main", 5, &fault);`,
    after: "}",
    prints: /mannequin leftHand/,
  },
];

/** For each language: makes a program of `source` in `folder`, and gives the words that start it. */
const BUILDERS = {
  js(source, folder) {
    mkdirSync(join(folder, "node_modules"));
    symlinkSync(join(ROOT, "clients/js"), join(folder, "node_modules/sinew-client"));
    symlinkSync(join(ROOT, "tests/node_modules/roslib"), join(folder, "node_modules/roslib"));
    return [process.execPath, "--input-type=module", "--eval", source];
  },
  python: (source) => [process.env.PYTHON ?? "python3", "-B", "-u", "-c", source],
  async c(source, folder) {
    writeFileSync(join(folder, "main.c"), source);
    const headers = `-I${join(ROOT, "clients/c/include")}`;
    const libraries = [join(ROOT, "build/release/libsinew-client.a"), "-lcjson", "-lssl", "-lcrypto", "-lm"];
    await run("cc", ["-std=c99", "-Wall", "-Werror", headers, "main.c", ...libraries], { cwd: folder });
    return [join(folder, "a.out")];
  },
};

/** Most of the programs never end, so each runs until it has printed what it should. Any complaint fails it. */
async function assertPrints([program, ...args], cwd, expected) {
  const env = { ...process.env, PYTHONPATH: join(ROOT, "clients/python/src"), NO_COLOR: "1", NODE_NO_WARNINGS: "1" };
  delete env.FORCE_COLOR;
  const child = spawnForTests(program, args, { cwd, env });
  let stdout = "";
  let stderr = "";
  child.stdout.on("data", (text) => {
    stdout += text;
    if (expected.test(stdout)) child.kill();
  });
  child.stderr.on("data", (text) => {
    stderr += text;
  });
  try {
    await within(once(child, "close"), `the program to print ${expected}`);
  } finally {
    child.kill();
    // roslib says this whenever it connects under Node.
    assert.equal(stderr.replace(/^ROSLib uses utf8 .*\n/, ""), "");
  }
  assert.match(stdout, expected);
}

describe("each page's programs run", { concurrency: 3 }, () => {
  for (const { page, language, mark, scene, before = "", after = "", prints } of PROGRAMS) {
    test(`${page}: ${mark}`, async (t) => {
      const folder = scratchFolder(t);
      const server = await serve(t, scene ? [scene] : []);
      const source = aimedAt(server, [before, snippetWith(page, language, mark), after].join("\n"));
      await assertPrints(await BUILDERS[language](source, folder), folder, prints);
    });
  }
});

test("the solver, the method and the reader of docs/architecture.md compile", async (t) => {
  const snippets = snippetsOf("docs/architecture.md", "c");
  assert.equal(snippets.length, 3);
  const cwd = scratchFolder(t);
  const flags = ["-std=gnu11", "-D_GNU_SOURCE", `-I${ROOT}`, "-Wall", "-Werror", "-fsyntax-only"];
  for (const snippet of snippets) {
    writeFileSync(join(cwd, "example.c"), snippet);
    await run("cc", [...flags, "example.c"], { cwd });
  }
});
