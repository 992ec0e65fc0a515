// A TCP proxy between one node and its broker, which a test can cut, stall or slow down.
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { Transform } from "node:stream";

/** Passes bytes on, each after `delay` milliseconds. */
function delayed(delay) {
  const stream = new Transform({
    transform(bytes, _, done) {
      setTimeout(() => stream.push(bytes), delay).unref();
      done();
    },
  });
  return stream;
}

export async function tap(t, broker, { delay } = {}) {
  const pairs = new Set();
  let isStalled = false;
  const flow = ([near, far]) => (delay ? near.pipe(delayed(delay)) : near).pipe(far).pipe(near);
  const server = createServer((near) => {
    const pair = [near, connect(broker.port, "127.0.0.1")];
    pairs.add(pair);
    for (const socket of pair) {
      socket.setNoDelay().unref();
      socket.on("error", () => {});
      socket.on("close", () => pairs.delete(pair) && pair.map((each) => each.destroy()));
    }
    if (!isStalled) flow(pair);
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  const cut = () => [...pairs].flat().map((socket) => socket.destroy());
  t.after(() => server.close());
  return {
    args: ["--nats", `nats://127.0.0.1:${server.address().port}`],
    /** What was on its way is lost, and the node may connect again. */
    cut,
    stall() {
      isStalled = true;
      for (const socket of [...pairs].flat()) socket.unpipe().pause();
    },
    resume() {
      isStalled = false;
      pairs.forEach(flow);
    },
  };
}
