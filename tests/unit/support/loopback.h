/* A listener on a free loopback port with one client, both driven by the test's own thread. */
#pragma once

#include "server/net/listener.h"

typedef struct test_loopback {
    uv_loop_t loop;
    sinew_listener *listener;   /* NULL once the test has closed it */
    sinew_blob *page;           /* served at /page */
    sinew_upload_quota uploads; /* of those under /files/, each of which is taken as a message */

    sinew_connection *connection; /* between `opened` and `closed` */
    sinew_buffer messages;        /* all that were handed over, each followed by '|' */
    bool defer;                   /* leaves answering to the test; otherwise a message is its own answer */
    bool ended;

    int client;
    sinew_buffer received;
    bool at_end; /* the client has read the end of the stream */
} test_loopback;

/* Sets --max-handshake-time: to a minute for 0. */
void test_loopback_open(test_loopback *net, unsigned handshake_ms);
void test_loopback_close(test_loopback *net);

/* Writes as the client, turning the loop meanwhile and once after. The client does not read. */
void test_loopback_write(test_loopback *net, const void *bytes, size_t size);
void test_loopback_write_text(test_loopback *net, const char *text);

/* Turns the loop for that long. The client does not read. */
void test_loopback_idle(test_loopback *net, unsigned ms);

/* Turns the loop and reads until `received` ends in `text`, or with NULL until the stream ends. A reset fails. */
void test_loopback_read_until(test_loopback *net, const char *text);

/* `size` bytes of dots that end in `tail`. */
sinew_blob *test_blob(size_t size, const char *tail);
