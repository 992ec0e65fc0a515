#include "server/cli/output.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "protocol/memory.h"
#include "server/formats/path.h"

static const int ending_signals[] = {SIGINT, SIGTERM, SIGHUP};

/* Static, as a signal handler reads it. */
static char temporary[PATH_MAX];

static void remove_and_end(int number) {
    unlink(temporary);
    signal(number, SIG_DFL);
    raise(number);
}

/* One that is ignored, as under nohup, stays so. */
static void handle_signals(void (*handler)(int)) {
    for (size_t i = 0; i < SINEW_COUNT(ending_signals); i++) {
        if (signal(ending_signals[i], handler) == SIG_IGN)
            signal(ending_signals[i], SIG_IGN);
    }
}

static bool fail_with_errno(const sinew_output_file *output, sinew_error *err) {
    return sinew_fail(err, SINEW_ERROR_BAD_FILE, "cannot write %s: %s", output->name, strerror(errno));
}

static mode_t usual_mode(void) {
    mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

/* It is in the same folder, as a rename cannot leave a file system. */
static FILE *open_temporary(const char *path, mode_t mode) {
    int folder_length = (int)(strrchr(path, '/') - path);
    snprintf(temporary, sizeof temporary, "%.*s/.sinew-XXXXXX", folder_length, path);
    int file = mkstemp(temporary);
    if (file < 0)
        return NULL;
    handle_signals(remove_and_end);
    signal(SIGXFSZ, SIG_IGN); /* so that it is an error of the write */
    fchmod(file, mode);
    return fdopen(file, "wb");
}

static FILE *open_stream(sinew_output_file *output) {
    struct stat status;
    bool exists = stat(output->name, &status) == 0;
    if ((exists && !S_ISREG(status.st_mode)) || output->name[strlen(output->name) - 1] == '/')
        return fopen(output->name, "wb");
    if (exists ? access(output->name, W_OK) != 0 : errno != ENOENT)
        return NULL;
    char *here = getcwd(NULL, 0);
    output->path = here ? sinew_path_resolve(here, output->name) : NULL;
    free(here);
    return output->path ? open_temporary(output->path, exists ? status.st_mode & 0777 : usual_mode()) : NULL;
}

bool sinew_output_file_open(sinew_output_file *output, const char *name, sinew_error *err) {
    *output = (sinew_output_file){.name = name};
    output->stream = strcmp(name, "-") == 0 ? stdout : open_stream(output);
    if (output->stream)
        return true;
    (void)fail_with_errno(output, err);
    free(output->path);
    return false;
}

static void forget(sinew_output_file *output, bool was_kept) {
    if (output->path && !was_kept)
        unlink(temporary);
    if (output->path)
        handle_signals(SIG_DFL);
    free(output->path);
}

bool sinew_output_file_keep(sinew_output_file *output, sinew_error *err) {
    /* Standard output is checked as the program ends. */
    if (output->stream == stdout)
        return true;
    bool written =
        fflush(output->stream) == 0 && !ferror(output->stream) && (!output->path || fsync(fileno(output->stream)) == 0);
    bool kept = written || fail_with_errno(output, err);
    if (fclose(output->stream) != 0 || (kept && output->path && rename(temporary, output->path) != 0))
        kept = kept && fail_with_errno(output, err);
    forget(output, kept);
    return kept;
}

void sinew_output_file_drop(sinew_output_file *output) {
    if (output->stream != stdout)
        fclose(output->stream);
    forget(output, false);
}
