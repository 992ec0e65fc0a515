import { Client, openSocket } from "./client.js";
import { FRAME_MARK, frameLength } from "./frame.js";

class TcpClient extends Client {
  send(text) {
    this.socket.write(`${text}\n`);
  }

  parse(bytes) {
    if (bytes[0] === FRAME_MARK) {
      const length = frameLength(bytes);
      if (bytes.length < length) return 0;
      this.receiveBinary(bytes.subarray(0, length));
      return length;
    }
    const end = bytes.indexOf("\n");
    if (end >= 0) this.receiveText(bytes.toString("utf8", 0, end));
    return end + 1;
  }
}

export async function connectTcp(server) {
  return new TcpClient(await openSocket(server));
}
