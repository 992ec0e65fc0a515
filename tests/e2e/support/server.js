import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { spawnForTests } from "./children.js";
import { http } from "./http.js";
import { within } from "./inbox.js";
import { startBehindRelay } from "./relay.js";

export const ROOT = fileURLToPath(new URL("../../..", import.meta.url));
export const SINEW = resolve(ROOT, process.env.SINEW ?? "build/sinew");
export const CORPUS = resolve(ROOT, process.env.SINEW_CORPUS ?? "../shared/corpus");

/** Options for a test that reads the corpus: `test(name, needsCorpus, ...)`. */
export const needsCorpus = { skip: !existsSync(CORPUS) && `no corpus at ${CORPUS}` };

/** With it, each server is the relay of a cluster, whose other node owns all the rooms. */
export const THROUGH_RELAY = Boolean(process.env.THROUGH_RELAY);

/** The server whose process runs the rooms. */
export const ownerOf = (server) => server.owner ?? server;

/** Options for a test of what only a server that runs its own rooms can show. `what` says what that is. */
export const needsOwnRooms = (what) => ({ skip: THROUGH_RELAY && `not through a relay: ${what}` });

function launch(args, options) {
  const child = spawnForTests(SINEW, args, options);
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) {
    child[name].setEncoding("utf8").on("data", (text) => {
      output[name] += text;
    });
  }
  const closed = once(child, "close");

  async function finish() {
    const [status, signal] = await within(closed, `sinew ${args[0]} to exit`).finally(() => child.kill("SIGKILL"));
    assert.doesNotMatch(output.stderr, /Sanitizer|runtime error:/, output.stderr);
    assert.equal(signal, null, `sinew died of ${signal}\n${output.stderr}`);
    return { status, ...output };
  }
  return { child, output, closed, finish };
}

/** Runs one command to its end, and gives `{status, stdout, stderr}`. A crash or a sanitizer's report fails. */
export function runSinew(args, { input, ...options } = {}) {
  const { child, finish } = launch(args, options);
  // A command may exit without reading its input.
  child.stdin.on("error", (error) => assert.equal(error.code, "EPIPE")).end(input);
  return finish();
}

/** Starts `sinew serve`, or another `command`, on a free loopback port unless `args` name one. The caller must `stop` it. */
export function startServer(args = [], options = {}) {
  const start = (words) => startProcess(words, options);
  return THROUGH_RELAY && !options.command ? startBehindRelay(args, start) : start(args);
}

async function startProcess(args, { command = "serve", ...options }) {
  const listen = args.includes("--listen") ? [] : ["--listen", "127.0.0.1:0"];
  const { child, output, closed, finish } = launch([command, ...listen, ...args], options);
  const firstLine = new Promise((done, fail) => {
    child.stdout.on("data", () => output.stdout.includes("\n") && done(output.stdout.split("\n")[0]));
    closed.then(() => fail(new Error(`sinew serve ended at once:\n${output.stderr}`)), fail);
  });
  let match;
  let ca;
  try {
    match = /^listening on (https?:\/\/(127\.0\.0\.1):(\d+))$/.exec(await within(firstLine, "the server to listen"));
    assert.ok(match, `unexpected first line: ${output.stdout}`);
    if (match[1].startsWith("https:")) ca = (await http({ host: match[2], port: Number(match[3]) }, "/sinew.crt")).text;
  } catch (error) {
    child.kill("SIGKILL");
    throw error;
  }

  return {
    url: match[1],
    host: match[2],
    port: Number(match[3]),
    /** With TLS, such as `--tls-self-signed` gives, the certificate in PEM. These helpers' clients then use it. */
    ca,
    process: child,
    output,
    /** Fails unless the server exits with 0 and no sanitizer's report. It may be called again. */
    async stop(signal = "SIGTERM") {
      child.kill(signal);
      const { status, stderr } = await finish();
      assert.equal(status, 0, `sinew serve exited with ${status}\n${stderr}`);
    },
  };
}

/** A server that is stopped, and so checked, when the test `t` ends. Its clients end with it. */
export async function serve(t, args, options) {
  const server = await startServer(args, options);
  t.after(() => server.stop());
  return server;
}
