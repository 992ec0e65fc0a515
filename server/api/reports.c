#include "server/api/reports.h"

#include <string.h>

#include "server/api/access.h"
#include "server/api/scrape.h"

/* A cause names rooms and files, so it is for those who may read /metrics. */
static bool may_know_causes(const sinew_server *server, const sinew_pass *pass) {
    static const sinew_need need = {"the cause", .all_rooms = true, .token = true};
    sinew_error unused;
    return pass && sinew_access_check(sinew_access_grant(server, pass), &need, &unused);
}

static sinew_resource report_health(const sinew_server *server, const sinew_pass *pass) {
    sinew_blob *text = sinew_blob_new();
    bool is_well = sinew_health_check(server, uv_hrtime(), &text->bytes);
    if (is_well || !may_know_causes(server, pass)) {
        sinew_buffer_clear(&text->bytes);
        sinew_buffer_add_text(&text->bytes, is_well ? "ok\n" : "unhealthy\n");
    }
    return (sinew_resource){text, "text/plain; charset=utf-8", .fresh = true, .unavailable = !is_well};
}

static sinew_resource report_metrics(const sinew_server *server) {
    sinew_blob *text = sinew_blob_new();
    sinew_scrape_write(server, &text->bytes);
    return (sinew_resource){text, SINEW_SCRAPE_TYPE, .fresh = true};
}

bool sinew_reports_find(const sinew_server *server, const char *path, const sinew_pass *pass,
                        sinew_resource *resource) {
    if (strcmp(path, SINEW_HEALTH_PATH) == 0)
        *resource = report_health(server, pass);
    else if (strcmp(path, "/metrics") == 0)
        *resource = report_metrics(server);
    else
        return false;
    return true;
}
