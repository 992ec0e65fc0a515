// The same job in node's `ws`: each frame on standard input, which has its size before it as a u32, goes to every viewer
// whose window has room, and a viewer that had none gets the newest when it acknowledges.
import { WebSocketServer } from "ws";

const WINDOW = 4;
const BINARY = { binary: true };

const viewers = [];
let frame = null;
let tick = 0;

function offer(viewer) {
  if (viewer.sent === tick || viewer.sent - viewer.acknowledged >= WINDOW) return;
  viewer.sent = tick;
  viewer.socket.send(frame, BINARY);
}

const server = new WebSocketServer({ host: "127.0.0.1", port: 0, perMessageDeflate: false, skipUTF8Validation: true });
server.on("listening", () => console.log(`listening on :${server.address().port}`));
server.on("connection", (socket) => {
  const viewer = { socket, sent: 0, acknowledged: 0 };
  viewers.push(viewer);
  socket.on("message", (text) => {
    viewer.acknowledged = JSON.parse(text).params.tick;
    offer(viewer);
  });
});

// A frame is short enough to come through the pipe whole.
process.stdin.on("data", (bytes) => {
  frame = bytes.subarray(4);
  tick++;
  for (const viewer of viewers) offer(viewer);
});
