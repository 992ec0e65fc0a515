#include "server/net/upload.h"

#include <stdlib.h>

#include "protocol/memory.h"
#include "server/base/limits.h"
#include "server/net/query.h"

/* For a limit that others have used up. Returns false. */
static bool put_off(sinew_error *err, sinew_limit_id id, const char *before, const char *after) {
    sinew_error cause;
    sinew_limit_refuse(&cause, id, before, after);
    return sinew_fail(err, SINEW_ERROR_BAD_STATE, "%.200s; try again in a moment", cause.message);
}

sinew_upload *sinew_upload_new(sinew_upload_quota *quota, const char *target, sinew_error *err) {
    if (quota->count >= (size_t)sinew_limit_value(SINEW_LIMIT_UPLOADS)) {
        put_off(err, SINEW_LIMIT_UPLOADS, "already", "uploads are under way");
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
    size_t most_in_all = (size_t)sinew_limit_value(SINEW_LIMIT_TOTAL_UPLOAD);
    if (size > (size_t)sinew_limit_value(SINEW_LIMIT_UPLOAD))
        return sinew_fail_limit(err, SINEW_LIMIT_UPLOAD, "an upload may be at most", "");
    if (size > most_in_all)
        return sinew_fail_limit(err, SINEW_LIMIT_TOTAL_UPLOAD, "an upload may be at most", "");
    size_t more = size > upload->reserved ? size - upload->reserved : 0;
    if (upload->quota->bytes + more > most_in_all)
        return put_off(err, SINEW_LIMIT_TOTAL_UPLOAD, "the uploads under way may hold", "together");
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
