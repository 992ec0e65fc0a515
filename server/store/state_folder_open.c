#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "protocol/memory.h"
#include "server/base/log.h"
#include "server/formats/file.h"
#include "server/store/durable_file.h"
#include "server/store/parcel.h"
#include "server/store/state_folder.h"

const sinew_log_format sinew_journal_format = {"SINEWLOG", 1, "saved state"};

static const size_t largest_file = (size_t)1 << 40;

static bool fail_with_errno(sinew_error *err) {
    return sinew_fail(err, SINEW_ERROR_BAD_FILE, "%s", strerror(errno));
}

static bool open_folders(sinew_state_folder *state, sinew_error *err) {
    const int flags = O_RDONLY | O_DIRECTORY | O_CLOEXEC;
    state->folder = sinew_make_folders(state->path) ? open(state->path, flags) : -1;
    if (state->folder < 0 || faccessat(state->folder, ".", W_OK, AT_EACCESS) != 0)
        return fail_with_errno(err);
    if (flock(state->folder, LOCK_EX | LOCK_NB) != 0)
        return errno == EWOULDBLOCK ? sinew_fail(err, SINEW_ERROR_BAD_STATE, "another server is using it")
                                    : fail_with_errno(err);
    if (mkdirat(state->folder, SINEW_RIGS_FOLDER, 0700) == 0 || errno == EEXIST)
        state->rigs = openat(state->folder, SINEW_RIGS_FOLDER, flags);
    return state->rigs >= 0 || fail_with_errno(err);
}

/* A write can only be torn at the end. */
static bool has_more_after_damage(sinew_log_reader reader, const sinew_record *damaged) {
    sinew_record next;
    reader.at += SINEW_RECORD_HEAD_SIZE + damaged->size;
    return sinew_record_next(&reader, &next) == SINEW_RECORD_WHOLE;
}

/* They are kept, as damage to a record's size looks the same. */
static void set_tail_aside(sinew_state_folder *state, const sinew_log_reader *reader) {
    char name[64];
    snprintf(name, sizeof name, SINEW_JOURNAL_FILE ".torn-%lld", (long long)time(NULL));
    const sinew_buffer tail = {(char *)reader->bytes + reader->at, reader->size - reader->at};
    bool kept = sinew_replace_file(state->folder, name, &tail);
    sinew_log(SINEW_LOG_WARNING,
              "%s/" SINEW_JOURNAL_FILE " ends in a torn write. All before it stands; its %zu bytes %s%s", state->path,
              tail.size, kept ? "are now in " : "are dropped", kept ? name : "");
    state->is_behind = ftruncate(state->journal, (off_t)reader->at) != 0;
}

static bool read_records(sinew_state_folder *state, const sinew_buffer *bytes, sinew_error *err) {
    sinew_log_reader reader;
    if (!sinew_log_file_open(&reader, bytes->data, bytes->size, &sinew_journal_format, err))
        return false;
    sinew_record record;
    sinew_record_status status = SINEW_RECORD_WHOLE;
    while ((status = sinew_record_next(&reader, &record)) == SINEW_RECORD_WHOLE) {
        if (!sinew_ledger_apply(&state->ledger, record.payload, record.size, err))
            return sinew_fail_in(err, "before byte %zu", reader.at);
    }
    if (status == SINEW_RECORD_DAMAGED && has_more_after_damage(reader, &record))
        return sinew_fail(err, SINEW_ERROR_BAD_FILE,
                          "it is damaged in the middle. Restore a backup, or give up the later changes with "
                          "`truncate -s %zu` on it",
                          reader.at);
    if (status != SINEW_RECORD_END)
        set_tail_aside(state, &reader);
    state->size = (off_t)reader.at;
    return true;
}

static bool read_file(const sinew_state_folder *state, const char *name, sinew_buffer *bytes, sinew_error *err) {
    sinew_buffer path = {0};
    sinew_buffer_printf(&path, "%s/%s", state->path, name);
    bool read = sinew_file_read(path.data, largest_file, bytes, err);
    sinew_buffer_free(&path);
    return read;
}

static bool read_journal(sinew_state_folder *state, sinew_error *err) {
    state->journal = openat(state->folder, SINEW_JOURNAL_FILE, O_WRONLY | O_CLOEXEC);
    state->is_behind = state->journal < 0;
    if (state->journal < 0)
        return errno == ENOENT || fail_with_errno(err);
    sinew_buffer bytes = {0};
    bool read = read_file(state, SINEW_JOURNAL_FILE, &bytes, err) && read_records(state, &bytes, err);
    sinew_buffer_free(&bytes);
    return read;
}

/* A crash can leave a parcel that nothing came to need, or a draft of one. */
static void look_over_rigs(sinew_state_folder *state) {
    int copy = openat(state->rigs, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *listing = copy >= 0 ? fdopendir(copy) : NULL;
    for (const struct dirent *item = NULL; listing && (item = readdir(listing));) {
        sinew_digest hash;
        snprintf(hash.text, sizeof hash.text, "%.32s", item->d_name);
        if (!sinew_is_digest(hash.text))
            continue;
        const char *suffix = item->d_name + strlen(hash.text);
        bool is_parcel = strcmp(suffix, SINEW_PARCEL_SUFFIX) == 0;
        sinew_ledger_rig *rig = sinew_map_get(&state->ledger.rig_names, hash.text);
        if (is_parcel && rig)
            rig->is_on_disk = true;
        else if (is_parcel || strcmp(suffix, SINEW_PARCEL_SUFFIX SINEW_DRAFT_SUFFIX) == 0)
            sinew_list_add(&state->strays, sinew_copy_text(item->d_name));
    }
    if (listing)
        closedir(listing);
}

bool sinew_state_folder_open(sinew_state_folder *state, const char *path, sinew_error *err) {
    *state = (sinew_state_folder){.path = sinew_copy_text(path), .folder = -1, .rigs = -1, .journal = -1};
    /* A limit on a file's size is then a failed write, as a full disk is. */
    signal(SIGXFSZ, SIG_IGN);
    if (!open_folders(state, err))
        return sinew_fail_in(err, "the state folder %s", path);
    if (!read_journal(state, err))
        return sinew_fail_in(err, "%s/" SINEW_JOURNAL_FILE, path);
    look_over_rigs(state);
    return true;
}

bool sinew_state_folder_read_rig(const sinew_state_folder *state, const char *hash, sinew_rig_use *use,
                                 sinew_error *err) {
    char name[64];
    snprintf(name, sizeof name, SINEW_RIGS_FOLDER "/%s" SINEW_PARCEL_SUFFIX, hash);
    sinew_buffer bytes = {0};
    bool read = read_file(state, name, &bytes, err) && sinew_parcel_unpack(bytes.data, bytes.size, use, err);
    sinew_buffer_free(&bytes);
    return read || sinew_fail_in(err, "%s/%s", state->path, name);
}

void sinew_state_folder_close(sinew_state_folder *state) {
    const int descriptors[] = {state->journal, state->rigs, state->folder};
    for (size_t i = 0; i < SINEW_COUNT(descriptors); i++) {
        if (descriptors[i] >= 0)
            close(descriptors[i]);
    }
    sinew_list_free_all(&state->strays);
    sinew_ledger_free(&state->ledger);
    free(state->path);
}
