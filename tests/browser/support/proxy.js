import { once } from "node:events";
import { connect, createServer } from "node:net";

/** Numbers from 0 up to 1, the same for the same seed. */
export function seededRandom(seed) {
  let state = seed;
  const next = () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
  // The first numbers of small seeds are alike.
  for (let skipped = 0; skipped < 4; skipped++) next();
  return next;
}

/** Passes on what `from` sends, each piece `wait()` ms later but never out of order. The end travels likewise. */
function relay(from, to, wait, isFrozen) {
  const queue = [];
  function release() {
    while (queue[0]?.due <= performance.now()) {
      const { bytes } = queue.shift();
      if (bytes) to.write(bytes);
      else to.end();
    }
    if (queue.length > 0) setTimeout(release, queue[0].due - performance.now());
  }
  function hold(bytes) {
    if (!isFrozen() && queue.push({ bytes, due: performance.now() + wait() }) === 1) release();
  }
  from.setNoDelay(true);
  from.on("data", hold);
  from.on("close", () => hold(null));
  // A reset is followed by "close".
  from.on("error", () => {});
}

/**
 * A bad network between loopback and a test's own `server`, until the test `t` ends. Each way takes `delay` ms, give or
 * take `jitter`.
 */
export async function startProxy(t, server, { delay = 0, jitter = 0, seed = 1 } = {}) {
  const random = seededRandom(seed);
  const wait = () => delay + jitter * (2 * random() - 1);
  const pairs = [];
  const listener = createServer((near) => {
    const far = connect(server.port, server.host);
    const pair = { sockets: [near, far], frozen: false };
    pairs.push(pair);
    relay(near, far, wait, () => pair.frozen);
    relay(far, near, wait, () => pair.frozen);
  });
  await once(listener.listen(0, "127.0.0.1"), "listening");

  const proxy = {
    url: `http://127.0.0.1:${listener.address().port}`,
    /** Breaks the connections that there are. */
    cut() {
      for (const socket of pairs.splice(0).flatMap(({ sockets }) => sockets)) socket.destroy();
    },
    /** Leaves them open, and passes nothing more along them. */
    freeze() {
      for (const pair of pairs) pair.frozen = true;
    },
  };
  t.after(() => {
    listener.close();
    proxy.cut();
  });
  return proxy;
}
