#include "server/store/ledger.h"

#include <stdlib.h>
#include <string.h>

#include "protocol/json.h"
#include "protocol/json_write.h"
#include "protocol/memory.h"

enum {
    GROUP,
    KEY,
    RIGS,
    VALUE,
    FIELD_COUNT,
    HASH_LENGTH = sizeof(sinew_digest) - 1,
};

typedef struct field {
    const char *start;
    size_t size;
} field;

/* `size` takes in the line's end. */
static bool split(const char *line, size_t size, field fields[FIELD_COUNT]) {
    const char *end = line + size - 1;
    for (int i = 0; i < FIELD_COUNT; i++) {
        const char *tab = i == VALUE ? end : memchr(line, '\t', (size_t)(end - line));
        if (!tab)
            return false;
        fields[i] = (field){line, (size_t)(tab - line)};
        line = tab + 1;
    }
    return true;
}

static char *copy_of(field text) {
    char *copy = sinew_alloc(text.size + 1, 1);
    memcpy(copy, text.start, text.size);
    return copy;
}

static sinew_digest hash_at(field rigs, size_t at) {
    sinew_digest hash = {0};
    memcpy(hash.text, rigs.start + at, HASH_LENGTH);
    return hash;
}

/* They become the names of files. */
static bool are_hashes(field rigs) {
    bool are = rigs.size % HASH_LENGTH == 0;
    for (size_t at = 0; are && at < rigs.size; at += HASH_LENGTH)
        are = sinew_is_digest(hash_at(rigs, at).text);
    return are;
}

static sinew_ledger_rig *rig_of(sinew_ledger *ledger, sinew_digest hash) {
    sinew_ledger_rig *rig = sinew_map_get(&ledger->rig_names, hash.text);
    if (rig)
        return rig;
    rig = sinew_alloc(1, sizeof *rig);
    rig->hash = hash;
    sinew_list_add(&ledger->rigs, rig);
    sinew_map_put(&ledger->rig_names, rig->hash.text, rig);
    return rig;
}

static void free_entry(sinew_ledger *ledger, sinew_ledger_entry *entry) {
    field fields[FIELD_COUNT] = {0};
    split(entry->line, entry->size, fields);
    for (size_t at = 0; at < fields[RIGS].size; at += HASH_LENGTH)
        rig_of(ledger, hash_at(fields[RIGS], at))->needs--;
    ledger->size -= entry->size;
    free(entry->key);
    free(entry->line);
    free(entry);
}

static void free_group(sinew_ledger *ledger, sinew_ledger_group *group) {
    for (size_t i = 0; i < group->entries.capacity; i++) {
        if (group->entries.slots[i].key)
            free_entry(ledger, group->entries.slots[i].value);
    }
    sinew_map_free(&group->entries);
    free(group->name);
    free(group);
}

static sinew_ledger_group *group_of(sinew_ledger *ledger, field name) {
    char *text = copy_of(name);
    sinew_ledger_group *group = sinew_map_get(&ledger->groups, text);
    if (group) {
        free(text);
        return group;
    }
    group = sinew_alloc(1, sizeof *group);
    group->name = text;
    sinew_map_put(&ledger->groups, group->name, group);
    return group;
}

static void replace_entry(sinew_ledger *ledger, sinew_ledger_group *group, field line, const field *fields) {
    char *key = copy_of(fields[KEY]);
    sinew_ledger_entry *entry = sinew_map_get(&group->entries, key);
    if (entry) {
        sinew_map_remove(&group->entries, key);
        free_entry(ledger, entry);
    }
    if (fields[VALUE].size == 0) {
        free(key);
        return;
    }
    entry = sinew_alloc(1, sizeof *entry);
    *entry = (sinew_ledger_entry){key, copy_of(line), line.size};
    sinew_map_put(&group->entries, entry->key, entry);
    ledger->size += line.size;
    for (size_t at = 0; at < fields[RIGS].size; at += HASH_LENGTH)
        rig_of(ledger, hash_at(fields[RIGS], at))->needs++;
}

