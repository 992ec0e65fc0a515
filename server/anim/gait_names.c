/* Telling a rig's idle, walk and run from the names of its clips. */
#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "server/anim/gaits.h"

/* Likeliest first. */
static const char *const *const words_of_kind[SINEW_GAIT_KINDS] = {
    [SINEW_IDLE] = (const char *const[]){"idle", "stand", "survey", "breath", NULL},
    [SINEW_WALK] = (const char *const[]){"walk", NULL},
    [SINEW_RUN] = (const char *const[]){"run", "jog", "trot", "gallop", "sprint", NULL},
};

/* These mark a clip that is no plain cycle straight ahead. */
static const char *const other_words[] = {
    "back", "bwd",   "left", "right", "strafe", "turn", "circle", "start",
    "stop", "enter", "exit", "jump",  "crouch", "swim", "sit",    NULL,
};

/* Whether a word of the name starts so, as in "Armature|slow_walking" or "SlowWalk". */
static bool has_word(const char *name, const char *word) {
    for (const char *at = name; *at; at++) {
        unsigned char before = at > name ? (unsigned char)at[-1] : ' ';
        bool starts = !isalpha(before) || (islower(before) && isupper((unsigned char)*at));
        if (starts && strncasecmp(at, word, strlen(word)) == 0)
            return true;
    }
    return false;
}

static bool is_plain(const char *name) {
    for (const char *const *word = other_words; *word; word++) {
        if (has_word(name, *word))
            return false;
    }
    return true;
}

/* Lower is likelier, no two are equal, and -1 is not of that kind. A short name is likelier, as it says less else. */
static int64_t rank_of(const sinew_rig *rig, int kind, int clip) {
    const char *name = rig->clips[clip].name;
    const char *const *words = words_of_kind[kind];
    int word = 0;
    while (words[word] && !has_word(name, words[word]))
        word++;
    if (!words[word] || !is_plain(name))
        return -1;
    /* "Walk_Loop" goes before "Walk". */
    bool cycles = has_word(name, "loop") || has_word(name, "cycle");
    int64_t length = (int64_t)strnlen(name, SINEW_MAX_NAME) + (cycles ? 0 : (int64_t)sizeof "_cycle");
    return ((int64_t)word * 2 * SINEW_MAX_NAME + length) * rig->clip_count + clip;
}

int sinew_gait_find_clip(const sinew_rig *rig, int kind, int after) {
    int64_t passed = after >= 0 ? rank_of(rig, kind, after) : -1;
    int64_t best = INT64_MAX;
    int found = -1;
    for (int clip = 0; clip < rig->clip_count; clip++) {
        int64_t rank = rank_of(rig, kind, clip);
        if (rank > passed && rank < best) {
            best = rank;
            found = clip;
        }
    }
    return found;
}
