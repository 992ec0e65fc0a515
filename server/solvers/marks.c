#include "server/solvers/marks.h"

static const char *const role_names[] = {"obstacle", "enclosure", "clearance"};

cJSON *sinew_marks_add(sinew_marks *marks, sinew_mark_list *list) {
    if (!list->items)
        return NULL;
    if (list->count == SINEW_MAX_MARKS) {
        marks->truncated = true;
        return NULL;
    }
    cJSON *mark = cJSON_CreateObject();
    cJSON_AddItemToArray(list->items, mark);
    list->count++;
    if (marks->solver)
        cJSON_AddStringToObject(mark, "solver", marks->solver);
    return mark;
}

void sinew_mark_set_vec(cJSON *mark, const char *key, sinew_vec value) {
    if (mark)
        cJSON_AddItemToObject(mark, key, cJSON_CreateDoubleArray((const double[]){value.x, value.y, value.z}, 3));
}

void sinew_mark_set_quat(cJSON *mark, const char *key, sinew_quat value) {
    double parts[4];
    sinew_quat_store(value, parts);
    if (mark)
        cJSON_AddItemToObject(mark, key, cJSON_CreateDoubleArray(parts, 4));
}

static void set_spot(cJSON *mark, const char *key, sinew_spot spot) {
    cJSON *json = cJSON_AddObjectToObject(mark, key);
    cJSON_AddItemToObject(json, "bone", spot.bone < 0 ? cJSON_CreateNull() : cJSON_CreateNumber(spot.bone));
    sinew_mark_set_vec(json, "at", spot.at);
}

static cJSON *add_collider(sinew_marks *marks, const char *type, sinew_mark_role role) {
    cJSON *mark = sinew_marks_add(marks, &marks->colliders);
    if (mark) {
        cJSON_AddStringToObject(mark, "type", type);
        cJSON_AddStringToObject(mark, "role", role_names[role]);
    }
    return mark;
}

void sinew_mark_capsule(sinew_marks *marks, sinew_mark_role role, sinew_spot start, sinew_spot end, double radius) {
    bool is_sphere = start.bone == end.bone && sinew_vec_distance(start.at, end.at) == 0;
    cJSON *mark = add_collider(marks, is_sphere ? "sphere" : "capsule", role);
    if (!mark)
        return;
    set_spot(mark, is_sphere ? "center" : "start", start);
    if (!is_sphere)
        set_spot(mark, "end", end);
    cJSON_AddNumberToObject(mark, "radius", radius);
}

void sinew_mark_plane(sinew_marks *marks, sinew_spot point, sinew_vec normal) {
    cJSON *mark = add_collider(marks, "plane", SINEW_MARK_OBSTACLE);
    if (!mark)
        return;
    set_spot(mark, "point", point);
    sinew_mark_set_vec(mark, "normal", normal);
}
