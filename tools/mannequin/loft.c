#include "tools/mannequin/loft.h"

static vec3s in_own_axes(const loft *shape, vec3s at) {
    vec3s offset = glms_vec3_sub(at, shape->origin);
    return point(glms_vec3_dot(offset, shape->across), glms_vec3_dot(offset, shape->along),
                 glms_vec3_dot(offset, shape->front));
}

static vec3s ring_centre(const loft_ring *ring, const skeleton *rig) {
    return frame_point(rig->bones[ring->bone].rest, ring->centre);
}

static float slope_from(const curve_key *key) {
    return (key[1].value - key->value) / (key[1].at - key->at);
}

/* Under the domes a profile runs on and levels out, so that they join without a crease. */
static float profile_at(const loft *shape, const curve *profile, float along) {
    float before = shape->domes[0] * tanhf(glm_min(along, 0) / shape->domes[0]);
    float after = shape->domes[1] * tanhf(glm_max(along - shape->length, 0) / shape->domes[1]);
    return curve_at(profile, along) + before * profile->start_slope + after * profile->end_slope;
}

static void sample_sections(loft *shape, const curve profiles[4]) {
    shape->low = point(0, -shape->domes[0], 0);
    shape->high = point(0, shape->length + shape->domes[1], 0);
    for (int i = 0; i < LOFT_SAMPLES; i++) {
        float along = glm_lerp(shape->low.y, shape->high.y, (float)i / (LOFT_SAMPLES - 1));
        vec4s *section = &shape->sections[i];
        for (int k = 0; k < 4; k++)
            section->raw[k] = profile_at(shape, &profiles[k], along);
        shape->low = glms_vec3_minv(shape->low, point(section->x - section->z, 0, section->y - section->w));
        shape->high = glms_vec3_maxv(shape->high, point(section->x + section->z, 0, section->y + section->w));
    }
}

void loft_build(loft *shape, const loft_plan *plan, const skeleton *rig) {
    int count = 0;
    while (count < CURVE_MAX_KEYS && plan->rings[count].width > 0)
        count++;
    vec3s first = ring_centre(&plan->rings[0], rig);
    frame space =
        frame_compose(rig->bones[plan->rings[0].bone].rest, (frame){rotation_along(plan->along, plan->front)});
    *shape = (loft){
        .origin = first,
        .across = frame_direction(space, AXIS_X),
        .along = frame_direction(space, AXIS_Y),
        .front = frame_direction(space, AXIS_Z),
        .domes = {plan->domes[0], plan->domes[1]},
        .squareness = plan->squareness,
    };
    shape->length = in_own_axes(shape, ring_centre(&plan->rings[count - 1], rig)).y;

    curve profiles[4] = {0};
    for (int k = 0; k < 4; k++) {
        curve *profile = &profiles[k];
        for (int i = 0; i < count; i++) {
            const loft_ring *ring = &plan->rings[i];
            vec3s centre = in_own_axes(shape, ring_centre(ring, rig));
            vec4s section = {{centre.x, centre.z, ring->width, ring->depth}};
            profile->keys[profile->count++] = (curve_key){centre.y, section.raw[k]};
        }
        profile->start_slope = slope_from(&profile->keys[0]);
        profile->end_slope = slope_from(&profile->keys[count - 2]);
    }
    sample_sections(shape, profiles);
}

static vec4s section_at(const loft *shape, float along) {
    float place = glm_clamp_zo((along - shape->low.y) / (shape->high.y - shape->low.y)) * (LOFT_SAMPLES - 1);
    int index = (int)glm_min(place, LOFT_SAMPLES - 2);
    return glms_vec4_lerp(shape->sections[index], shape->sections[index + 1], place - (float)index);
}

float loft_distance(const loft *shape, vec3s at, float enough) {
    vec3s own = in_own_axes(shape, at);
    float outside = glms_vec3_max(glms_vec3_maxv(glms_vec3_sub(shape->low, own), glms_vec3_sub(own, shape->high)));
    if (outside > 0 && outside > enough)
        return outside;

    /* In units of the radii the surface is a unit sphere; the gradient there scales the distance back. */
    vec4s section = section_at(shape, own.y);
    vec3s radii = point(section.z, shape->domes[own.y > 0], section.w);
    vec3s offset = point(own.x - section.x, own.y - glm_clamp(own.y, 0, shape->length), own.z - section.y);
    vec3s unit = glms_vec3_div(offset, radii);
    float oval = glms_vec3_norm(unit);
    if (oval < 1e-6f)
        return -glms_vec3_min(radii);
    vec3s squares = glms_vec3_mul(unit, unit);
    float box = sqrtf(sqrtf(squares.x * squares.x + squares.z * squares.z) + squares.y);
    return (glm_lerp(oval, box, shape->squareness) - 1) * oval / glms_vec3_norm(glms_vec3_div(unit, radii));
}
