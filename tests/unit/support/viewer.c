#include "tests/unit/support/viewer.h"

#include "tests/unit/support/check.h"

static void take_layout(test_viewer *viewer, const sinew_blob *text) {
    sinew_error err;
    cJSON *message = sinew_json_parse(text->bytes.data, text->bytes.size, &err);
    CHECK(message, "the layout is no JSON: %s", err.message);
    cJSON_Delete(viewer->layout);
    viewer->layout = cJSON_DetachItemFromObjectCaseSensitive(message, "params");
    cJSON_Delete(message);
    sinew_compact_reader_free(&viewer->reader);
    CHECK(sinew_compact_reader_init(&viewer->reader, viewer->layout, &err), "%s", err.message);
    viewer->layouts++;
}

test_viewer test_viewer_open(test_room *t, const char *options) {
    double id = sinew_json_get(test_call(t, "stream.open", "{'format':'compact'%s}", options), "stream")->valuedouble;
    test_viewer viewer = {t->room->streams.items[(size_t)id - 1]};
    take_layout(&viewer, viewer.stream->layout);
    return viewer;
}

void test_viewer_close(test_viewer *viewer) {
    cJSON_Delete(viewer->layout);
    sinew_compact_reader_free(&viewer->reader);
    sinew_blob_release(viewer->key);
}

static void take_frame(test_viewer *viewer, const sinew_blob *frame) {
    sinew_error err;
    CHECK(sinew_compact_read(&viewer->reader, frame->bytes.data, frame->bytes.size, &err), "%s", err.message);
    viewer->frames++;
    viewer->keys += viewer->reader.header.age == 0;
    viewer->bytes += frame->bytes.size;
}

void test_viewer_read(test_viewer *viewer, const test_room *t, bool frames) {
    for (size_t i = 0; i < t->room->outbox.count; i++) {
        const sinew_post *post = &t->room->outbox.posts[i];
        if (post->topic != viewer->stream->members.topic)
            continue;
        if (post->kind == SINEW_POST_NOTICE)
            take_layout(viewer, post->blob);
        if (post->kind != SINEW_POST_FRAME || !frames)
            continue;
        if (post->base != viewer->key) {
            sinew_blob_release(viewer->key);
            viewer->key = sinew_blob_retain(post->base);
            take_frame(viewer, post->base);
        }
        if (post->blob != post->base)
            take_frame(viewer, post->blob);
    }
}

void test_viewer_step(test_viewer *viewer, test_room *t) {
    sinew_room_tick(t->room, true);
    test_viewer_read(viewer, t, true);
    sinew_outbox_clear(&t->room->outbox);
}

const sinew_compact_actor *test_viewer_actor(const test_viewer *viewer, const char *name) {
    const sinew_compact_actor *actor = viewer->reader.actors;
    for (const cJSON *json = sinew_json_get(viewer->layout, "actors")->child; json; json = json->next, actor++) {
        if (strcmp(sinew_json_get(json, "actor")->valuestring, name) == 0)
            return actor;
    }
    return NULL;
}

void test_viewer_measure(const test_viewer *viewer, const test_room *t, test_miss *worst) {
    const sinew_compact_actor *actor = viewer->reader.actors;
    for (const cJSON *json = sinew_json_get(viewer->layout, "actors")->child; json; json = json->next, actor++) {
        if (actor->tick == t->room->tick)
            test_miss_measure(actor, test_actor(t, sinew_json_get(json, "actor")->valuestring), worst);
    }
}
