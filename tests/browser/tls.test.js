import assert from "node:assert/strict";
import { createHash, X509Certificate } from "node:crypto";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { scratchFolder } from "../e2e/support/folder.js";
import { plain, serveTls } from "../e2e/support/tls.js";
import { setUp } from "./support/browser.js";

/** The flag that has Chromium trust this certificate's key, and no other. */
function trust(pem) {
  const key = new X509Certificate(pem).publicKey.export({ type: "spki", format: "der" });
  return `--ignore-certificate-errors-spki-list=${createHash("sha256").update(key).digest("base64")}`;
}

test("the viewer works with TLS and without, and a quiet page outlasts --max-idle-time", async (t) => {
  const args = ["builtin:pose", "--state", scratchFolder(t), "--max-idle-time", "3"];
  const maker = await serveTls(t, args);
  await maker.stop();
  const { server, open } = await setUp(t, ["--tls-self-signed", ...args], { flags: [trust(maker.ca)] });
  for (const way of [server, plain(server)]) {
    const viewer = await open("", undefined, way);
    await viewer.showing("mannequin");
    await viewer.page.evaluate(
      async (url) => {
        globalThis.quiet = new WebSocket(url);
        await new Promise((resolve) => globalThis.quiet.addEventListener("open", resolve));
      },
      `${way.url.replace("http", "ws")}/ws`,
    );
    await sleep(4000);
    assert.equal(await viewer.page.evaluate(() => globalThis.quiet.readyState), 1);
    await viewer.page.close();
  }
  await server.stop();
});
