#include "server/solvers/foot_marks.h"

#include "protocol/memory.h"
#include "server/solvers/foot_tick.h"
#include "server/solvers/marks.h"

static const char *state_of(const sinew_foot_track *track, const sinew_walk *walk) {
    if (track->step > 0)
        return "stepping";
    if (!track->is_planted)
        return "lifted";
    return track->has_ground && walk->lock_distance > 0 ? "locked" : "planted";
}

static cJSON *trace_at(const sinew_footprint *print, sinew_vec spot) {
    cJSON *trace = cJSON_CreateObject();
    sinew_mark_set_vec(trace, "from", (sinew_vec){spot.x, print->top, spot.z});
    sinew_mark_set_vec(trace, "to", (sinew_vec){spot.x, print->top - print->depth, spot.z});
    sinew_ground_hit hit;
    if (!sinew_ground_trace(print->ground, (const double[]){spot.x, print->top, spot.z}, print->depth, &hit)) {
        cJSON_AddNullToObject(trace, "hit");
        return trace;
    }
    cJSON *json = cJSON_AddObjectToObject(trace, "hit");
    sinew_mark_set_vec(json, "point", sinew_vec_of(hit.point));
    sinew_mark_set_vec(json, "normal", sinew_vec_of(hit.normal));
    return trace;
}

void sinew_track_mark(const sinew_foot_track *track, const sinew_sole *sole, const sinew_walk *walk,
                      sinew_marks *marks) {
    cJSON *mark = sinew_marks_add(marks, &marks->feet);
    if (!mark)
        return;
    cJSON_AddNumberToObject(mark, "bone", sole->leg.foot);
    cJSON_AddStringToObject(mark, "state", state_of(track, walk));

    sinew_footprint print = sinew_foot_print(track, sole, walk, &track->pose);
    sinew_walk_extend_traces(walk, sinew_vec_sub(track->hold.spot, sinew_vec_add(track->shift, track->slip)), &print);
    cJSON *traces = cJSON_AddArrayToObject(mark, "traces");
    const double ahead[] = {-print.back, 0, print.front};
    for (size_t i = 0; i < SINEW_COUNT(ahead); i++)
        cJSON_AddItemToArray(traces, trace_at(&print, sinew_vec_step(track->hold.spot, print.heading, ahead[i])));
}
