#include "server/base/log.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <syslog.h>
#include <time.h>
#include <unistd.h>

#include "protocol/json_write.h"
#include "protocol/utf8.h"
#include "server/base/log_queue.h"
#include "server/base/log_ration.h"
#include "server/base/metrics.h"

const char *const sinew_log_level_names[] = {"debug", "info", "warning", "error", NULL};

static sinew_log_level least_shown = SINEW_LOG_INFO;
static bool as_json;
static bool to_journal;
static atomic_bool is_detached;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static sinew_log_rations rations;
static unsigned long unqueued; /* lines since the last that the queue had room for */

void sinew_add_plain(sinew_buffer *out, const char *text) {
    const char *end = text + strlen(text);
    while (text < end) {
        const unsigned char *bytes = (const unsigned char *)text;
        size_t length = sinew_utf8_length(text, (size_t)(end - text));
        bool c1_control = length == 2 && bytes[0] == 0xC2 && bytes[1] < 0xA0;
        if (length == 0 || bytes[0] < ' ' || bytes[0] == 0x7F || c1_control) {
            sinew_buffer_printf(out, "\\x%02x", bytes[0]);
            length = 1;
        } else {
            sinew_buffer_add(out, text, length);
        }
        text += length;
    }
}

void sinew_print_plain(FILE *file, const char *text) {
    sinew_buffer plain = {0};
    sinew_add_plain(&plain, text);
    if (plain.size > 0)
        fwrite(plain.data, 1, plain.size, file);
    sinew_buffer_free(&plain);
}

/* systemd names the journal's stream by its device and inode. */
static bool is_journal(int descriptor) {
    const char *named = getenv("JOURNAL_STREAM");
    struct stat status;
    if (!named || fstat(descriptor, &status) != 0)
        return false;
    char actual[48];
    snprintf(actual, sizeof actual, "%ju:%ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino);
    return strcmp(named, actual) == 0;
}

void sinew_log_choose(sinew_log_level least, bool json) {
    least_shown = least;
    as_json = json;
    to_journal = is_journal(STDERR_FILENO);
}

static bool shows(sinew_log_level level) {
    return level >= least_shown;
}

static void add_time(sinew_buffer *line) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    struct tm parts;
    char text[32];
    strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%S", gmtime_r(&now.tv_sec, &parts));
    sinew_buffer_printf(line, "%s.%03ldZ", text, now.tv_nsec / 1000000);
}

static void add_json(sinew_buffer *line, sinew_log_level level, const char *text, unsigned long left_out) {
    sinew_buffer_add_text(line, "{\"time\":\"");
    add_time(line);
    sinew_buffer_printf(line, "\",\"level\":\"%s\",\"message\":", sinew_log_level_names[level]);
    sinew_json_write_string(line, text);
    if (left_out > 0)
        sinew_buffer_printf(line, ",\"left_out\":%lu", left_out);
    sinew_buffer_add_text(line, "}");
}

static void add_text(sinew_buffer *line, sinew_log_level level, const char *text, unsigned long left_out) {
    if (!to_journal && atomic_load(&is_detached)) {
        add_time(line);
        sinew_buffer_add_text(line, " ");
    }
    if (!to_journal)
        sinew_buffer_add_text(line, "sinew: ");
    if (level != SINEW_LOG_INFO)
        sinew_buffer_printf(line, "%s: ", sinew_log_level_names[level]);
    sinew_add_plain(line, text);
    if (left_out > 0)
        sinew_buffer_printf(line, " (after %lu like it that were left out)", left_out);
}

static void add_line(sinew_buffer *line, sinew_log_level level, const char *text, unsigned long left_out) {
    static const int priorities[] = {LOG_DEBUG, LOG_INFO, LOG_WARNING, LOG_ERR};
    if (to_journal)
        sinew_buffer_printf(line, "<%d>", priorities[level]);
    if (as_json)
        add_json(line, level, text, left_out);
    else
        add_text(line, level, text, left_out);
    sinew_buffer_add_text(line, "\n");
}

static bool take_ration(sinew_log_level level, const char *kind, unsigned long *left_out) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    double seconds = (double)now.tv_sec + (double)now.tv_nsec / 1e9;
    pthread_mutex_lock(&lock);
    bool granted = sinew_log_ration_take(&rations, kind, level == SINEW_LOG_DEBUG, seconds, left_out);
    pthread_mutex_unlock(&lock);
    return granted;
}

static bool enqueue(const sinew_buffer *line) {
    sinew_buffer lines = {0};
    pthread_mutex_lock(&lock);
    if (unqueued > 0) {
        char text[96];
        snprintf(text, sizeof text, "%lu lines were lost, as standard error was not read", unqueued);
        add_line(&lines, SINEW_LOG_WARNING, text, 0);
    }
    sinew_buffer_add(&lines, line->data, line->size);
    bool queued = sinew_log_queue_add(lines.data, lines.size);
    unqueued = queued ? 0 : unqueued + 1;
    pthread_mutex_unlock(&lock);
    sinew_buffer_free(&lines);
    return queued;
}

void sinew_log(sinew_log_level level, const char *format, ...) {
    if (!shows(level))
        return;
    bool detached = atomic_load(&is_detached);
    unsigned long left_out = 0;
    if (detached && !take_ration(level, format, &left_out)) {
        sinew_metric_add(SINEW_METRIC_LOG_LINES_DROPPED, 1);
        return;
    }
    char text[1024];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);

    /* One write, so that the lines of two threads do not mix. */
    sinew_buffer line = {0};
    add_line(&line, level, text, left_out);
    if (!detached)
        fwrite(line.data, 1, line.size, stderr);
    else if (!enqueue(&line))
        sinew_metric_add(SINEW_METRIC_LOG_LINES_DROPPED, 1);
    sinew_buffer_free(&line);
}

void sinew_log_detach(void) {
    if (!atomic_load(&is_detached))
        atomic_store(&is_detached, sinew_log_queue_start());
}

void sinew_log_flush(void) {
    sinew_log_queue_await(1);
}
