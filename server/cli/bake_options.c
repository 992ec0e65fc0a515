#include "server/cli/bake_options.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "protocol/memory.h"
#include "protocol/utf8.h"
#include "server/cli/model_options.h"

static const double latest_time = 1e6;

const sinew_option sinew_bake_options[] = {
    {"output", "FILE", "Where to write, or - for standard output. Required.", .letter = 'o'},
    {"format", "FORMAT", "glb, bvh, or csv for a robot's joints. By default the output's extension."},
    {"actor", "NAME", "Whose motion. By default the only actor's."},
    {"from", "SECONDS", "When to start. By default where the scene does, or a take first has the actor."},
    {"to", "SECONDS", "When to end. By default at the end of the take, or of the scene's loop, calls or clip."},
    {"fps", "NUMBER", "Frames a second. By default the room's rate."},
    {"preroll", "SECONDS", "Run the springs this long before the scene starts. By default 0."},
    {"loop", NULL, "Bend the end so that it meets the start."},
    {"in-place", NULL, "Leave out the actor's place and travel."},
    {"scale", "NUMBER", "Multiply lengths, as by 100 for a BVH in centimetres."},
    {"name", "NAME", "Of the clip in a GLB. By default \"baked\"."},
    {"overwrite-input", NULL, "Let the output replace a file that is read."},
    SINEW_ASSETS_OPTION("A folder that the scene may refer to. By default the current one."),
    {0},
};

static const struct {
    const char *name;
    sinew_bake_format format;
} formats[] = {{"glb", SINEW_BAKE_GLB}, {"vrm", SINEW_BAKE_GLB}, {"bvh", SINEW_BAKE_BVH}, {"csv", SINEW_BAKE_CSV}};

static bool find_format(const char *name, sinew_bake_format *format) {
    for (size_t i = 0; i < SINEW_COUNT(formats); i++) {
        if (strcasecmp(name, formats[i].name) == 0) {
            *format = formats[i].format;
            return true;
        }
    }
    return false;
}

static bool read_output(const sinew_arguments *arguments, sinew_bake_request *request, sinew_error *err) {
    const char *output = request->output;
    if (!output || !*output)
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "bake needs a file to write, as in -o walk.glb");
    const char *format = sinew_option_value(arguments, "format");
    const char *dot = strrchr(output, '.');
    if (format && !find_format(format, &request->format))
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "--format must be glb, bvh or csv, not \"%s\"", format);
    if (!format && !(dot && find_format(dot + 1, &request->format)))
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "\"%s\" does not end in .glb, .vrm, .bvh or .csv; give --format",
                          output);
    if (request->format == SINEW_BAKE_GLB && strcmp(output, "-") == 0 && isatty(STDOUT_FILENO))
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "a GLB is not text; send standard output to a file or a pipe");
    return true;
}

/* Leaves `value` alone if the option was not given. */
static bool read_number(const sinew_arguments *arguments, const char *name, double least, double most, double *value,
                        sinew_error *err) {
    const char *text = sinew_option_value(arguments, name);
    if (!text)
        return true;
    char *end = NULL;
    *value = strtod(text, &end);
    if (end != text && *end == '\0' && *value >= least && *value <= most)
        return true;
    return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "--%s must be a number from %.7g to %.7g, not \"%s\"", name, least,
                      most, text);
}

static bool is_name(const char *text) {
    size_t size = strlen(text);
    return size > 0 && size <= SINEW_MAX_NAME && sinew_utf8_valid_size(text, size) == size;
}

static bool fits_together(const sinew_arguments *arguments, const sinew_bake_request *request, sinew_error *err) {
    if (request->to <= (isnan(request->from) ? 0 : request->from))
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "--to must be later than the start");
    if (!is_name(request->name))
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "--name must be 1 to %d bytes of UTF-8", SINEW_MAX_NAME);
    if (sinew_option_value(arguments, "name") && request->format != SINEW_BAKE_GLB)
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "--name is only for a GLB");
    if (sinew_option_value(arguments, "scale") && request->format == SINEW_BAKE_CSV)
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "--scale is not for CSV, which is in radians and metres");
    return true;
}

int sinew_bake_request_read(const sinew_arguments *arguments, sinew_bake_request *request) {
    const char *name = sinew_option_value(arguments, "name");
    *request = (sinew_bake_request){
        .output = sinew_option_value(arguments, "output"),
        .actor = sinew_option_value(arguments, "actor"),
        .name = name ? name : "baked",
        .from = NAN,
        .to = NAN,
        .fps = NAN,
        .scale = 1,
        .loop = sinew_option_value(arguments, "loop") != NULL,
        .in_place = sinew_option_value(arguments, "in-place") != NULL,
        .overwrite_input = sinew_option_value(arguments, "overwrite-input") != NULL,
    };
    sinew_error err;
    bool read =
        read_output(arguments, request, &err) && read_number(arguments, "from", 0, latest_time, &request->from, &err) &&
        read_number(arguments, "to", 0, latest_time, &request->to, &err) &&
        read_number(arguments, "fps", 0.01, 1000, &request->fps, &err) &&
        read_number(arguments, "preroll", 0, 600, &request->preroll, &err) &&
        read_number(arguments, "scale", 1e-6, 1e6, &request->scale, &err) && fits_together(arguments, request, &err);
    return read ? SINEW_EXIT_OK : sinew_bad_usage(arguments, "%s", err.message);
}
