#include "server/formats/convert_child.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "server/formats/assimp_scene.h"
#include "server/formats/convert_confine.h"

bool sinew_write_all(int file, sinew_span bytes) {
    for (size_t done = 0; done < bytes.size;) {
        ssize_t written = write(file, bytes.data + done, bytes.size - done);
        if (written < 0 && errno != EINTR)
            return false;
        done += written > 0 ? (size_t)written : 0;
    }
    return true;
}

bool sinew_read_all(int file, sinew_buffer *bytes) {
    off_t size = lseek(file, 0, SEEK_END);
    /* A file in memory gives all that is asked of it at once. */
    return size >= 0 && pread(file, sinew_buffer_extend(bytes, (size_t)size), (size_t)size, 0) == size;
}

static int take_number(char **text) {
    return (int)strtol(*text, text, 10);
}

static bool convert(char *orders, sinew_error *err) {
    sinew_convert_format format = take_number(&orders);
    sinew_convert_caps caps;
    caps.seconds = take_number(&orders);
    caps.mebibytes = take_number(&orders);
    prctl(PR_SET_NAME, SINEW_CONVERTER_NAME);
    /* It dies with the server, which may be gone already. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != take_number(&orders) || format < SINEW_CONVERT_FBX || format > SINEW_CONVERT_SMD)
        return sinew_fail(err, SINEW_ERROR_INTERNAL, "the converter is for sinew to start");

    sinew_buffer file = {0};
    sinew_buffer glb = {0};
    sinew_assimp_library library;
    if (!sinew_read_all(STDIN_FILENO, &file))
        return sinew_fail(err, SINEW_ERROR_INTERNAL, "the converter cannot read its input: %s", strerror(errno));
    if (!sinew_assimp_load(&library, err) || !sinew_convert_confine(caps, err) ||
        !sinew_assimp_write(&library, (sinew_span){file.data, file.size}, format, &glb, err))
        return false;
    return sinew_write_all(STDOUT_FILENO, (sinew_span){glb.data, glb.size}) ||
           sinew_fail(err, SINEW_ERROR_INTERNAL, "the converter cannot write its result: %s", strerror(errno));
}

/* The C library hands a constructor the program's arguments. */
__attribute__((constructor)) static void become_converter(int count, char **arguments) {
    if (count != 2 || strcmp(arguments[0], SINEW_CONVERTER_NAME) != 0)
        return;
    sinew_error err;
    bool ok = convert(arguments[1], &err);
    if (!ok)
        fputs(err.message, stderr);
    _exit(ok ? EXIT_SUCCESS : EXIT_FAILURE);
}
