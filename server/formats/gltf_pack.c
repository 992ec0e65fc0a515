/* Packs a model's buffers and images into one GLB with no URI, so that a viewer fetches one file and nothing else. */
#include <stdlib.h>
#include <string.h>

#include "server/formats/gltf_document.h"
#include "server/formats/image.h"
#include "server/formats/limits.h"

/* A PNG of one white pixel. It stands in for an image that cannot be read, so that no index changes. */
static const unsigned char blank_image[] = {
    0x89, 0x50, 0x4E, 0x47, 0x0D, 0x0A, 0x1A, 0x0A, 0x00, 0x00, 0x00, 0x0D, 0x49, 0x48, 0x44, 0x52, 0x00,
    0x00, 0x00, 0x01, 0x00, 0x00, 0x00, 0x01, 0x08, 0x00, 0x00, 0x00, 0x00, 0x3A, 0x7E, 0x9B, 0x55, 0x00,
    0x00, 0x00, 0x0A, 0x49, 0x44, 0x41, 0x54, 0x78, 0x9C, 0x63, 0xF8, 0x0F, 0x00, 0x01, 0x01, 0x01, 0x00,
    0xB1, 0x38, 0xF6, 0x14, 0x00, 0x00, 0x00, 0x00, 0x49, 0x45, 0x4E, 0x44, 0xAE, 0x42, 0x60, 0x82,
};

typedef struct range {
    size_t start;
    size_t size;
} range;

typedef struct packer {
    sinew_buffer binary;
    range *resources; /* where each is in `binary`; empty until it is */
    range blank;
    size_t *buffer_starts;
    cJSON *views;
    int view_count;
    int image_count;
    bool *image_is_lost;
    int texture_count;
    bool *texture_is_lost;
} packer;

/* The range starts where any component is aligned. */
static range append(packer *p, const void *bytes, size_t size) {
    sinew_buffer_add(&p->binary, "\0\0\0", -p->binary.size % 4);
    sinew_buffer_add(&p->binary, bytes, size);
    return (range){p->binary.size - size, size};
}

/* Once, however often it is used. */
static range append_resource(packer *p, const sinew_resource *resource) {
    range *place = &p->resources[resource->index];
    if (place->size == 0)
        *place = append(p, resource->bytes.data, resource->bytes.size);
    return *place;
}

/* Removes every member called `key`: JSON can repeat one, and a browser would take the last. */
static void remove_member(cJSON *object, const char *key) {
    cJSON *next = NULL;
    for (cJSON *member = object->child; member; member = next) {
        next = member->next;
        if (strcmp(member->string, key) == 0)
            cJSON_Delete(cJSON_DetachItemViaPointer(object, member));
    }
}

static void set_number(cJSON *object, const char *key, size_t value) {
    remove_member(object, key);
    cJSON_AddNumberToObject(object, key, (double)value);
}

static bool move_range(sinew_gltf *gltf, const packer *p, cJSON *json) {
    int buffer = 0;
    size_t offset = 0;
    if (!sinew_gltf_index(gltf, json, "buffer", gltf->buffer_count, &buffer) ||
        !sinew_gltf_optional_size(gltf, json, "byteOffset", &offset))
        return false;
    set_number(json, "buffer", 0);
    set_number(json, "byteOffset", p->buffer_starts[buffer] + offset);
    return true;
}

/* A compressed view is packed as it was decoded, so that whoever reads the model needs no decoder. */
static void store_decoded(packer *p, cJSON *view, sinew_span bytes) {
    set_number(view, "buffer", 0);
    set_number(view, "byteOffset", append(p, bytes.data, bytes.size).start);
    remove_member(view, "extensions");
}

static void unlist_meshopt(cJSON *json, const char *key) {
    cJSON *names = sinew_gltf_get(json, key);
    cJSON *next = NULL;
    for (cJSON *name = names ? names->child : NULL; name; name = next) {
        next = name->next;
        if (cJSON_IsString(name) && strcmp(name->valuestring, SINEW_GLTF_MESHOPT) == 0)
            cJSON_Delete(cJSON_DetachItemViaPointer(names, name));
    }
    if (names && !names->child)
        remove_member(json, key);
}

static bool move_view(sinew_gltf *gltf, cJSON *view, int index, void *context) {
    if (gltf->views[index].is_decoded) {
        store_decoded(context, view, gltf->views[index].bytes);
        return true;
    }
    /* A copy of the view in some other, optional compression has a range of its own. */
    const cJSON *extensions = sinew_gltf_get(view, "extensions");
    cJSON *extension = NULL;
    cJSON_ArrayForEach(extension, extensions) {
        if (sinew_gltf_get(extension, "buffer") && !move_range(gltf, context, extension))
            return false;
    }
    return move_range(gltf, context, view);
}

static void embed_image(packer *p, cJSON *image, range place, const char *mime_type) {
    cJSON *view = cJSON_CreateObject();
    set_number(view, "buffer", 0);
    set_number(view, "byteOffset", place.start);
    set_number(view, "byteLength", place.size);
    cJSON_AddItemToArray(p->views, view);
    set_number(image, "bufferView", (size_t)p->view_count++);
    remove_member(image, "mimeType");
    cJSON_AddStringToObject(image, "mimeType", mime_type);
}

