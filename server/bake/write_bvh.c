#include "server/bake/bvh_skeleton.h"
#include "server/bake/euler.h"
#include "server/bake/write.h"

enum {
    USUAL_ORDER = 2,     /* ZXY */
    DEEPEST_INDENT = 40, /* or the file would grow with the square of a chain's length */
};

static const double near_lock = 0.97; /* the sine of 76° */
static const double slack = 2e-5;     /* of the rig's size: a joint that stays this near its offset has no position */

typedef struct channels {
    bool has_position;
    int order;
    double nearest_lock[3]; /* by order */
    double angles[3];       /* of the last frame that was written */
} channels;

static int choose_order(const double nearest_lock[3]) {
    int best = USUAL_ORDER;
    for (int order = 0; order < 3 && nearest_lock[USUAL_ORDER] > near_lock; order++)
        best = nearest_lock[order] < nearest_lock[best] ? order : best;
    return best;
}

static void choose_channels(const sinew_bvh_skeleton *skeleton, channels *chosen) {
    const sinew_reel *reel = skeleton->reel;
    double tolerance = slack * sinew_reel_size(reel) * reel->placements[0].scale;
    for (int frame = 0; frame < reel->frame_count; frame++) {
        sinew_bvh_skeleton_pose(skeleton, frame);
        for (int i = 0; i < skeleton->count; i++) {
            const sinew_bvh_node *node = &skeleton->nodes[i];
            if (node->parent < 0 || sinew_vec_distance(node->local.position, node->offset) > tolerance)
                chosen[i].has_position = true;
            for (int order = 0; order < 3; order++)
                chosen[i].nearest_lock[order] =
                    fmax(chosen[i].nearest_lock[order], sinew_euler_lock(node->local.rotation, order));
        }
    }
    for (int i = 0; i < skeleton->count; i++)
        chosen[i].order = choose_order(chosen[i].nearest_lock);
}

/* With no exponent, which some readers lack, and no minus before a zero. */
static void write_vector(FILE *file, const char *lead, sinew_vec vector) {
    double parts[3];
    sinew_vec_store(vector, parts);
    for (int i = 0; i < 3; i++)
        fprintf(file, "%s%.6f", i == 0 ? lead : " ", fabs(parts[i]) <= 5e-7 ? 0 : parts[i]);
}

static void start_line(FILE *file, int depth, const char *text) {
    fputc('\n', file);
    for (int i = 0; i < depth && i < DEEPEST_INDENT; i++)
        fputc('\t', file);
    fputs(text, file);
}

static void open_block(FILE *file, int depth, const char *keyword, const char *name, sinew_vec offset) {
    start_line(file, depth, keyword);
    fprintf(file, " %s", name);
    start_line(file, depth, "{");
    start_line(file, depth + 1, "OFFSET");
    write_vector(file, " ", offset);
}

static void write_hierarchy(const sinew_bvh_skeleton *skeleton, const channels *chosen, FILE *file) {
    fputs("HIERARCHY", file);
    for (int i = 0; i < skeleton->count; i++) {
        const sinew_bvh_node *node = &skeleton->nodes[i];
        open_block(file, node->depth, node->parent < 0 ? "ROOT" : "JOINT", node->name, node->offset);
        start_line(file, node->depth + 1,
                   chosen[i].has_position ? "CHANNELS 6 Xposition Yposition Zposition" : "CHANNELS 3");
        for (int place = 0; place < 3; place++)
            fprintf(file, " %crotation", 'X' + sinew_euler_axis(chosen[i].order, place));
        if (node->is_leaf) {
            open_block(file, node->depth + 1, "End", "Site", node->end);
            start_line(file, node->depth + 1, "}");
        }
        int next_depth = i + 1 < skeleton->count ? node[1].depth : 0;
        for (int depth = node->depth; depth >= next_depth; depth--)
            start_line(file, depth, "}");
    }
}

static void write_motion(const sinew_bvh_skeleton *skeleton, channels *chosen, FILE *file) {
    const sinew_reel *reel = skeleton->reel;
    fprintf(file, "\nMOTION\nFrames: %d\nFrame Time: %.10f\n", reel->frame_count, reel->frame_time);
    for (int frame = 0; frame < reel->frame_count && !ferror(file); frame++) {
        sinew_bvh_skeleton_pose(skeleton, frame);
        for (int i = 0; i < skeleton->count; i++) {
            const sinew_rigid *local = &skeleton->nodes[i].local;
            if (chosen[i].has_position)
                write_vector(file, i == 0 ? "" : " ", local->position);
            sinew_euler_follow(local->rotation, chosen[i].order, chosen[i].angles);
            write_vector(file, " ", sinew_vec_scale(sinew_vec_of(chosen[i].angles), 180 / M_PI));
        }
        fputc('\n', file);
    }
}

void sinew_reel_write_bvh(const sinew_reel *reel, FILE *file) {
    sinew_bvh_skeleton skeleton = sinew_bvh_skeleton_of(reel);
    channels *chosen = sinew_arena_alloc(&skeleton.arena, (size_t)skeleton.count, sizeof *chosen);
    choose_channels(&skeleton, chosen);
    write_hierarchy(&skeleton, chosen, file);
    write_motion(&skeleton, chosen, file);
    sinew_arena_free(&skeleton.arena);
}
