/* In place of server/net/socket.c: a socket that reads from memory, and takes all that is written. */
#pragma once

#include "server/net/socket.h"

/* The one that was accepted last, or NULL once its owner has heard that it is closed. */
sinew_socket *fuzz_socket(void);

/* Tells the owner if it has been closed, as the loop would. */
void fuzz_socket_poll(void);
