#include "server/bake/replayed.h"

#include <inttypes.h>

#include "protocol/json_write.h"
#include "server/bake/actor.h"
#include "server/bake/write.h"
#include "server/base/log.h"
#include "server/world/condition.h"

typedef struct follower {
    sinew_replay *replay;
    const sinew_record_plan *plan;
    const sinew_actor *actor; /* as of the latest tick; NULL once it has gone */
    const sinew_rig *rig;     /* the take holds it */
    sinew_buffer name;
    double from, to;
} follower;

static double time_of(const follower *f) {
    return sinew_replay_time(f->replay);
}

static bool play(follower *f) {
    if (!sinew_replay_has_next(f->replay))
        return false;
    sinew_replay_next(f->replay);
    sinew_outbox_clear(&f->replay->room->outbox);
    if (f->plan->progress)
        f->plan->progress(f->plan->user, fmin(time_of(f) / f->to, 1));
    return true;
}

/* A table of joints needs no choice in a room with one robot. */
static const sinew_actor *choose(const follower *f, bool wants_robot) {
    const sinew_stage *stage = &f->replay->room->stage;
    if (wants_robot && !f->plan->actor && stage->robots.count == 1)
        return stage->robots.items[0];
    return sinew_bake_find_actor(stage, f->plan->actor);
}

/* Plays to the last tick that is no later than the start. */
static bool start(follower *f, bool wants_robot, sinew_error *err) {
    const sinew_record_plan *plan = f->plan;
    double duration = f->replay->take->summary.duration;
    f->to = fmin(plan->to, duration);
    if (plan->from > duration + SINEW_TIME_SLACK || !play(f))
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "the take is only %g s long", duration);
    if (plan->to > duration + SINEW_TIME_SLACK)
        sinew_log(SINEW_LOG_WARNING, "the take ends at %g s", duration);
    while (time_of(f) + 1 / f->replay->tally.rate <= plan->from + SINEW_TIME_SLACK && play(f))
        continue;
    const sinew_list *actors = &f->replay->room->stage.actors;
    while (!(f->actor = choose(f, wants_robot)) && isnan(plan->from) && (plan->actor || actors->count == 0) &&
           time_of(f) < f->to && play(f))
        continue;
    f->from = fmax(plan->from, time_of(f));
    if (!f->actor) {
        sinew_bake_fail_to_choose(&f->replay->room->stage, plan->actor, f->from, err);
        return false;
    }
    sinew_buffer_add_text(&f->name, f->actor->name);
    f->rig = f->actor->pose.rig;
    return !plan->accept || plan->accept(plan->user, f->actor, err);
}

/* False at the take's end, and once the actor has gone. */
static bool follow(follower *f) {
    if (!play(f))
        return false;
    const sinew_actor *actor = sinew_bake_find_actor(&f->replay->room->stage, f->name.data);
    f->actor = actor && sinew_digest_equals(&actor->pose.rig->hash, &f->rig->hash) ? actor : NULL;
    return f->actor != NULL;
}

static bool finish(follower *f, bool succeeded, sinew_error *err) {
    if (succeeded && !f->actor && !isnan(f->plan->to))
        succeeded = sinew_fail(err, SINEW_ERROR_NOT_FOUND, "actor \"%s\" is removed at %g s; end before that with --to",
                               f->name.data, time_of(f));
    else if (succeeded && !f->actor)
        sinew_log(SINEW_LOG_WARNING, "actor \"%s\" is removed at %g s, so its motion ends there", f->name.data,
                  time_of(f));
    sinew_buffer_free(&f->name);
    return succeeded;
}

static void record_frames(follower *f, const sinew_reel *ends, sinew_reel *reel) {
    sinew_bake_capture(ends, f->actor);
    for (int frame = 0; frame < reel->frame_count; frame++) {
        double time = f->from + frame * reel->frame_time;
        while (time_of(f) < time - SINEW_TIME_SLACK && follow(f))
            sinew_bake_capture(ends, f->actor);
        if (!f->actor) {
            reel->frame_count = frame;
            return;
        }
        double early = time_of(f) - time;
        sinew_reel_blend(reel, frame, ends, early <= SINEW_TIME_SLACK ? 1 : 1 - early * f->replay->tally.rate);
    }
}

bool sinew_replay_record(sinew_replay *replay, const sinew_record_plan *plan, sinew_reel *reel, sinew_error *err) {
    follower f = {replay, plan};
    sinew_reel ends = {0};
    bool ready = start(&f, false, err) &&
                 sinew_reel_init(reel, f.rig, floor((fmax(f.to - f.from, 0) + SINEW_TIME_SLACK) * plan->fps) + 1,
                                 1 / plan->fps, err) &&
                 sinew_reel_init(&ends, f.rig, 2, 0, err);
    if (ready)
        record_frames(&f, &ends, reel);
    sinew_reel_free(&ends);
    ready = ready && (reel->frame_count > 1 ||
                      sinew_fail(err, SINEW_ERROR_BAD_PARAMS,
                                 "actor \"%s\" is there for less than two frames from %g s", f.name.data, f.from));
    return finish(&f, ready, err);
}

static void write_headings(const sinew_robot *robot, FILE *file) {
    fputs("tick,time,wall_time,status,reason", file);
    for (int i = 0; i < robot->joint_count; i++)
        sinew_csv_write_name(file, robot->joints[i].name, ".commanded");
    for (int i = 0; i < robot->joint_count; i++)
        sinew_csv_write_name(file, robot->joints[i].name, ".measured");
    fputc('\n', file);
}

static void write_cell(sinew_buffer *row, bool is_known, double value) {
    sinew_buffer_add_text(row, ",");
    if (is_known)
        sinew_json_write_double(row, value);
}

/* The numbers are those of a joint stream's frame. */
static void write_row(const follower *f, sinew_buffer *row) {
    const sinew_room *room = f->replay->room;
    const sinew_drive *drive = f->actor->drive;
    sinew_condition condition = sinew_robot_condition(room, f->actor);
    sinew_buffer_printf(row, "%" PRIu64 ",%.12g,%.6f,%s,%s", room->tick, time_of(f), room->wall_time,
                        sinew_status_names[condition.status],
                        condition.reason == SINEW_REASON_NONE ? "" : sinew_reason_names[condition.reason]);
    for (int i = 0; i < drive->robot->joint_count; i++)
        write_cell(row, sinew_drive_commands(drive, i), drive->values[i]);
    for (int i = 0; i < drive->robot->joint_count; i++)
        write_cell(row, drive->memories[i].has_report != 0, drive->memories[i].measured);
}

bool sinew_replay_write_joints(sinew_replay *replay, const sinew_record_plan *plan, FILE *file, sinew_error *err) {
    follower f = {replay, plan};
    if (!start(&f, true, err))
        return finish(&f, false, err);
    write_headings(f.rig->robot, file);
    bool every_tick = plan->fps >= sinew_json_get(replay->take->header, "rate")->valuedouble;
    sinew_buffer row = {0};
    double written = -1;
    do {
        double frame = floor((time_of(&f) - f.from + SINEW_TIME_SLACK) * plan->fps);
        if (frame < 0 || (frame == written && !every_tick))
            continue;
        written = frame;
        sinew_buffer_clear(&row);
        write_row(&f, &row);
        fprintf(file, "%s\n", row.data);
    } while (!ferror(file) && time_of(&f) + 1 / replay->tally.rate <= f.to + SINEW_TIME_SLACK && follow(&f));
    sinew_buffer_free(&row);
    return finish(&f, true, err);
}
