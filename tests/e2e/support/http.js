import { once } from "node:events";
import { request } from "node:http";
import { request as requestTls } from "node:https";
import { buffer } from "node:stream/consumers";
import { openSocket } from "./client.js";
import { within } from "./inbox.js";

/** One request, on a connection of its own. Unlike fetch, it sends any Host or Origin that it is given. */
export async function http(server, path, { method = "GET", headers, body } = {}) {
  const { host, port, ca, localAddress } = server;
  const outgoing = (ca ? requestTls : request)({ host, port, ca, localAddress, path, method, headers, agent: false });
  outgoing.end(body);
  const [response] = await within(once(outgoing, "response"), `${method} ${path}`);
  const bytes = await within(buffer(response), `the body of ${path}`);
  return { status: response.statusCode, headers: response.headers, bytes, text: bytes.toString() };
}

export function postRpc(server, body, headers) {
  return http(server, "/rpc", { method: "POST", body, headers });
}

/** Sends bytes, ends the sending side, and gives all that comes back as text. A reset fails. */
export async function exchange(server, bytes) {
  const socket = await openSocket(server);
  socket.end(bytes);
  return (await within(buffer(socket), "the server to close")).toString();
}
