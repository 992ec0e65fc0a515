#include "server/store/take_models.h"

#include <stdlib.h>
#include <string.h>

#include "server/store/parcel.h"
#include "server/world/rig_uses.h"

static const char *origin_of(const sinew_rig_use *use) {
    return use->origin ? use->origin->bytes.data : NULL;
}

static bool is_same_use(const sinew_rig_use *a, const sinew_rig_use *b) {
    return a->rig == b->rig && a->units == b->units &&
           (a->origin == b->origin || (a->origin && b->origin && strcmp(origin_of(a), origin_of(b)) == 0));
}

/* `count` if it is not there. */
static size_t find_use(const sinew_list *uses, const sinew_rig_use *use) {
    size_t place = 0;
    while (place < uses->count && !is_same_use(uses->items[place], use))
        place++;
    return place;
}

static size_t place_of_use(sinew_take_models *models, const sinew_rig_use *use) {
    size_t place = find_use(&models->uses, use);
    if (place == models->uses.count)
        sinew_rig_uses_add(&models->uses, use);
    return place;
}

static size_t place_of_ground(sinew_take_models *models, sinew_terrain *terrain) {
    size_t place = sinew_list_index(&models->grounds, terrain);
    if (place < models->grounds.count)
        return place;
    for (int i = 0; i < terrain->shape_count; i++) {
        if (terrain->models[i].rig)
            place_of_use(models, &terrain->models[i]);
    }
    sinew_list_add(&models->grounds, sinew_terrain_retain(terrain));
    return place;
}

/* NULL if the reader breaks. */
static const sinew_rig_use *read_place(sinew_packer *p, const sinew_take_models *models) {
    size_t place = (size_t)sinew_pack_whole(p, 0, SIZE_MAX);
    return sinew_pack_check(p, place < models->uses.count) ? models->uses.items[place] : NULL;
}

void sinew_take_pack_models(sinew_packer *p, sinew_take_models *models, sinew_command *command) {
    size_t count = sinew_pack_count(p, command->rigs.count);
    for (size_t i = 0; i < count; i++) {
        const sinew_rig_use *use = NULL;
        if (p->out)
            sinew_pack_whole(p, place_of_use(models, command->rigs.items[i]), SIZE_MAX);
        else if ((use = read_place(p, models)))
            sinew_rig_uses_add(&command->rigs, use);
    }
    size_t ground = p->out && command->terrain ? place_of_ground(models, command->terrain) + 1 : 0;
    ground = (size_t)sinew_pack_whole(p, ground, models->grounds.count);
    if (!p->out && ground > 0)
        command->terrain = sinew_terrain_retain(models->grounds.items[ground - 1]);
}

/* A rig that came before, with other units or another origin, is not packed again. */
void sinew_take_write_use(const sinew_take_models *models, size_t place, sinew_buffer *out) {
    const sinew_rig_use *use = models->uses.items[place];
    size_t first = 0;
    while (((const sinew_rig_use *)models->uses.items[first])->rig != use->rig)
        first++;
    sinew_packer p = {out};
    if (sinew_pack_bool(&p, first == place)) {
        sinew_parcel_pack(use, out);
        return;
    }
    sinew_pack_whole(&p, first, SIZE_MAX);
    sinew_pack_doubles(&p, &(double){use->units}, 1);
    sinew_pack_text(&p, origin_of(use));
}

static bool is_object(const char *text) {
    sinew_error unused;
    cJSON *json = sinew_json_parse(text, strlen(text), &unused);
    bool is = cJSON_IsObject(json);
    cJSON_Delete(json);
    return is;
}

static bool read_repeat(sinew_packer *p, const sinew_take_models *models, sinew_rig_use *use, sinew_error *err) {
    const sinew_rig_use *first = read_place(p, models);
    sinew_pack_doubles(p, &use->units, 1);
    char *origin = sinew_pack_text(p, NULL);
    if (first && sinew_pack_check(p, use->units >= 1e-6 && use->units <= 1e6 && (!origin || is_object(origin)))) {
        use->rig = sinew_rig_retain(first->rig);
        use->origin = origin ? sinew_blob_copy(origin, strlen(origin)) : NULL;
    }
    free(origin);
    return use->rig || sinew_fail(err, SINEW_ERROR_BAD_FILE, "it is malformed");
}

bool sinew_take_read_use(sinew_take_models *models, const char *bytes, size_t size, sinew_error *err) {
    sinew_packer p = sinew_packer_reading(bytes, size);
    sinew_rig_use use = {0};
    bool is_parcel = sinew_pack_bool(&p, false);
    if (!(is_parcel ? sinew_parcel_unpack(p.at, p.left, &use, err) : read_repeat(&p, models, &use, err)))
        return sinew_fail_in(err, "rig %zu", models->uses.count);
    sinew_rig_uses_add(&models->uses, &use);
    sinew_rig_use_release(&use);
    return true;
}

void sinew_take_write_ground(const sinew_take_models *models, size_t place, sinew_buffer *out) {
    const sinew_terrain *terrain = models->grounds.items[place];
    sinew_packer p = {out};
    sinew_pack_json(&p, terrain->json);
    for (int i = 0; i < terrain->shape_count; i++) {
        if (terrain->models[i].rig)
            sinew_pack_whole(&p, find_use(&models->uses, &terrain->models[i]), SIZE_MAX);
    }
}

/* A ground asks for its meshes' models in order, whatever it calls them. */
typedef struct mesh_source {
    sinew_packer *p;
    const sinew_take_models *models;
} mesh_source;

static const sinew_rig_use *find_mesh(void *user, const char *name, sinew_error *err) {
    const mesh_source *source = user;
    const sinew_rig_use *use = read_place(source->p, source->models);
    if (!use)
        sinew_error_set(err, SINEW_ERROR_BAD_FILE, "the take lacks the model \"%.200s\"", name);
    return use;
}

static bool load_mesh(void *user, const char *path, sinew_rig_use *use, sinew_error *err) {
    const sinew_rig_use *found = find_mesh(user, path, err);
    if (found)
        *use = sinew_rig_use_retain(found);
    return found != NULL;
}

bool sinew_take_read_ground(sinew_take_models *models, const char *bytes, size_t size, sinew_error *err) {
    sinew_packer p = sinew_packer_reading(bytes, size);
    cJSON *json = sinew_pack_json(&p, NULL);
    if (!json)
        return sinew_fail(err, SINEW_ERROR_BAD_FILE, "ground %zu is malformed", models->grounds.count);
    sinew_rig_finder finder = {find_mesh, &(mesh_source){&p, models}, load_mesh};
    sinew_terrain *terrain = sinew_terrain_build((sinew_terrain_order){json}, &finder, err);
    cJSON_Delete(json);
    if (terrain)
        sinew_list_add(&models->grounds, terrain);
    return terrain != NULL;
}

void sinew_take_models_catch_up(sinew_take_models *copy, const sinew_take_models *models) {
    while (copy->uses.count < models->uses.count)
        sinew_rig_uses_add(&copy->uses, models->uses.items[copy->uses.count]);
    while (copy->grounds.count < models->grounds.count)
        sinew_list_add(&copy->grounds, sinew_terrain_retain(models->grounds.items[copy->grounds.count]));
}

void sinew_take_models_free(sinew_take_models *models) {
    sinew_rig_uses_free(&models->uses);
    for (size_t i = 0; i < models->grounds.count; i++)
        sinew_terrain_release(models->grounds.items[i]);
    sinew_list_free(&models->grounds);
}
