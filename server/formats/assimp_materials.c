/* Materials, from the Phong kind that these formats have. A texture that is a file keeps the path that the model gives,
 * as a URI, for the server to look for. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/memory.h"
#include "server/formats/assimp_scene.h"
#include "server/formats/image.h"

typedef struct painter {
    sinew_assimp_scene *s;
    const struct aiMaterial *material;
    sinew_list paths; /* of the textures so far, owned */
    bool is_textured;
} painter;

/* Leaves `values` alone if the material lacks the key. */
static void read_floats(const painter *p, const char *key, unsigned type, unsigned index, float *values,
                        unsigned count) {
    p->s->library->material_floats(p->material, key, type, index, values, &count);
}

static float share(float value) {
    return value > 0 ? fminf(value, 1) : 0;
}

static bool find_path(const painter *p, enum aiTextureType type, struct aiString *path) {
    return p->s->library->material_text(p->material, AI_MATKEY_TEXTURE(type, 0), path) == aiReturn_SUCCESS &&
           path->length > 0;
}

static const char *base_name(const char *path) {
    const char *name = path;
    for (const char *at = path; *at; at++)
        if (*at == '/' || *at == '\\')
            name = at + 1;
    return name;
}

static const struct aiTexture *find_embedded(const struct aiScene *scene, const char *path) {
    if (path[0] == '*') {
        unsigned long index = strtoul(path + 1, NULL, 10);
        return index < scene->mNumTextures ? scene->mTextures[index] : NULL;
    }
    const struct aiTexture *namesake = NULL;
    for (unsigned i = 0; i < scene->mNumTextures; i++) {
        const char *own = scene->mTextures[i]->mFilename.data;
        if (strcmp(own, path) == 0)
            return scene->mTextures[i];
        if (!namesake && strcmp(base_name(own), base_name(path)) == 0)
            namesake = scene->mTextures[i];
    }
    return namesake;
}

static bool add_image(sinew_assimp_scene *s, const char *path) {
    const struct aiTexture *embedded = find_embedded(s->scene, path);
    if (!embedded) {
        cJSON_AddStringToObject(sinew_glb_append(s->glb.json, "images"), "uri", path);
        return true;
    }
    /* With no height, the width counts the bytes of an image file. */
    sinew_span bytes = {(const char *)embedded->pcData, embedded->mHeight == 0 ? embedded->mWidth : 0};
    const char *type = sinew_image_type(bytes);
    if (!type) {
        fprintf(stderr, "the texture \"%s\" is left out: it is no image that a browser shows\n", path);
        return false;
    }
    cJSON *image = sinew_glb_append(s->glb.json, "images");
    cJSON_AddNumberToObject(image, "bufferView", sinew_glb_add_view(&s->glb, bytes));
    cJSON_AddStringToObject(image, "mimeType", type);
    return true;
}

/* Whether the material has a texture of that type. */
static bool add_texture(painter *p, enum aiTextureType type, cJSON *to, const char *key) {
    struct aiString path;
    if (!find_path(p, type, &path))
        return false;
    size_t index = 0;
    while (index < p->paths.count && strcmp(p->paths.items[index], path.data) != 0)
        index++;
    if (index == p->paths.count) {
        if (!add_image(p->s, path.data))
            return false;
        cJSON_AddNumberToObject(sinew_glb_append(p->s->glb.json, "textures"), "source", (double)index);
        sinew_list_add(&p->paths, sinew_copy_text(path.data));
    }
    cJSON_AddNumberToObject(cJSON_AddObjectToObject(to, key), "index", (double)index);
    p->is_textured = true;
    return true;
}

static void add_colour(painter *p, cJSON *json, cJSON *surface) {
    float colour[4] = {0.8f, 0.8f, 0.8f, 1};
    /* In these formats a texture replaces the colour, and does not multiply it. */
    if (add_texture(p, aiTextureType_DIFFUSE, surface, "baseColorTexture") ||
        add_texture(p, aiTextureType_BASE_COLOR, surface, "baseColorTexture"))
        glm_vec3_one(colour);
    else
        read_floats(p, AI_MATKEY_COLOR_DIFFUSE, colour, 3);
    read_floats(p, AI_MATKEY_OPACITY, &colour[3], 1);
    for (int i = 0; i < 4; i++)
        colour[i] = share(colour[i]);
    /* Exporters disagree on which way transparency runs, and nobody means a mesh to be invisible. */
    if (colour[3] == 0)
        colour[3] = 1;
    sinew_glb_add_floats(surface, "baseColorFactor", colour, 4);

    struct aiString cut_out;
    if (colour[3] < 1)
        cJSON_AddStringToObject(json, "alphaMode", "BLEND");
    else if (find_path(p, aiTextureType_OPACITY, &cut_out))
        cJSON_AddStringToObject(json, "alphaMode", "MASK");
}

static void add_gloss(const painter *p, cJSON *surface) {
    float shininess = 0;
    float metallic = 0;
    read_floats(p, AI_MATKEY_SHININESS, &shininess, 1);
    read_floats(p, AI_MATKEY_METALLIC_FACTOR, &metallic, 1);
    /* The roughness whose highlight is as wide as that of Blinn and Phong's exponent. */
    float roughness = shininess > 0 ? powf(2 / (shininess + 2), 0.25f) : 1;
    cJSON_AddNumberToObject(surface, "metallicFactor", share(metallic));
    cJSON_AddNumberToObject(surface, "roughnessFactor", share(roughness));
}

static void add_glow(painter *p, cJSON *json) {
    float glow[3] = {0, 0, 0};
    if (add_texture(p, aiTextureType_EMISSIVE, json, "emissiveTexture"))
        glm_vec3_one(glow);
    else
        read_floats(p, AI_MATKEY_COLOR_EMISSIVE, glow, 3);
    for (int i = 0; i < 3; i++)
        glow[i] = share(glow[i]);
    sinew_glb_add_floats(json, "emissiveFactor", glow, 3);
}

void sinew_assimp_write_materials(sinew_assimp_scene *s) {
    painter p = {.s = s};
    s->is_textured = sinew_alloc(s->scene->mNumMaterials, sizeof *s->is_textured);
    for (unsigned i = 0; i < s->scene->mNumMaterials && s->scene->mNumMeshes > 0; i++) {
        p.material = s->scene->mMaterials[i];
        p.is_textured = false;
        cJSON *json = sinew_glb_append(s->glb.json, "materials");
        struct aiString name;
        if (s->library->material_text(p.material, AI_MATKEY_NAME, &name) == aiReturn_SUCCESS)
            cJSON_AddStringToObject(json, "name", name.data);
        cJSON *surface = cJSON_AddObjectToObject(json, "pbrMetallicRoughness");
        add_colour(&p, json, surface);
        add_gloss(&p, surface);
        add_glow(&p, json);
        add_texture(&p, aiTextureType_NORMALS, json, "normalTexture");
        /* As the programs that these files come from draw them. */
        cJSON_AddTrueToObject(json, "doubleSided");
        s->is_textured[i] = p.is_textured;
    }
    sinew_list_free_all(&p.paths);
}
