/* What the client is tested against, on loopback: the real server, or a socket that says what a test tells it to. */
#pragma once

#include <sys/types.h>

#include "clients/c/include/sinew.h"

typedef struct test_server {
    pid_t process;
    char address[64];
    sinew_client *admin; /* in the manual room "cell", at 100 Hz, where the arm of "robot" follows "hand" */
} test_server;

/* A cmocka fixture, whose state is a test_server. The binary is $SINEW. */
int test_server_start(void **state);
int test_server_stop(void **state);

/* A call that must succeed. `more` is further members of its parameters, after the room. */
void test_call(const test_server *server, const char *method, const char *more);
sinew_client *test_connect(const test_server *server);

/* A client, and the other end of its socket. */
sinew_client *test_connect_to_socket(int *other_end);
