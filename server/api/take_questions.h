/* What is asked of the takes in a server's folder. */
#pragma once

#include "server/api/exchange.h"

/* Defers the call. In a cluster the question goes to the owner of its room, or else of "main", as takes are in the
 * folder of the node that made them. */
bool sinew_takes_ask(sinew_call *call, const sinew_take_args *args, sinew_error *err);

/* On that owner, for every answer of a room. Returns true if it was such a question: it has then taken the post's
 * command, to lend it to `answer_later`. */
bool sinew_takes_hold_question(sinew_server *server, sinew_post *post, void (*answer_later)(sinew_command *command));
