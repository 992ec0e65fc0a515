/* What an operator sends. */
#include <time.h>

#include "clients/c/src/client.h"

static sinew_text *begin(sinew_client *client, const char *method, const char *key, const char *name) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    sinew_text *text = sinew_message_begin(client, method);
    sinew_text_add_key(text, "room");
    sinew_text_add_string(text, client->room);
    sinew_text_add_key(text, key);
    sinew_text_add_string(text, name);
    sinew_text_add_key(text, "sent");
    sinew_text_add_number(text, (double)now.tv_sec + (double)now.tv_nsec * 1e-9);
    return text;
}

static void add_pose(sinew_text *text, const double position[3], const double rotation[4]) {
    sinew_text_add_key(text, "position");
    sinew_text_add_numbers(text, position, 3);
    sinew_text_add_key(text, "rotation");
    if (rotation)
        sinew_text_add_numbers(text, rotation, 4);
    else
        sinew_text_add(text, "null");
}

bool sinew_set_target(sinew_client *client, const char *target, const double position[3], const double rotation[4],
                      sinew_fault *fault) {
    if (!client)
        return sinew_give_up(fault, SINEW_MISUSE, "the client is NULL");
    add_pose(begin(client, "target.set", "target", target), position, rotation);
    return sinew_message_send(client, fault);
}

bool sinew_clutch(sinew_client *client, const char *target, const sinew_hand *hand, sinew_fault *fault) {
    if (!client || !hand)
        return sinew_give_up(fault, SINEW_MISUSE, "the client or the hand is NULL");
    const double *q = hand->rotation;
    sinew_text *text = begin(client, "target.clutch", "target", target);
    add_pose(text, hand->position, q[0] != 0 || q[1] != 0 || q[2] != 0 || q[3] != 0 ? q : NULL);
    sinew_text_add_key(text, "engaged");
    sinew_text_add(text, hand->engaged ? "true" : "false");
    sinew_text_add_key(text, "scale");
    sinew_text_add_number(text, hand->scale != 0 ? hand->scale : 1);
    sinew_text_add_key(text, "heading");
    sinew_text_add_number(text, hand->heading);
    sinew_text_add_key(text, "up");
    sinew_text_add_string(text, hand->z_up ? "z" : "y");
    return sinew_message_send(client, fault);
}

bool sinew_move_joints(sinew_client *client, const char *actor, const char *const *names, const double *goals,
                       size_t count, sinew_fault *fault) {
    if (!client || !names || !goals)
        return sinew_give_up(fault, SINEW_MISUSE, "the client, the names or the goals are NULL");
    sinew_text *text = begin(client, "joint.move", "actor", actor);
    sinew_text_add_key(text, "joints");
    sinew_text_add(text, "{");
    for (size_t i = 0; i < count; i++) {
        sinew_text_add_key(text, names[i]);
        sinew_text_add_number(text, goals[i]);
    }
    sinew_text_add(text, "}");
    return sinew_message_send(client, fault);
}

static bool latch(sinew_client *client, const char *method, const char *actor, double timeout, sinew_fault *fault) {
    if (!client)
        return sinew_give_up(fault, SINEW_MISUSE, "the client is NULL");
    sinew_text *text = sinew_message_begin(client, method);
    sinew_text_add_key(text, "room");
    sinew_text_add_string(text, client->room);
    if (actor) {
        sinew_text_add_key(text, "actor");
        sinew_text_add_string(text, actor);
    }
    return sinew_message_call(client, sinew_deadline(timeout), fault);
}

bool sinew_stop(sinew_client *client, const char *actor, double timeout, sinew_fault *fault) {
    return latch(client, "robot.stop", actor, timeout, fault);
}

bool sinew_reset(sinew_client *client, const char *actor, double timeout, sinew_fault *fault) {
    return latch(client, "robot.reset", actor, timeout, fault);
}
