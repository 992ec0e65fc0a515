#include "server/net/upload.h"

#include <stdlib.h>
#include <string.h>

#include "protocol/memory.h"
#include "server/net/limits.h"
#include "server/net/query.h"

#define TRY_AGAIN "; try again in a moment"

sinew_upload *sinew_upload_new(sinew_upload_quota *quota, const char *target, sinew_error *err) {
    if (quota->count >= SINEW_MAX_UPLOADS) {
        sinew_error_set(err, SINEW_ERROR_BAD_STATE, "%d uploads are under way" TRY_AGAIN, SINEW_MAX_UPLOADS);
        return NULL;
    }
    quota->count++;
    char *name = sinew_copy_text(target);
    const char *query = sinew_query_split(name);
    sinew_upload *upload = sinew_alloc(1, sizeof *upload);
    *upload = (sinew_upload){name, query, .quota = quota};
    return upload;
}

bool sinew_upload_reserve(sinew_upload *upload, size_t size, sinew_error *err) {
    if (size > SINEW_MAX_UPLOAD)
        return sinew_fail(err, SINEW_ERROR_LIMIT, "an upload may be at most %d MiB", SINEW_MAX_UPLOAD >> 20);
    size_t more = size > upload->reserved ? size - upload->reserved : 0;
    if (upload->quota->bytes + more > SINEW_MAX_UPLOADING)
        return sinew_fail(err, SINEW_ERROR_BAD_STATE, "the uploads under way may hold %d MiB together" TRY_AGAIN,
                          SINEW_MAX_UPLOADING >> 20);
    upload->quota->bytes += more;
    upload->reserved += more;
    return true;
}

void sinew_upload_free(sinew_upload *upload) {
    if (!upload)
        return;
    upload->quota->count--;
    upload->quota->bytes -= upload->reserved;
    sinew_buffer_free(&upload->body);
    free(upload->name);
    free(upload);
}
