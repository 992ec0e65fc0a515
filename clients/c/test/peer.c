#include "clients/c/test/peer.h"

#include <arpa/inet.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/unit/support/check.h"

static const double patience = 30;

static sinew_client *connect_to(const char *address) {
    sinew_fault fault;
    sinew_client *client = sinew_connect(address, "cell", patience, &fault);
    CHECK(client, "%s", fault.message);
    return client;
}

sinew_client *test_connect(const test_server *server) {
    return connect_to(server->address);
}

void test_call(const test_server *server, const char *method, const char *more) {
    char params[512];
    snprintf(params, sizeof params, "{\"room\": \"cell\"%s%s}", more[0] ? ",\n" : "", more);
    sinew_fault fault;
    CHECK(sinew_call(server->admin, method, params, NULL, patience, &fault), "%s: %s", method, fault.message);
}

int test_server_start(void **state) {
    static test_server server;
    const char *binary = getenv("SINEW");
    int ends[2];
    CHECK(binary && pipe(ends) == 0, "SINEW must name the server's binary");
    server.process = fork();
    CHECK(server.process >= 0, "cannot fork");
    if (server.process == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        dup2(ends[1], STDOUT_FILENO);
        execl(binary, binary, "serve", "--listen", "127.0.0.1:0", "builtin:club", NULL);
        _exit(1);
    }
    close(ends[1]);
    FILE *output = fdopen(ends[0], "r");
    CHECK(fscanf(output, "listening on %63s", server.address) == 1, "the server did not start");
    fclose(output);

    server.admin = test_connect(&server);
    assert_true(sinew_notify(server.admin, "rig.load", "{\"rig\": \"arm\", \"path\": \"builtin:arm\"}", NULL));
    test_call(&server, "room.create", "\"clock\": \"manual\", \"rate\": 100");
    test_call(&server, "actor.add", "\"actor\": \"robot\", \"rig\": \"arm\"");
    test_call(&server, "solver.add",
              "\"actor\": \"robot\", \"solver\": \"arm\", \"type\": \"arm\", \"tip\": \"tool\", \"target\": \"hand\","
              "\"timeout\": 10, \"max_age\": 20");
    *state = &server;
    return 0;
}

int test_server_stop(void **state) {
    const test_server *server = *state;
    sinew_disconnect(server->admin);
    kill(server->process, SIGTERM);
    int status = -1;
    waitpid(server->process, &status, 0);
    return status;
}

sinew_client *test_connect_to_socket(int *other_end) {
    struct sockaddr_in place = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof place;
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    CHECK(bind(listener, (struct sockaddr *)&place, size) == 0 && listen(listener, 1) == 0 &&
              getsockname(listener, (struct sockaddr *)&place, &size) == 0,
          "cannot listen");
    char address[32];
    snprintf(address, sizeof address, "127.0.0.1:%d", ntohs(place.sin_port));
    sinew_client *client = connect_to(address);
    *other_end = accept(listener, NULL, NULL);
    close(listener);
    /* What every client says as it connects. */
    char greeting[256] = "";
    CHECK(read(*other_end, greeting, sizeof greeting - 1) > 0, "the client said nothing");
    CHECK_CONTAINS(greeting, "client.stay");
    return client;
}
