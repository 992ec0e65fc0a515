#include "server/anim/humanoid_names.h"

#include <ctype.h>
#include <string.h>

#include "protocol/memory.h"
#include "server/anim/humanoid.h"

/* Each word has a space on either side. Two words of a name may make one of these. */
static const struct {
    int part;
    const char *words;
} meanings[] = {
    {SINEW_HIPS, " hips hip pelvis "},
    {SINEW_SPINE, " spine lowerback abdomen waist "},
    {SINEW_CHEST, " chest "},
    {SINEW_UPPER_CHEST, " upperchest chestupper "},
    {SINEW_NECK, " neck "},
    {SINEW_HEAD, " head "},
    {SINEW_JAW, " jaw "},
    {SINEW_LEFT_EYE, " eye eyeball "},
    {SINEW_LEFT_UPPER_LEG, " upperleg legupper upleg thigh femur "},
    {SINEW_LEFT_LOWER_LEG, " lowerleg leglower lowleg shin calf knee tibia "},
    {SINEW_LEFT_FOOT, " foot ankle "},
    {SINEW_LEFT_TOES, " toes toe toebase ball forefoot "},
    {SINEW_LEFT_SHOULDER, " shoulder clavicle collar "},
    {SINEW_LEFT_UPPER_ARM, " upperarm armupper uparm humerus "},
    {SINEW_LEFT_LOWER_ARM, " lowerarm armlower lowarm forearm elbow radius "},
    {SINEW_LEFT_HAND, " hand wrist "},
    {SINEW_LEFT_THUMB_METACARPAL, " thumb "},
    {SINEW_LEFT_INDEX_PROXIMAL, " index "},
    {SINEW_LEFT_MIDDLE_PROXIMAL, " middle mid "},
    {SINEW_LEFT_RING_PROXIMAL, " ring "},
    {SINEW_LEFT_LITTLE_PROXIMAL, " little pinky pinkie "},
    {SINEW_SOME_LEG, " leg "},
    {SINEW_SOME_ARM, " arm "},
};

static const char spare_words[] = " twist roll end nub tip site ik fk pole target ctrl mch tweak helper socket "
                                  "lid brow lash ";

/* Rigify's deforming bones stand beside controls of the same names. */
static const char sure_word[] = " def ";

enum {
    MOST_WORDS = 16,
    WORD_SIZE = 16,
};

typedef struct words {
    char text[MOST_WORDS][WORD_SIZE]; /* in lower case, and cut short */
    char digit[MOST_WORDS];           /* the one right after the word, or 0 */
    int count;
} words;

static bool is_letter(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

static bool is_upper(char c) {
    return c >= 'A' && c <= 'Z';
}

/* "LeftUpLeg", "LThumb", "thigh.L" and "lefthand" all come apart. */
static size_t word_length(const char *at) {
    if (strncasecmp(at, "left", 4) == 0)
        return 4;
    if (strncasecmp(at, "right", 5) == 0)
        return 5;
    size_t length = 1;
    for (; is_letter(at[length]); length++) {
        bool lower_next = is_letter(at[length + 1]) && !is_upper(at[length + 1]);
        if (is_upper(at[length]) && (!is_upper(at[length - 1]) || lower_next))
            break;
    }
    return length;
}

static words split(const char *name) {
    words all = {0};
    const char *namespace_end = strrchr(name, ':');
    const char *at = namespace_end ? namespace_end + 1 : name;
    while (*at && all.count < MOST_WORDS) {
        if (!is_letter(*at)) {
            at++;
            continue;
        }
        size_t length = word_length(at);
        for (size_t i = 0; i < length && i < WORD_SIZE - 1; i++)
            all.text[all.count][i] = (char)tolower((unsigned char)at[i]);
        at += length;
        if (isdigit((unsigned char)*at))
            all.digit[all.count] = *at;
        all.count++;
    }
    return all;
}

static bool lists(const char *list, const char *word, const char *second) {
    char padded[2 * WORD_SIZE + 2] = " ";
    stpcpy(stpcpy(stpcpy(padded + 1, word), second), " ");
    return strstr(list, padded) != NULL;
}

static int meaning_of(const char *word, const char *second) {
    for (size_t i = 0; i < SINEW_COUNT(meanings); i++) {
        if (lists(meanings[i].words, word, second))
            return meanings[i].part;
    }
    return -1;
}

/* Reads the word at `i`, or two from there, and returns how many. A later meaning wins, as in "HandIndex". */
static int read_word(const words *all, int i, sinew_label *label) {
    const char *word = all->text[i];
    int joined = i + 1 < all->count ? meaning_of(word, all->text[i + 1]) : -1;
    int part = joined != -1 ? joined : meaning_of(word, "");
    if (part != -1) {
        label->part = part;
    } else if (lists(" l left r right ", word, "")) {
        label->side = word[0] == 'r';
    } else if (label->part == -1 && strcmp(word, "finger") == 0 && all->digit[i] >= '0' && all->digit[i] <= '4') {
        /* Biped numbers them from the thumb. */
        label->part = SINEW_LEFT_THUMB_METACARPAL + SINEW_FINGER_PARTS * (all->digit[i] - '0');
        label->doubt++;
    } else {
        label->spare = label->spare || lists(spare_words, word, "");
        label->doubt += lists(sure_word, word, "") ? -1 : 1;
    }
    return joined != -1 ? 2 : 1;
}

sinew_label sinew_label_of(const char *name) {
    words all = split(name);
    sinew_label label = {.part = -1, .side = -1};
    for (int i = 0; i < all.count;)
        i += read_word(&all, i, &label);
    bool of_trunk = label.part >= 0 && label.part < SINEW_LEFT_EYE;
    if (label.spare || of_trunk != (label.side < 0))
        label.part = -1;
    label.side = label.side > 0;
    return label;
}
