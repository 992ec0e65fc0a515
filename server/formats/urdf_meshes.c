/* Reads a robot's meshes, and the files that they name, so that they can be served without the disk.
 *
 * Mesh N is called "N/_/_/_/mesh.dae". What it names is called as a browser would resolve it from there, so the blank
 * folders leave room for "../textures/skin.png". */
#include <stdlib.h>
#include <string.h>

#include "server/formats/file.h"
#include "server/formats/limits.h"
#include "server/formats/mesh_paths.h"
#include "server/formats/mesh_references.h"
#include "server/formats/path.h"
#include "server/formats/urdf_document.h"

/* What has been read from one real path. */
typedef struct content {
    sinew_blob *bytes;           /* held */
    const sinew_mesh_kind *mesh; /* what its bytes show it to be, or NULL */
    sinew_digest hash;
    sinew_list references;
} content;

typedef struct loader {
    sinew_urdf *urdf;
    sinew_map meshes;   /* from a filename to the first visual that has it */
    sinew_map contents; /* from a real path */
    sinew_list owned;   /* the same */
    int looks;          /* for files so far */
    int missing_count;
    sinew_error first_miss;
} loader;

static void note_miss(loader *l, const char *filename, const sinew_error *why) {
    if (l->missing_count++ > 0)
        return;
    l->first_miss = *why;
    sinew_error_prefix(&l->first_miss, "\"%.200s\"", filename);
}

static bool may_look(loader *l, sinew_error *err) {
    return ++l->looks <= SINEW_MAX_MESH_FILES ||
           sinew_fail(err, SINEW_ERROR_LIMIT, "a robot may name %d files", SINEW_MAX_MESH_FILES);
}

static const content *read_content(loader *l, const char *real, sinew_error *err) {
    content *known = sinew_map_get(&l->contents, real);
    if (known)
        return known;
    sinew_origin *origin = l->urdf->origin;
    sinew_blob *blob = sinew_blob_new();
    sinew_stamps_add(origin->assets ? origin->assets->stamps : NULL, real);
    if (!sinew_file_read(real, SINEW_MAX_MODEL_BYTES - origin->size, &blob->bytes, err)) {
        sinew_blob_release(blob);
        return NULL;
    }
    origin->size += blob->bytes.size;
    known = sinew_arena_alloc(&l->urdf->scratch, 1, sizeof *known);
    *known = (content){blob, sinew_mesh_kind_in(&blob->bytes), sinew_digest_of(blob->bytes.data, blob->bytes.size)};
    const sinew_mesh_kind *kind = known->mesh ? known->mesh : sinew_mesh_kind_of(real);
    if (kind)
        sinew_mesh_references(kind, &blob->bytes, SINEW_MAX_MESH_FILES, &l->urdf->scratch, &known->references);
    sinew_map_put(&l->contents, sinew_arena_printf(&l->urdf->scratch, "%s", real), known);
    sinew_list_add(&l->owned, known);
    return known;
}

/* A link may lead to another kind of file than its name says. */
static bool check_kind(const char *name, const char *real, sinew_error *err) {
    return sinew_mesh_kind_of(real) == sinew_mesh_kind_of(name) ||
           sinew_fail(err, SINEW_ERROR_FORBIDDEN, "it is a link to another kind of file");
}

static const sinew_robot_file *add_file(loader *l, const char *name, const content *read) {
    const sinew_mesh_kind *kind = sinew_mesh_kind_of(name);
    return sinew_robot_add_file(l->urdf->robot, &(sinew_robot_file){name, kind->content_type, read->bytes, read->hash});
}

/* What `path` is called if the file `name` refers to it; or NULL if it climbs out of the mesh's own folders. */
static const char *name_beside(sinew_arena *arena, const char *name, const char *path) {
    char *joined = sinew_arena_alloc(arena, strlen(name) + strlen(path) + 2, 1);
    size_t length = (size_t)(strrchr(name, '/') - name);
    memcpy(joined, name, length);
    for (size_t part = 0; *path; path += part + (path[part] == '/')) {
        part = strcspn(path, "/");
        if (part == 2 && path[0] == '.' && path[1] == '.') {
            const char *slash = memrchr(joined, '/', length);
            if (!slash)
                return NULL;
            length = (size_t)(slash - joined);
        } else if (part != 1 || path[0] != '.') {
            joined[length++] = '/';
            memcpy(joined + length, path, part);
            length += part;
        }
    }
    joined[length] = '\0';
    return joined;
}

