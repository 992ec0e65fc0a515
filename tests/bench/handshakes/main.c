/* How late a 1 kHz arm's frames are in a storm of TLS handshakes. docs/tls.md has the method. */
#include <openssl/ssl.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include "tests/bench/serving/arm.h"
#include "tests/bench/serving/child.h"

enum {
    ROUNDS = 5,
    ROUND_TICKS = 4 * ARM_BLOCK,
    TICKS = ROUNDS * ROUND_TICKS,
    AT_ONCE = 256,
};

typedef struct lateness {
    double ticks[TICKS];
    double frames[TICKS];
} lateness;

static wire sender, controller;

static size_t make_hello(char *hello, size_t capacity) {
    SSL *client = SSL_new(SSL_CTX_new(TLS_client_method()));
    BIO *output = BIO_new(BIO_s_mem());
    SSL_set_bio(client, BIO_new(BIO_s_mem()), output);
    SSL_connect(client);
    int size = BIO_read(output, hello, (int)capacity);
    if (size <= 0)
        bench_fail("OpenSSL wrote no hello");
    return (size_t)size;
}

/* One hello, sent again and again, costs its sender nothing and the server all of its key exchange and signature. */
static void storm(int port, atomic_long *answered) {
    char hello[4096];
    size_t size = make_hello(hello, sizeof hello);
    int sockets[AT_ONCE];
    for (long turn = 0;; turn++) {
        int *socket = &sockets[turn % AT_ONCE];
        if (turn >= AT_ONCE) {
            char type = 0;
            if (recv(*socket, &type, 1, 0) != 1 || type != SSL3_RT_HANDSHAKE)
                bench_fail("a hello was not answered");
            close(*socket);
            ++*answered;
        }
        *socket = wire_connect(port);
        send(*socket, hello, size, 0);
    }
}

static void time_round(lateness *late, int round) {
    usleep(200000); /* for a storm to rise or to pass */
    sinew_joint_view robot;
    for (int fresh = 0; fresh < 20; fresh += !wire_has_input(&controller))
        wire_frame(&controller, &robot);
    size_t first = (size_t)round * ROUND_TICKS;
    arm_time_ticks(&sender, &controller, ROUND_TICKS, late->ticks + first, late->frames + first);
}

static void report(const char *work, const double *ours, const double *alone, double rate) {
    bench_report(&(bench_row){work, "µs", 1e6 * bench_quantile(ours, TICKS, 0.99), "the arm alone",
                              1e6 * bench_quantile(alone, TICKS, 0.99), .within = 2, .at_most = 500},
                 "median %.0f and %.0f µs; %.0f handshakes a second", 1e6 * bench_quantile(ours, TICKS, 0.5),
                 1e6 * bench_quantile(alone, TICKS, 0.5), rate);
}

int main(int count, char **arguments) {
    if (count != 2)
        bench_fail("give the path of the sinew program");
    child server = child_start((const char *[]){arguments[1], "serve", "--listen", "127.0.0.1:0", "builtin:club",
                                                "--tls-self-signed", "--log-level", "error", NULL});
    arm_open(server.port, &sender, &controller);
    atomic_long *answered = mmap(NULL, sizeof *answered, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    static lateness alone, stormy;
    double seconds = 0;
    for (int round = 0; round < ROUNDS; round++) {
        time_round(&alone, round);
        double start = bench_now();
        pid_t storming = child_fork();
        if (storming == 0)
            storm(server.port, answered);
        time_round(&stormy, round);
        child_stop(storming);
        seconds += bench_now() - start;
    }
    child_stop(server.pid);
    if (*answered == 0)
        bench_fail("there was no storm");
    report("Arm's tick, p99, in a storm of handshakes", stormy.ticks, alone.ticks, (double)*answered / seconds);
    report("Arm's frame, p99, in a storm of handshakes", stormy.frames, alone.frames, (double)*answered / seconds);
    return 0;
}
