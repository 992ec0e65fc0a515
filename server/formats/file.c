#include "server/formats/file.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <stdint.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "server/formats/limits.h"

bool sinew_starts_with(const char *bytes, size_t size, const char *start) {
    return size >= strlen(start) && memcmp(bytes, start, strlen(start)) == 0;
}

bool sinew_file_too_large(sinew_error *err) {
    return sinew_fail(err, SINEW_ERROR_LIMIT, "a model and its files may hold %d MiB in all",
                      SINEW_MAX_MODEL_BYTES >> 20);
}

bool sinew_file_check_not_pointer(const char *bytes, size_t size, sinew_error *err) {
    return !sinew_starts_with(bytes, size, "version https://git-lfs") ||
           sinew_fail(err, SINEW_ERROR_BAD_FILE, "it is a Git LFS pointer, not the file itself; run git lfs pull");
}

bool sinew_file_check_json_size(const char *text, size_t size, sinew_error *err) {
    /* Every value follows one of these, so their count bounds the size of the tree. */
    size_t values = 0;
    for (size_t i = 0; i < size; i++)
        values += text[i] == ',' || text[i] == '[' || text[i] == '{';
    return values <= SINEW_MAX_JSON_VALUES ||
           sinew_fail(err, SINEW_ERROR_LIMIT, "the JSON has more than the limit of %d values", SINEW_MAX_JSON_VALUES);
}

static bool fail_with_errno(sinew_error *err) {
    if (errno == ENOENT || errno == ENOTDIR)
        return sinew_fail(err, SINEW_ERROR_NOT_FOUND, "no such file");
    return sinew_fail(err, SINEW_ERROR_BAD_FILE, "cannot read it: %s", strerror(errno));
}

static bool read_all(int file, size_t size, sinew_buffer *bytes, sinew_error *err) {
    char *start = sinew_buffer_extend(bytes, size);
    for (size_t done = 0; done < size;) {
        ssize_t got = read(file, start + done, size - done);
        if (got == 0)
            return sinew_fail(err, SINEW_ERROR_BAD_FILE, "the file was cut off while it was being read");
        if (got > 0)
            done += (size_t)got;
        else if (errno != EINTR)
            return fail_with_errno(err);
    }
    return true;
}

bool sinew_file_read(const char *path, size_t limit, sinew_buffer *bytes, sinew_error *err) {
    /* Looked at before it is opened, as opening a pipe or a device can wait or have effects. */
    struct stat status;
    if (stat(path, &status) != 0)
        return fail_with_errno(err);
    if (S_ISDIR(status.st_mode))
        return sinew_fail(err, SINEW_ERROR_BAD_FILE, "it is a folder, not a file");
    if (!S_ISREG(status.st_mode))
        return sinew_fail(err, SINEW_ERROR_BAD_FILE, "it is not a regular file");
    if ((uintmax_t)status.st_size > limit)
        return sinew_file_too_large(err);

    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (file < 0)
        return fail_with_errno(err);
    bool ok = read_all(file, (size_t)status.st_size, bytes, err);
    close(file);
    return ok && sinew_file_check_not_pointer(bytes->data, bytes->size, err);
}

static bool decode_utf16(const char *encoding, const char *bytes, size_t size, sinew_buffer *text, sinew_error *err) {
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return sinew_fail(err, SINEW_ERROR_BAD_FILE, "this system cannot read UTF-16; save the file as UTF-8");
    char *in = (char *)bytes;
    size_t in_left = size;
    size_t out_left = size / 2 * 3;
    char *out = sinew_buffer_extend(text, out_left);
    iconv(converter, &in, &in_left, &out, &out_left);
    iconv_close(converter);
    text->size -= out_left;
    *out = '\0';
    if (in_left > 0)
        return sinew_fail(err, SINEW_ERROR_BAD_FILE, "the UTF-16 text is broken or cut off, %zu bytes from its end",
                          in_left);
    return true;
}

static bool is_ascii(char byte) {
    return byte != 0 && (byte & 0x80) == 0;
}

bool sinew_file_decode_text(const char *bytes, size_t size, sinew_buffer *text, sinew_error *err) {
    if (sinew_starts_with(bytes, size, "\xFF\xFE"))
        return decode_utf16("UTF-16LE", bytes + 2, size - 2, text, err);
    if (sinew_starts_with(bytes, size, "\xFE\xFF"))
        return decode_utf16("UTF-16BE", bytes + 2, size - 2, text, err);
    if (size >= 4 && is_ascii(bytes[0]) && bytes[1] == 0 && is_ascii(bytes[2]) && bytes[3] == 0)
        return decode_utf16("UTF-16LE", bytes, size, text, err);
    if (size >= 4 && bytes[0] == 0 && is_ascii(bytes[1]) && bytes[2] == 0 && is_ascii(bytes[3]))
        return decode_utf16("UTF-16BE", bytes, size, text, err);
    size_t mark = sinew_starts_with(bytes, size, "\xEF\xBB\xBF") ? 3 : 0;
    sinew_buffer_add(text, bytes + mark, size - mark);
    return true;
}