/* A file that is yet to have the files that it names added. */
typedef struct referrer {
    const char *name;
    char *real; /* owned */
    const content *read;
} referrer;

static void add_referrer(loader *l, sinew_list *queue, referrer file) {
    referrer *copy = sinew_arena_alloc(&l->urdf->scratch, 1, sizeof *copy);
    *copy = file;
    sinew_list_add(queue, copy);
}

static void add_references(loader *l, const referrer *from, sinew_list *queue) {
    char *folder = sinew_path_folder(from->real);
    sinew_error why;
    for (size_t i = 0; folder && i < from->read->references.count && may_look(l, &why); i++) {
        const char *path = from->read->references.items[i];
        referrer file = {name_beside(&l->urdf->scratch, from->name, path)};
        if (!file.name || sinew_map_get(&l->urdf->robot->file_names, file.name))
            continue;
        file.real = sinew_mesh_locate_beside(l->urdf->origin, folder, path, &why);
        file.read = file.real && check_kind(file.name, file.real, &why) ? read_content(l, file.real, &why) : NULL;
        if (file.read)
            add_file(l, file.name, file.read);
        else
            note_miss(l, path, &why);
        add_referrer(l, queue, file);
    }
    free(folder);
}

/* A mesh is what its content says. Only where that says nothing does its name decide. NULL if it is not to be served.
 */
static const sinew_mesh_kind *read_mesh(loader *l, const char *filename, referrer *mesh, sinew_error *why) {
    mesh->real = may_look(l, why) ? sinew_mesh_locate(l->urdf->origin, filename, why) : NULL;
    mesh->read = mesh->real ? read_content(l, mesh->real, why) : NULL;
    if (mesh->read && mesh->read->mesh)
        return mesh->read->mesh;
    const sinew_mesh_kind *named = sinew_mesh_kind_of(filename);
    if (named && named->is_mesh)
        return mesh->read && check_kind(filename, mesh->real, why) ? named : NULL;
    sinew_error_set(why, SINEW_ERROR_BAD_FILE, "only STL, DAE, OBJ and GLB meshes are drawn");
    return NULL;
}

static void load_mesh(loader *l, sinew_visual *visual) {
    sinew_error why;
    referrer mesh = {0};
    const sinew_mesh_kind *kind = read_mesh(l, visual->filename, &mesh, &why);
    if (kind) {
        mesh.name = sinew_arena_printf(&l->urdf->scratch, "%zu/_/_/_/mesh.%s", l->meshes.count, kind->extension);
        visual->file = add_file(l, mesh.name, mesh.read);
    } else {
        note_miss(l, visual->filename, &why);
        mesh.read = NULL;
        kind = sinew_mesh_kind_of(visual->filename);
    }
    visual->format = kind && kind->is_mesh ? kind->extension : NULL;

    sinew_list queue = {0};
    add_referrer(l, &queue, mesh);
    for (size_t i = 0; i < queue.count; i++) {
        const referrer *next = queue.items[i];
        if (next->read)
            add_references(l, next, &queue);
        free(next->real);
    }
    sinew_list_free(&queue);
}

void sinew_urdf_load_meshes(sinew_urdf *urdf, sinew_visual *visuals) {
    loader l = {urdf};
    for (int i = 0; i < urdf->robot->visual_count; i++) {
        sinew_visual *visual = &visuals[i];
        if (visual->shape != SINEW_VISUAL_MESH)
            continue;
        const sinew_visual *first = sinew_map_get(&l.meshes, visual->filename);
        if (first) {
            visual->format = first->format;
            visual->file = first->file;
        } else {
            load_mesh(&l, visual);
            sinew_map_put(&l.meshes, visual->filename, visual);
        }
    }
    if (l.missing_count == 1)
        sinew_urdf_note(urdf, "a mesh file is missing: %s", l.first_miss.message);
    if (l.missing_count > 1)
        sinew_urdf_note(urdf, "%d mesh files are missing, such as %s", l.missing_count, l.first_miss.message);
    for (size_t i = 0; i < l.owned.count; i++) {
        content *read = l.owned.items[i];
        sinew_blob_release(read->bytes);
        sinew_list_free(&read->references);
    }
    sinew_list_free(&l.owned);
    sinew_map_free(&l.contents);
    sinew_map_free(&l.meshes);
}
