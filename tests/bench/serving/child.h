/* The processes that a benchmark measures. Each ends with the benchmark, however that ends. Any failure exits. */
#pragma once

#include <sys/types.h>

typedef struct child {
    pid_t pid;
    int port;  /* on loopback */
    int input; /* writes to its standard input */
} child;

pid_t child_fork(void);

/* Runs a command, ended by NULL, whose first line of output ends in ":PORT". */
child child_start(const char *const *command);

/* Runs `sinew serve` with no room but "main". `threads` is the option of that name, or NULL. */
child child_serve(const char *program, const char *threads);

void child_stop(pid_t pid);
