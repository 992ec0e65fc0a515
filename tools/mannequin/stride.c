#include "tools/mannequin/stride.h"

/* The back of the heel, as the wheel that it rolls on: its radius, and how far its centre is behind the ankle. */
static const float HEEL_RADIUS = 0.02f;
static const float HEEL_BEHIND = 0.042f;

/* The left leg as the swing steers it. The angles are those of a swing_key. */
enum {
    LEG_THIGH,
    LEG_KNEE,
    LEG_ANKLE,
    LEG_TOES,
    LEG_TRACK,
    LEG_VALUES
};

typedef struct leg_state {
    float values[LEG_VALUES];
} leg_state;

static float stance_pitch(const stride *step, float phase) {
    if (phase < step->flat)
        return step->landing_pitch * powf(1 - phase / step->flat, 2);
    float risen = glm_max(phase - step->heel_off, 0) / (step->toe_off - step->heel_off);
    return step->leaving_pitch * powf(risen, step->push);
}

static foot_pose stance_foot(const stride *step, const skeleton *rig, float phase) {
    vec3s ankle = rig->bones[BONE_FOOT].rest.origin;
    float pitch = stance_pitch(step, phase);

    /* From the ankle of the flat foot: the heel's wheel while the toes are up, and the ball while the heel is. */
    vec3s pivot = pitch < 0 ? point(0, HEEL_RADIUS - ankle.y, -HEEL_BEHIND)
                            : glms_vec3_sub(rig->bones[BONE_TOES].rest.origin, ankle);
    vec3s offset = glms_vec3_sub(pivot, glms_quat_rotatev(rotation_about(AXIS_X, pitch), pivot));
    offset.z += HEEL_RADIUS * glm_rad(glm_min(pitch, 0));

    frame flat = {rotation_about(AXIS_Y, step->toe_out),
                  point(step->track, ankle.y, step->landing - step->length * phase)};
    return (foot_pose){frame_point(flat, offset), pitch, step->toe_out, glm_max(pitch, 0)};
}

static vec3s hip_at(const stride *step, const skeleton *rig, float phase) {
    pose figure = pose_at_rest(rig);
    step->move_hips(&figure, phase);
    return pose_in_model(&figure, BONE_UPPER_LEG).origin;
}

/* Thigh and shin are of one length, so the line from hip to ankle halves the knee's bend. */
static leg_state stance_state(const stride *step, const skeleton *rig, float phase) {
    foot_pose foot = stance_foot(step, rig, phase);
    vec3s line = glms_vec3_sub(foot.ankle, hip_at(step, rig, phase));
    float knee = knee_for_reach(rig, glms_vec3_norm(line));
    float thigh = glm_deg(atan2f(line.z, -line.y)) + knee / 2;
    return (leg_state){{thigh, knee, foot.pitch + thigh - knee, foot.toes, foot.ankle.x}};
}

static leg_state swing_state(const stride *step, const skeleton *rig, float phase) {
    const float instant = 0.002f;
    leg_state leaving = stance_state(step, rig, step->toe_off);
    leg_state before_leaving = stance_state(step, rig, step->toe_off - instant);
    leg_state landing = stance_state(step, rig, 0);
    leg_state after_landing = stance_state(step, rig, instant);

    leg_state state;
    for (int v = 0; v < LEG_VALUES; v++) {
        curve path = {
            .count = 1,
            .keys = {{step->toe_off, leaving.values[v]}},
            .start_slope = (leaving.values[v] - before_leaving.values[v]) / instant,
            .end_slope = (after_landing.values[v] - landing.values[v]) / instant,
        };
        for (int k = 0; k < SWING_KEYS && v <= LEG_ANKLE; k++) {
            const swing_key *key = &step->swing[k];
            leg_state keyed = {{key->thigh, key->knee, key->ankle}};
            path.keys[path.count++] = (curve_key){key->phase, keyed.values[v]};
        }
        path.keys[path.count++] = (curve_key){1, landing.values[v]};
        state.values[v] = curve_at(&path, phase);
    }
    /* Unloaded, the toes spring straight. */
    state.values[LEG_TOES] = leaving.values[LEG_TOES] * ease(step->toe_off + 0.22f, step->toe_off, phase);
    return state;
}

static foot_pose swing_foot(const stride *step, const skeleton *rig, float phase) {
    leg_state state = swing_state(step, rig, phase);
    const float *leg = state.values;
    vec3s hip = hip_at(step, rig, phase);
    float reach = reach_for_knee(rig, leg[LEG_KNEE]);
    float aside = leg[LEG_TRACK] - hip.x;
    float drop = sqrtf(reach * reach - aside * aside);
    float forward = glm_rad(leg[LEG_THIGH] - leg[LEG_KNEE] / 2);
    vec3s ankle = glms_vec3_add(hip, point(aside, -drop * cosf(forward), drop * sinf(forward)));
    return (foot_pose){ankle, leg[LEG_ANKLE] - leg[LEG_THIGH] + leg[LEG_KNEE], step->toe_out, leg[LEG_TOES]};
}

void stride_pose(const stride *step, pose *figure, float phase) {
    step->move_hips(figure, phase);
    for (body_side side = SIDE_LEFT; side <= SIDE_RIGHT; side++) {
        float own = side == SIDE_LEFT ? phase : fmodf(phase + 0.5f, 1);
        foot_pose foot =
            own <= step->toe_off ? stance_foot(step, figure->rig, own) : swing_foot(step, figure->rig, own);
        foot.ankle.x *= side_sign(side);
        pose_leg(figure, side, foot);
    }
}
