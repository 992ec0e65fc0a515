/* HTTP requests and uploads, at a server with no tokens and at one with. */
#include "tests/fuzz/support/fuzz.h"
#include "tests/fuzz/wire/server_side.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    /* The server takes anything else for TCP lines or TLS. */
    if (size == 0 || data[0] < 'A' || data[0] > 'Z')
        return 0;
    fuzz_server_side((const char *)data, size, false);
    fuzz_server_side((const char *)data, size, true);
    return 0;
}
