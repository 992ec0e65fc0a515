/* SIGHUP, for a daemon that reloads something on it. */
#pragma once

/* From now on the signal never ends the process: not before the server has started, nor while it stops. */
void sinew_hangup_disarm(void);
