#include "server/cli/take_file.h"

#include <inttypes.h>

#include "server/base/log.h"

bool sinew_take_load(sinew_take *take, const char *path, sinew_error *err) {
    if (!sinew_take_read_path(take, path, SINEW_READ_WHOLE, err))
        return false;
    sinew_take_header_adopt_limits(take->header);
    const sinew_take_summary *summary = &take->summary;
    if (summary->ending == SINEW_ENDING_CUT || summary->ending == SINEW_ENDING_DAMAGED)
        sinew_log(SINEW_LOG_WARNING,
                  "%s is %s after byte %" PRIu64 ", and plays up to there: %" PRIu64 " ticks, %.3f s", path,
                  summary->ending == SINEW_ENDING_CUT ? "cut off" : "damaged", take->sound_size, summary->ticks,
                  summary->duration);
    if (!sinew_take_header_is_ours(take->header))
        sinew_log(SINEW_LOG_WARNING, "%s was recorded by another build, %s, so its frames may differ", path,
                  sinew_json_get(take->header, "build")->valuestring);
    return true;
}

bool sinew_replay_report(const sinew_replay *replay) {
    if (replay->difference.code == SINEW_OK)
        return true;
    bool is_ours = sinew_take_header_is_ours(replay->take->header);
    sinew_log(is_ours ? SINEW_LOG_ERROR : SINEW_LOG_WARNING, "the replay first differs at tick %" PRIu64 ": %s",
              replay->differs_at, replay->difference.message);
    return !is_ours;
}
