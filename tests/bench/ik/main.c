/* The TRAC-IK paper's test, for sinew and for Orocos KDL. docs/performance.md gives the method. */
#include <stdio.h>
#include <stdlib.h>

#include "protocol/memory.h"
#include "server/kinematics/ik.h"
#include "server/runtime/rig_load.h"
#include "tests/bench/ik/kdl.h"
#include "tests/bench/report/report.h"

enum {
    POSES = 10000,
    BATCH = 250, /* the sides take turns, so that both meet the same load on the machine */
    TUNING_POSES = 200,
};

static const double tolerance = 1e-5;
static const double kdl_seconds = 0.005; /* for one pose, as in the paper */
static const double kdl_weights[] = {1, 0.3, 0.1, 0.01};
static const int kdl_iterations[] = {15, 30, 100, 500};

typedef struct subject {
    sinew_ik ik;
    kdl_arm *kdl;
    double seed[SINEW_MAX_DOF];
    unsigned short random[3];
    kdl_pose goals[BATCH];
} subject;

typedef struct score {
    int solved;
    double seconds;
} score;

static void solve_by_sinew(subject *s, const kdl_pose *goal, double *q) {
    sinew_ik_answer answer;
    sinew_ik_solve(&s->ik, &(sinew_ik_goal){{sinew_vec_of(goal->position), sinew_quat_of(goal->rotation)}}, s->seed,
                   &answer);
    for (int i = 0; i < s->ik.chain.dof_count; i++)
        q[i] = answer.q[i];
}

static void solve_by_kdl(subject *s, const kdl_pose *goal, double *q) {
    kdl_solve(s->kdl, goal, s->seed, kdl_seconds, q);
}

static void draw_goals(subject *s) {
    for (int pose = 0; pose < BATCH; pose++) {
        double q[SINEW_MAX_DOF];
        for (int i = 0; i < s->ik.chain.dof_count; i++) {
            const sinew_dof *dof = &s->ik.chain.dofs[i];
            double share = erand48(s->random);
            q[i] = isfinite(dof->lower) ? dof->lower + share * (dof->upper - dof->lower) : (2 * share - 1) * M_PI;
        }
        s->goals[pose] = kdl_tip(s->kdl, q);
    }
}

/* Neither side's own word is taken for whether it has solved a pose. */
static void run(subject *s, void (*solve)(subject *, const kdl_pose *, double *), int count, score *total) {
    static double answers[BATCH][SINEW_MAX_DOF];
    double start = bench_thread_cpu();
    for (int pose = 0; pose < count; pose++)
        solve(s, &s->goals[pose], answers[pose]);
    total->seconds += bench_thread_cpu() - start;
    for (int pose = 0; pose < count; pose++)
        total->solved += kdl_error(s->kdl, answers[pose], &s->goals[pose]) <= tolerance;
}

/* The quickest on poses of its own. A failure costs all of its time, so that is also among the surest. */
static kdl_tuning tune_kdl(subject *s) {
    kdl_tuning best = {0};
    double least = INFINITY;
    draw_goals(s);
    for (size_t w = 0; w < SINEW_COUNT(kdl_weights); w++) {
        for (size_t i = 0; i < SINEW_COUNT(kdl_iterations); i++) {
            kdl_tuning tuning = {kdl_weights[w], kdl_iterations[i]};
            score trial = {0};
            kdl_tune(s->kdl, tuning, tolerance);
            /* It is given up once it cannot win. */
            run(s, solve_by_kdl, TUNING_POSES / 10, &trial);
            if (trial.seconds > least)
                continue;
            trial.seconds = 0;
            run(s, solve_by_kdl, TUNING_POSES, &trial);
            if (trial.seconds < least) {
                least = trial.seconds;
                best = tuning;
            }
        }
    }
    kdl_tune(s->kdl, best, tolerance);
    return best;
}

/* KDL gets the links as the file has them, and nothing from sinew's chain. */
static kdl_arm *make_kdl_arm(const sinew_rig *rig, int base, int tip) {
    kdl_arm *arm = kdl_new();
    for (int at = base + 1; at <= tip; at++) {
        if (at != tip && !sinew_rig_is_ancestor(rig, at, tip))
            continue;
        const sinew_robot_link *link = &rig->robot->links[at];
        const sinew_joint *joint = link->joint < 0 ? &(sinew_joint){0} : &rig->robot->joints[link->joint];
        kdl_motion motion = joint->type == SINEW_JOINT_PRISMATIC ? KDL_SLIDES : KDL_TURNS;
        kdl_pose origin;
        double axis[3];
        sinew_vec_store(link->origin.position, origin.position);
        sinew_quat_store(link->origin.rotation, origin.rotation);
        sinew_vec_store(joint->axis, axis);
        kdl_add_link(arm, &origin, link->joint < 0 ? KDL_FIXED : motion, axis, joint->lower, joint->upper);
    }
    return arm;
}

static void compare(subject *s, const char *name) {
    kdl_tuning tuning = tune_kdl(s);
    score ours = {0};
    score theirs = {0};
    for (int done = 0; done < POSES; done += BATCH) {
        draw_goals(s);
        run(s, solve_by_sinew, BATCH, &ours);
        run(s, solve_by_kdl, BATCH, &theirs);
    }
    char work[300];
    snprintf(work, sizeof work, "IK, %s", name);
    bench_report(&(bench_row){work, "µs", 1e6 * ours.seconds / POSES, "Orocos KDL", 1e6 * theirs.seconds / POSES},
                 "solves %.2f%%; KDL %.2f%%, at weight %g and %d iterations", 100.0 * ours.solved / POSES,
                 100.0 * theirs.solved / POSES, tuning.rotation_weight, tuning.iterations);
}

static void measure(const char *path, const char *name, const char *base_name, const char *tip_name) {
    sinew_error err;
    sinew_ref base = {base_name};
    sinew_ref tip = {tip_name};
    sinew_robot_chain chain;
    const sinew_rig *rig = sinew_rig_load_file(path, NULL, &err);
    if (!rig || !sinew_rig_resolve_bone(rig, &base, &err) || !sinew_rig_resolve_bone(rig, &tip, &err) ||
        !sinew_robot_chain_init(&chain, rig, base.index, tip.index, &err))
        bench_fail("%s", err.message);
    subject s = {.kdl = make_kdl_arm(rig, base.index, tip.index), .random = {1, 2, 3}};
    sinew_ik_init(&s.ik, &chain);
    for (int i = 0; i < chain.dof_count; i++)
        s.seed[i] = sinew_joint_middle(&rig->robot->joints[chain.dofs[i].joint]);
    compare(&s, name);
    kdl_free(s.kdl);
    sinew_rig_release(rig);
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fputs("usage: bench-ik FOLDER (of URDF files, with chains.tsv)\n", stderr);
        return 2;
    }
    measure(SINEW_BUILTIN "arm", SINEW_BUILTIN "arm", "base", "tool");

    char path[4096];
    snprintf(path, sizeof path, "%s/chains.tsv", argv[1]);
    FILE *list = fopen(path, "re");
    if (!list) {
        fprintf(stderr, "The other robots are skipped, as there is no %s\n", path);
        return 0;
    }
    char line[4096];
    for (bool is_heading = true; fgets(line, sizeof line, list); is_heading = false) {
        char words[3][256];
        if (is_heading || sscanf(line, "%255s %255s %255s", words[0], words[1], words[2]) != 3)
            continue;
        snprintf(path, sizeof path, "%s/%s", argv[1], words[0]);
        measure(path, words[0], words[1], words[2]);
    }
    fclose(list);
    return 0;
}
