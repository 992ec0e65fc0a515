// Draws a room's skeletons from binary frames, with nothing but what docs/protocol.md says.
const room = new URLSearchParams(location.search).get("room") ?? "main";
// A token comes as #token=…, and is kept for the tab so that the address need not show it.
const given = new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B")).get("token");
if (given) history.replaceState({ token: given }, "", location.pathname + location.search);
const token = history.state?.token;
const status = document.querySelector("p");
const canvas = document.querySelector("canvas");
const pen = canvas.getContext("2d");
const socket = new WebSocket(new URL("ws", location.href).href.replace("http", "ws"));
const send = (method, params, id) => socket.send(JSON.stringify({ jsonrpc: "2.0", id, method, params }));
let layout = null;
let nextDrawing = 0;

socket.binaryType = "arraybuffer";
socket.onopen = () => {
  if (token) send("client.authenticate", { token });
  send("stream.open", { room, format: "matrices", space: "world", window: 3 }, 1);
};
socket.onclose = ({ code }) => code === 1008 || status.replaceChildren("The connection has ended.");
socket.onmessage = ({ data }) => (typeof data === "string" ? onText(JSON.parse(data)) : onFrame(new DataView(data)));

function onText({ method, params, error }) {
  if (error) status.textContent = error.message;
  if (error?.code === -32009) status.textContent = token ? error.message : "This page needs a token, as #token=…";
  if (method === "stream.closed") status.textContent = "The room is gone.";
  if (method === "stream.layout") {
    layout = params;
    status.textContent = `${room}: ${layout.actors.map(({ actor }) => actor).join(", ") || "no actors"}`;
  }
}

// Only the newest frame is drawn, and acknowledging it then keeps the server to this page's pace.
function onFrame(frame) {
  const figures = readFigures(frame);
  cancelAnimationFrame(nextDrawing);
  nextDrawing = requestAnimationFrame(() => {
    draw(figures);
    send("stream.ack", { stream: layout.stream, tick: Number(frame.getBigUint64(16, true)) });
  });
}

function readFigures(frame) {
  const u32 = (offset) => frame.getUint32(offset, true);
  let offset = u32(44) + 64 * u32(36) + 56 * u32(40); // past the header, the placements and the targets
  return layout.actors.map(({ actor, skeleton }) => {
    const bones = layout.skeletons[skeleton].bones.map(({ parent }) => {
      const [x, y, z] = [3, 7, 11].map((float) => frame.getFloat32(offset + 4 * float, true));
      offset += 48;
      return { parent, across: 0.87 * x - 0.5 * z, down: 0.13 * x - 0.97 * y + 0.22 * z }; // seen from 30° round
    });
    return { actor, bones };
  });
}

function span(bones, axis) {
  const low = bones.reduce((least, bone) => Math.min(least, bone[axis]), Infinity);
  const high = bones.reduce((most, bone) => Math.max(most, bone[axis]), -Infinity);
  return { low, middle: (low + high) / 2, size: high - low || 1 };
}

function draw(figures) {
  canvas.width = innerWidth - 20; // setting the size also clears it
  canvas.height = innerHeight - 70;
  const all = figures.flatMap(({ bones }) => bones);
  const [across, down] = [span(all, "across"), span(all, "down")];
  const zoom = 0.8 * Math.min(canvas.width / across.size, canvas.height / down.size);
  const x = (value) => canvas.width / 2 + zoom * (value - across.middle);
  const y = (value) => canvas.height / 2 + zoom * (value - down.middle);
  Object.assign(pen, { lineWidth: 3, lineCap: "round", font: "14px sans-serif", textAlign: "center" });
  for (const { actor, bones } of figures) {
    for (const bone of bones) {
      const from = bones[bone.parent] ?? bone;
      pen.strokeStyle = from.parent === null ? "lightgray" : "teal"; // a root is often a point on the floor
      pen.beginPath();
      pen.moveTo(x(from.across), y(from.down));
      pen.lineTo(x(bone.across), y(bone.down));
      pen.stroke();
    }
    pen.fillText(actor, x(span(bones, "across").middle), y(span(bones, "down").low) - 10);
  }
}
