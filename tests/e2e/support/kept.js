// A server with a state folder, which a test can kill and start again.
import assert from "node:assert/strict";
import { once } from "node:events";
import { join } from "node:path";
import { scratchFolder } from "./folder.js";
import { within } from "./inbox.js";
import { startServer } from "./server.js";
import { connectTcp } from "./tcp.js";

export class Kept {
  /** It is stopped, and so checked, when the test `t` ends. Nothing runs until `start`. */
  constructor(t) {
    t.after(() => this.server?.stop());
    this.scratch = scratchFolder(t);
    this.folder = join(this.scratch, "state");
    this.journal = join(this.folder, "journal");
  }

  async start(...args) {
    this.server = await startServer(["--state", this.folder, "--assets", this.scratch, ...args]);
    this.client = await connectTcp(this.server);
    return this;
  }

  call(method, params) {
    return this.client.call(method, params);
  }

  async names(kind, room) {
    const result = await this.call(`${kind}.list`, room && { room });
    return result[`${kind}s`].map((item) => item[kind]);
  }

  async kill() {
    const { process, output } = this.server;
    this.server = undefined;
    process.kill("SIGKILL");
    await within(once(process, "close"), "the server to die");
    assert.doesNotMatch(output.stderr, /Sanitizer|runtime error:/, output.stderr);
  }

  async stop() {
    await this.server.stop();
    this.server = undefined;
  }

  async crashAndStart(...args) {
    await this.kill();
    return this.start(...args);
  }
}
