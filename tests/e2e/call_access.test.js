import assert from "node:assert/strict";
import { test } from "node:test";
import { runSinew } from "./support/server.js";
import { serveSecurely, TOKENS, WRONG } from "./support/tokens.js";

test("sinew call shows a token and checks the certificate, over HTTP and over TCP", async (t) => {
  const { server, own, other } = await serveSecurely(t);
  for (const scheme of ["https", "tls"]) {
    const call = async (args, more, host = "127.0.0.1") => {
      const address = `${scheme}://${host}:${server.port}/#token=${WRONG}`;
      const env = { ...process.env, ...more };
      const { status, stdout, stderr } = await runSinew(["call", "client.describe", "--server", address, ...args], {
        env,
      });
      assert.doesNotMatch(stderr, /SeCrEt/);
      return status === 0 ? JSON.parse(stdout).role : stderr;
    };
    const ca = ["--ca", own.cert];
    assert.equal(await call([], { SINEW_TOKEN: `${TOKENS.play}\r\n`, SINEW_CA: own.cert }), "play");
    assert.equal(await call([...ca, "--token", TOKENS.view], { SINEW_TOKEN: TOKENS.play }), "view");
    assert.match(await call(ca), /needs a token/);
    assert.match(await call(ca, { SINEW_TOKEN: WRONG }), /token is wrong/);
    assert.match(await call(ca, { SINEW_TOKEN: `${TOKENS.view}\r\nHost: other` }), /must be one word/);
    assert.match(await call([]), /not trusted: self.signed.*SINEW_CA/);
    assert.match(await call(["--ca", other.cert]), /not trusted/);
    assert.match(await call(ca, {}, "localhost"), /not trusted: hostname mismatch/);
    assert.match(await call(["--ca", server.tokenFile]), /no certificate in PEM/);
  }
});
