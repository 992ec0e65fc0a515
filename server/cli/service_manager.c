#include "server/cli/service_manager.h"

#include <errno.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "server/base/log.h"

bool sinew_service_is_managed(void) {
    return getenv("NOTIFY_SOCKET") != NULL;
}

void sinew_service_notify(const char *notice) {
    const char *path = getenv("NOTIFY_SOCKET");
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    if (!path || (path[0] != '/' && path[0] != '@') || strlen(path) >= sizeof address.sun_path)
        return;
    /* An abstract name is written with "@" for its first byte, which is 0. */
    size_t length = strlen(path);
    memcpy(address.sun_path, path, length);
    if (path[0] == '@')
        address.sun_path[0] = '\0';

    int manager = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    socklen_t size = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + length);
    if (manager < 0 || sendto(manager, notice, strlen(notice), 0, (struct sockaddr *)&address, size) < 0)
        sinew_log(SINEW_LOG_WARNING, "cannot send %s to the service manager: %s", notice, strerror(errno));
    if (manager >= 0)
        close(manager);
}