bool sinew_ledger_apply(sinew_ledger *ledger, const char *text, size_t size, sinew_error *err) {
    while (size > 0) {
        const char *end = memchr(text, '\n', size);
        field line = {text, end ? (size_t)(end - text) + 1 : 0};
        field fields[FIELD_COUNT];
        if (!end || !split(line.start, line.size, fields) || !are_hashes(fields[RIGS]))
            return sinew_fail(err, SINEW_ERROR_BAD_FILE, "a line is no change");
        sinew_ledger_group *group = group_of(ledger, fields[GROUP]);
        if (fields[KEY].size > 0)
            replace_entry(ledger, group, line, fields);
        if (fields[KEY].size == 0 || group->entries.count == 0) {
            sinew_map_remove(&ledger->groups, group->name);
            free_group(ledger, group);
        }
        text += line.size;
        size -= line.size;
    }
    return true;
}

const sinew_ledger_group *sinew_ledger_find_group(const sinew_ledger *ledger, const char *name) {
    sinew_buffer quoted = {0};
    sinew_json_write_string(&quoted, name);
    const sinew_ledger_group *group = sinew_map_get(&ledger->groups, quoted.data);
    sinew_buffer_free(&quoted);
    return group;
}

void sinew_ledger_write_group(const sinew_ledger_group *group, sinew_buffer *out) {
    for (size_t i = 0; i < group->entries.capacity; i++) {
        const sinew_ledger_entry *entry = group->entries.slots[i].value;
        if (group->entries.slots[i].key)
            sinew_buffer_add(out, entry->line, entry->size);
    }
}

static cJSON *read_entry(const sinew_ledger_entry *entry, size_t name_at, sinew_error *err) {
    field fields[FIELD_COUNT] = {0};
    split(entry->line, entry->size, fields);
    cJSON *key = sinew_json_parse(fields[KEY].start, fields[KEY].size, err);
    cJSON *value = key ? sinew_json_parse(fields[VALUE].start, fields[VALUE].size, err) : NULL;
    if (value)
        value->string = sinew_copy_text(key->valuestring + name_at);
    else
        sinew_error_prefix(err, "the entry %.300s", entry->key);
    cJSON_Delete(key);
    return value;
}

static double order_of(const void *item) {
    const cJSON *order = sinew_json_get(*(cJSON *const *)item, "order");
    return cJSON_IsNumber(order) ? order->valuedouble : 0;
}

static int compare_orders(const void *a, const void *b) {
    return (order_of(a) > order_of(b)) - (order_of(a) < order_of(b));
}

cJSON *sinew_ledger_read(const sinew_ledger_group *group, const char *kind, sinew_error *err) {
    sinew_list values = {0};
    size_t length = strlen(kind);
    bool read = true;
    for (size_t i = 0; read && group && i < group->entries.capacity; i++) {
        const char *key = group->entries.slots[i].key;
        if (!key || key[0] != '"' || strncmp(key + 1, kind, length) != 0 || key[length + 1] != ' ')
            continue;
        cJSON *value = read_entry(group->entries.slots[i].value, length + 1, err);
        read = value != NULL;
        if (read)
            sinew_list_add(&values, value);
    }
    if (values.count > 1)
        qsort(values.items, values.count, sizeof *values.items, compare_orders);
    cJSON *list = cJSON_CreateArray();
    for (size_t i = 0; i < values.count; i++)
        cJSON_AddItemToArray(list, values.items[i]);
    sinew_list_free(&values);
    if (read)
        return list;
    cJSON_Delete(list);
    return NULL;
}

void sinew_ledger_forget_rig(sinew_ledger *ledger, size_t index) {
    sinew_ledger_rig *rig = ledger->rigs.items[index];
    sinew_map_remove(&ledger->rig_names, rig->hash.text);
    sinew_list_remove_at(&ledger->rigs, index);
    sinew_rig_use_release(&rig->use);
    free(rig);
}

void sinew_ledger_free(sinew_ledger *ledger) {
    for (size_t i = 0; i < ledger->groups.capacity; i++) {
        if (ledger->groups.slots[i].key)
            free_group(ledger, ledger->groups.slots[i].value);
    }
    while (ledger->rigs.count > 0)
        sinew_ledger_forget_rig(ledger, ledger->rigs.count - 1);
    sinew_map_free(&ledger->groups);
    sinew_map_free(&ledger->rig_names);
    sinew_list_free(&ledger->rigs);
    *ledger = (sinew_ledger){0};
}
