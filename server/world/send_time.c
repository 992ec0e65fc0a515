#include "server/world/send_time.h"

#include <math.h>

bool sinew_send_time_check(const sinew_send_time *last, const sinew_command *command, double max_age,
                           sinew_error *err) {
    if (!sinew_command_has(command, "sent"))
        return true;
    double sent = sinew_json_get(command->params, "sent")->valuedouble;
    double age = command->wall_time - sent;
    /* One from the future would make all that follow it look overtaken. */
    if (fabs(age) > max_age)
        return sinew_fail(err, SINEW_ERROR_STALE,
                          "dropped: \"sent\" is %.3f s %s the server's clock, and may be %g s from it", fabs(age),
                          age > 0 ? "behind" : "ahead of", max_age);
    if (last->caller == command->caller && sent < last->sent)
        return sinew_fail(err, SINEW_ERROR_STALE, "dropped: a call that was sent %.3g s later has overtaken it",
                          last->sent - sent);
    return true;
}

void sinew_send_time_note(sinew_send_time *last, const sinew_command *command) {
    if (sinew_command_has(command, "sent"))
        *last = (sinew_send_time){command->caller, sinew_json_get(command->params, "sent")->valuedouble};
}
