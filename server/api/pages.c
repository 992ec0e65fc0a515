#include "server/api/pages.h"

#include <string.h>

#include "protocol/memory.h"
#include "server/api/access_rigs.h"
#include "server/api/reports.h"
#include "server/api/scene_schema.h"
#include "server/base/embed.h"

SINEW_EMBED(sinew_viewer_html, "build/viewer/index.html");
SINEW_EMBED(sinew_viewer_js, "build/viewer/viewer.js");
SINEW_EMBED(sinew_viewer_css, "build/viewer/viewer.css");
SINEW_EMBED(sinew_gallery_json, "build/viewer/gallery.json");
SINEW_EMBED(sinew_draco_js, "build/viewer/draco-worker.js");
SINEW_EMBED(sinew_simplify_js, "build/viewer/simplify-worker.js");
SINEW_EMBED(sinew_embed_html, "build/viewer/embed.html");
SINEW_EMBED(sinew_embed_js, "build/viewer/embed.js");
SINEW_EMBED(sinew_embed_css, "build/viewer/embed.css");
SINEW_EMBED(sinew_canvas_html, "clients/canvas/index.html");
SINEW_EMBED(sinew_canvas_js, "clients/canvas/canvas.js");

#define SCHEMA_PATH "/scene.schema.json"

static const struct page {
    const char *path;
    const char *content_type;
    const char *start;
    const char *end;
} pages[] = {
    {"/", "text/html; charset=utf-8", sinew_viewer_html, sinew_viewer_html_end},
    {"/viewer.js", "text/javascript; charset=utf-8", sinew_viewer_js, sinew_viewer_js_end},
    {"/viewer.css", "text/css; charset=utf-8", sinew_viewer_css, sinew_viewer_css_end},
    {"/gallery.json", "application/json", sinew_gallery_json, sinew_gallery_json_end},
    {"/draco-worker.js", "text/javascript; charset=utf-8", sinew_draco_js, sinew_draco_js_end},
    {"/simplify-worker.js", "text/javascript; charset=utf-8", sinew_simplify_js, sinew_simplify_js_end},
    {"/embed", "text/html; charset=utf-8", sinew_embed_html, sinew_embed_html_end},
    {"/embed.js", "text/javascript; charset=utf-8", sinew_embed_js, sinew_embed_js_end},
    {"/embed.css", "text/css; charset=utf-8", sinew_embed_css, sinew_embed_css_end},
    {"/canvas", "text/html; charset=utf-8", sinew_canvas_html, sinew_canvas_html_end},
    {"/canvas.js", "text/javascript; charset=utf-8", sinew_canvas_js, sinew_canvas_js_end},
};

void sinew_pages_prepare(sinew_server *server) {
    for (size_t i = 0; i < SINEW_COUNT(pages); i++)
        sinew_list_add(&server->pages,
                       sinew_blob_copy(pages[i].start, (uintptr_t)pages[i].end - (uintptr_t)pages[i].start));
}

/* It is made when it is first asked for, and kept after the viewer's files. */
static sinew_blob *scene_schema(sinew_server *server) {
    if (server->pages.count == SINEW_COUNT(pages)) {
        sinew_blob *schema = sinew_blob_new();
        sinew_scene_schema_write(&schema->bytes);
        sinew_list_add(&server->pages, schema);
    }
    return server->pages.items[SINEW_COUNT(pages)];
}

bool sinew_pages_has(const char *path) {
    for (size_t i = 0; i < SINEW_COUNT(pages); i++) {
        if (strcmp(path, pages[i].path) == 0)
            return true;
    }
    return strcmp(path, SCHEMA_PATH) == 0;
}

/* The paths of a rig's model and files all have its hash next. */
static bool may_have_model(const sinew_server *server, const char *path, const sinew_pass *pass) {
    sinew_digest hash;
    if (strncmp(path, SINEW_RIGS_PATH, strlen(SINEW_RIGS_PATH)) != 0)
        return false;
    snprintf(hash.text, sizeof hash.text, "%.32s", path + strlen(SINEW_RIGS_PATH));
    return sinew_access_knows_rig(server, sinew_access_grant(server, pass), hash.text);
}

bool sinew_pages_find(void *user, const char *path, const sinew_pass *pass, sinew_resource *resource) {
    sinew_server *server = user;
    if (sinew_reports_find(server, path, pass, resource))
        return true;
    for (size_t i = 0; i < SINEW_COUNT(pages); i++) {
        if (strcmp(path, pages[i].path) == 0) {
            *resource = (sinew_resource){server->pages.items[i], pages[i].content_type};
            return true;
        }
    }
    if (strcmp(path, SCHEMA_PATH) == 0) {
        *resource = (sinew_resource){scene_schema(server), "application/schema+json"};
        return true;
    }
    if (!may_have_model(server, path, pass))
        return false;
    const sinew_robot_file *file = sinew_rigs_find_file(&server->rigs, path);
    if (file) {
        *resource = (sinew_resource){file->bytes, file->content_type, .immutable = true};
        return true;
    }
    const sinew_rig *rig = sinew_rigs_find_by_url(&server->rigs, path);
    if (rig)
        *resource = (sinew_resource){rig->model, "model/gltf-binary", .immutable = true};
    return rig != NULL;
}
