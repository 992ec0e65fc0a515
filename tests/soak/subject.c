#include "tests/soak/subject.h"

#include <dirent.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/bench/serving/wire.h"

enum {
    ACTORS = 20
};

typedef struct path {
    char text[300];
} path;

static path inside(const subject *server, const char *name) {
    path joined;
    snprintf(joined.text, sizeof joined.text, "%s/%s", server->folder, name);
    return joined;
}

static path in_proc(const subject *server, const char *name) {
    path joined;
    snprintf(joined.text, sizeof joined.text, "/proc/%d/%s", server->process.pid, name);
    return joined;
}

static FILE *open_to_read(path file) {
    FILE *opened = fopen(file.text, "r");
    if (!opened)
        bench_fail("cannot read %s", file.text);
    return opened;
}

static void set_the_stage(int port) {
    static wire director;
    wire_open(&director, port);
    wire_call(&director, "client.authenticate", "{\"token\":\"" SUBJECT_TOKEN "\"}");
    wire_call(&director, "rig.load", "{\"rig\":\"m\",\"path\":\"builtin:mannequin\"}");
    wire_call(&director, "room.create", "{\"room\":\"workshop\"}");
    wire_call(&director, "actor.add", "{\"room\":\"workshop\",\"actor\":\"a0\",\"rig\":\"m\"}");
    wire_call(&director, "target.add", "{\"room\":\"workshop\",\"target\":\"ball\",\"position\":[0,0,0]}");
    wire_call(&director, "room.create", "{\"room\":\"stage\"}");
    for (int i = 0; i < ACTORS; i++) {
        char params[128];
        snprintf(params, sizeof params, "{\"room\":\"stage\",\"actor\":\"a%d\",\"rig\":\"m\"}", i);
        wire_call(&director, "actor.add", params);
        snprintf(params, sizeof params, "{\"room\":\"stage\",\"actor\":\"a%d\",\"clip\":\"walk\"}", i);
        wire_call(&director, "actor.play", params);
    }
    close(director.socket);
}

void subject_start(subject *server, const char *program, int most_descriptors) {
    const char *temporary = getenv("TMPDIR");
    snprintf(server->folder, sizeof server->folder, "%s/sinew-soak-XXXXXX", temporary ? temporary : "/tmp");
    int log = mkdtemp(server->folder) ? open(inside(server, "log").text, O_WRONLY | O_CREAT | O_CLOEXEC, 0600) : -1;
    int own = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
    if (log < 0 || own < 0)
        bench_fail("cannot make %s", server->folder);
    printf("the server's log is %s until the end\n", inside(server, "log").text);

    setenv("SINEW_TOKEN_LIST", SUBJECT_TOKEN " control", 1);
    dup2(log, STDERR_FILENO);
    server->process =
        child_start((const char *[]){program, "serve", "--listen", "127.0.0.1:0", "builtin:club", "--tls-self-signed",
                                     "--state", inside(server, "state").text, "--max-idle-time", "30", NULL});
    dup2(own, STDERR_FILENO);
    close(own);
    close(log);
    const struct rlimit limit = {(rlim_t)most_descriptors, (rlim_t)most_descriptors};
    if (prlimit(server->process.pid, RLIMIT_NOFILE, &limit, NULL) != 0)
        bench_fail("cannot give the server %d descriptors", most_descriptors);
    set_the_stage(server->process.port);
}

double subject_mebibytes(const subject *server) {
    FILE *status = open_to_read(in_proc(server, "status"));
    double kibibytes = 0;
    for (char line[256]; fgets(line, sizeof line, status);) {
        if (strncmp(line, "VmRSS:", strlen("VmRSS:")) == 0)
            kibibytes = strtod(line + strlen("VmRSS:"), NULL);
    }
    fclose(status);
    return kibibytes / 1024;
}

int subject_descriptors(const subject *server) {
    DIR *folder = opendir(in_proc(server, "fd").text);
    if (!folder)
        bench_fail("cannot count the server's descriptors");
    int count = 0;
    for (const struct dirent *entry = NULL; (entry = readdir(folder));)
        count += entry->d_name[0] != '.';
    closedir(folder);
    return count;
}

bool subject_has_logged(const subject *server, const char *words) {
    FILE *log = open_to_read(inside(server, "log"));
    bool found = false;
    for (char line[1024]; !found && fgets(line, sizeof line, log);)
        found = strstr(line, words) != NULL;
    fclose(log);
    return found;
}

static int remove_entry(const char *name, const struct stat *entry, int kind, struct FTW *place) {
    (void)entry;
    (void)kind;
    (void)place;
    return remove(name);
}

bool subject_stop(const subject *server) {
    int status = -1;
    kill(server->process.pid, SIGTERM);
    waitpid(server->process.pid, &status, 0);
    bool clean = status == 0 && !subject_has_logged(server, ": error: ");
    FILE *log = open_to_read(inside(server, "log"));
    for (char line[1024]; !clean && fgets(line, sizeof line, log);)
        fputs(line, stdout);
    fclose(log);
    nftw(server->folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    return clean;
}
