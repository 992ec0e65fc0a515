/* rig.solve. A pose out of reach takes milliseconds, so it runs on the pool. */
#include <stdlib.h>

#include "protocol/memory.h"
#include "server/api/access_rigs.h"
#include "server/api/ik_question.h"
#include "server/api/pool_call.h"

typedef struct solve_args {
    const char *rig;
    sinew_ref tip;
    sinew_ref base;
    double position[3];
    double rotation[4];
    const cJSON *seed;
} solve_args;

static const sinew_param solve_params[] = {
    {SINEW_FIELD(solve_args, rig), SINEW_NAME, SINEW_REQUIRED, "A robot's rig, by name or hash."},
    {SINEW_FIELD(solve_args, tip), SINEW_BONE, SINEW_REQUIRED, "The link to place."},
    SINEW_IK_QUESTION_ROWS(solve_args),
    {SINEW_FIELD(solve_args, base), SINEW_BONE, SINEW_OPTIONAL,
     "A link above the tip, or fixed to one. By default the root."},
    {0},
};

typedef struct solve_job {
    const sinew_rig *rig; /* held, as its name may be freed meanwhile */
    const solve_args *args;
    const cJSON *question;
    cJSON *answer;
} solve_job;

static bool work(void *user, sinew_error *err) {
    solve_job *job = user;
    sinew_ik ik;
    if (sinew_ik_init_between(&ik, job->rig, job->args->base, job->args->tip, err))
        job->answer = sinew_ik_ask(&ik, job->rig, job->question, solve_params, err);
    return job->answer != NULL;
}

static bool finish(sinew_call *call, void *user, sinew_error *err) {
    (void)err;
    solve_job *job = user;
    call->result = job->answer;
    job->answer = NULL;
    return true;
}

static void free_job(void *user) {
    solve_job *job = user;
    cJSON_Delete(job->answer);
    sinew_rig_release(job->rig);
    free(job);
}

static bool solve(sinew_call *call, sinew_error *err) {
    static const sinew_pool_steps steps = {work, finish, free_job};
    const solve_args *args = call->args;
    const sinew_named_rig *named = sinew_client_find_rig(call->client, args->rig, err);
    if (!named)
        return false;
    solve_job *job = sinew_alloc(1, sizeof *job);
    *job = (solve_job){sinew_rig_retain(named->use.rig), args, call->request->params};
    sinew_call_on_pool(call, &steps, job);
    return true;
}

const sinew_server_method sinew_rig_solve_methods[] = {
    {{"rig.solve", "Finds joints that put a robot's tip at a pose. It moves nothing.",
      "`{solved, joints, position_error, rotation_error}`", SINEW_SCOPE_SERVER, SINEW_ROLE_PLAY, SINEW_TAKES(solve)},
     solve},
    {{0}},
};
