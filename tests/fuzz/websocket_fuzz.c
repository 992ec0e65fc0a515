/* WebSocket frames, after a handshake that is always good: from a member, and from one who has shown no token. */
#include "tests/fuzz/support/fuzz.h"
#include "tests/fuzz/wire/server_side.h"

static const char handshake[] = "GET /ws HTTP/1.1\r\nHost: localhost\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
                                "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Version: 13\r\n\r\n";

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    sinew_buffer bytes = {0};
    sinew_buffer_add_text(&bytes, handshake);
    sinew_buffer_add(&bytes, data, size);
    fuzz_server_side(bytes.data, bytes.size, false);
    fuzz_server_side(bytes.data, bytes.size, true);
    sinew_buffer_free(&bytes);
    return 0;
}
