#include "server/anim/ball.h"

#include <string.h>

#include "server/anim/placement.h"

static void pull_into(const sinew_ball *ball, double point[3]) {
    double distance = sinew_distance(ball->centre, point);
    for (int i = 0; i < 3 && distance > ball->radius; i++)
        point[i] = ball->centre[i] + (point[i] - ball->centre[i]) * ball->radius / distance;
}

/* If the nearest point of `ball` is in `other` too, that is the answer. */
static bool try_nearest_of(const sinew_ball *ball, const sinew_ball *other, double point[3]) {
    double nearest[3];
    memcpy(nearest, point, sizeof nearest);
    pull_into(ball, nearest);
    if (sinew_distance(nearest, other->centre) > other->radius * (1 + 1e-12))
        return false;
    memcpy(point, nearest, sizeof nearest);
    return true;
}

void sinew_balls_nearest_shared(const sinew_ball *a, const sinew_ball *b, double point[3]) {
    double apart = sinew_distance(a->centre, b->centre);
    if (try_nearest_of(a, b, point) || try_nearest_of(b, a, point) || apart == 0)
        return;

    /* Else it is on the rim where their surfaces cross, whose plane is `along` from a's centre. */
    bool meet = apart < a->radius + b->radius;
    double along = meet ? (apart * apart + a->radius * a->radius - b->radius * b->radius) / (2 * apart)
                        : (apart + a->radius - b->radius) / 2;
    sinew_ball rim = {.radius = meet ? sqrt(fmax(a->radius * a->radius - along * along, 0)) : 0};
    double axis[3];
    double off_plane = 0;
    for (int i = 0; i < 3; i++) {
        axis[i] = (b->centre[i] - a->centre[i]) / apart;
        rim.centre[i] = a->centre[i] + along * axis[i];
        off_plane += (point[i] - rim.centre[i]) * axis[i];
    }
    for (int i = 0; i < 3; i++)
        point[i] -= off_plane * axis[i];
    pull_into(&rim, point);
}