static bool pack_image(sinew_gltf *gltf, cJSON *image, int index, void *context) {
    packer *p = context;
    if (!sinew_gltf_get(image, "bufferView")) {
        sinew_error cause;
        const sinew_resource *resource = sinew_uri_read(gltf->origin, sinew_gltf_text(image, "uri"), &cause);
        const char *mime_type =
            resource ? sinew_image_type((sinew_span){resource->bytes.data, resource->bytes.size}) : NULL;
        if (resource && !mime_type) {
            sinew_error_set(&cause, SINEW_ERROR_BAD_FILE, "it is no image that a browser shows");
            if (resource->path)
                sinew_error_prefix(&cause, "\"%s\"", sinew_gltf_text(image, "uri"));
        }
        if (mime_type) {
            embed_image(p, image, append_resource(p, resource), mime_type);
        } else {
            sinew_gltf_warn(gltf, "images[%d] is left out: %s", index, cause.message);
            if (p->blank.size == 0)
                p->blank = append(p, blank_image, sizeof blank_image);
            embed_image(p, image, p->blank, "image/png");
            p->image_is_lost[index] = true;
        }
    }
    remove_member(image, "uri");
    return true;
}

/* Whether the member `key` is the index of a thing marked in `is_lost`. */
static bool refers_to_lost(const cJSON *object, const char *key, const bool *is_lost, int count) {
    const cJSON *index = sinew_json_get(object, key);
    return cJSON_IsNumber(index) && index->valueint >= 0 && index->valueint < count && is_lost[index->valueint];
}

static bool mark_texture(sinew_gltf *gltf, cJSON *texture, int index, void *context) {
    (void)gltf;
    packer *p = context;
    p->texture_is_lost[index] = refers_to_lost(texture, "source", p->image_is_lost, p->image_count);
    return true;
}

/* A blank normal or emissive map would spoil a material, so it stops using the texture instead. */
static void drop_lost_textures(const packer *p, cJSON *object) {
    cJSON *next = NULL;
    for (cJSON *member = cJSON_IsObject(object) ? object->child : NULL; member; member = next) {
        next = member->next;
        if (strstr(member->string, "Texture") && refers_to_lost(member, "index", p->texture_is_lost, p->texture_count))
            cJSON_Delete(cJSON_DetachItemViaPointer(object, member));
    }
}

static bool mend_material(sinew_gltf *gltf, cJSON *material, int index, void *context) {
    (void)gltf;
    (void)index;
    drop_lost_textures(context, material);
    drop_lost_textures(context, sinew_gltf_get(material, "pbrMetallicRoughness"));
    const cJSON *extensions = sinew_gltf_get(material, "extensions");
    cJSON *extension = NULL;
    cJSON_ArrayForEach(extension, extensions) {
        drop_lost_textures(context, extension);
    }
    return true;
}

static bool gather(sinew_gltf *gltf, packer *p) {
    cJSON *json = gltf->json;
    for (int i = 0; i < gltf->buffer_count; i++) {
        const sinew_gltf_buffer *buffer = &gltf->buffers[i];
        range place =
            buffer->resource ? append_resource(p, buffer->resource) : append(p, buffer->bytes.data, buffer->bytes.size);
        p->buffer_starts[i] = place.start;
    }
    if (p->view_count == 0) {
        remove_member(json, "bufferViews");
        p->views = cJSON_AddArrayToObject(json, "bufferViews");
    }
    if (!sinew_gltf_each(gltf, json, "bufferViews", move_view, p) ||
        !sinew_gltf_each(gltf, json, "images", pack_image, p) ||
        !sinew_gltf_each(gltf, json, "textures", mark_texture, p) ||
        !sinew_gltf_each(gltf, json, "materials", mend_material, p))
        return false;

    unlist_meshopt(json, "extensionsUsed");
    unlist_meshopt(json, "extensionsRequired");
    /* glTF allows no empty array. */
    if (p->view_count == 0)
        remove_member(json, "bufferViews");
    remove_member(json, "buffers");
    if (p->binary.size > 0) {
        cJSON *buffer = cJSON_CreateObject();
        set_number(buffer, "byteLength", p->binary.size);
        cJSON_AddItemToArray(cJSON_AddArrayToObject(json, "buffers"), buffer);
    }
    return true;
}

static bool write_model(sinew_gltf *gltf, const packer *p) {
    char *text = cJSON_PrintUnformatted(gltf->json);
    if (!text)
        return sinew_fail(gltf->err, SINEW_ERROR_LIMIT, "the JSON is too large to pack for viewers");
    sinew_glb glb = {.json = {text, strlen(text)}, .binary = {p->binary.data, p->binary.size}};
    gltf->source->model = sinew_blob_new();
    sinew_glb_write(&glb, &gltf->source->model->bytes);
    cJSON_free(text);
    return true;
}

bool sinew_gltf_pack(sinew_gltf *gltf) {
    packer p = {
        .views = sinew_gltf_get(gltf->json, "bufferViews"),
        .view_count = gltf->view_count,
        .image_count = sinew_gltf_count(gltf->json, "images"),
        .texture_count = sinew_gltf_count(gltf->json, "textures"),
    };
    if (p.image_count > SINEW_MAX_PACKED_IMAGES)
        return sinew_fail(gltf->err, SINEW_ERROR_LIMIT, "it has %d images; the limit is %d", p.image_count,
                          SINEW_MAX_PACKED_IMAGES);
    /* Those that have been read, and at most one more for each image. */
    size_t most_resources = gltf->origin->resources.count + (size_t)p.image_count;
    p.resources = sinew_arena_alloc(&gltf->scratch, most_resources, sizeof *p.resources);
    p.buffer_starts = sinew_arena_alloc(&gltf->scratch, gltf->buffer_count, sizeof *p.buffer_starts);
    p.image_is_lost = sinew_arena_alloc(&gltf->scratch, p.image_count, sizeof *p.image_is_lost);
    p.texture_is_lost = sinew_arena_alloc(&gltf->scratch, p.texture_count, sizeof *p.texture_is_lost);
    bool ok = gather(gltf, &p) && write_model(gltf, &p);
    sinew_buffer_free(&p.binary);
    return ok;
}
