/* Notices to systemd, or whatever else names a socket in NOTIFY_SOCKET. */
#pragma once

#include <stdbool.h>

/* If so, SIGHUP is a request to reload, and never a terminal's end. */
bool sinew_service_is_managed(void);

/* Such as "READY=1". Does nothing without a manager, and never waits for one. */
void sinew_service_notify(const char *notice);
