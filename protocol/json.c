#include "protocol/json.h"

#include "protocol/json_scan.h"

cJSON *sinew_json_parse(const char *text, size_t size, sinew_error *err) {
    if (!sinew_json_check(text, size, err))
        return NULL;
    sinew_json_span span = sinew_json_trim(text, size);
    cJSON *value = cJSON_ParseWithLength(span.start, (size_t)(span.end - span.start));
    /* Some builds of cJSON read no number of more than 63 characters. */
    if (!value)
        sinew_error_set(err, SINEW_ERROR_PARSE, "the JSON has a number with too many digits, or memory ran out");
    return value;
}
