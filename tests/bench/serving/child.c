#include "tests/bench/serving/child.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/bench/report/report.h"

pid_t child_fork(void) {
    pid_t pid = fork();
    if (pid < 0)
        bench_fail("cannot fork");
    if (pid == 0)
        prctl(PR_SET_PDEATHSIG, SIGTERM);
    return pid;
}

child child_start(const char *const *command) {
    int input[2];
    int output[2];
    if (pipe2(input, O_CLOEXEC) != 0 || pipe2(output, O_CLOEXEC) != 0)
        bench_fail("cannot make a pipe");
    pid_t pid = child_fork();
    if (pid == 0) {
        dup2(input[0], STDIN_FILENO);
        dup2(output[1], STDOUT_FILENO);
        execvp(command[0], (char *const *)command);
        _exit(1);
    }
    close(input[0]);
    close(output[1]);
    char line[128] = "";
    if (read(output[0], line, sizeof line - 1) <= 0 || !strrchr(line, ':'))
        bench_fail("%s did not start", command[0]);
    close(output[0]);
    return (child){pid, (int)strtol(strrchr(line, ':') + 1, NULL, 10), input[1]};
}

child child_serve(const char *program, const char *threads) {
    /* With a model and no scene, it has no other rooms. */
    return child_start((const char *[]){program, "serve", "--listen", "127.0.0.1:0", "builtin:club",
                                        threads ? "--threads" : NULL, threads, NULL});
}

void child_stop(pid_t pid) {
    kill(pid, SIGTERM);
    waitpid(pid, NULL, 0);
}
