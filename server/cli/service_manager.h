/* Notices to systemd, or whatever else names a socket in NOTIFY_SOCKET. */
#pragma once

/* Such as "READY=1". Does nothing without a manager, and never waits for one. */
void sinew_service_notify(const char *notice);
