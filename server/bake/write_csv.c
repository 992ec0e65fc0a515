#include <string.h>

#include "protocol/json_write.h"
#include "server/bake/write.h"

/* As RFC 4180 has it. A spreadsheet would run a name that starts like a formula, so that gets an apostrophe. */
void sinew_csv_write_name(FILE *file, const char *name, const char *suffix) {
    const char *quote = strpbrk(name, ",\"\r\n") ? "\"" : "";
    fprintf(file, ",%s%s", quote, strspn(name, "=+-@\t\r") > 0 ? "'" : "");
    for (const char *at = name; *at; at++) {
        if (*at == '"')
            fputc('"', file);
        fputc(*at, file);
    }
    fprintf(file, "%s%s", suffix, quote);
}

void sinew_reel_write_csv(const sinew_reel *reel, FILE *file) {
    const sinew_robot *robot = reel->rig->robot;
    fputs("time", file);
    for (int i = 0; i < robot->joint_count; i++)
        sinew_csv_write_name(file, robot->joints[i].name, "");
    fputc('\n', file);

    sinew_buffer row = {0};
    for (int frame = 0; frame < reel->frame_count && !ferror(file); frame++) {
        sinew_buffer_clear(&row);
        sinew_buffer_printf(&row, "%.12g", frame * reel->frame_time);
        for (int i = 0; i < robot->joint_count; i++) {
            sinew_buffer_add_text(&row, ",");
            sinew_json_write_double(&row, sinew_reel_joints(reel, frame)[i]);
        }
        fprintf(file, "%s\n", row.data);
    }
    sinew_buffer_free(&row);
}
